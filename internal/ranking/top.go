// Package ranking finds the longest of many spans of time, and their percentiles.
package ranking

import "slices"

// Top keeps the first few of many items, by some order, in memory for twice as many.
type Top[Item any] struct {
	most    int
	compare func(a, b Item) int
	kept    []Item
	// trimmed is set once kept starts with the first so many of those seen by then.
	trimmed bool
	seen    int64
}

// NewTop returns an empty one that keeps so many items, or all for 0.
func NewTop[Item any](most int, compare func(a, b Item) int) *Top[Item] {
	return &Top[Item]{most: most, compare: compare}
}

// Add takes an item.
func (t *Top[Item]) Add(item Item) {
	if t.seen++; t.trimmed && t.compare(item, t.kept[t.most-1]) >= 0 {
		return
	}
	if t.kept = append(t.kept, item); t.most > 0 && len(t.kept)/2 >= t.most {
		slices.SortFunc(t.kept, t.compare)
		t.kept, t.trimmed = t.kept[:t.most], true
	}
}

// Seen returns the number of items that were added.
func (t *Top[Item]) Seen() int64 { return t.seen }

// Sorted returns a copy of the first so many. It changes nothing, so several
// goroutines may call it at once.
func (t *Top[Item]) Sorted() []Item {
	sorted := slices.Clone(t.kept)
	slices.SortFunc(sorted, t.compare)
	if t.most > 0 && t.most < len(sorted) {
		return sorted[:t.most]
	}
	return sorted
}
