package engine

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

var builtInTables = sync.OnceValue(func() (names []string) {
	schemas := tables.Schemas(&stream.Stream{}, nil)
	for _, schema := range schemas[:tables.Marks] {
		names = append(names, schema.Name)
	}
	return names
})

// isBuiltInTable needs no analysis.
func isBuiltInTable(name string) bool { return slices.Contains(builtInTables(), name) }

var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]{0,63}$`)

// declaredTable is one that a plugin fills.
type declaredTable struct {
	writer *table.Writer
	rows   *table.Appender
	row    table.Row
	fail   func(error)
	// closed is set once nothing more is added.
	closed *table.Table
}

func (a *attachment) DeclareTable(spec plugins.TableSpec) (plugins.TableWriter, error) {
	schema, err := schemaOf(spec)
	switch {
	case a.attached:
		err = errors.New("it can be declared only while the plugin attaches")
	case err != nil:
	case isBuiltInTable(spec.Name) || spec.Name == "event" || a.FindTable(spec.Name) != nil:
		err = errors.New("another table has that name")
	case slices.ContainsFunc(a.types, func(c stream.TypeCount) bool { return strings.EqualFold(c.Type.Name, spec.Name) }):
		err = errors.New("an event has that name, and so has its table")
	}
	if err != nil {
		return nil, fmt.Errorf("table %q: %w", spec.Name, err)
	}
	writer := a.store.NewWriter(schema)
	t := &declaredTable{writer: writer, rows: writer.Series(table.Key{}), row: make(table.Row, len(schema.Columns)), fail: a.Fail}
	a.declared = append(a.declared, t)
	a.take(rowBytes * (1 + len(schema.Columns)))
	return t, nil
}

func schemaOf(spec plugins.TableSpec) (*table.Schema, error) {
	const rule = "a name has up to 64 lower-case letters, digits and _, and starts with no digit"
	schema := &table.Schema{Name: spec.Name, About: model.Printable(spec.About), Columns: []table.Column{
		{Name: "ts", Type: table.Time, About: "when it starts"}, {Name: "dur", Type: table.Duration, About: "how long it lasts"},
	}}
	if !plainName.MatchString(spec.Name) {
		return nil, errors.New(rule)
	}
	if room := table.MaxColumns - len(schema.Columns); len(spec.Columns) > room {
		return nil, fmt.Errorf("it has more than %d columns", room)
	}
	for _, c := range spec.Columns {
		switch {
		case !plainName.MatchString(c.Name):
			return nil, fmt.Errorf("column %q: %s", c.Name, rule)
		case schema.Column(c.Name) >= 0 || c.Name == "stream":
			return nil, fmt.Errorf("it has a column %s already", c.Name)
		case c.Type > table.Text:
			return nil, fmt.Errorf("column %s has an unknown type", c.Name)
		}
		schema.Columns = append(schema.Columns, table.Column{Name: c.Name, About: model.Printable(c.About), Type: c.Type})
	}
	return schema, nil
}

func (a *attachment) FindTable(name string) *table.Table {
	for _, t := range a.declared {
		if t.writer.Schema().Name == name {
			return t.snapshot()
		}
	}
	for _, r := range a.earlier {
		for _, t := range r.Declared {
			if t.Schema().Name == name {
				return t
			}
		}
	}
	return a.source.FindTable(name)
}

func (t *declaredTable) Add(start, end model.Time, cells ...model.Value) {
	if err := t.add(start, end, cells); err != nil {
		t.fail(fmt.Errorf("table %s: %w", t.writer.Schema().Name, err))
	}
}

func (t *declaredTable) add(start, end model.Time, cells []model.Value) error {
	columns := t.writer.Schema().Columns[table.Dur+1:]
	switch {
	case t.closed != nil:
		return errors.New("only handlers can add a row")
	case len(cells) > len(columns):
		return fmt.Errorf("a row has %d cells for %d columns", len(cells), len(columns))
	case end < start || end-start < 0:
		return fmt.Errorf("a row cannot run from %d to %d", start, end)
	}
	t.row = append(t.row[:0], int64(start), int64(end-start))
	for i, value := range cells {
		cell, fits := t.cellOf(columns[i].Type, value)
		if !fits {
			return fmt.Errorf("column %s is of type %s, and cannot hold %.100q", columns[i].Name, columns[i].Type, value)
		}
		t.row = append(t.row, cell)
	}
	for range columns[len(cells):] {
		t.row = append(t.row, table.Null)
	}
	t.rows.Append(t.row...)
	return nil
}

// cellOf keeps all the bits of an unsigned number, so a kernel address reads as negative.
func (t *declaredTable) cellOf(want table.Type, value model.Value) (cell int64, fits bool) {
	kind := value.Kind()
	isWhole := kind == model.KindInt || kind == model.KindUint || kind == model.KindAddress
	switch {
	case kind == model.KindNone || want == table.Float && math.IsNaN(value.Float()):
		return table.Null, true
	case want == table.Text && kind == model.KindText:
		return int64(t.writer.Texts().InternBytes(value.Bytes())), true
	case want == table.Float:
		return table.FloatCell(value.Float()), isWhole || kind == model.KindFloat
	default:
		return value.Int(), isWhole && want != table.Text
	}
}

func (t *declaredTable) snapshot() *table.Table {
	if t.closed != nil {
		return t.closed
	}
	return t.writer.Snapshot()
}

func (t *declaredTable) close() *table.Table {
	t.closed = t.writer.Snapshot()
	return t.closed
}
