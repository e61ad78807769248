package perfetto

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/loader/internal/trackevent"
	"github.com/tracefin/tracefin/model"
)

// maxArgsDepth bounds the nesting of an annotation. What is deeper becomes null.
const maxArgsDepth = 32

// argsWriter writes an event's arguments as a JSON object.
type argsWriter struct {
	sequence *sequence
	out      []byte
}

func (w *argsWriter) start(s *sequence) { w.sequence, w.out = s, append(w.out[:0], '{') }

// finish returns nothing for an event with no arguments.
func (w *argsWriter) finish() []byte {
	if len(w.out) == 1 {
		return nil
	}
	w.out = append(w.out, '}')
	return w.out
}

func (w *argsWriter) isFull() bool { return len(w.out) >= trackevent.MaxArgs }

func (w *argsWriter) separate() {
	if last := w.out[len(w.out)-1]; last != '{' && last != '[' {
		w.out = append(w.out, ',')
	}
}

func (w *argsWriter) key(name []byte) {
	w.separate()
	w.out = append(escape.JSON(w.out, trackevent.Clip(name)), ':')
}

func (w *argsWriter) text(text []byte) {
	w.out = escape.JSON(w.out, text[:min(len(text), max(trackevent.MaxArgs-len(w.out), 0))])
}

func (w *argsWriter) number(value model.Value) {
	if f := value.Float(); math.IsNaN(f) || math.IsInf(f, 0) || value.Kind() == model.KindAddress {
		w.out = append(value.Append(append(w.out, '"')), '"')
	} else {
		w.out = value.Append(w.out)
	}
}

func (w *argsWriter) addText(name string, text []byte) {
	if text != nil && !w.isFull() {
		w.key([]byte(name))
		w.text(text)
	}
}

func (w *argsWriter) addNumber(name string, value model.Value) {
	w.key([]byte(name))
	w.number(value)
}

// addLocation takes a SourceLocation.
func (w *argsWriter) addLocation(name string, location []byte) {
	var room [256]byte
	text := append(room[:0], trackevent.Clip(bytesIn(location, 2))...)
	if line := numberIn(location, 4); line != 0 {
		text = strconv.AppendUint(append(text, ':'), line, 10)
	}
	if function := bytesIn(location, 3); len(function) > 0 {
		text = append(append(text, ' '), trackevent.Clip(function)...)
	}
	if len(text) > 0 {
		w.addText(name, text)
	}
}

func annotationName(s *sequence, annotation []byte) []byte {
	if id := numberIn(annotation, 1); id != 0 {
		return s.text(annotationNamesTable, id)
	}
	return bytesIn(annotation, 10)
}

func numberOfAnnotation(c *cursor) model.Value {
	switch c.tag {
	case 3<<3 | varint:
		return model.UintValue(c.value)
	case 4<<3 | varint:
		return model.IntValue(int64(c.value))
	case 5<<3 | fixed64:
		return model.FloatValue(math.Float64frombits(c.value))
	case 7<<3 | varint:
		return model.AddressValue(c.value)
	}
	return model.Value{}
}

// annotationNumber returns a DebugAnnotation's value as a counter has it, or none.
func annotationNumber(annotation []byte) model.Value {
	for c := (cursor{data: annotation}); c.next(); {
		if value := numberOfAnnotation(&c); value.Kind() == model.KindFloat {
			return value
		} else if value.Kind() != model.KindNone {
			return model.IntValue(value.Int())
		}
	}
	return model.Value{}
}

// addAnnotation takes a DebugAnnotation.
func (w *argsWriter) addAnnotation(annotation []byte) { w.member(annotation, 0) }

func (w *argsWriter) member(annotation []byte, depth int) {
	if !w.isFull() {
		w.key(annotationName(w.sequence, annotation))
		w.value(annotation, depth)
	}
}

func (w *argsWriter) value(annotation []byte, depth int) {
	const dictEntry, arrayValue = 11<<3 | bytesOf, 12<<3 | bytesOf
	for c := (cursor{data: annotation}); depth < maxArgsDepth && c.next(); {
		switch number := numberOfAnnotation(&c); {
		case number.Kind() != model.KindNone:
			w.number(number)
		case c.tag == 2<<3|varint:
			w.out = strconv.AppendBool(w.out, c.value != 0)
		case c.tag == 9<<3|bytesOf && json.Valid(c.bytes()):
			w.out = append(w.out, c.bytes()...)
		case c.tag == 6<<3|bytesOf, c.tag == 9<<3|bytesOf:
			w.text(c.bytes())
		case c.tag == 17<<3|varint:
			w.text(w.sequence.text(stringValuesTable, c.value))
		case c.tag == 8<<3|bytesOf:
			w.nested(c.bytes(), depth+1)
		case c.tag == dictEntry:
			w.list("{}", annotation, dictEntry, func(entry []byte) { w.member(entry, depth+1) })
		case c.tag == arrayValue:
			w.list("[]", annotation, arrayValue, func(element []byte) {
				w.separate()
				w.value(element, depth+1)
			})
		default:
			continue
		}
		return
	}
	w.out = append(w.out, "null"...)
}

// list writes a message's fields with one tag between brackets.
func (w *argsWriter) list(brackets string, message []byte, tag uint64, write func([]byte)) {
	w.out = append(w.out, brackets[0])
	for c := (cursor{data: message}); c.next() && !w.isFull(); {
		if c.tag == tag {
			write(c.bytes())
		}
	}
	w.out = append(w.out, brackets[1])
}

// nested takes a NestedValue, which older writers use for a dictionary or an array.
func (w *argsWriter) nested(value []byte, depth int) {
	const dict, array = 1, 2
	for c := (cursor{data: value}); depth < maxArgsDepth && c.next(); {
		switch {
		case c.tag == 1<<3|varint && c.value == dict:
			keys := cursor{data: value}
			w.list("{}", value, 3<<3|bytesOf, func(inner []byte) {
				for keys.next() {
					if keys.tag == 2<<3|bytesOf {
						w.key(keys.bytes())
						w.nested(inner, depth+1)
						return
					}
				}
			})
		case c.tag == 1<<3|varint && c.value == array:
			w.list("[]", value, 4<<3|bytesOf, func(inner []byte) {
				w.separate()
				w.nested(inner, depth+1)
			})
		case c.tag == 5<<3|varint:
			w.number(model.IntValue(int64(c.value)))
		case c.tag == 6<<3|fixed64:
			w.number(model.FloatValue(math.Float64frombits(c.value)))
		case c.tag == 7<<3|varint:
			w.out = strconv.AppendBool(w.out, c.value != 0)
		case c.tag == 8<<3|bytesOf:
			w.text(c.bytes())
		default:
			continue
		}
		return
	}
	w.out = append(w.out, "null"...)
}
