// Package symbols gives meaning to kernel addresses, from the two tables that a
// trace carries: kallsyms and the printk formats. Each is parsed on first use,
// and both are safe for concurrent use.
package symbols

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// cacheBits sizes the cache of recent searches. A trace of functions names a
// few thousand addresses over and over.
const cacheBits = 14

// symbol holds no pointer, so the collector skips a table of some 200,000.
type symbol struct {
	address uint64
	// The name is text[start:end].
	start, end uint32
}

// Table is the kernel's symbols, those of its modules included.
type Table struct {
	source func() []byte

	once    sync.Once
	text    []byte
	symbols []symbol
	// floor is the highest value that is no address, though symbols may have it.
	floor uint64
	// recent holds twice a symbol's index, plus one if the search that found it
	// was for the symbol's own address. A hit is checked, so stale ones do no harm.
	recent []atomic.Uint32

	// byName holds the symbols' indexes in the order of their names. Few traces look
	// up enough names to repay the sorting.
	byName      func() []uint32
	nameLookups atomic.Int64
}

// NewTable returns the table that source gives in the form of /proc/kallsyms.
// Source is called at most once, and may be nil.
func NewTable(source func() []byte) *Table {
	t := &Table{source: source}
	t.byName = sync.OnceValue(t.sortByName)
	return t
}

func (t *Table) load() {
	if t.source != nil {
		t.text = t.source()
	}
	t.text = t.text[:min(len(t.text), math.MaxInt32)]
	t.recent = make([]atomic.Uint32, 1<<cacheBits)
	const shortestLine = len("0 t a\n")
	t.symbols = make([]symbol, 0, min(bytes.Count(t.text, []byte("\n")), len(t.text)/shortestLine)+1)
	for line := range Lines(t.text) {
		t.add(line)
	}
	// Of several names for one address the first comes last, and so covers what follows.
	slices.SortFunc(t.symbols, func(a, b symbol) int {
		return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(b.start, a.start))
	})
}

func (t *Table) add(line Line) {
	// Absolute symbols are not places, and Arm marks code and data with "$x" and "$d".
	if line.Kind|0x20 == 'a' || line.Name[0] == '$' {
		return
	}
	// On x86 the per-CPU variables lead the table, with offsets from 0 for addresses.
	if len(t.symbols) > 0 && t.symbols[0].address == 0 && line.Address < 1<<24 && string(line.Name) == "__per_cpu_end" {
		t.floor = line.Address
	}
	t.symbols = append(t.symbols, symbol{line.Address, uint32(line.nameAt), uint32(line.nameAt + len(line.Name))})
}

// leadingHex returns the hexadecimal number that text starts with, and its length.
func leadingHex(text []byte) (n uint64, digits int) {
	for i, b := range text {
		switch {
		case '0' <= b && b <= '9':
			n = n<<4 | uint64(b-'0')
		case 'a' <= b|0x20 && b|0x20 <= 'f':
			n = n<<4 | uint64(b|0x20-'a'+10)
		default:
			return n, i
		}
	}
	return n, len(text)
}

// Find returns the symbol that holds an address, and the offset into it.
func (t *Table) Find(address uint64) (name []byte, offset uint64, ok bool) {
	i, ok := t.indexOf(address)
	if !ok {
		return nil, 0, false
	}
	return t.name(i), address - t.symbols[i].address, true
}

// Locate returns the symbol that holds an address, and its module in brackets.
// Each is "" if there is none. It allocates nothing.
func (t *Table) Locate(address uint64) (function, module string) {
	i, ok := t.indexOf(address)
	if !ok {
		return "", ""
	}
	return unchanging(t.name(i)), unchanging(moduleOf(t.text[t.symbols[i].end:]))
}

// unchanging returns a part of the table's text, which is never written to, as a string.
func unchanging(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (t *Table) indexOf(address uint64) (index int, ok bool) {
	t.once.Do(t.load)
	const golden = 0x9e3779b97f4a7c15
	slot := &t.recent[address*golden>>(64-cacheBits)]
	hint := slot.Load()
	i := int(hint >> 1)
	if !t.covers(i, address) || (t.symbols[i].address == address) != (hint&1 == 1) {
		if i, ok = t.search(address); !ok {
			return 0, false
		}
		hint = uint32(i) << 1
		if t.symbols[i].address == address {
			hint++
		}
		slot.Store(hint)
	}
	return i, t.symbols[i].address > t.floor
}

// covers reports whether symbol i holds the address. A symbol ends where the
// next begins, so the last holds its own address alone.
func (t *Table) covers(i int, address uint64) bool {
	if i >= len(t.symbols) {
		return false
	}
	start := t.symbols[i].address
	return start == address || start < address && i+1 < len(t.symbols) && address < t.symbols[i+1].address
}

// search stops at the first symbol that fits. Among names for the very same
// address, that is the one that trace-cmd shows.
func (t *Table) search(address uint64) (int, bool) {
	for low, high := 0, len(t.symbols); low < high; {
		middle := (low + high) / 2
		switch {
		case t.covers(middle, address):
			return middle, true
		case address < t.symbols[middle].address:
			high = middle
		default:
			low = middle + 1
		}
	}
	return 0, false
}

func (t *Table) name(i int) []byte { return t.text[t.symbols[i].start:t.symbols[i].end] }

// Address returns the lowest address of the named symbol, or 0.
func (t *Table) Address(name string) uint64 {
	t.once.Do(t.load)
	const unsortedLookups = 64
	if t.nameLookups.Add(1) <= unsortedLookups {
		for i, s := range t.symbols {
			if string(t.name(i)) == name {
				return s.address
			}
		}
		return 0
	}
	sorted := t.byName()
	at, found := slices.BinarySearchFunc(sorted, []byte(name), func(i uint32, name []byte) int { return bytes.Compare(t.name(int(i)), name) })
	if !found {
		return 0
	}
	return t.symbols[sorted[at]].address
}

func (t *Table) sortByName() []uint32 {
	sorted := make([]uint32, len(t.symbols))
	for i := range sorted {
		sorted[i] = uint32(i)
	}
	slices.SortFunc(sorted, func(a, b uint32) int { return cmp.Or(bytes.Compare(t.name(int(a)), t.name(int(b))), cmp.Compare(a, b)) })
	return sorted
}
