package symbols

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"slices"
	"sort"
	"sync"

	"github.com/tracefin/tracefin/model"
)

// debugInfo is a file's DWARF. A compilation unit is parsed when an address in it is first asked for.
type debugInfo struct {
	data  *dwarf.Data
	units spans[func() *unit]
}

// spans is things by their ranges of addresses, which do not overlap.
type spans[T any] []span[T]

type span[T any] struct {
	start, end uint64
	value      T
}

func (s *spans[T]) add(ranges [][2]uint64, value T) {
	for _, r := range ranges {
		// The linker gives address 0, or one near it, to the code that it dropped.
		if r[0] > 1 && r[0] < r[1] {
			*s = append(*s, span[T]{r[0], r[1], value})
		}
	}
}

func (s spans[T]) sort() {
	slices.SortStableFunc(s, func(a, b span[T]) int { return cmp.Compare(a.start, b.start) })
}

func (s spans[T]) find(address uint64) (value T, found bool) {
	i := sort.Search(len(s), func(i int) bool { return s[i].start > address }) - 1
	if i < 0 || address >= s[i].end {
		return value, false
	}
	return s[i].value, true
}

type unit struct {
	lines     spans[place]
	functions spans[*scope]
}

// place is a line of source. The zero value is none.
type place struct {
	file *dwarf.LineFile
	line int
}

// scope is a function, or one inlined call.
type scope struct {
	entry   dwarf.Offset
	call    place
	inlined spans[*scope]
}

// readDWARF returns nil if the file has none that can be used.
func (l *library) readDWARF(f *elf.File) *debugInfo {
	section := func(name string) []byte { return l.contents(debugSection(f, name)) }
	info := section("info")
	if info == nil || f.Type == elf.ET_REL {
		return nil
	}
	data, err := dwarf.New(section("abbrev"), nil, nil, info, section("line"), nil, section("ranges"), section("str"))
	for _, name := range []string{"addr", "line_str", "str_offsets", "rnglists"} {
		if err == nil {
			err = data.AddSection(".debug_"+name, section(name))
		}
	}
	if err != nil {
		return nil
	}
	d := &debugInfo{data: data}
	for r := data.Reader(); ; r.SkipChildren() {
		entry, err := r.Next()
		if entry == nil || err != nil {
			break
		}
		ranges, _ := data.Ranges(entry)
		d.units.add(ranges, sync.OnceValue(func() *unit { return d.readUnit(entry) }))
	}
	d.units.sort()
	return d
}

func (d *debugInfo) readUnit(root *dwarf.Entry) *unit {
	u := &unit{}
	files := u.readLines(d.data, root)
	r := d.data.Reader()
	r.Seek(root.Offset)
	// open holds the innermost scope around each entry whose children are being read.
	var open, all []*scope
	for first := true; first || len(open) > 0; first = false {
		entry, err := r.Next()
		if entry == nil || err != nil {
			break
		}
		var around *scope
		if len(open) > 0 {
			around = open[len(open)-1]
		}
		switch {
		case entry.Tag == 0:
			open = open[:max(len(open)-1, 0)]
		case entry.Tag == dwarf.TagSubprogram:
			ranges, _ := d.data.Ranges(entry)
			if around = nil; len(ranges) > 0 {
				around = &scope{entry: entry.Offset}
				u.functions.add(ranges, around)
				all = append(all, around)
			}
		case entry.Tag == dwarf.TagInlinedSubroutine && around != nil:
			ranges, _ := d.data.Ranges(entry)
			inner := &scope{entry: entry.Offset, call: callOf(entry, files)}
			around.inlined.add(ranges, inner)
			around, all = inner, append(all, inner)
		}
		if entry.Children {
			open = append(open, around)
		}
	}
	for _, s := range all {
		s.inlined.sort()
	}
	u.functions.sort()
	return u
}

func callOf(entry *dwarf.Entry, files []*dwarf.LineFile) place {
	file, told := entry.Val(dwarf.AttrCallFile).(int64)
	line, _ := entry.Val(dwarf.AttrCallLine).(int64)
	if !told || file < 0 || file >= int64(len(files)) {
		return place{}
	}
	return place{files[file], int(line)}
}

func (u *unit) readLines(data *dwarf.Data, root *dwarf.Entry) []*dwarf.LineFile {
	r, err := data.LineReader(root)
	if r == nil || err != nil {
		return nil
	}
	last, dropped := dwarf.LineEntry{EndSequence: true}, false
	for row := (dwarf.LineEntry{}); r.Next(&row) == nil; last = row {
		if last.EndSequence {
			dropped = row.Address == 0
		} else if !dropped {
			u.lines.add([][2]uint64{{last.Address, row.Address}}, place{last.File, last.Line})
		}
	}
	u.lines.sort()
	return r.Files()
}

// resolve returns the functions at an address, the innermost first. The last may have no name.
func (d *debugInfo) resolve(address uint64) (found []model.Symbol) {
	defer func() { _ = recover() }() // The standard library's parser may panic on malformed DWARF.
	read, ok := d.units.find(address)
	if !ok {
		return nil
	}
	u := read()
	var scopes []*scope
	for s, ok := u.functions.find(address); ok; s, ok = s.inlined.find(address) {
		scopes = append(scopes, s)
	}
	at, _ := u.lines.find(address)
	var all []model.Symbol
	for i, s := range slices.Backward(scopes) {
		// A name may lie in a file that dwz made for several programs to share.
		if name := d.nameOf(s.entry); name != "" || i == 0 {
			all = append(all, at.symbol(name, i > 0))
		}
		at = s.call
	}
	if len(all) == 0 {
		all = append(all, at.symbol("", false))
	}
	return all
}

func (p place) symbol(function string, inlined bool) model.Symbol {
	s := model.Symbol{Function: function, Inlined: inlined}
	if p.file != nil {
		s.File, s.Line = p.file.Name[:min(len(p.file.Name), maxNameBytes)], p.line
	}
	return s
}

// nameOf follows an entry to its declaration, and prefers the linker's name, which has the namespaces.
func (d *debugInfo) nameOf(offset dwarf.Offset) (name string) {
	const maxHops, mipsLinkageName = 8, dwarf.Attr(0x2007)
	r := d.data.Reader()
	for hops, more := 0, true; more && hops < maxHops; hops++ {
		r.Seek(offset)
		entry, err := r.Next()
		if entry == nil || err != nil {
			break
		}
		for _, attribute := range []dwarf.Attr{dwarf.AttrLinkageName, mipsLinkageName} {
			if linked, ok := entry.Val(attribute).(string); ok {
				return demangled(linked)
			}
		}
		if plain, ok := entry.Val(dwarf.AttrName).(string); ok && name == "" {
			name = plain[:min(len(plain), maxNameBytes)]
		}
		if offset, more = entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset); !more {
			offset, more = entry.Val(dwarf.AttrSpecification).(dwarf.Offset)
		}
	}
	return name
}
