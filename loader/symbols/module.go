package symbols

import (
	"cmp"
	"debug/elf"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/loader/symbols/cfi"
	"github.com/tracefin/tracefin/model"
)

type moduleKey struct {
	path, buildID string
}

// files is the ELF files of one program or library. Any may be nil, and one may play several parts.
type files struct {
	code, symbols, debug *object
}

func (f *files) add(o *object) {
	if f.code == nil && o.hasCode {
		f.code = o
	}
	if f.symbols == nil && o.hasSymbols {
		f.symbols = o
	}
	if f.debug == nil && o.hasDWARF {
		f.debug = o
	}
}

func (f *files) complete() bool { return f.code != nil && f.symbols != nil && f.debug != nil }

func (f *files) first() *object { return cmp.Or(f.code, f.symbols, f.debug) }

// module names the addresses of one program or library.
type module struct {
	files
	// segments turn an offset into the file into an address.
	segments []elf.ProgHeader
	// generated is set for a JIT's code, whose offsets are addresses.
	generated bool
	// whole is set if there are names for all functions, and not only the exported ones.
	whole bool

	table  func() table
	dwarf  func() *debugInfo
	golang func() *goTable
	frames func() []*cfi.Table
	rows   memo[uint64, *cfi.Row]
}

func (l *library) newModule(found files) *module {
	m := &module{files: found, whole: found.symbols != nil}
	if found.code != nil {
		m.segments = found.code.segments
	}
	m.table = sync.OnceValue(func() table { return newTable(l.functionsOf(found)) })
	m.dwarf = sync.OnceValue(func() (d *debugInfo) {
		found.debug.read(func(f *elf.File) { d = l.readDWARF(f) })
		return d
	})
	m.golang = sync.OnceValue(func() (t *goTable) {
		found.code.read(func(f *elf.File) { t = l.readGoTable(f) })
		return t
	})
	m.frames = sync.OnceValue(func() []*cfi.Table { return l.framesOf(found) })
	return m
}

func (l *library) functionsOf(found files) (all []symbol) {
	found.symbols.read(func(f *elf.File) {
		section := l.symbolSection(f, elf.SHT_SYMTAB)
		all = section.functions()
	})
	found.code.read(func(f *elf.File) {
		dynamic := l.symbolSection(f, elf.SHT_DYNSYM)
		if all == nil {
			all = l.embeddedFunctions(f)
		}
		all = slices.Concat(all, dynamic.functions(), l.stubs(f, &dynamic))
	})
	return all
}

func (l *library) findModule(key moduleKey) *module {
	if isPerfMap(key.path) {
		m := l.newModule(files{})
		generated := l.findPerfMap(key.path)
		m.generated, m.whole, m.table = true, len(generated) > 0, func() table { return generated }
		return m
	}
	m := l.newModule(l.findFiles(key))
	if m.code == nil && m.first() != nil {
		m.segments = placeCode(m.first().segments, l.Mappings[key.path])
	}
	if !m.whole {
		if listed := l.findListing(key.path); len(listed) > 0 {
			m.whole, m.table = true, func() table { return listed }
		}
	}
	return m
}

// placeCode works out where the code lay in a file of which there is only the
// debug file, whose own offsets differ. The mapping must be the whole of the code.
func placeCode(segments []elf.ProgHeader, mapped Mapping) []elf.ProgHeader {
	code := slices.DeleteFunc(slices.Clone(segments), func(p elf.ProgHeader) bool { return p.Flags&elf.PF_X == 0 })
	for _, page := range []uint64{4 << 10, 16 << 10, 64 << 10} {
		if len(code) != 1 {
			break
		}
		if start := code[0].Vaddr &^ (page - 1); (code[0].Vaddr+code[0].Memsz+page-1)&^(page-1)-start == mapped.Size {
			return []elf.ProgHeader{{Flags: elf.PF_X, Off: mapped.Offset, Vaddr: start, Filesz: mapped.Size}}
		}
	}
	return nil
}

// address returns a frame's address as it was linked, or false if it lies in no code.
func (m *module) address(frame model.Frame) (uint64, bool) {
	if o := m.first(); frame.Linked && o != nil && o.kind == elf.ET_DYN && len(o.segments) > 0 {
		return frame.Offset + o.segments[0].Vaddr, true
	}
	if frame.Linked || m.generated {
		return frame.Offset, true
	}
	for i := range m.segments {
		// The last instruction of a segment may be a call.
		if p := &m.segments[i]; frame.Offset-callSize(frame)-p.Off < p.Filesz && p.Flags&elf.PF_X != 0 {
			return frame.Offset - p.Off + p.Vaddr, true
		}
	}
	return 0, false
}

func (m *module) resolve(address uint64) (found []model.Symbol) {
	if d := m.dwarf(); d != nil {
		found = d.resolve(address)
	}
	if len(found) == 0 && m.debug == nil {
		if t := m.golang(); t != nil {
			found = t.resolve(address)
		}
	}
	if len(found) == 0 {
		found = []model.Symbol{{}}
	}
	// The symbol table has the name that other tools show.
	outermost := &found[len(found)-1]
	if s := m.table().find(address); s != nil {
		outermost.Function = demangled(s.name)
	}
	if outermost.Function == "" {
		return nil
	}
	return found
}

func (m *module) startsFunction(address uint64) bool {
	s := m.table().find(address)
	return s != nil && s.start == address
}
