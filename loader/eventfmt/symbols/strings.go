package symbols

import (
	"bytes"
	"iter"
	"maps"
	"strings"
	"sync"
)

// maxString is many times the longest that the kernel prints at once.
const maxString = 16 << 10

// Strings is the constant strings that events point to: the formats of
// trace_printk, and the texts of tracepoints such as RCU's.
type Strings struct {
	source func() []byte

	once      sync.Once
	byAddress map[uint64]string
}

// NewStrings returns the table that source gives in the form of tracefs's
// printk_formats. Source is called at most once, and may be nil.
func NewStrings(source func() []byte) *Strings { return &Strings{source: source} }

// load reads lines such as `0xffffffff82a4c1d0 : "cpu=%d\n"`.
func (s *Strings) load() {
	if s.source == nil {
		return
	}
	s.byAddress = map[uint64]string{}
	// The kernel escapes these three, and leaves a backslash as it is.
	unescape := strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\"`, `"`)
	for line := range bytes.Lines(s.source()) {
		number, quoted, found := bytes.Cut(line, []byte(":"))
		address, digits := leadingHex(bytes.TrimPrefix(number, []byte("0x")))
		if !found || digits == 0 {
			continue
		}
		text := strings.TrimSuffix(strings.TrimPrefix(string(bytes.TrimSpace(quoted)), `"`), `"`)
		s.byAddress[address] = strings.TrimSuffix(unescape.Replace(text[:min(len(text), maxString)]), "\n")
	}
}

// Find returns the string at an address, without its final newline.
func (s *Strings) Find(address uint64) (string, bool) {
	s.once.Do(s.load)
	text, ok := s.byAddress[address]
	return text, ok
}

// All returns every string by its address, as [Strings.Find] gives it.
func (s *Strings) All() iter.Seq2[uint64, string] {
	s.once.Do(s.load)
	return maps.All(s.byAddress)
}
