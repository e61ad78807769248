package script

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream/table"
)

// tableRow is a copy of a table's row, so that a script may keep it.
type tableRow struct {
	opaque
	of *table.Table
	// cells holds one for each column, the computed ones too.
	cells []int64
}

func (t *tableRow) Type() string { return "table_row" }
func (t *tableRow) bytes() int64 { return 48 + 8*int64(len(t.cells)) }

func (t *tableRow) String() string {
	var parts []string
	for _, name := range t.AttrNames() {
		value, _ := t.Attr(name)
		parts = append(parts, name+"="+value.String())
	}
	return t.of.Schema().Name + ": " + strings.Join(parts, " ")
}

func (t *tableRow) AttrNames() []string { return columnNames(t.of.Schema()) }

func columnNames(schema *table.Schema) (names []string) {
	for _, c := range schema.Columns {
		if !c.Hidden {
			names = append(names, c.Name)
		}
	}
	return names
}

func noSuchColumn(schema *table.Schema, name string) string {
	return fmt.Sprintf("%s has no column %s, only: %s", schema.Name, name, strings.Join(columnNames(schema), ", "))
}

func (t *tableRow) Attr(name string) (starlark.Value, error) {
	column := t.of.Schema().Column(name)
	if column < 0 {
		return nil, starlark.NoSuchAttrError(noSuchColumn(t.of.Schema(), name))
	}
	return valueOfCell(t.of, column, t.cells[column]), nil
}

func valueOfCell(of *table.Table, column int, cell int64) starlark.Value {
	switch kind := of.Schema().Columns[column].Type; {
	case cell == table.Null:
		return starlark.None
	case kind == table.Text:
		return starlark.String(of.Text(column, cell))
	case kind == table.Float:
		return starlark.Float(table.FloatOf(cell))
	default:
		return starlark.MakeInt64(cell)
	}
}

// rowQuery is the rows that a script asks for, for use on one goroutine.
type rowQuery struct {
	// passes, if set, keeps a report to the filters and the markers.
	passes func(table.Row) bool
	from   *table.Table
	span   model.Span
	cells  []func(table.Row) int64
	// where holds the value that each of some columns must have.
	where map[int]starlark.Value
}

// parseQuery takes the table's name and some more arguments by position, and then
// start, end and where.
func parseQuery(r *runner, args arguments, more ...any) (*rowQuery, error) {
	var (
		name       string
		start, end = timeArgument{model.MinTime}, timeArgument{model.MaxTime}
		where      = &starlark.Dict{}
	)
	pairs := slices.Concat([]any{"table", &name}, more, []any{"start??", &start, "end??", &end, "where??", &where})
	if err := cmp.Or(args.unpack(pairs...), r.charge(laneSteps)); err != nil {
		return nil, err
	}
	q := &rowQuery{from: sourceOf(args).FindTable(name), span: model.Span{First: start.Time, Last: end.Time}, where: map[int]starlark.Value{}}
	if q.from == nil {
		return nil, args.errorf("there is no table %q among the built-in ones and those of this and earlier plugins", name)
	}
	if r.ctx != nil {
		q.passes = passing(plugins.ScopeOf(r.ctx).Rows(q.from))
	}
	schema := q.from.Schema()
	for column := range schema.Columns {
		q.cells = append(q.cells, schema.Cell(column))
	}
	for key, value := range where.Entries() {
		name, _ := starlark.AsString(key)
		column := schema.Column(name)
		if column < 0 {
			return nil, args.errorf("%s", noSuchColumn(schema, name))
		}
		q.where[column] = value
	}
	return q, nil
}

// passing returns the test of a scope, or nil if all rows pass.
func passing(times model.Span, where table.Predicate) func(table.Row) bool {
	switch {
	case where != nil:
		passes := where()
		return func(row table.Row) bool { return row.Start() <= times.Last && row.End() >= times.First && passes(row) }
	case times != model.AllTime():
		return func(row table.Row) bool { return row.Start() <= times.Last && row.End() >= times.First }
	default:
		return nil
	}
}

// pick returns nil for a row that is not asked for.
func (q *rowQuery) pick(row table.Row) *tableRow {
	if q.passes != nil && !q.passes(row) {
		return nil
	}
	for column, want := range q.where {
		// Values of two types are unequal, and a cell holds nothing that could make this fail.
		if equal, _ := starlark.Equal(valueOfCell(q.from, column, q.cells[column](row)), want); !equal {
			return nil
		}
	}
	picked := &tableRow{of: q.from, cells: make([]int64, len(q.cells))}
	for column, cell := range q.cells {
		picked.cells[column] = cell(row)
	}
	return picked
}

// series returns those that can hold the rows.
func (q *rowQuery) series() []*table.Series {
	schema := q.from.Schema()
	var id int64
	if want, found := q.where[schema.Column(schema.Key)]; found && starlark.AsInt(want, &id) == nil {
		return q.from.Of(id)
	}
	return q.from.All()
}

func sourceRows(r *runner, args arguments) (starlark.Value, error) {
	const rowSteps = 4
	q, err := parseQuery(r, args)
	if err != nil {
		return nil, err
	}
	var (
		rows    []starlark.Value
		bytes   int64
		partial = q.from.Schema().Partial
	)
	for _, series := range q.series() {
		for row := range series.Over(q.span) {
			if picked := q.pick(row); picked != nil && (partial == nil || !partial(row)) {
				rows, bytes = append(rows, picked), bytes+slotBytes+picked.bytes()
			}
			if err := cmp.Or(r.charge(rowSteps), r.afford(bytes)); err != nil {
				return nil, args.errorf("%v: ask for fewer rows, or use scan", err)
			}
		}
		if err := r.charge(1); err != nil {
			return nil, err
		}
	}
	// The first column of every table is its ts, whether users see it or not.
	slices.SortStableFunc(rows, func(a, b starlark.Value) int { return cmp.Compare(a.(*tableRow).cells[0], b.(*tableRow).cells[0]) })
	return starlark.NewList(rows), cmp.Or(q.from.Err(), r.spend(bytes))
}

func sourceScan(r *runner, args arguments) (starlark.Value, error) {
	if r.ctx == nil {
		return nil, args.errorf("%v", errNotOnRequest)
	}
	var each starlark.Callable
	q, err := parseQuery(r, args, "function", &each)
	if err != nil {
		return nil, err
	}
	return starlark.None, r.callEach(each, func(ctx context.Context, call func(starlark.Value)) error {
		return sourceOf(args).ReplayRows(ctx, q.from, q.span, func(row table.Row) {
			if picked := q.pick(row); picked != nil {
				call(picked)
			}
		})
	})
}
