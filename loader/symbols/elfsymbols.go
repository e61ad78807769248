package symbols

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"io"
	"slices"
	"strings"

	"github.com/mikelolasagasti/xz"
)

// symbolSection reads entries in place. The standard library copies each name,
// which in a malformed file can add up to far more than the file.
type symbolSection struct {
	file    *elf.File
	entries []byte
	names   string
}

type elfSymbol struct {
	symbol
	kind    elf.SymType
	section int
}

func (l *library) symbolSection(f *elf.File, kind elf.SectionType) symbolSection {
	s := f.SectionByType(kind)
	if s == nil || int(s.Link) >= len(f.Sections) {
		return symbolSection{file: f}
	}
	return symbolSection{f, l.contents(s), string(l.contents(f.Sections[s.Link]))}
}

func (s *symbolSection) len() int {
	if s.file.Class == elf.ELFCLASS32 {
		return len(s.entries) / elf.Sym32Size
	}
	return len(s.entries) / elf.Sym64Size
}

func (s *symbolSection) at(i int) (e elfSymbol) {
	var (
		order  = s.file.ByteOrder
		nameAt uint32
		info   byte
	)
	if s.file.Class == elf.ELFCLASS32 {
		b := s.entries[i*elf.Sym32Size:]
		nameAt, e.start, e.size = order.Uint32(b), uint64(order.Uint32(b[4:])), uint64(order.Uint32(b[8:]))
		info, e.section = b[12], int(order.Uint16(b[14:]))
	} else {
		b := s.entries[i*elf.Sym64Size:]
		nameAt, e.start, e.size = order.Uint32(b), order.Uint64(b[8:]), order.Uint64(b[16:])
		info, e.section = b[4], int(order.Uint16(b[6:]))
	}
	name := s.names[min(uint64(nameAt), uint64(len(s.names))):]
	e.name, _, _ = strings.Cut(name[:min(len(name), maxNameBytes)], "\x00")
	e.name, _, _ = strings.Cut(e.name, "@") // The version follows.
	switch e.kind = elf.ST_TYPE(info); elf.ST_BIND(info) {
	case elf.STB_LOCAL:
		e.binding = local
	case elf.STB_WEAK:
		e.binding = weak
	}
	return e
}

// functions returns the symbols of code, and the end of each section of code.
func (s *symbolSection) functions() (all []symbol) {
	f := s.file
	// The sections of a kernel module are placed as it loads, the first one at its start.
	first := slices.IndexFunc(f.Sections, func(s *elf.Section) bool { return isCode(s) && !strings.HasPrefix(s.Name, ".init") })
	isPlaced := func(i int) bool {
		return i < len(f.Sections) && isCode(f.Sections[i]) && (f.Type != elf.ET_REL || i == first)
	}
	for i := range s.len() {
		e := s.at(i)
		// Arm and RISC-V mark code and data with labels such as "$x".
		isLabel := e.kind == elf.STT_NOTYPE && !strings.HasPrefix(e.name, "$") && !strings.HasPrefix(e.name, ".L")
		if e.name == "" || !isPlaced(e.section) || e.kind != elf.STT_FUNC && e.kind != elf.STT_GNU_IFUNC && !isLabel {
			continue
		}
		if f.Machine == elf.EM_ARM {
			e.start &^= 1 // The lowest bit stands for Thumb code.
		}
		all = append(all, e.symbol)
	}
	for i, section := range f.Sections {
		if isPlaced(i) {
			all = append(all, symbol{start: section.Addr + section.Size})
		}
	}
	return all
}

// embeddedFunctions reads the small compressed debug file that Fedora and Android leave in a stripped one.
func (l *library) embeddedFunctions(f *elf.File) []symbol {
	const maxUnpacked = 64 << 20
	r, err := xz.NewReader(bytes.NewReader(l.contents(f.Section(".gnu_debugdata"))), 0)
	if err != nil {
		return nil
	}
	data, _ := io.ReadAll(io.LimitReader(r, maxUnpacked))
	inner, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	section := l.symbolSection(inner, elf.SHT_SYMTAB)
	return section.functions()
}

// stubs names the entries of the procedure linkage tables by the slots that they jump through.
func (l *library) stubs(f *elf.File, dynamic *symbolSection) (all []symbol) {
	const relocationSize = 24
	if f.Class != elf.ELFCLASS64 || f.Data != elf.ELFDATA2LSB {
		return nil
	}
	targets := map[uint64]string{}
	for _, name := range []string{".rela.plt", ".rela.dyn"} {
		for b := l.contents(f.Section(name)); len(b) >= relocationSize; b = b[relocationSize:] {
			if i := uint64(binary.LittleEndian.Uint32(b[12:])); i > 0 && i < uint64(dynamic.len()) {
				targets[binary.LittleEndian.Uint64(b)] = dynamic.at(int(i)).name
			}
		}
	}
	for _, name := range []string{".plt", ".plt.sec", ".plt.got"} {
		section, size := f.Section(name), uint64(16)
		code := l.contents(section)
		if code != nil && section.Entsize == 8 {
			size = 8
		}
		for at := uint64(0); at+size <= uint64(len(code)); at += size {
			if target := targets[slotOf(f.Machine, code[at:at+size], section.Addr+at)]; target != "" {
				all = append(all, symbol{start: section.Addr + at, size: size, name: target + stubSuffix})
			}
		}
	}
	return all
}

// slotOf returns the address that a stub loads its target from, or 0.
func slotOf(machine elf.Machine, stub []byte, address uint64) uint64 {
	switch machine {
	case elf.EM_X86_64:
		// The jump may follow an endbr64 and a bnd prefix.
		jump := strings.TrimPrefix(strings.TrimPrefix(string(stub), "\xf3\x0f\x1e\xfa"), "\xf2")
		if len(jump) >= 6 && jump[:2] == "\xff\x25" {
			operand := len(stub) - len(jump) + 2
			return address + uint64(operand+4) + uint64(int32(binary.LittleEndian.Uint32(stub[operand:])))
		}
	case elf.EM_AARCH64:
		adrp, ldr := binary.LittleEndian.Uint32(stub), binary.LittleEndian.Uint32(stub[4:])
		if adrp&0x9f00001f == 0x90000010 && ldr&0xffc003ff == 0xf9400211 {
			pages := int32(adrp>>5<<13|adrp>>29&3<<11) >> 11
			return address&^0xfff + uint64(pages)<<12 + uint64(ldr>>10&0xfff)*8
		}
	}
	return 0
}
