package symbols

import (
	"cmp"
	"debug/elf"
	"debug/gosym"
	"sync"

	"github.com/tracefin/tracefin/model"
)

// goTable is the table of functions and lines that even a stripped Go program has.
type goTable struct {
	// mu guards the table's own cache of strings.
	mu    sync.Mutex
	table *gosym.Table
}

// readGoTable returns nil for any other program.
func (l *library) readGoTable(f *elf.File) *goTable {
	section := cmp.Or(f.Section(".gopclntab"), f.Section(".data.rel.ro.gopclntab"))
	data := l.contents(section)
	if len(data) < 8 {
		return nil
	}
	// Since Go 1.18 the table counts from the first Go function, which a C linker puts after other code.
	const go118, go120 = 0xfffffff0, 0xfffffff1
	var start uint64
	if magic := f.ByteOrder.Uint32(data); magic == go118 || magic == go120 {
		if start = l.firstGoFunction(f, section.Addr); start == 0 {
			return nil
		}
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(data, start))
	if err != nil || len(table.Funcs) == 0 {
		return nil
	}
	return &goTable{table: table}
}

// firstGoFunction finds the runtime's moduledata, whose first word points to the table.
func (l *library) firstGoFunction(f *elf.File, table uint64) uint64 {
	const minPCWord, textWord = 20, 22
	size, data := 8, l.contents(cmp.Or(f.Section(".go.module"), f.Section(".noptrdata")))
	word := func(i int) uint64 { return f.ByteOrder.Uint64(data[i*size:]) }
	if f.Class == elf.ELFCLASS32 {
		size, word = 4, func(i int) uint64 { return uint64(f.ByteOrder.Uint32(data[i*size:])) }
	}
	for i := 0; (i+textWord+1)*size <= len(data); i++ {
		if word(i) == table && word(i+minPCWord) >= word(i+textWord) {
			return word(i + textWord)
		}
	}
	return 0
}

func (t *goTable) resolve(address uint64) (found []model.Symbol) {
	t.mu.Lock()
	defer t.mu.Unlock()
	defer func() { _ = recover() }() // The table may be malformed.
	file, line, function := t.table.PCToLine(address)
	if function == nil {
		return nil
	}
	return []model.Symbol{{Function: function.Name, File: file, Line: max(line, 0)}}
}
