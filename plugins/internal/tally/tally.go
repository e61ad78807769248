// Package tally sums up spans by their name, for a table.
package tally

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// Sum is the spans of one name.
type Sum struct {
	Name         string
	Count        int64
	Total, Worst model.Time
	// Extra is for one more column.
	Extra int64
	place plugins.Place
}

// Add counts a span that an event ends. Its length may leave out some of its time.
func (s *Sum) Add(start model.Time, end *plugins.Event, length model.Time) {
	if s.Count, s.Total = s.Count+1, s.Total+length; length > s.Worst || s.Count == 1 {
		s.Worst, s.place = length, plugins.Place{Start: start, End: end.Time, CPU: end.CPU, PID: end.PID}
	}
}

// MostNames and mostBytes bound a [Book]. Further names share one sum.
const (
	MostNames = 1 << 17
	mostBytes = 16 << 20
)

// Book holds a sum for each name. The zero Book is empty.
type Book struct {
	sums  map[string]*Sum
	bytes int
}

// Of returns a name's sum.
func (b *Book) Of(name string) *Sum {
	sum := b.sums[name]
	if sum == nil && (len(b.sums) >= MostNames || b.bytes >= mostBytes) {
		name = "(other names)"
		sum = b.sums[name]
	}
	if sum == nil {
		if b.sums == nil {
			b.sums = map[string]*Sum{}
		}
		// The name may be a part of a far longer text.
		sum = &Sum{Name: strings.Clone(name)}
		b.sums[sum.Name], b.bytes = sum, b.bytes+len(name)
	}
	return sum
}

// Intern returns a name as a string, which allocates only if the book lacks it.
func (b *Book) Intern(name []byte) string {
	if sum := b.sums[string(name)]; sum != nil {
		return sum.Name
	}
	text := string(name)
	b.Of(text)
	return text
}

// Layout describes a table, whose columns are a name, a count, any extra, the total and the worst.
type Layout struct {
	Columns []string
	// Extra makes the cell for [Sum.Extra], if that has a column.
	Extra func(int64) plugins.Cell
	Note  string
}

// Offer gives a stream a table of the book, with the greatest total first. A row leads to its worst.
func (b *Book) Offer(s plugins.Stream, title string, layout Layout) {
	s.Table(title, func(context.Context) (plugins.Table, error) {
		table := plugins.Table{Columns: layout.Columns, Note: layout.Note + " Click a row to go to its longest."}
		for _, sum := range slices.SortedFunc(maps.Values(b.sums), func(x, y *Sum) int {
			return cmp.Or(cmp.Compare(y.Total, x.Total), cmp.Compare(x.Name, y.Name))
		}) {
			if sum.Count == 0 {
				continue
			}
			cells := []plugins.Cell{plugins.Text(sum.Name), plugins.Count(sum.Count)}
			if layout.Extra != nil {
				cells = append(cells, layout.Extra(sum.Extra))
			}
			table.Rows = append(table.Rows, plugins.Row{Place: new(sum.place), Cells: append(cells, plugins.Duration(sum.Total), plugins.Duration(sum.Worst))})
		}
		if len(table.Rows) == 0 {
			table.Note = "The trace holds both the start and the end of none."
		}
		return table, nil
	})
}
