package sql

import (
	"bytes"
	"hash/maphash"
	"iter"
	"math"
	"strconv"

	"github.com/ncruces/go-sqlite3"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/query"
)

// cursor reads a table in order of time, for SQLite.
type cursor struct {
	*virtual
	plan *plan
	row  query.Row
	next func() (query.Row, bool)
	stop func()
	read int64

	// id is the row's, or 0 until it is asked for. twins counts the equal rows at the time twinsAt.
	id      int64
	twins   map[uint64]uint64
	twinsAt model.Time
}

// lookUp is what one call of [cursor.Filter] wants.
type lookUp struct {
	times model.Span
	// equal lists the columns that must have some values, and hash is of those.
	equal []int
	hash  uint64
	// numbers holds each of those values that is a whole number.
	numbers map[int]int64
}

// Filter starts again. SQLite calls it for each outer row of a join.
func (c *cursor) Filter(number int, _ string, args ...sqlite3.Value) error {
	c.end()
	c.plan, c.row = c.plans[number], nil
	if clear(c.twins); c.leader == nil {
		c.leader = c
	}
	want, possible := c.lookUpOf(args)
	if !possible {
		return nil
	}
	// An index is made once doing without it has cost as much as making it would.
	if p := c.plan; p.index == nil && p.wasted > 2*(c.size+c.table.LookUpCost()) && len(p.used) <= maxIndexed {
		index, err := c.newIndex(p.used, want.equal)
		if err != nil {
			c.fail(err)
			return sqlite3.INTERRUPT
		}
		p.index = index
	}
	c.next, c.stop = iter.Pull(func(yield func(query.Row) bool) {
		var err error
		if c.plan.index != nil {
			err = c.plan.index.each(want, yield)
		} else {
			err = c.each(want, yield)
		}
		if err != nil {
			c.fail(err)
		}
	})
	return c.Next()
}

func (c *cursor) lookUpOf(args []sqlite3.Value) (want *lookUp, possible bool) {
	want = &lookUp{times: model.AllTime()}
	for i, t := range c.plan.terms {
		value := argumentValue(args[i])
		switch {
		case value.Kind() == model.KindNone:
			return nil, false
		case c.isTime(t.column):
			want.bound(t, value)
		default:
			want.equal, want.hash = append(want.equal, t.column), mix(want.hash, hashOf(value))
			if value.Kind() == model.KindInt && c.plan.index == nil {
				if want.numbers == nil {
					want.numbers = map[int]int64{}
				}
				want.numbers[t.column] = value.Int()
			}
		}
	}
	return want, true
}

func (l *lookUp) bound(t term, value model.Value) {
	const furthest = 1 << 62
	if value.Kind() == model.KindText || math.Abs(value.Float()) > furthest {
		return
	}
	first, last := model.Time(value.Int()), model.Time(value.Int())
	if value.Kind() == model.KindFloat {
		first, last = model.Time(math.Floor(value.Float())), model.Time(math.Ceil(value.Float()))
	}
	if t.boundsFirst() {
		l.times.First = max(l.times.First, first)
	}
	if t.boundsLast() {
		l.times.Last = min(l.times.Last, last)
	}
}

func (c *cursor) each(want *lookUp, yield func(query.Row) bool) error {
	rows := c.table
	if want.times != model.AllTime() {
		rows = rows.Touching(want.times)
	}
	for column, n := range want.numbers {
		rows = rows.Around(column, n)
	}
	c.plan.wasted += rows.LookUpCost()
	return rows.Each(c.ctx, func(row query.Row) bool {
		if hashOfColumns(row, want.equal) != want.hash {
			c.plan.wasted++
			return true
		}
		return yield(row)
	})
}

// Next implements [sqlite3.VTabCursor].
func (c *cursor) Next() error {
	const progressRows = 1 << 14
	c.id = 0
	if c.row, _ = c.next(); c.row == nil {
		if c.ctx.Err() != nil {
			return sqlite3.INTERRUPT
		}
		return nil
	}
	if c.read++; c.read%progressRows == 0 && c.leader == c && c.Progress != nil {
		whole := c.Catalog.View().Extent()
		c.Progress(min(max(float64(c.row.Place().Start-whole.First)/(float64(whole.Last-whole.First)+1), 0), 1))
	}
	return nil
}

// EOF implements [sqlite3.VTabCursor].
func (c *cursor) EOF() bool { return c.row == nil }

func (v *virtual) value(row query.Row, column int) model.Value {
	if column == v.tsEnd {
		return model.IntValue(int64(row.Place().End))
	}
	return row.Value(column)
}

// Column implements [sqlite3.VTabCursor].
func (c *cursor) Column(to sqlite3.Context, column int) error {
	setResult(to, c.value(c.row, column))
	return nil
}

// setResult gives an unsigned number the same 64 bits, as a hexadecimal literal has.
func setResult(to sqlite3.Context, value model.Value) {
	switch value.Kind() {
	case model.KindNone:
		to.ResultNull()
	case model.KindText:
		to.ResultText(string(value.Bytes()))
	case model.KindFloat:
		to.ResultFloat(value.Float())
	default:
		to.ResultInt64(value.Int())
	}
}

// RowID must be the same however a row was found, since OR and RIGHT JOIN go by it. It
// is a hash of what the query can see of the row, and of how many such came before.
func (c *cursor) RowID() (int64, error) {
	if c.id != 0 {
		return c.id, nil
	}
	start := c.row.Place().Start
	if c.twins == nil || start != c.twinsAt {
		c.twins, c.twinsAt = map[uint64]uint64{}, start
	}
	hash := mix(0, uint64(start))
	for _, column := range c.plan.used {
		switch value := c.value(c.row, column); value.Kind() {
		case model.KindNone:
			hash = mix(mix(hash, 0), 0)
		case model.KindText:
			hash = mix(mix(hash, 1), maphash.Bytes(seed, value.Bytes()))
		case model.KindFloat:
			hash = mix(mix(hash, 2), math.Float64bits(value.Float()))
		default:
			hash = mix(mix(hash, 3), value.Uint())
		}
	}
	c.twins[hash]++
	c.id = int64(mix(hash, c.twins[hash]))
	return c.id, nil
}

func (c *cursor) end() {
	if c.stop != nil {
		c.stop()
		c.stop = nil
	}
}

// Close implements [io.Closer].
func (c *cursor) Close() error {
	c.end()
	delete(c.cursors, c)
	return nil
}

func argumentValue(arg sqlite3.Value) model.Value {
	switch arg.Type() {
	case sqlite3.NULL:
		return model.Value{}
	case sqlite3.INTEGER:
		return model.IntValue(arg.Int64())
	case sqlite3.FLOAT:
		return model.FloatValue(arg.Float())
	case sqlite3.BLOB:
		return model.TextValue(arg.RawBlob())
	default:
		return model.TextValue(arg.RawText())
	}
}

var seed = maphash.MakeSeed()

func mix(hash, more uint64) uint64 { return maphash.Comparable(seed, [2]uint64{hash, more}) }

func hashOfColumns(row query.Row, columns []int) (hash uint64) {
	for _, column := range columns {
		hash = mix(hash, hashOf(row.Value(column)))
	}
	return hash
}

// hashOf is the same for any two values that SQLite may find equal, such as 1, 1.0 and '1'.
func hashOf(value model.Value) uint64 {
	switch value.Kind() {
	case model.KindNone:
		return 1
	case model.KindFloat:
		return hashOfNumber(value.Float())
	case model.KindText:
		if text := bytes.TrimSpace(value.Bytes()); len(text) > 0 && text[0] <= '9' {
			if f, err := strconv.ParseFloat(string(text), 64); err == nil {
				return hashOfNumber(f)
			}
		}
		return maphash.Bytes(seed, value.Bytes())
	default:
		return hashOfNumber(float64(value.Int()))
	}
}

func hashOfNumber(f float64) uint64 {
	if f == 0 {
		return 0
	}
	return math.Float64bits(f)
}
