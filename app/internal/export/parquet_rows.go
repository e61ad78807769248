package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/query"
	stored "github.com/tracefin/tracefin/stream/table"
)

// WriteTable writes a table's rows as [Parquet] or [CSV], in order of time. A first
// column, trace, names the file that each row comes from.
func WriteTable(ctx context.Context, w io.Writer, t *query.Table, format Format) error {
	trace := query.Column{Name: "trace", Type: stored.Text}
	for slices.Contains(query.ColumnNames(t.Columns()), trace.Name) {
		trace.Name += "_file"
	}
	columns := append([]query.Column{trace}, t.Columns()...)
	switch format {
	case Parquet:
		return writeTableParquet(ctx, w, t, columns)
	case CSV:
		printer := query.NewPrinter(w, query.CSV, t.Format(), columns)
		err := t.Each(ctx, func(row query.Row) bool {
			return printer.Print(func(column int) model.Value { return valueAfterTrace(row, column) })
		})
		return cmp.Or(err, printer.Close())
	default:
		return fmt.Errorf("a table cannot be written as %s", format)
	}
}

func valueAfterTrace(row query.Row, column int) model.Value {
	if column == 0 {
		return query.Text(row.Place().Stream.File)
	}
	return row.Value(column - 1)
}

func writeTableParquet(ctx context.Context, w io.Writer, t *query.Table, columns []query.Column) error {
	shapes, err := surveyTable(ctx, t, columns)
	if err != nil {
		return err
	}
	root := newOrderedGroup()
	for i, c := range columns {
		if c.Type == stored.Time {
			root.add(parquet.Optional(parquet.Encoded(parquet.Int(64), &parquet.DeltaBinaryPacked)), c.Name)
		} else {
			root.add(shapes[i].node(), c.Name)
		}
	}
	file, err := newParquetFile(w, parquet.NewSchema(t.Name, root), t.Format().Unit)
	if err != nil {
		return err
	}
	var rows, bytes int
	err = t.Each(ctx, func(row query.Row) bool {
		for i, c := range file.columns {
			value := valueAfterTrace(row, i)
			if value.Kind() == model.KindNone {
				continue
			}
			c.startRow(rows)
			c.level(0, 1)
			switch bytes += len(value.Bytes()); {
			case shapes[i].isText():
				c.addText(value.Append(c.textRoom()))
			case shapes[i].has(hasFloat):
				c.addNumber(model.FloatValue(value.Float()))
			default:
				c.addNumber(value)
			}
		}
		if rows, bytes = rows+1, bytes+8*len(columns); rows == groupRows || bytes >= groupBytes {
			_ = file.endGroup(rows) // The file keeps its error.
			rows, bytes = 0, 0
		}
		return file.err == nil
	})
	if err != nil {
		return err
	}
	return file.end(rows)
}

// surveyTable reads the rows only if some columns are an event's fields.
func surveyTable(ctx context.Context, t *query.Table, columns []query.Column) ([]shape, error) {
	var fields []int
	shapes := make([]shape, len(columns))
	for i, c := range columns {
		switch {
		case c.Dynamic:
			fields = append(fields, i)
		case c.Type == stored.Text:
			shapes[i] = hasText
		case c.Type == stored.Float:
			shapes[i] = hasFloat
		default:
			shapes[i] = hasSigned
		}
	}
	if len(fields) == 0 {
		return shapes, nil
	}
	return shapes, t.Each(ctx, func(row query.Row) bool {
		for _, i := range fields {
			shapes[i].admit(valueAfterTrace(row, i))
		}
		return true
	})
}
