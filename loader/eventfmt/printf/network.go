package printf

import (
	"encoding/binary"
	"net/netip"
	"slices"

	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
)

// The address families and the sizes of their socket addresses.
const (
	familyIPv4, socketSizeIPv4 = 2, 8
	familyIPv6, socketSizeIPv6 = 10, 24
)

func (s *Spec) appendMAC(dst, data []byte) []byte {
	if len(data) < 6 {
		return dst
	}
	address := [6]byte(data)
	if s.has('R') {
		slices.Reverse(address[:])
	}
	separator := ":"
	if s.extension() == 'm' {
		separator = ""
	} else if s.has('F') {
		separator = "-"
	}
	return AppendHexBytes(dst, address[:], separator)
}

func (s *Spec) appendIP(dst, data []byte, machine ctype.Machine) []byte {
	switch {
	case s.has('S'):
		return s.appendSocket(dst, data, machine)
	case s.has('4') && len(data) >= 4:
		return s.appendIPv4(dst, [4]byte(data), machine)
	case s.has('6') && len(data) >= 16:
		return s.appendIPv6(dst, [16]byte(data))
	}
	return dst
}

func (s *Spec) appendIPv4(dst []byte, address [4]byte, machine ctype.Machine) []byte {
	if s.has('l') || s.has('h') && !machine.BigEndian {
		slices.Reverse(address[:])
	}
	if s.extension() == 'I' {
		return netip.AddrFrom4(address).AppendTo(dst)
	}
	for i, b := range address {
		if i > 0 {
			dst = append(dst, '.')
		}
		dst = append(dst, '0'+b/100, '0'+b/10%10, '0'+b%10)
	}
	return dst
}

func (s *Spec) appendIPv6(dst []byte, address [16]byte) []byte {
	switch {
	case s.extension() == 'i':
		return AppendHexBytes(dst, address[:], "")
	case s.has('c'):
		return appendCompressedIPv6(dst, address)
	}
	for i := 0; i < len(address); i += 2 {
		if i > 0 {
			dst = append(dst, ':')
		}
		dst = AppendHexBytes(dst, address[i:i+2], "")
	}
	return dst
}

func appendCompressedIPv6(dst []byte, address [16]byte) []byte {
	const isatap, universalBit = 0x00005efe, 0x02000000
	if binary.BigEndian.Uint32(address[8:])&^universalBit != isatap {
		return netip.AddrFrom16(address).AppendTo(dst)
	}
	// An ISATAP address ends in a dotted quad. Two groups of known length hold its place.
	const standIn = "ffff:ffff"
	quad := [4]byte(address[12:])
	binary.BigEndian.PutUint32(address[12:], 0xffffffff)
	dst = netip.AddrFrom16(address).AppendTo(dst)
	return netip.AddrFrom4(quad).AppendTo(dst[:len(dst)-len(standIn)])
}

// appendSocket appends a struct sockaddr_in or sockaddr_in6.
func (s *Spec) appendSocket(dst, data []byte, machine ctype.Machine) []byte {
	family := machine.Load(data, ctype.Type{Size: 2})
	switch {
	case family == familyIPv4 && len(data) >= socketSizeIPv4:
		dst = s.appendIPv4(dst, [4]byte(data[4:]), machine)
	case family != familyIPv6 || len(data) < socketSizeIPv6:
		return dst
	case s.has('p') || s.has('f') || s.has('s'):
		dst = append(s.appendIPv6(append(dst, '['), [16]byte(data[8:])), ']')
	default:
		dst = s.appendIPv6(dst, [16]byte(data[8:]))
	}
	if s.has('p') {
		dst = AppendUnsigned(append(dst, ':'), uint64(binary.BigEndian.Uint16(data[2:])))
	}
	if family == familyIPv6 && s.has('f') {
		const flowMask = 0x0fffffff
		dst = AppendUnsigned(append(dst, '/'), uint64(binary.BigEndian.Uint32(data[4:])&flowMask))
	}
	if family == familyIPv6 && s.has('s') {
		dst = AppendUnsigned(append(dst, '%'), machine.Load(data[socketSizeIPv6:], ctype.Type{Size: 4}))
	}
	return dst
}
