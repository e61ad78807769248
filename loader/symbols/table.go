package symbols

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

const (
	maxNameBytes = 4096
	stubSuffix   = "@plt"
	// maxUnsized is how far a symbol that states no size may reach.
	maxUnsized = 1 << 20
)

// symbol is a function, or with no name something else that ends the one before.
type symbol struct {
	start, size uint64
	name        string
	binding     binding
}

// binding is in the order in which the names of one address are preferred.
type binding uint8

const (
	global binding = iota
	local
	weak
)

// table is symbols in the order of their addresses, each with a size.
type table []symbol

// newTable takes the slice for its own. Of several names for one address it keeps the one that perf shows.
func newTable(all []symbol) table {
	underscores := func(name string) int { return len(name) - len(strings.TrimLeft(name, "_")) }
	slices.SortStableFunc(all, func(a, b symbol) int {
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		return cmp.Or(
			min(len(b.name), 1)-min(len(a.name), 1), cmp.Compare(min(b.size, 1), min(a.size, 1)), cmp.Compare(a.binding, b.binding),
			underscores(a.name)-underscores(b.name), len(b.name)-len(a.name))
	})
	all = slices.CompactFunc(all, func(a, b symbol) bool { return a.start == b.start })
	kept, covered := all[:0], uint64(0)
	for i, s := range all {
		if s.name == "" || s.size == 0 && (s.start < covered || i+1 == len(all)) {
			continue
		}
		if s.size == 0 {
			s.size = min(all[i+1].start-s.start, maxUnsized)
		}
		kept, covered = append(kept, s), s.start+s.size
	}
	return kept
}

// find returns nil if no function has the address.
func (t table) find(address uint64) *symbol {
	i := sort.Search(len(t), func(i int) bool { return t[i].start > address }) - 1
	if i < 0 || address-t[i].start >= t[i].size {
		return nil
	}
	return &t[i]
}

// addressOf returns 0 if no symbol has the name.
func addressOf(all []symbol, name string) uint64 {
	if i := slices.IndexFunc(all, func(s symbol) bool { return s.name == name }); i >= 0 && name != "" {
		return all[i].start
	}
	return 0
}
