package export

import (
	"bytes"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// column adds its cells for a batch of rows.
type column interface {
	fill(into *cells, rows []stream.Row)
}

// cells takes one column's part of a batch.
type cells struct {
	writer *parquet.ColumnWriter
	values []parquet.Value
	// text holds the strings that the values point to.
	text []byte
	err  error
}

func (c *cells) add(value parquet.Value, repetition, definition int) {
	if definition > 0 {
		value = value.Level(repetition, definition, 0)
	}
	c.values = append(c.values, value)
}

// otherEvents is what a field has in the rows of other events. That is nearly all of
// a table's cells, so they are written from here and never made.
var otherEvents [1024]parquet.Value

func (c *cells) skip(rows int) {
	const worthACall = 8
	if rows < worthACall {
		c.values = append(c.values, otherEvents[:rows]...)
		return
	}
	for c.flush(); rows > 0; rows -= len(otherEvents) {
		c.write(otherEvents[:min(rows, len(otherEvents))])
	}
}

func (c *cells) flush() {
	c.write(c.values)
	c.values, c.text = c.values[:0], c.text[:0]
}

func (c *cells) write(values []parquet.Value) {
	if c.err == nil && len(values) > 0 {
		_, c.err = c.writer.WriteRowValues(values)
	}
}

// keep takes c.text with a string appended. Readers refuse invalid UTF-8.
func (c *cells) keep(extended []byte) parquet.Value {
	text := extended[len(c.text):]
	if c.text = extended; !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("\ufffd"))
	}
	return parquet.ByteArrayValue(text)
}

// commonColumn is one that every event has.
type commonColumn struct {
	name  string
	node  parquet.Node
	value func(*cells, *stream.Row) parquet.Value
}

func (c *commonColumn) fill(into *cells, rows []stream.Row) {
	for i := range rows {
		// A page can end only between two writes.
		if into.add(c.value(into, &rows[i]), 0, 0); len(into.text) >= pageBytes {
			into.flush()
		}
	}
}

func (j *Job) commonColumns() []*commonColumn {
	number := func(name string, of func(*stream.Row) int32) *commonColumn {
		return &commonColumn{name, parquet.Int(32), func(_ *cells, r *stream.Row) parquet.Value { return parquet.Int32Value(of(r)) }}
	}
	repetitive := parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	word := func(name string, of func(*stream.Row) string) *commonColumn {
		return &commonColumn{name, repetitive, func(c *cells, r *stream.Row) parquet.Value { return c.keep(append(c.text, of(r)...)) }}
	}
	return []*commonColumn{
		{"ts", parquet.Encoded(parquet.Int(64), &parquet.DeltaBinaryPacked), func(_ *cells, r *stream.Row) parquet.Value {
			return parquet.Int64Value(int64(r.Time))
		}},
		word("stream", func(r *stream.Row) string { return j.nameOf(r.Stream) }),
		number("cpu", func(r *stream.Row) int32 { return int32(r.CPU) }),
		number("pid", func(r *stream.Row) int32 { return int32(r.PID) }),
		word("comm", func(r *stream.Row) string { return r.Comm }),
		word("system", func(r *stream.Row) string { return r.Type.System }),
		word("event", func(r *stream.Row) string { return r.Type.Name }),
		{"flags", repetitive, func(c *cells, r *stream.Row) parquet.Value {
			return c.keep(r.Type.Decoder.AppendFlags(c.text, r.Payload))
		}},
		{"info", plainString(), func(c *cells, r *stream.Row) parquet.Value {
			return c.keep(r.Type.Decoder.AppendText(c.text, r.Payload))
		}},
	}
}

// plainString has the encoding that every reader knows.
func plainString() parquet.Node { return parquet.Encoded(parquet.String(), &parquet.Plain) }

// fieldColumn is one field of an event's struct.
type fieldColumn struct {
	event *eventStruct
	index int
	name  string
	shape shape
}

// How much of the path to a field's value is there: Parquet's definition levels.
// The rows of other events have 0.
const (
	noField = iota + 1
	fieldPresent
	elementPresent
)

func (c *fieldColumn) fill(into *cells, rows []stream.Row) {
	next := 0
	for _, own := range c.event.inBatch {
		i, kind := own.row, own.kind
		into.skip(i - next)
		next = i + 1
		var value model.Value
		if c.index < len(kind.positions) && kind.positions[c.index] >= 0 {
			value = rows[i].Type.Decoder.Value(rows[i].Payload, kind.positions[c.index])
		}
		switch {
		case value.Kind() == model.KindNone:
			into.add(parquet.NullValue(), 0, noField)
		case c.shape.isText():
			into.add(into.keep(value.Append(into.text)), 0, fieldPresent)
		case !c.shape.has(hasArray):
			into.add(numberCell(value), 0, fieldPresent)
		case value.Len() == 0:
			into.add(parquet.NullValue(), 0, fieldPresent)
		default:
			for at := range value.Len() {
				into.add(numberCell(value.Index(at)), min(at, 1), elementPresent)
			}
		}
	}
	into.skip(len(rows) - next)
}
