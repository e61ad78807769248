package script

import (
	"fmt"

	"go.starlark.net/starlark"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// cellValue is a number that reads in a way of its own, in a table or in a string.
type cellValue struct {
	opaque
	plugins.Cell
	unit model.Unit
}

func (c cellValue) Type() string { return "cell" }

func (c cellValue) String() string {
	switch c.Kind {
	case plugins.DurationCell:
		return c.unit.FormatDuration(model.Time(c.Number))
	case plugins.TimeCell:
		return c.unit.Format(model.Time(c.Number))
	default:
		return fmt.Sprintf("%.1f %%", 100*c.Share)
	}
}

func newDuration(r *runner, args arguments) (starlark.Value, error) {
	var length timeArgument
	err := args.unpack("length", &length)
	return cellValue{Cell: plugins.Duration(length.Time), unit: r.stream.Unit()}, err
}

func newTimestamp(r *runner, args arguments) (starlark.Value, error) {
	var at timeArgument
	err := args.unpack("time", &at)
	return cellValue{Cell: plugins.Time(at.Time), unit: r.stream.Unit()}, err
}

func newShare(_ *runner, args arguments) (starlark.Value, error) {
	var part, whole int64
	err := args.unpack("part", &part, "whole", &whole)
	cell := plugins.Share(part, whole)
	cell.Share = min(max(cell.Share, 0), 1)
	return cellValue{Cell: cell}, err
}

func toCell(value starlark.Value) (plugins.Cell, error) {
	switch value := value.(type) {
	case cellValue:
		return value.Cell, nil
	case starlark.NoneType:
		return plugins.Cell{}, nil
	case starlark.String:
		return plugins.Text(string(value)), nil
	case starlark.Int:
		if n, fits := value.Int64(); fits {
			return plugins.Count(n), nil
		}
		return plugins.Text(value.String()), nil
	case starlark.Float, starlark.Bool:
		return plugins.Text(value.String()), nil
	}
	return plugins.Cell{}, fmt.Errorf("a cell cannot hold a %s", value.Type())
}

type placeValue struct {
	opaque
	plugins.Place
}

func (*placeValue) Type() string     { return "place" }
func (p *placeValue) String() string { return fmt.Sprintf("place from %d to %d", p.Start, p.End) }

func newPlace(_ *runner, args arguments) (starlark.Value, error) {
	var (
		start, end       = timeArgument{}, timeArgument{model.MinTime}
		cpu, pid   int32 = -1, -1
	)
	err := args.unpack("start", &start, "end??", &end, "cpu??", &cpu, "pid??", &pid)
	return &placeValue{Place: plugins.Place{Start: start.Time, End: max(start.Time, end.Time), CPU: int(cpu), PID: model.PID(pid)}}, err
}

type rowValue struct {
	opaque
	plugins.Row
	open callback
}

// Freeze reaches the variables that its function holds.
func (r *rowValue) Freeze() {
	if r.open.Callable != nil {
		r.open.Freeze()
	}
}

func (r *rowValue) Type() string   { return "row" }
func (r *rowValue) String() string { return fmt.Sprintf("row of %d cells", len(r.Cells)) }

// Unpack takes a row, or its cells alone.
func (r *rowValue) Unpack(value starlark.Value) error {
	if whole, ok := value.(*rowValue); ok {
		*r = *whole
		return nil
	}
	var cells listArgument
	err := cells.Unpack(value)
	r.Cells = make([]plugins.Cell, len(cells))
	for i := 0; i < len(cells) && err == nil; i++ {
		r.Cells[i], err = toCell(cells[i])
	}
	return err
}

func newRow(r *runner, args arguments) (starlark.Value, error) {
	var (
		row   = &rowValue{}
		place *placeValue
		open  starlark.Callable
	)
	err := args.unpack("cells", row, "place??", &place, "open??", &open)
	if place != nil {
		row.Place = &place.Place
	}
	if open != nil {
		row.open = r.callbackOf(open)
	}
	return row, err
}

// gridValue is a table's contents.
type gridValue struct {
	opaque
	title, note string
	columns     textsArgument
	rows        []rowValue
}

func (g *gridValue) Freeze() {
	for i := range g.rows {
		g.rows[i].Freeze()
	}
}

func (g *gridValue) Type() string   { return "grid" }
func (g *gridValue) String() string { return fmt.Sprintf("grid of %d rows", len(g.rows)) }

func newGrid(_ *runner, args arguments) (starlark.Value, error) {
	var (
		g    = &gridValue{}
		rows listArgument
	)
	if err := args.unpack("columns", &g.columns, "rows", &rows, "note??", &g.note, "title??", &g.title); err != nil {
		return nil, err
	}
	g.rows = make([]rowValue, len(rows))
	for i, row := range rows {
		if err := g.rows[i].Unpack(row); err != nil {
			return nil, args.errorf("row %d: %v", i+1, err)
		}
		if cells := len(g.rows[i].Cells); cells > len(g.columns) {
			return nil, args.errorf("row %d has %d cells for %d columns", i+1, cells, len(g.columns))
		}
	}
	return g, nil
}
