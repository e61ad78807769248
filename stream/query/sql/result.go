package sql

import (
	"context"
	"slices"
	"strings"
	"unsafe"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/query"
)

// Result is the first rows of a query, in memory. It is a [query.Result].
type Result struct {
	// Cut is set if the query has more rows than these.
	Cut bool

	catalog *query.Catalog
	columns []query.Column
	values  []model.Value
}

// Collect runs the query, and keeps up to maxRows rows, or as many as fit in the budget.
func (q Query) Collect(ctx context.Context, maxRows int) (*Result, error) {
	r, room := &Result{catalog: q.Catalog}, q.Catalog.WorkingMemory()/2
	err := q.Run(ctx, func(columns []query.Column) func([]model.Value) bool {
		r.columns = columns
		return func(row []model.Value) bool {
			if r.Cut = r.Len() >= maxRows || room < 0; r.Cut {
				return false
			}
			for _, value := range row {
				r.values, room = append(r.values, query.Keep(value)), room-int64(unsafe.Sizeof(value))-int64(len(value.Bytes()))
			}
			return true
		}
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Columns returns them in order.
func (r *Result) Columns() []query.Column { return r.columns }

// Len returns the number of rows.
func (r *Result) Len() int { return len(r.values) / len(r.columns) }

// Value returns one cell.
func (r *Result) Value(row, column int) model.Value { return r.values[row*len(r.columns)+column] }

// Shape says how a result can be drawn on the timeline. Each of its fields is a
// column's position, or [query.NoColumn].
type Shape struct {
	TS, Dur int
	// Label is the first column of text but the stream's, and Level the first other one of numbers.
	Label, Level int
}

// IsLane reports whether the rows are spans.
func (s Shape) IsLane() bool { return s.TS >= 0 && s.Dur >= 0 }

// IsCounter reports whether the rows are levels.
func (s Shape) IsCounter() bool { return s.TS >= 0 && s.Level >= 0 }

// Shape goes by the columns' names, and the kind of the first value in each.
func (r *Result) Shape() Shape {
	s := Shape{TS: r.named("ts"), Dur: r.named("dur"), Label: query.NoColumn, Level: query.NoColumn}
	for column := range slices.Backward(r.columns) {
		kind := model.KindNone
		for row := 0; row < r.Len() && kind == model.KindNone; row++ {
			kind = r.Value(row, column).Kind()
		}
		switch {
		case kind == model.KindNone || column == s.TS || column == s.Dur || column == r.named("stream"):
		case kind == model.KindText:
			s.Label = column
		default:
			s.Level = column
		}
	}
	if value := r.named("value"); value >= 0 {
		s.Level = value
	}
	return s
}

func (r *Result) named(name string) int {
	return slices.IndexFunc(r.columns, func(c query.Column) bool { return strings.EqualFold(c.Name, name) })
}

// Place returns where a row is, by its ts, dur, cpu, pid and stream, and false if it has no ts.
// Without a stream it is in the first.
func (r *Result) Place(row int) (query.Place, bool) {
	number := func(otherwise int64, names ...string) (int64, bool) {
		for _, name := range names {
			if column := r.named(name); column >= 0 && r.Value(row, column).Kind() == model.KindInt {
				return r.Value(row, column).Int(), true
			}
		}
		return otherwise, false
	}
	ts, found := number(0, "ts")
	dur, _ := number(0, "dur")
	cpu, _ := number(-1, "cpu")
	pid, _ := number(int64(model.NoPID), "common_pid", "pid")
	place := query.Place{Start: model.Time(ts), End: model.Time(ts).Add(model.Time(max(dur, 0))), CPU: int(cpu), PID: model.PID(pid)}
	for _, s := range r.catalog.View().Streams() {
		if column := r.named("stream"); place.Stream == nil || column >= 0 && r.Value(row, column).String() == r.catalog.StreamName(s) {
			place.Stream = s
		}
	}
	return place, found
}
