package plugins

import (
	"slices"
	"sync/atomic"

	"github.com/tracefin/tracefin/model"
)

// Field reads one field, as [model.Event.Field] does, but looks its name up only
// once for each event type. Make one for each stream. It is safe for concurrent use.
type Field struct {
	names []string
	known atomic.Pointer[map[*model.EventType]int]
	// first spares the map for the usual field, which is read from few types.
	first [4]atomic.Pointer[fieldPlace]
}

type fieldPlace struct {
	eventType *model.EventType
	index     int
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
	for i := range f.first {
		if place := f.first[i].Load(); place != nil && place.eventType == t {
			return place.index
		}
	}
	return f.find(t)
}

func (f *Field) find(t *model.EventType) int {
	var known map[*model.EventType]int
	if stored := f.known.Load(); stored != nil {
		known = *stored
	}
	index, found := known[t]
	if found {
		return index
	}
	index = -1
	for i := 0; i < len(f.names) && index < 0; i++ {
		index = slices.IndexFunc(t.Decoder.Fields(), func(field model.Field) bool { return field.Name == f.names[i] })
	}
	// Readers take no lock, so the map is replaced. One lost in a race is made again.
	more := map[*model.EventType]int{t: index}
	for other, at := range known {
		more[other] = at
	}
	f.known.Store(&more)
	if len(known) < len(f.first) {
		f.first[len(known)].Store(&fieldPlace{t, index})
	}
	return index
}
