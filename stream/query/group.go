package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// NoColumn stands where a column may be named and is not.
const NoColumn = -1

// keys is the columns that rows are grouped by.
type keys struct {
	from    *Table
	source  *source
	columns []int
	each    []key
	// cells lists those of all the keys.
	cells []int
}

func newKeys(s *source, by []int) keys {
	k := keys{from: s.from, source: s, columns: by}
	for _, column := range by {
		k.each = append(k.each, s.addKey(column))
		k.cells = append(k.cells, k.each[len(k.each)-1].cells...)
	}
	return k
}

func (k *keys) value(cells []int64, position int) model.Value {
	for _, before := range k.each[:position] {
		cells = cells[len(before.cells):]
	}
	return k.source.value(k.each[position], cells)
}

func (k *keys) compare(a, b []int64) int {
	for i := range k.each {
		if order := Compare(k.value(a, i), k.value(b, i)); order != 0 {
			return order
		}
	}
	return 0
}

// before returns their columns, and then some more, whose names they give way to.
func (k *keys) before(more []Column) (columns []Column) {
	taken := names{}
	for _, c := range more {
		taken.reserve(c.Name)
	}
	for _, one := range k.each {
		one.column.Name = taken.take(one.column.Name, "by_"+one.column.Name)
		columns = append(columns, one.column)
	}
	return append(columns, more...)
}

func (k *keys) rows(cells []int64) *Table {
	rows := k.from
	for i, column := range k.columns {
		rows = rows.Equal(column, k.value(cells, i))
	}
	return rows
}

// Groups is a row for each group of a table's rows: the columns that they were grouped
// by, their count, and if a column was measured its sum, min, mean, p50, p90, p99 and max.
type Groups struct {
	keys
	all    []Column
	groups []table.Group
	// of is the measured column, and kind the type of its cells.
	of   int
	kind table.Type
}

// The columns of [Groups] that come after the keys.
const (
	statCount = iota
	statSum
	statMin
	statMean
	statFirstPercentile
	statMax = statFirstPercentile + len(percentiles)
)

var percentiles = [...]float64{50, 90, 99}

// Group groups the rows by some columns, and measures one, unless that is [NoColumn].
// The greatest sum comes first, or else the greatest count. With no column to group
// by there is one group, even of no rows.
func (t *Table) Group(ctx context.Context, by []int, of int) (*Groups, error) {
	g, first := &Groups{of: of}, statCount
	err := t.withSource(ctx, func(s *source) (err error) {
		g.keys = newKeys(s, by)
		how := table.Grouping{By: g.cells}
		if of != NoColumn {
			cell, err := s.addMeasure(of)
			if err != nil {
				return err
			}
			how.Of, how.Percentiles, g.kind, first = []int{cell}, percentiles[:], s.typeOf(cell), statSum
		}
		g.groups, err = table.GroupBy(ctx, s, how)
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(by) == 0 && len(g.groups) == 0 {
		g.groups = []table.Group{{Of: []table.Stats{{}}}}
	}
	stats := []Column{{Name: "count"}}
	if of != NoColumn {
		for _, name := range []string{"sum", "min", "mean", "p50", "p90", "p99", "max"} {
			stats = append(stats, Column{Name: name, Type: g.kind})
		}
		// A mean of lengths is a float that reads as a length.
		stats[statMean].Dynamic, stats[statMean].Rounded = true, true
	}
	g.all = g.before(stats)
	if slices.ContainsFunc(g.each, func(k key) bool { return k.column.Dynamic }) {
		slices.SortFunc(g.groups, func(a, b table.Group) int { return g.compare(a.Key, b.Key) })
	}
	g.Sort(len(by)+first, true)
	return g, g.Err()
}

// Columns returns them in order.
func (g *Groups) Columns() []Column { return g.all }

// Len returns the number of groups.
func (g *Groups) Len() int { return len(g.groups) }

// Value returns one cell.
func (g *Groups) Value(group, column int) model.Value { return g.valueOf(&g.groups[group], column) }

// Err returns why a text could not be read back from the disk. Check it after reading them.
func (k *keys) Err() error { return k.source.store.Err() }

func (g *Groups) valueOf(group *table.Group, column int) model.Value {
	stat := column - len(g.each)
	switch {
	case stat < 0:
		return g.value(group.Key, column)
	case stat == statCount:
		return model.IntValue(group.Count)
	}
	switch s := &group.Of[0]; {
	case s.Count == 0:
		return model.Value{}
	case stat == statSum && s.Sum == table.Null:
		return model.FloatValue(s.Mean * float64(s.Count))
	case stat == statSum:
		return numberOfCell(g.kind, s.Sum)
	case stat == statMin:
		return numberOfCell(g.kind, s.Min)
	case stat == statMean:
		return floatOrNone(s.Mean)
	case stat == statMax:
		return numberOfCell(g.kind, s.Max)
	default:
		return numberOfCell(g.kind, s.Percentiles[stat-statFirstPercentile])
	}
}

// Sort orders the groups by a column. Equal ones keep their order.
func (g *Groups) Sort(column int, descending bool) {
	type sorted struct {
		value    model.Value
		position int
	}
	order := make([]sorted, len(g.groups))
	for i := range order {
		order[i] = sorted{g.Value(i, column), i}
	}
	slices.SortFunc(order, func(a, b sorted) int {
		return cmp.Or(compareInOrder(a.value, b.value, descending), cmp.Compare(a.position, b.position))
	})
	groups := make([]table.Group, len(order))
	for i := range order {
		groups[i] = g.groups[order[i].position]
	}
	g.groups = groups
}

// compareInOrder puts the values that are not known last, either way.
func compareInOrder(a, b model.Value, descending bool) int {
	if descending || a.Kind() == model.KindNone || b.Kind() == model.KindNone {
		return Compare(b, a)
	}
	return Compare(a, b)
}

// Rows returns those of one group.
func (g *Groups) Rows(group int) *Table { return g.rows(g.groups[group].Key) }

// Worst returns the place of the row that has a group's maximum, and false if there is none.
func (g *Groups) Worst(ctx context.Context, group int) (place Place, found bool, err error) {
	if g.of == NoColumn || g.groups[group].Of[0].Count == 0 {
		return place, false, nil
	}
	at := g.groups[group].Of[0].MaxRow.Start()
	rows := g.Rows(group).Touching(model.Span{First: at, Last: at}).Where("", func(row Row) bool { return row.Place().Start == at })
	page, err := rows.Page(ctx, Order{Column: g.of, Descending: true}, 0, 1)
	if len(page.Places) == 0 {
		return place, false, err
	}
	return page.Places[0], true, err
}

// Summary returns a group's count, and the sum and the median of the measured column.
func (g *Groups) Summary(group int) (count int64, sum, median model.Value) {
	return g.groups[group].Count, g.Value(group, len(g.each)+statSum), g.Value(group, len(g.each)+statFirstPercentile)
}
