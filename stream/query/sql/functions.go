package sql

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/ncruces/go-sqlite3"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/stream/table"
)

func (r *run) addFunctions(db *sqlite3.Conn) error {
	const pure = sqlite3.DETERMINISTIC | sqlite3.INNOCUOUS
	newPercentile := func() sqlite3.AggregateFunction { return &percentile{run: r, percent: 50} }
	return errors.Join(
		db.CreateWindowFunction("percentile", 2, pure, newPercentile),
		db.CreateWindowFunction("median", 1, pure, newPercentile),
		db.CreateFunction("overlap", 4, pure, overlap),
	)
}

// overlap(ts, dur, ts, dur) is the time that two intervals share.
func overlap(to sqlite3.Context, args ...sqlite3.Value) {
	if slices.ContainsFunc(args, func(arg sqlite3.Value) bool { return arg.Type() == sqlite3.NULL }) {
		return
	}
	a, b := model.Time(args[0].Int64()), model.Time(args[2].Int64())
	start, end := max(a, b), min(a.Add(model.Time(args[1].Int64())), b.Add(model.Time(args[3].Int64())))
	to.ResultInt64(int64(max(end, start) - start))
}

// percentile is the least value that so many in a hundred do not exceed, as in a group-by.
type percentile struct {
	*run
	percent float64
	// Whole numbers are kept apart, since a float would round them.
	ints   sorted[int64]
	floats sorted[float64]
}

var (
	errPercent   = errors.New("a percentile must be a number from 0 to 100")
	errNotNumber = errors.New("a percentile must be of numbers")
)

// Step implements [sqlite3.AggregateFunction].
func (p *percentile) Step(to sqlite3.Context, args ...sqlite3.Value) {
	if len(args) > 1 {
		kind := args[1].Type()
		if p.percent = args[1].Float(); kind != sqlite3.INTEGER && kind != sqlite3.FLOAT || p.percent < 0 || p.percent > 100 {
			to.ResultError(errPercent)
			return
		}
	}
	switch args[0].Type() {
	case sqlite3.NULL:
		return
	case sqlite3.INTEGER:
		p.ints.values = append(p.ints.values, args[0].Int64())
	case sqlite3.FLOAT:
		p.floats.values = append(p.floats.values, args[0].Float())
	default:
		to.ResultError(errNotNumber)
		return
	}
	if p.room -= bytesPerValue; p.room < 0 {
		p.fail(ErrOutOfMemory)
	}
}

// bytesPerValue allows for a slice that is being grown.
const bytesPerValue = 2 * int64(unsafe.Sizeof(int64(0)))

// Inverse implements [sqlite3.WindowFunction].
func (p *percentile) Inverse(_ sqlite3.Context, args ...sqlite3.Value) {
	switch args[0].Type() {
	case sqlite3.INTEGER:
		p.ints.remove(args[0].Int64())
	case sqlite3.FLOAT:
		p.floats.remove(args[0].Float())
	default:
		return
	}
	p.room += bytesPerValue
}

// Value implements [sqlite3.AggregateFunction].
func (p *percentile) Value(to sqlite3.Context) {
	ints, floats := p.ints.all(), p.floats.all()
	if len(ints)+len(floats) == 0 {
		return
	}
	rank := int(table.Rank(p.percent, int64(len(ints)+len(floats))))
	// Leave out what is before the rank, by halves.
	for len(ints) > 0 && len(floats) > 0 {
		step := max(min((rank+1)/2, len(ints), len(floats)), 1)
		intFirst := query.Compare(model.IntValue(ints[step-1]), model.FloatValue(floats[step-1])) <= 0
		switch {
		case rank == 0 && intFirst:
			floats = nil
		case rank == 0:
			ints = nil
		case intFirst:
			ints, rank = ints[step:], rank-step
		default:
			floats, rank = floats[step:], rank-step
		}
	}
	if len(ints) > 0 {
		to.ResultInt64(ints[rank])
	} else {
		to.ResultFloat(floats[rank])
	}
}

// Close is called at the end of a group.
func (p *percentile) Close() error {
	p.room += bytesPerValue * int64(len(p.ints.values)+len(p.floats.values))
	return nil
}

// sorted is numbers, of which the first so many are in order.
type sorted[Number int64 | float64] struct {
	values  []Number
	inOrder int
}

func (s *sorted[Number]) all() []Number {
	// A window that slides adds a few between two calls.
	const few = 16
	if len(s.values)-s.inOrder > few {
		slices.Sort(s.values)
		s.inOrder = len(s.values)
	}
	for ; s.inOrder < len(s.values); s.inOrder++ {
		value := s.values[s.inOrder]
		at, _ := slices.BinarySearch(s.values[:s.inOrder], value)
		copy(s.values[at+1:], s.values[at:s.inOrder])
		s.values[at] = value
	}
	return s.values
}

func (s *sorted[Number]) remove(value Number) {
	if at, found := slices.BinarySearch(s.all(), value); found {
		s.values, s.inOrder = slices.Delete(s.values, at, at+1), s.inOrder-1
	}
}
