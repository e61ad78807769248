package export

import (
	"github.com/parquet-go/parquet-go"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// column adds its cells for a batch of rows, the first of which has a position in its group.
type column interface {
	fill(into *chunk, rows []stream.Row, first int)
}

// commonColumn is one that every event has.
type commonColumn struct {
	name string
	node parquet.Node
	add  func(*chunk, *stream.Row)
}

func (c *commonColumn) fill(into *chunk, rows []stream.Row, first int) {
	for i := range rows {
		into.startRow(first + i)
		c.add(into, &rows[i])
	}
}

func (j *Job) commonColumns() []*commonColumn {
	var (
		flags []byte
		last  *stream.Stream
		name  string
	)
	repetitive := parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	return []*commonColumn{
		{"ts", parquet.Encoded(parquet.Int(64), &parquet.DeltaBinaryPacked), func(c *chunk, r *stream.Row) { c.addInt64(int64(r.Time)) }},
		{"stream", repetitive, func(c *chunk, r *stream.Row) {
			if r.Stream != last {
				last, name = r.Stream, j.nameOf(r.Stream)
			}
			addWord(c, name)
		}},
		{"cpu", parquet.Int(32), func(c *chunk, r *stream.Row) { c.addInt32(int32(r.CPU)) }},
		{"pid", parquet.Int(32), func(c *chunk, r *stream.Row) { c.addInt32(int32(r.PID)) }},
		{"comm", repetitive, func(c *chunk, r *stream.Row) { addWord(c, r.Comm) }},
		{"system", repetitive, func(c *chunk, r *stream.Row) { addWord(c, r.Type.System) }},
		{"event", repetitive, func(c *chunk, r *stream.Row) { addWord(c, r.Type.Name) }},
		{"flags", repetitive, func(c *chunk, r *stream.Row) {
			flags = r.Type.Decoder.AppendFlags(flags[:0], r.Payload)
			addWord(c, flags)
		}},
		{"info", plainString(), func(c *chunk, r *stream.Row) { c.addText(r.Type.Decoder.AppendText(c.textRoom(), r.Payload)) }},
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

func (c *fieldColumn) fill(into *chunk, _ []stream.Row, first int) {
	isText := c.shape.isText()
	for i := range c.event.inBatch {
		own := &c.event.inBatch[i]
		kind := own.kind
		into.startRow(first + own.row)
		var value model.Value
		if c.index < len(kind.positions) && kind.positions[c.index] >= 0 {
			if n, found := kind.places[c.index].Read(own.payload); found && !isText {
				into.level(0, fieldPresent)
				into.addInt64(n)
				continue
			}
			value = kind.decoder.Value(own.payload, kind.positions[c.index])
		}
		switch {
		case value.Kind() == model.KindNone:
			into.level(0, noField)
		case isText:
			into.level(0, fieldPresent)
			into.addText(value.Append(into.textRoom()))
		case !c.shape.has(hasArray):
			into.level(0, fieldPresent)
			into.addNumber(value)
		case value.Len() == 0:
			into.level(0, fieldPresent)
		default:
			for at := range value.Len() {
				into.level(byte(min(at, 1)), elementPresent)
				into.addNumber(value.Index(at))
			}
		}
	}
}
