package script

import (
	"cmp"
	"slices"

	"go.starlark.net/starlark"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream/table"
)

var columnTypes = map[starlark.String]table.Type{
	"int": table.Int, "time": table.Time, "duration": table.Duration, "float": table.Float, "text": table.Text,
}

// tableValue is a table that the script fills.
type tableValue struct {
	opaque
	spec   plugins.TableSpec
	writer plugins.TableWriter
}

var tableMethods = builtinsOf(map[string]function{"add": tableAdd})

func (t *tableValue) Type() string        { return "table" }
func (t *tableValue) String() string      { return "table " + t.spec.Name }
func (t *tableValue) AttrNames() []string { return tableMethods.namesWith() }
func (t *tableValue) Attr(name string) (starlark.Value, error) {
	return tableMethods.bind(name, t), nil
}

func declareTable(r *runner, args arguments) (starlark.Value, error) {
	var (
		t       = &tableValue{}
		columns *starlark.Dict
	)
	err := r.unpackAtTop(args, "name", &t.spec.Name, "columns", &columns, "about??", &t.spec.About)
	if err != nil {
		return nil, err
	}
	for key, value := range columns.Entries() {
		name, isText := key.(starlark.String)
		typeName, _ := value.(starlark.String)
		kind, known := columnTypes[typeName]
		if !isText || !known {
			return nil, args.errorf(`columns maps names to "int", "float", "text", "time" or "duration"`)
		}
		t.spec.Columns = append(t.spec.Columns, plugins.ColumnSpec{Name: string(name), Type: kind})
	}
	if t.writer, err = r.stream.DeclareTable(t.spec); err != nil {
		return nil, args.errorf("%v", err)
	}
	return t, r.keep(laneSteps*uint64(1+len(t.spec.Columns)), t.spec.About)
}

// tableAdd takes the times by position and the cells by name, so that a column may have any name.
func tableAdd(r *runner, args arguments) (starlark.Value, error) {
	if r.phase == frozen {
		return nil, args.errorf("only handlers and the top level can add a row")
	}
	var start, end timeArgument
	if err := starlark.UnpackPositionalArgs(args.of.Name(), args.positional, nil, 1, &start, &end); err != nil {
		return nil, err
	}
	if len(args.positional) == 1 {
		end = start
	}
	if end.Time < start.Time || end.Time-start.Time < 0 {
		return nil, args.errorf("a row cannot run from %d to %d", start.Time, end.Time)
	}
	t := args.of.Receiver().(*tableValue)
	cells := make([]model.Value, len(t.spec.Columns))
	var overspent error
	for _, pair := range args.named {
		name := string(pair[0].(starlark.String))
		i := slices.IndexFunc(t.spec.Columns, func(c plugins.ColumnSpec) bool { return c.Name == name })
		if i < 0 {
			return nil, args.errorf("%s has no column %s", t.spec.Name, name)
		}
		cell, isField := toField(pair[1])
		if want := t.spec.Columns[i].Type; !isField || !fits(want, cell.Kind()) {
			return nil, args.errorf("for column %s: got %s, want %s", name, pair[1].Type(), want)
		}
		text, _ := pair[1].(starlark.String)
		cells[i], overspent = cell, cmp.Or(overspent, r.keep(1, string(text)))
	}
	t.writer.Add(start.Time, end.Time, cells...)
	return starlark.None, overspent
}

func fits(column table.Type, value model.Kind) bool {
	switch value {
	case model.KindNone:
		return true
	case model.KindText:
		return column == table.Text
	case model.KindFloat:
		return column == table.Float
	default:
		return column != table.Text
	}
}
