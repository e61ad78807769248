package query

import (
	"cmp"
	"fmt"
	"strings"
)

// names holds those that are taken, in lower case since SQL does not tell cases apart.
// With each is the last number that was put after it, so that none is tried twice.
type names map[string]int

func (n names) reserve(name string) { n[strings.ToLower(name)] = max(n[strings.ToLower(name)], 1) }

// take returns the first of some names that is free, or else numbers the last.
func (n names) take(wanted ...string) string {
	for i := 0; ; i++ {
		name := cmp.Or(strings.Map(plainRune, wanted[min(i, len(wanted)-1)]), "_")
		if stem := strings.ToLower(name); i >= len(wanted) {
			n[stem]++
			name = fmt.Sprintf("%s_%d", name, n[stem])
		}
		if n[strings.ToLower(name)] == 0 {
			n.reserve(name)
			return name
		}
	}
}

// plainRune keeps names, which come from traces, fit for a terminal, a shell and SQL.
func plainRune(r rune) rune {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
		return r
	}
	return '_'
}
