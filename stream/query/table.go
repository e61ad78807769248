package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// Column describes one column of a table or of a result.
type Column struct {
	Name, About string
	// Type holds unless Dynamic is set.
	Type table.Type
	// Dynamic is set if each value has a kind of its own, as an event's fields do.
	Dynamic bool
	// Rounded is set if people need only a few of a float's digits.
	Rounded bool

	// words is set for a field that rows are grouped by.
	words *words
}

// TypeName returns the column's type for people.
func (c Column) TypeName() string {
	if c.Dynamic {
		return "field"
	}
	return c.Type.String()
}

// IsText reports whether all its values are texts.
func (c Column) IsText() bool { return !c.Dynamic && c.Type == table.Text }

// Place is where a row is on the timeline.
type Place struct {
	Stream *stream.Stream
	// Start and End are times in the view. Both are 0 in a table that has no ts.
	Start, End model.Time
	// CPU is negative, and PID is [model.NoPID], if the row has none.
	CPU int
	PID model.PID
}

// Row is the row at hand. It and the texts that it gives are valid only during the call that it is passed to.
type Row interface {
	// Value returns the zero Value for a cell that is not known.
	Value(column int) model.Value
	Place() Place
}

// cursor is a [Row] that moves through a table, on one goroutine.
type cursor interface {
	Row
	// times returns the row's ts and dur.
	times() (ts, dur int64)
	// cell returns what reads a column that is not dynamic as a cell, wherever the cursor then is.
	cell(column int, texts *interner) func() int64
}

// rowSource is where a table's rows come from.
type rowSource interface {
	columns() []Column
	// scan passes on the rows within some limits, in no order. It calls start with each
	// new cursor, and the function returned whenever that has moved. Cursors with the
	// same worker number are never in use together.
	scan(ctx context.Context, within *limits, progress stream.Progress, start func(worker int, at cursor) func()) error
	// inOrder is scan on one goroutine and by time, until a function reports false.
	inOrder(ctx context.Context, within *limits, start func(at cursor) func() bool) error
	// size returns the number of rows, or a little more.
	size() int64
	// lookUpCost returns how many rows could be read in the time that it takes to find the first.
	lookUpCost(within *limits) int64
}

// Table is some or all of the rows of one of a catalog's tables. It never changes, and
// is safe for concurrent use.
type Table struct {
	Name, About string

	catalog *Catalog
	rows    rowSource
	limits  limits
	// tests are what a row must pass besides. Each is bound to a cursor before it is used.
	tests []func(Row) func() bool
	// conditions say what it was narrowed by.
	conditions []string
	// meter is nil unless a job wants to know how far its scans are.
	meter *meter
}

// Columns returns them in order. They must not be changed.
func (t *Table) Columns() []Column { return t.rows.columns() }

// Column returns the position of a column. As in a filter, fields.cpu is an event's own field.
func (t *Table) Column(name string) (int, error) {
	spellings := []string{name}
	if field, found := strings.CutPrefix(name, "fields."); found {
		spellings = []string{ownFieldPrefix + field, field}
	}
	for _, name := range spellings {
		if i := slices.IndexFunc(t.Columns(), func(c Column) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
			return i, nil
		}
	}
	return -1, fmt.Errorf("%s has no column %q, only %s", t.Name, name, strings.Join(ColumnNames(t.Columns()), ", "))
}

// ColumnNames returns those of some columns.
func ColumnNames(columns []Column) []string {
	all := make([]string, len(columns))
	for i, c := range columns {
		all[i] = c.Name
	}
	return all
}

// IsOfEvents reports whether the rows are events. Any other table is in order of ts
// even where a clock stepped back.
func (t *Table) IsOfEvents() bool {
	_, ok := t.rows.(*eventRows)
	return ok
}

// Size returns about how many rows the table has before it is narrowed. It reads none.
func (t *Table) Size() int64 { return t.rows.size() }

// LookUpCost returns about how many rows could be read in the time that it takes to find the first.
func (t *Table) LookUpCost() int64 { return t.rows.lookUpCost(&t.limits) }

// Each passes on the rows in order of time, on the caller's goroutine and in bounded
// memory, until visit reports false. After an error they were not all there.
func (t *Table) Each(ctx context.Context, visit func(Row) bool) error {
	counter, read := &rowCounter{progress: t.meter.next(), rows: t.Size()}, int64(0)
	defer counter.progress(1)
	return t.rows.inOrder(ctx, &t.limits, func(at cursor) func() bool {
		passes := t.bindTests(at)
		return func() bool {
			counter.count(&read)
			return passes != nil && !passes() || visit(at)
		}
	})
}

func (t *Table) scan(ctx context.Context, start func(worker int, at cursor) func()) error {
	progress := t.meter.next()
	defer progress(1)
	return t.rows.scan(ctx, &t.limits, progress, func(worker int, at cursor) func() {
		moved, passes := start(worker, at), t.bindTests(at)
		if passes == nil {
			return moved
		}
		return func() {
			if passes() {
				moved()
			}
		}
	})
}

// bindTests returns nil if there are none.
func (t *Table) bindTests(at Row) func() bool {
	if len(t.tests) == 0 {
		return nil
	}
	bound := make([]func() bool, len(t.tests))
	for i, test := range t.tests {
		bound[i] = test(at)
	}
	return func() bool {
		for _, passes := range bound {
			if !passes() {
				return false
			}
		}
		return true
	}
}

// Count returns the number of rows.
func (t *Table) Count(ctx context.Context) (int64, error) {
	if t.IsOfEvents() && len(t.conditions) == 0 && len(t.tests) == 0 && t.limits.isNone() {
		return t.Size(), nil
	}
	groups, err := table.GroupBy(ctx, t.newSource(), table.Grouping{})
	if len(groups) == 0 {
		return 0, err
	}
	return groups[0].Count, err
}

// Format returns how the table's values read.
func (t *Table) Format() Format { return Format{Unit: t.catalog.Unit()} }
