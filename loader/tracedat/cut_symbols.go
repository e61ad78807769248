package tracedat

import (
	"bytes"
	"encoding/binary"
	"math"
	"regexp"

	"github.com/tracefin/tracefin/loader/eventfmt/symbols"
	"github.com/tracefin/tracefin/model"
)

// textStart is the symbol that some events give addresses as offsets from.
const textStart = "_stext"

// symbolsUsed gathers the symbols that a cut's events may name: the whole table
// would be most of a small file. Any word of a payload is taken for an address,
// since other readers' plugins print more of them than the formats do.
type symbolsUsed struct {
	text  []byte
	table *symbols.Table
	// formats holds the texts by their system and first line.
	formats  map[[2]string][]byte
	order    binary.ByteOrder
	longSize int
	// lowest and highest bound the addresses that the table can name.
	lowest, highest uint64

	found map[symbolKey]bool
	// recent spares most words a search.
	recent [1 << 12]uint64
	// words holds those of the print formats in use, which can name a symbol.
	words   map[string]bool
	printed map[*model.EventType]*printFormat
}

type symbolKey struct {
	address uint64
	name    string
}

// printFormat is what one event type's format means for the table.
type printFormat struct {
	// base is the address that its offsets count from, or 0.
	base uint64
}

func newSymbolsUsed(f *File, kallsyms []byte) *symbolsUsed {
	layout, _ := f.PageLayout()
	s := &symbolsUsed{
		text: kallsyms, table: symbols.NewTable(func() []byte { return kallsyms }), formats: map[[2]string][]byte{},
		order: f.order, longSize: layout.LongSize, lowest: math.MaxUint64,
		found: map[symbolKey]bool{}, words: map[string]bool{}, printed: map[*model.EventType]*printFormat{},
	}
	for _, format := range f.Formats {
		heading, _, _ := bytes.Cut(format.Text, []byte("\n"))
		s.formats[[2]string{format.System, string(heading)}] = format.Text
	}
	for line := range symbols.Lines(kallsyms) {
		if address := line.Address; address < s.lowest || address > s.highest {
			if _, offset, ok := s.table.Find(address); ok && offset == 0 {
				s.lowest, s.highest = min(s.lowest, address), max(s.highest, address)
			}
		}
	}
	// A symbol ends where the next begins, so the last one closes the table.
	s.note(s.highest)
	return s
}

// noterOf returns the function that takes the payloads of one event type.
func (s *symbolsUsed) noterOf(t *model.EventType) func(payload []byte) {
	const alignment = 4
	var format *printFormat
	return func(payload []byte) {
		if format == nil {
			format = s.printFormatOf(t)
		}
		for ; len(payload) >= alignment; payload = payload[alignment:] {
			word := s.order.Uint32(payload)
			if s.longSize == alignment {
				s.note(uint64(word))
			} else if len(payload) >= s.longSize {
				s.note(s.order.Uint64(payload))
			}
			if format.base != 0 {
				s.note(format.base + uint64(int32(word)))
			}
		}
	}
}

var identifier = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|->\w+|\w+`)

func (s *symbolsUsed) printFormatOf(t *model.EventType) *printFormat {
	if s.printed[t] != nil {
		return s.printed[t]
	}
	found := &printFormat{}
	_, printed, _ := bytes.Cut(s.formats[[2]string{t.System, "name: " + t.Name}], []byte("\nprint fmt:"))
	for _, word := range identifier.FindAll(printed, -1) {
		if s.words[string(word)] = true; string(word) == textStart {
			found.base = s.table.Address(textStart)
		}
	}
	s.printed[t] = found
	return found
}

func (s *symbolsUsed) note(address uint64) {
	if address < s.lowest || address > s.highest {
		return
	}
	if seen := &s.recent[(address^address>>12)%uint64(len(s.recent))]; *seen != address {
		*seen = address
		if name, offset, ok := s.table.Find(address); ok {
			s.found[symbolKey{address - offset, string(name)}] = true
		}
	}
}

// kallsyms returns the lines of the table that are needed.
func (s *symbolsUsed) kallsyms() (kept []byte) {
	for line := range symbols.Lines(s.text) {
		if name := string(line.Name); s.found[symbolKey{line.Address, name}] || s.words[name] {
			kept = append(kept, line.Text...)
		}
	}
	return kept
}
