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
	fill(into *cells, rows []stream.Row, kinds []*eventKind)
}

// cells is one column's part of a batch.
type cells struct {
	column int
	values []parquet.Value
	// text holds the strings that the values point to.
	text []byte
}

func (c *cells) add(value parquet.Value, repetition, definition int) {
	c.values = append(c.values, value.Level(repetition, definition, c.column))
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

func (c *commonColumn) fill(into *cells, rows []stream.Row, _ []*eventKind) {
	for i := range rows {
		into.add(c.value(into, &rows[i]), 0, 0)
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

// shape is the kinds of value that a field has had.
type shape uint8

const (
	hasSigned shape = 1 << iota
	hasNegative
	hasUnsigned
	// hasHuge is for a number that is too large to be signed.
	hasHuge
	hasText
	hasArray
	hasScalar
)

func (s *shape) admit(value model.Value) {
	switch value.Kind() {
	case model.KindNone:
	case model.KindArray:
		*s |= hasArray
		for i := range value.Len() {
			*s |= shapeOf(value.Index(i))
		}
	default:
		*s |= hasScalar | shapeOf(value)
	}
}

func shapeOf(value model.Value) shape {
	switch kind, topBit := value.Kind(), value.Int() < 0; {
	case kind == model.KindInt && topBit:
		return hasSigned | hasNegative
	case kind == model.KindInt:
		return hasSigned
	case kind != model.KindUint && kind != model.KindAddress:
		return hasText
	case topBit:
		return hasUnsigned | hasHuge
	default:
		return hasUnsigned
	}
}

func (s shape) has(all shape) bool { return s&all == all }

// isText reports whether only text can hold all the values.
func (s shape) isText() bool {
	return s.has(hasText) || s.has(hasNegative|hasHuge) || s.has(hasArray|hasScalar)
}

func (s shape) node() parquet.Node {
	node := parquet.Uint(64)
	if s.has(hasSigned) && !s.has(hasHuge) {
		node = parquet.Int(64)
	}
	if s.isText() {
		node = plainString()
	} else if s.has(hasArray) {
		node = parquet.List(node)
	}
	return parquet.Optional(node)
}

// fieldColumn is one field of an event's struct.
type fieldColumn struct {
	event *eventStruct
	index int
	name  string
	shape shape
}

// How much of the path to a field's value is there: Parquet's definition levels.
const (
	otherEvent = iota
	noField
	fieldPresent
	elementPresent
)

func (c *fieldColumn) fill(into *cells, rows []stream.Row, kinds []*eventKind) {
	absent := parquet.NullValue().Level(0, otherEvent, into.column)
	for i, kind := range kinds {
		if kind == nil || kind.event != c.event {
			into.values = append(into.values, absent)
			continue
		}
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
			into.add(parquet.Int64Value(value.Int()), 0, fieldPresent)
		case value.Len() == 0:
			into.add(parquet.NullValue(), 0, fieldPresent)
		default:
			for at := range value.Len() {
				into.add(parquet.Int64Value(value.Index(at).Int()), min(at, 1), elementPresent)
			}
		}
	}
}
