package extract

import (
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/number"
	"github.com/tracefin/tracefin/stream/table"
)

// field is one of a type's, found once. Its index is -1 if the type lacks it.
type field struct {
	decoder model.Decoder
	index   int
	place   model.Place
}

// fieldOf takes the first of some names that a type has.
func fieldOf(t *model.EventType, names ...string) *field {
	for _, name := range names {
		if index := slices.IndexFunc(t.Decoder.Fields(), func(f model.Field) bool { return f.Name == name }); index >= 0 {
			f := &field{decoder: t.Decoder, index: index}
			if places, ok := t.Decoder.(model.PlaceDecoder); ok {
				f.place = places.Place(index)
			}
			return f
		}
	}
	return &field{decoder: t.Decoder, index: -1}
}

func (f *field) exists() bool { return f.index >= 0 }

func (f *field) value(payload []byte) model.Value {
	if f.index < 0 {
		return model.Value{}
	}
	return f.decoder.Value(payload, f.index)
}

// number returns [table.Null] if the event has none there.
func (f *field) number(payload []byte) int64 {
	if n, found := f.place.Read(payload); found {
		return n
	}
	if f.index < 0 {
		return table.Null
	}
	value := f.decoder.Value(payload, f.index)
	if kind := value.Kind(); kind == model.KindInt || kind == model.KindUint || kind == model.KindAddress {
		return value.Int()
	}
	if n, ok := number.Int(value); ok {
		return n
	}
	return table.Null
}

func (f *field) pid(payload []byte) model.PID {
	return model.PID(max(f.number(payload), int64(model.NoPID)))
}

// appendName appends the kernel's word for a number, if it has one, or a text as it is.
func (f *field) appendName(dst, payload []byte) []byte {
	if value := f.value(payload); value.Kind() == model.KindText || value.Kind() == model.KindNone {
		return append(dst, value.Bytes()...)
	}
	if names, ok := f.decoder.(model.NameDecoder); ok {
		return names.AppendName(dst, payload, f.index)
	}
	return dst
}

// memo remembers what was worked out for some numbers. Events use few, and a memo
// that a trace fills with many starts again.
type memo[Value comparable] struct {
	recent [64]struct {
		key   int64
		value Value
	}
	all map[int64]Value
}

// get returns the zero Value for a key that it lacks.
func (m *memo[Value]) get(key int64) (value Value) {
	slot := &m.recent[uint64(key)*0x9e3779b97f4a7c15>>58]
	if slot.key != key || slot.value == value {
		slot.key, slot.value = key, m.all[key]
	}
	return slot.value
}

func (m *memo[Value]) put(key int64, value Value) Value {
	const maxKeys = 1 << 16
	if m.all == nil || len(m.all) >= maxKeys {
		m.all = map[int64]Value{}
	}
	m.all[key] = value
	return value
}

// symbols returns what names the function at the address in a field.
func (w *worker) symbols(f *field) func(payload []byte) table.TextID {
	var known memo[table.TextID]
	return func(payload []byte) table.TextID {
		value := f.value(payload)
		if value.Kind() == model.KindText || value.Kind() == model.KindNone {
			return w.intern(value.Bytes())
		}
		if id := known.get(value.Int()); id != 0 {
			return id
		}
		if w.text = f.appendName(w.text[:0], payload); len(w.text) == 0 {
			w.text = model.AddressValue(value.Uint()).Append(w.text)
		}
		return known.put(value.Int(), w.texts.InternBytes(w.text))
	}
}
