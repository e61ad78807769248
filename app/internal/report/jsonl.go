package report

import (
	"strconv"

	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
)

// appendJSON is written out because encoding/json would cost several times the
// decoding of the event, and cannot keep the fields in their order.
func (o Options) appendJSON(dst []byte, row *stream.Row) []byte {
	dst = strconv.AppendInt(append(dst, `{"ts":`...), int64(row.Time), 10)
	dst = escape.JSON(append(dst, `,"stream":`...), row.Stream.Name)
	dst = strconv.AppendInt(append(dst, `,"cpu":`...), int64(row.CPU), 10)
	dst = strconv.AppendInt(append(dst, `,"pid":`...), int64(row.PID), 10)
	if tgid := row.Process(); tgid != model.NoPID {
		dst = strconv.AppendInt(append(dst, `,"tgid":`...), int64(tgid), 10)
	}
	dst = escape.JSON(append(dst, `,"comm":`...), row.Comm)
	dst = escape.JSON(append(dst, `,"system":`...), row.Type.System)
	dst = escape.JSON(append(dst, `,"event":`...), row.Type.Name)
	dst = escape.JSON(append(dst, `,"flags":`...), row.Type.Decoder.AppendFlags(nil, row.Payload))
	dst = append(dst, `,"fields":{`...)
	first := len(dst)
	for i, field := range row.Type.Decoder.Fields() {
		value := row.Type.Decoder.Value(row.Payload, i)
		if value.Kind() == model.KindNone {
			continue
		}
		if len(dst) > first {
			dst = append(dst, ',')
		}
		dst = appendJSONValue(append(escape.JSON(dst, field.Name), ':'), value)
	}
	dst = append(dst, `},"info":`...)
	dst = escape.From(o.appendInfo(dst, row), len(dst), escape.JSON[[]byte])
	if o.Decor != nil {
		dst = appendJSONDecoration(dst, o.Decor.Decorate(row))
	}
	return append(dst, "}\n"...)
}

// appendJSONDecoration leaves out the keys that would be empty.
func appendJSONDecoration(dst []byte, decorated engine.Decorated) []byte {
	if decorated.Text != "" {
		dst = escape.JSON(append(dst, `,"text":`...), decorated.Text)
	}
	if len(decorated.Notes) > 0 {
		dst = appendJSONList(append(dst, `,"notes":`...), '[', decorated.Notes, escape.JSON[string])
	}
	if len(decorated.Derived) > 0 {
		dst = appendJSONList(append(dst, `,"derived":`...), '{', decorated.Derived, func(dst []byte, field engine.Value) []byte {
			return appendJSONValue(append(escape.JSON(dst, field.Name), ':'), field.Value)
		})
	}
	return dst
}

// appendJSONList puts some items between a bracket or a brace and its twin.
func appendJSONList[Item any](dst []byte, open byte, items []Item, appendItem func([]byte, Item) []byte) []byte {
	dst = append(dst, open)
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendItem(dst, item)
	}
	if open == '[' {
		return append(dst, ']')
	}
	return append(dst, '}')
}

func appendJSONValue(dst []byte, value model.Value) []byte {
	switch value.Kind() {
	case model.KindInt:
		return strconv.AppendInt(dst, value.Int(), 10)
	case model.KindUint, model.KindAddress:
		return strconv.AppendUint(dst, value.Uint(), 10)
	case model.KindFloat:
		if value.IsFinite() {
			return value.Append(dst)
		}
		return append(value.Append(append(dst, '"')), '"') // JSON has no NaN or infinity.
	case model.KindArray:
		dst = append(dst, '[')
		for i := range value.Len() {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = appendJSONValue(dst, value.Index(i))
		}
		return append(dst, ']')
	default:
		return escape.JSON(dst, value.Bytes())
	}
}
