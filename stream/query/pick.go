package query

import (
	"cmp"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// Pick narrows some rows that are not the catalog's, as one of its tables would be. They
// are in a stream's own time, and so is the result: the times that a row must touch, and
// a test that it must pass besides, or nil. narrow must not read its table.
func (c *Catalog) Pick(s *stream.Stream, from table.Source, narrow func(*Table) *Table) (model.Span, table.Predicate) {
	rows, p := &storedRows{}, c.newPart(Part{Stream: s}, from)
	rows.addColumns(p)
	rows.parts = []*storedPart{p}
	rows.finish()
	t := narrow(&Table{Name: cmp.Or(p.schema.Name, "the table"), catalog: c, rows: rows})
	if len(t.tests) == 0 {
		return p.ownTimes(&t.limits), nil
	}
	return p.ownTimes(&t.limits), func() func(table.Row) bool {
		at := &storedCursor{storedPart: p}
		passes := t.bindTests(at)
		return func(row table.Row) bool {
			at.row = row
			return passes()
		}
	}
}
