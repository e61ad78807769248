package plugins

import (
	"slices"

	"github.com/tracefin/tracefin/internal/bytype"
	"github.com/tracefin/tracefin/model"
)

// Field reads one field, as [model.Event.Field] does, but looks its name up only
// once for each event type. Make one for each stream. It is safe for concurrent use.
type Field struct {
	names []string
	// indexes holds -1 for a type that lacks the field.
	indexes bytype.Map[int]
}

// NewField returns the field that has the first of some names that an event
// knows. Kernels and formats do not all call a thing the same.
func NewField(names ...string) *Field { return &Field{names: names} }

// Of returns the field's value in an event, or the zero Value if it has none.
func (f *Field) Of(e *Event) model.Value {
	if index := f.indexIn(e.Type); index >= 0 {
		return e.Type.Decoder.Value(e.Payload, index)
	}
	return model.Value{}
}

// Int returns the field as a number, or 0.
func (f *Field) Int(e *Event) int64 {
	if index := f.indexIn(e.Type); index >= 0 {
		return e.Type.Decoder.Value(e.Payload, index).Int()
	}
	return 0
}

func (f *Field) indexIn(t *model.EventType) int {
	if index, found := f.indexes.Recent(t); found {
		return index
	}
	return f.indexes.Load(t, func() int {
		index := -1
		for i := 0; i < len(f.names) && index < 0; i++ {
			index = slices.IndexFunc(t.Decoder.Fields(), func(field model.Field) bool { return field.Name == f.names[i] })
		}
		return index
	})
}
