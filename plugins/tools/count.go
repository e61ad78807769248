package tools

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

const (
	// mostRows is the length of a tool's table.
	mostRows = 1000
	// countBytes bounds the memory for distinct values, each of which costs valueBytes and its text.
	countBytes, valueBytes = 16 << 20, 128
)

// Count returns a plugin with a table of how often a field has each value. A row
// leads to the first event with its value.
func Count(event, field string) (*plugins.Plugin, error) {
	if err := checkNames(event, field); err != nil {
		return nil, err
	}
	what := shortName(event) + " by " + field
	return tool("count "+what, "A table of "+what, func(s plugins.Stream) {
		c := &census{field: field, read: reader(field), byValue: map[string]*occurrences{}}
		s.On(event, c.add)
		s.Table("Count of "+what, c.table)
	}, event), nil
}

type census struct {
	field   string
	read    func(*plugins.Event) model.Value
	byValue map[string]*occurrences
	total   int64
	bytes   int
	// full is set once a value has found no room.
	full bool
	text []byte
}

type occurrences struct {
	value string
	count int64
	first plugins.Place
}

func (c *census) add(e *plugins.Event) {
	value := c.read(e)
	if value.Kind() == model.KindNone {
		return
	}
	c.total++
	c.text = value.Append(c.text[:0])
	one := c.byValue[string(c.text)]
	if one == nil {
		if c.full = c.bytes >= countBytes; c.full {
			return
		}
		one = &occurrences{value: string(c.text), first: plugins.Place{Start: e.Time, End: e.Time, CPU: e.CPU}}
		c.byValue[one.value], c.bytes = one, c.bytes+valueBytes+len(c.text)
	}
	one.count++
}

func (c *census) table(context.Context) (plugins.Table, error) {
	table := plugins.Table{Columns: []string{c.field, "Count", "Share"}, Note: "Click a value to go to its first event."}
	switch kept := humanize.Comma(int64(len(c.byValue))); {
	case c.total == 0:
		table.Note = "No such event has that field."
	case c.full:
		table.Note = fmt.Sprintf("The commonest of the first %s values. Later ones were not told apart. %s", kept, table.Note)
	case len(c.byValue) > mostRows:
		table.Note = fmt.Sprintf("The commonest of %s values. %s", kept, table.Note)
	}
	sorted := slices.SortedFunc(maps.Values(c.byValue), func(a, b *occurrences) int {
		return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.first.Start, b.first.Start), cmp.Compare(a.value, b.value))
	})
	rest := c.total
	add := func(value string, count int64, place *plugins.Place) {
		rest -= count
		table.Rows = append(table.Rows, plugins.Row{Place: place, Cells: []plugins.Cell{plugins.Text(value), plugins.Count(count), plugins.Share(count, c.total)}})
	}
	for _, one := range sorted[:min(len(sorted), mostRows)] {
		add(one.value, one.count, new(one.first))
	}
	if rest > 0 {
		add("(other values)", rest, nil)
	}
	return table, nil
}
