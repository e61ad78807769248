package table

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"unsafe"
)

// ErrTooManyGroups is the error of a [GroupBy] whose result would not fit in the budget.
var ErrTooManyGroups = errors.New("there are too many groups for the memory budget")

// Grouping says what [GroupBy] works out. Columns are positions in [Schema.Columns].
type Grouping struct {
	// By lists the columns whose values make a group. With none, all rows are one.
	By []int
	// Of lists the columns to measure, which must not be text.
	Of []int
	// Percentiles are from 0 to 100, to three decimals.
	Percentiles []float64
}

// Group is the rows that agree in some columns.
type Group struct {
	// Key holds a cell for each column of [Grouping.By].
	Key   []int64
	Count int64
	// Of holds an entry for each column of [Grouping.Of].
	Of []Stats
}

// Stats sums up one column of a group. Sum, Min, Max and Percentiles are cells of the
// column's type. With no value they are [Null], Mean is NaN, and MaxRow is nil.
type Stats struct {
	// Count leaves out the cells that are Null or NaN, as all the rest does.
	Count int64
	// Sum is also Null if it overflows.
	Sum, Min, Max int64
	Mean          float64
	// Each of Percentiles is the least value that so many in a hundred do not exceed.
	Percentiles []int64
	// MaxRow is the first by [CompareRows] of those that have the maximum.
	MaxRow Row
}

// GroupBy returns the groups in the order of their keys, and none if there is no row.
// It works on all cores. It scans once, and a few more times if percentiles are wanted
// of more values than [WorkingMemory] holds.
func GroupBy(ctx context.Context, from Source, how Grouping) ([]Group, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	g := &grouper{Grouping: how, from: from, width: countStored(from.Schema().Columns), limit: WorkingMemory(from), cancel: cancel}
	g.same = &sameTexts{texts: from.Texts(), take: g.take, first: map[string]int64{}}
	var parts []*groups
	err := scanAll(ctx, from, func() func(Row) {
		parts = append(parts, g.newGroups())
		return parts[len(parts)-1].add
	})
	if err != nil || len(parts) == 0 {
		return nil, err
	}
	all := parts[0]
	for i := range parts[1:] {
		all.join(parts[i+1])
		parts[i+1] = nil
	}
	result := all.result()
	if err := g.findPercentiles(ctx, all, result); err != nil {
		return nil, err
	}
	slices.SortFunc(result, func(a, b Group) int {
		for i, column := range how.By {
			if order := CompareCells(from, column, a.Key[i], b.Key[i]); order != 0 {
				return order
			}
		}
		return 0
	})
	return result, textsErr(from)
}

// grouper is what the cores of one [GroupBy] share.
type grouper struct {
	Grouping
	from   Source
	width  int
	same   *sameTexts
	cancel context.CancelCauseFunc
	// limit bounds both the bytes for groups, and those for values.
	limit                  int64
	groupBytes, valueBytes atomic.Int64
}

func (g *grouper) take(bytes int) {
	if g.groupBytes.Add(int64(bytes)) > g.limit {
		g.cancel(ErrTooManyGroups)
	}
}

func (g *grouper) keepsValues() bool {
	return len(g.Percentiles) > 0 && g.valueBytes.Load() <= g.limit/2
}

func (g *grouper) typeOf(measure int) Type { return g.from.Schema().Columns[g.Of[measure]].Type }

// groups is what one core has found.
type groups struct {
	*grouper
	reader   keyReader
	measures []reader
	isFloat  []bool
	set      keySet
	// last is the group of the row before, or -1.
	last   int
	counts []int64
	// totals holds one for each measure of each group, and maxRows a row for each of those.
	totals  []total
	maxRows []int64
	keeping bool
}

// total is of numbers as a [numberReader] gives them.
type total struct {
	count, min, max int64
	ints            intSum
	floats          *floatSum
	values          []int64
}

func (g *grouper) newGroups() *groups {
	schema := g.from.Schema()
	p := &groups{grouper: g, reader: newKeyReader(schema, g.By, g.same), set: newKeySet(len(g.By)), last: -1, keeping: g.keepsValues()}
	for i, column := range g.Of {
		p.measures, p.isFloat = append(p.measures, numberReader(schema, column)), append(p.isFloat, g.typeOf(i) == Float)
	}
	return p
}

func (p *groups) number(key []int64) int {
	number, slot := p.set.probe(key)
	if number >= 0 {
		return number
	}
	bytes := int(unsafe.Sizeof(Group{})) + 8*len(key) + 24
	p.counts = append(p.counts, 0)
	for _, isFloat := range p.isFloat {
		t := total{min: math.MaxInt64, max: Null}
		if bytes += int(unsafe.Sizeof(t)+unsafe.Sizeof(Stats{})) + 8*(p.width+len(p.Percentiles)); isFloat {
			t.floats, bytes = new(floatSum), bytes+int(unsafe.Sizeof(floatSum{}))
		}
		p.totals, p.maxRows = append(p.totals, t), append(p.maxRows, make([]int64, p.width)...)
	}
	p.take(bytes)
	return p.set.add(key, slot)
}

func (p *groups) maxRow(at int) Row { return p.maxRows[at*p.width:][:p.width:p.width] }

func (p *groups) add(row Row) {
	if !p.reader.read(row) || p.last < 0 {
		p.last = p.number(p.reader.key)
	}
	p.counts[p.last]++
	for i := range p.measures {
		n, at := p.measures[i].cell(row), p.last*len(p.measures)+i
		if n == Null {
			continue
		}
		t := &p.totals[at]
		if t.count, t.min = t.count+1, min(t.min, n); n >= t.max {
			p.offerMax(at, n, row)
		}
		if t.floats != nil {
			t.floats.add(floatOfNumber(n))
		} else {
			t.ints.add(n)
		}
		if p.keeping && (len(t.values) < cap(t.values) || p.growValues(t)) {
			t.values = append(t.values, n)
		}
	}
}

func (p *groups) offerMax(at int, n int64, row Row) {
	if t := &p.totals[at]; n > t.max || n == t.max && CompareRows(p.from, row, p.maxRow(at)) < 0 {
		t.max = n
		copy(p.maxRow(at), row)
	}
}

// growValues makes room for a value, or else drops them all.
func (p *groups) growValues(t *total) bool {
	more := max(len(t.values), 2)
	p.valueBytes.Add(8 * int64(more))
	if p.keeping = p.keepsValues(); p.keeping {
		t.values = append(make([]int64, 0, len(t.values)+more), t.values...)
		return true
	}
	for i := range p.totals {
		p.totals[i].values = nil
	}
	return false
}

func (p *groups) join(other *groups) {
	keeping := p.keepsValues()
	// A group is only moved from there to here.
	p.groupBytes.Store(math.MinInt64 / 2)
	for from, count := range other.counts {
		to := p.number(other.set.key(from))
		p.counts[to] += count
		for i := range p.measures {
			at, otherAt := to*len(p.measures)+i, from*len(p.measures)+i
			t, o := &p.totals[at], &other.totals[otherAt]
			if o.count == 0 {
				continue
			}
			t.count, t.min = t.count+o.count, min(t.min, o.min)
			p.offerMax(at, o.max, other.maxRow(otherAt))
			if t.ints.join(o.ints); t.floats != nil {
				t.floats.join(o.floats)
			}
			if keeping {
				t.values, o.values = append(t.values, o.values...), nil
			}
		}
	}
}

// result returns the groups by their numbers, with no percentile found yet.
func (p *groups) result() []Group {
	result, stats := make([]Group, len(p.counts)), make([]Stats, len(p.totals))
	keys, percentiles := slices.Clone(p.set.keys), slices.Repeat([]int64{Null}, len(stats)*len(p.Percentiles))
	for number, count := range p.counts {
		result[number] = Group{Key: part(keys, number, len(p.By)), Count: count, Of: part(stats, number, len(p.Of))}
		for i, column := range p.By {
			result[number].Key[i] = cellOfNumber(p.from.Schema().Columns[column].Type, result[number].Key[i])
		}
	}
	for at := range p.totals {
		stats[at] = p.totals[at].stats(p.typeOf(at%len(p.Of)), p.maxRow(at))
		stats[at].Percentiles = part(percentiles, at, len(p.Percentiles))
	}
	return result
}

// part returns one of the equal parts of a slice.
func part[T int64 | Stats](all []T, number, size int) []T { return all[number*size:][:size:size] }

func (t *total) stats(kind Type, maxRow Row) Stats {
	if t.count == 0 {
		return Stats{Sum: Null, Min: Null, Max: Null, Mean: math.NaN()}
	}
	s := Stats{Count: t.count, Min: cellOfNumber(kind, t.min), Max: cellOfNumber(kind, t.max), MaxRow: maxRow}
	if kind != Float {
		s.Sum, s.Mean = t.ints.cell(), t.ints.float()/float64(t.count)
		return s
	}
	sum := t.floats.float()
	for _, extreme := range []float64{FloatOf(s.Min), FloatOf(s.Max)} {
		if math.IsInf(extreme, 0) {
			sum += extreme
		}
	}
	s.Sum, s.Mean = FloatCell(sum), sum/float64(t.count)
	return s
}
