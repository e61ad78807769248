package printf

import (
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/loader/eventfmt/symbols"
)

// extension returns the letter that picks the kind of a "%p", or 0.
func (s *Spec) extension() byte {
	if s.Suffix == "" {
		return 0
	}
	return s.Suffix[0]
}

// Dereferences reports whether a "%p" shows what its pointer points to, rather
// than the pointer.
func (s *Spec) Dereferences() bool {
	return s.Suffix != "" && (!strings.ContainsAny(s.Suffix[:1], "SsFfxKe") || strings.HasPrefix(s.Suffix, "fw"))
}

// ShowsSymbol reports whether the conversion shows an address as the symbol that holds it.
func (s *Spec) ShowsSymbol() bool {
	return s.Verb == 'p' && strings.IndexByte("SsFfB", s.extension()) >= 0 && !strings.HasPrefix(s.Suffix, "fw")
}

// AppendPointer carries out a "%p" of which only the address is known.
func (s *Spec) AppendPointer(dst []byte, address uint64, table *symbols.Table) []byte {
	address = s.Type.Wrap(address)
	switch s.extension() {
	case 's', 'f':
		return AppendSymbol(dst, address, table)
	case 'S', 'F', 'B':
		if name, offset, ok := table.Find(address); ok {
			return AppendAddress(append(append(dst, name...), '+'), offset)
		}
		return AppendAddress(dst, address)
	case 'e':
		if errno := s.Type.Wrap(-address); errno != 0 && errno <= maxErrno {
			return appendError(dst, errno)
		}
	}
	if address == 0 {
		return append(dst, "(nil)"...)
	}
	return AppendAddress(dst, address)
}

// AppendSymbol appends the name of the symbol that holds an address, or else the address.
func AppendSymbol(dst []byte, address uint64, table *symbols.Table) []byte {
	if name, _, ok := table.Find(address); ok {
		return append(dst, name...)
	}
	return AppendAddress(dst, address)
}

// ShowsMemory reports whether [Spec.AppendMemory] knows this kind of "%p".
func (s *Spec) ShowsMemory() bool {
	switch s.extension() {
	case 'I', 'i':
		return len(s.Suffix) > 1 && strings.ContainsAny(s.Suffix[1:2], "46S")
	case 'M', 'm', 'U', 'h', 'b', 'a':
		return true
	}
	return false
}

// AppendMemory carries out a "%p" that shows the data it points to. Data that
// is too short gives no text.
func (s *Spec) AppendMemory(dst, data []byte, machine ctype.Machine) []byte {
	start := len(dst)
	switch s.extension() {
	case 'h':
		count := s.Width
		if count == 0 && !s.StarWidth {
			count = 1
		}
		return AppendHexBytes(dst, data[:min(count, len(data))], s.hexSeparator())
	case 'b':
		if s.has('l') {
			return AppendBitList(dst, data, s.Width, machine)
		}
		return AppendBitMask(dst, data, s.Width, machine)
	case 'a':
		size := min(len(data), 8)
		return AppendHex(append(dst, "0x"...), machine.Load(data, ctype.Type{Size: size}), 2*size)
	case 'M', 'm':
		dst = s.appendMAC(dst, data)
	case 'U':
		dst = s.appendUUID(dst, data)
	case 'I', 'i':
		dst = s.appendIP(dst, data, machine)
	}
	return s.pad(dst, start)
}

// has reports whether a letter follows the extension.
func (s *Spec) has(letter byte) bool { return strings.IndexByte(s.Suffix[1:], letter) >= 0 }

func (s *Spec) hexSeparator() string {
	switch {
	case s.has('C'):
		return ":"
	case s.has('D'):
		return "-"
	case s.has('N'):
		return ""
	}
	return " "
}

// AppendHexBytes appends two hexadecimal digits for each byte.
func AppendHexBytes(dst, data []byte, separator string) []byte {
	for i, b := range data {
		if i > 0 {
			dst = append(dst, separator...)
		}
		dst = append(dst, lowerDigits[b>>4], lowerDigits[b&15])
	}
	return dst
}

func (s *Spec) appendUUID(dst, data []byte) []byte {
	if len(data) < 16 {
		return dst
	}
	digits := lowerDigits
	if s.has('B') || s.has('L') {
		digits = upperDigits
	}
	for group, size := range [...]int{4, 2, 2, 2, 6} {
		if group > 0 {
			dst = append(dst, '-')
		}
		order := ctype.Machine{BigEndian: group > 2 || !s.has('l') && !s.has('L')}
		dst = appendHex(dst, order.Load(data, ctype.Type{Size: size}), 2*size, digits)
		data = data[size:]
	}
	return dst
}
