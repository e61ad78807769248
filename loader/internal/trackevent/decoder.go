package trackevent

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/tracefin/tracefin/model"
)

// column is a field and the way to read it.
type column struct {
	model.Field
	value func(payload []byte) model.Value
}

func textColumn(name string, p part) column {
	return column{model.Field{Name: name, Type: "char[]"}, func(payload []byte) model.Value { return model.TextValue(partOf(payload, p)) }}
}

// optional makes a column absent where it is empty.
func optional(c column) column {
	return column{c.Field, func(payload []byte) model.Value {
		if value := c.value(payload); len(value.Bytes()) > 0 {
			return value
		}
		return model.Value{}
	}}
}

func flowColumn(name string, p part) column {
	return optional(column{model.Field{Name: name, Type: "u64[]"}, func(payload []byte) model.Value {
		return model.ArrayValue(partOf(payload, p), model.Element{Kind: model.KindUint, Size: 8})
	}})
}

func numberOf(payload []byte) model.Value {
	switch number := binary.LittleEndian.Uint64(payload[numberAt:]); model.Kind(payload[kindAt]) {
	case model.KindFloat:
		return model.FloatValue(math.Float64frombits(number))
	case model.KindInt:
		return model.IntValue(int64(number))
	}
	return model.Value{}
}

func partOf(payload []byte, wanted part) []byte {
	rest := payload[headerSize:]
	for p := namePart; p < trackPart; p++ {
		size, n := binary.Uvarint(rest)
		if n <= 0 || size > uint64(len(rest)-n) {
			return nil
		}
		if p == wanted {
			return rest[n : n+int(size)]
		}
		rest = rest[n+int(size):]
	}
	return rest
}

// Types returns the event types, for one stream.
func Types() []*model.EventType {
	name, category, track := textColumn("name", namePart), textColumn("category", categoryPart), textColumn("track", trackPart)
	args, flows, ending := optional(textColumn("args", argsPart)), flowColumn("flows", flowsPart), flowColumn("ending_flows", endingFlowsPart)
	duration, value := column{model.Field{Name: "dur", Type: "s64"}, numberOf}, column{model.Field{Name: "value", Type: "double"}, numberOf}
	phase := optional(column{model.Field{Name: "phase", Type: "char[1]"}, func(payload []byte) model.Value {
		return model.TextValue(bytes.TrimRight(payload[phaseAt:phaseAt+1], "\x00"))
	}})
	return []*model.EventType{
		Begin:     newType("slice_begin", name, category, track, args, flows, ending),
		End:       newType("slice_end", optional(name), track, args, flows, ending),
		Complete:  newType("slice", name, category, track, duration, args, flows, ending),
		Instant:   newType("instant", name, category, track, args, flows, ending),
		Counter:   newType("counter", name, track, value),
		FlowStart: newType("flow_start", name, category, track, args, flows),
		FlowStep:  newType("flow_step", name, category, track, args, flows),
		FlowEnd:   newType("flow_end", name, category, track, args, ending),
		Other:     newType("other", name, category, track, phase, args),
	}
}

func newType(name string, columns ...column) *model.EventType {
	d := &decoder{columns: columns}
	for _, c := range columns {
		d.fields = append(d.fields, c.Field)
	}
	return &model.EventType{System: System, Name: name, Decoder: d}
}

type decoder struct {
	columns []column
	fields  []model.Field
}

func (d *decoder) Fields() []model.Field { return d.fields }

func (d *decoder) Value(payload []byte, field int) model.Value {
	if len(payload) < headerSize || field < 0 || field >= len(d.columns) {
		return model.Value{}
	}
	return d.columns[field].value(payload)
}

// AppendText appends the name, and then the other fields that are not empty.
func (d *decoder) AppendText(dst, payload []byte) []byte {
	start := len(dst)
	for i, field := range d.fields {
		value := d.Value(payload, i)
		if value.Kind() == model.KindNone || value.Kind() == model.KindText && len(value.Bytes()) == 0 {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if i > 0 {
			dst = append(append(dst, field.Name...), '=')
		}
		dst = value.Append(dst)
	}
	return dst
}

func (*decoder) AppendFlags(dst, _ []byte) []byte { return dst }
