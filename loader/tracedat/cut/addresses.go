package cut

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/tracefin/tracefin/loader/eventfmt/symbols"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/model"
)

// textStart is the symbol that some events give addresses as offsets from.
const textStart = "_stext"

// addresses gathers the symbols, printk formats and mappings that a cut's events may
// point to. Any word of a payload is taken for an address, since other readers' plugins
// print more of them than the formats do.
type addresses struct {
	symbolText, printkText []byte
	table                  *symbols.Table
	// formats holds the texts by their event's full name.
	formats  map[string][]byte
	order    binary.ByteOrder
	longSize int
	// Only a word within one of these bounds is looked up.
	inKallsyms, inPrintk, inUserSpace bounds

	symbols map[symbolKey]bool
	// strings holds every address of the printk table, and whether it is pointed to.
	strings map[uint64]bool
	user    map[uint64]bool
	// recent spares most words a search.
	recent [1 << 12]uint64
	// words holds those of the print formats in use, which can name a symbol.
	words map[string]bool
}

type symbolKey struct {
	address uint64
	name    string
}

type bounds struct{ lowest, highest uint64 }

func (b bounds) contains(address uint64) bool { return b.lowest <= address && address <= b.highest }

func (b *bounds) add(address uint64) { *b = bounds{min(b.lowest, address), max(b.highest, address)} }

func newAddresses(machine tracedat.Metadata, kallsyms, printk []byte) *addresses {
	layout, _ := machine.PageLayout()
	none := bounds{lowest: math.MaxUint64}
	a := &addresses{
		symbolText: kallsyms, printkText: printk, table: symbols.NewTable(func() []byte { return kallsyms }), formats: map[string][]byte{},
		order: binary.LittleEndian, longSize: layout.LongSize, inKallsyms: none, inPrintk: none, inUserSpace: none,
		symbols: map[symbolKey]bool{}, strings: map[uint64]bool{}, user: map[uint64]bool{}, words: map[string]bool{},
	}
	if machine.BigEndian {
		a.order = binary.BigEndian
	}
	for _, format := range machine.Formats {
		a.formats[fullName(format)] = format.Text
	}
	for line := range symbols.Lines(kallsyms) {
		if !a.inKallsyms.contains(line.Address) {
			if _, offset, ok := a.table.Find(line.Address); ok && offset == 0 {
				a.inKallsyms.add(line.Address)
			}
		}
	}
	for line := range bytes.Lines(printk) {
		if address := printkAddress(line); address != 0 {
			a.strings[address] = false
			a.inPrintk.add(address)
		}
	}
	return a
}

// printkAddress returns what a line of printk_formats starts with, or 0.
func printkAddress(line []byte) uint64 {
	number, _, _ := bytes.Cut(line, []byte(":"))
	address, _ := strconv.ParseUint(string(bytes.TrimPrefix(bytes.TrimSpace(number), []byte("0x"))), 16, 64)
	return address
}

func (a *addresses) watchUserSpace(processes []processMap, recorded []tracedat.Mapping) {
	for _, m := range recorded {
		a.inUserSpace.add(m.Start)
		a.inUserSpace.add(m.End)
	}
	for _, process := range processes {
		for _, m := range process.mappings {
			a.inUserSpace.add(m.start)
			a.inUserSpace.add(m.end)
		}
	}
}

// noterOf returns the function that takes the payloads of one event type.
func (a *addresses) noterOf(t *model.EventType) func(payload []byte) {
	const alignment = 4
	baseOf := sync.OnceValue(func() uint64 { return a.readPrintFormat(t) })
	return func(payload []byte) {
		for base := baseOf(); len(payload) >= alignment; payload = payload[alignment:] {
			word := a.order.Uint32(payload)
			if a.longSize == alignment {
				a.note(uint64(word))
			} else if len(payload) >= a.longSize {
				a.note(a.order.Uint64(payload))
			}
			if base != 0 {
				a.note(base + uint64(int32(word)))
			}
		}
	}
}

var identifier = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|->\w+|\w+`)

// readPrintFormat notes a format's words, and returns the address that its offsets count from, or 0.
func (a *addresses) readPrintFormat(t *model.EventType) (base uint64) {
	_, printed, _ := bytes.Cut(a.formats[t.FullName()], []byte("\nprint fmt:"))
	for _, word := range identifier.FindAll(printed, -1) {
		if a.words[string(word)] = true; string(word) == textStart {
			base = a.table.Address(textStart)
		}
	}
	return base
}

func (a *addresses) note(address uint64) {
	if a.inUserSpace.contains(address) {
		a.user[address] = true
	}
	if !a.inKallsyms.contains(address) && !a.inPrintk.contains(address) {
		return
	}
	seen := &a.recent[(address^address>>12)%uint64(len(a.recent))]
	if *seen == address {
		return
	}
	*seen = address
	if _, isString := a.strings[address]; isString {
		a.strings[address] = true
	}
	if name, offset, ok := a.table.Find(address); ok {
		a.symbols[symbolKey{address - offset, string(name)}] = true
	}
}

// pointsInto returns the function that reports whether an event points into a range of user space.
func (a *addresses) pointsInto() func(start, end uint64) bool {
	pointers := slices.Sorted(maps.Keys(a.user))
	return func(start, end uint64) bool {
		first, _ := slices.BinarySearch(pointers, start)
		return first < len(pointers) && pointers[first] < end
	}
}

// kallsyms returns the lines of the table that are needed.
func (a *addresses) kallsyms() (kept []byte) {
	isClosed := false
	for line := range symbols.Lines(a.symbolText) {
		if name := string(line.Name); a.symbols[symbolKey{line.Address, name}] || a.words[name] {
			kept = append(append(kept, bytes.TrimSuffix(line.Text, []byte("\n"))...), '\n')
			isClosed = isClosed || line.Address == a.inKallsyms.highest
		}
	}
	// A symbol ends where the next begins, so the last needs one after it.
	if len(kept) > 0 && !isClosed {
		kept = fmt.Appendf(kept, "%0*x t _end_of_symbols\n", 2*a.longSize, a.inKallsyms.highest)
	}
	return kept
}

// printk returns the lines of the table that are needed.
func (a *addresses) printk() (kept []byte) {
	for line := range bytes.Lines(a.printkText) {
		if a.strings[printkAddress(line)] {
			kept = append(kept, line...)
		}
	}
	return kept
}
