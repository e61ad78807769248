package perfetto

import (
	"cmp"
	"slices"
	"unique"
)

// kernelSymbolsTable is the field of InternedData.
const kernelSymbolsTable = 26

// symbolTable is the kernel symbols of a sequence from one reset to the next. The ids
// start again at each reading of the kernel's buffers, so a trace has many small tables.
type symbolTable struct {
	symbols []symbol
	sorted  bool
}

type symbol struct {
	id   uint64
	name unique.Handle[string]
}

// add takes an InternedData.
func (t *symbolTable) add(interned []byte) {
	for c := (cursor{data: interned}); c.next(); {
		if c.tag == kernelSymbolsTable<<3|bytesOf {
			name := bytesIn(c.bytes(), 2)
			t.symbols = append(t.symbols, symbol{numberIn(c.bytes(), 1), unique.Make(string(name[:min(len(name), maxComm)]))})
		}
	}
}

func (t *symbolTable) seal() {
	if t != nil && !t.sorted {
		slices.SortStableFunc(t.symbols, func(a, b symbol) int { return cmp.Compare(a.id, b.id) })
		t.sorted = true
	}
}

// name returns "" for an address, or an id that the trace does not define.
func (t *symbolTable) name(id uint64) string {
	if i, found := slices.BinarySearchFunc(t.symbols, id, func(s symbol, id uint64) int { return cmp.Compare(s.id, id) }); found {
		return t.symbols[i].name.Value()
	}
	return ""
}
