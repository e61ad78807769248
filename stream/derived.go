package stream

import (
	"slices"

	"github.com/tracefin/tracefin/model"
)

// Derived is a field that an event does not store.
type Derived struct {
	Name string
	// Value gets a row in its stream's own time, from several goroutines at once.
	Value func(row *Row) model.Value
}

// Deriver returns the derived fields of an event type. It is called often, and
// from several goroutines at once.
type Deriver func(s *Stream, t *model.EventType) []Derived

// Where returns a view of those of v's events that pass a filter, which sees
// derived fields after the events' own. It is otherwise as [View.Select].
func (v *View) Where(filter *model.Filter, derive Deriver) *View {
	parts := make([]part, len(v.parts))
	for i, p := range v.parts {
		conditions := p.matcher.clone()
		if derive != nil {
			conditions.derive = derive
		}
		parts[i] = p.narrowed(model.Selection{Filter: filter}, conditions, p.drawn)
	}
	return v.of(parts)
}

// derivedFields returns the plugins' fields, and the running task's process if a filter asks for it.
func (m *matcher) derivedFields(s *Stream, t *model.EventType) (fields []Derived) {
	if m.derive != nil {
		fields = slices.Clip(m.derive(s, t))
	}
	if !slices.ContainsFunc(m.filters, (*model.Filter).UsesProcess) {
		return fields
	}
	process := func(row *Row) (value model.Value) {
		if tgid := row.Process(); tgid != model.NoPID {
			value = model.IntValue(int64(tgid))
		}
		return value
	}
	return append(fields, Derived{model.FilterTGID, process}, Derived{model.FilterCommonTGID, process})
}

// derivedDecoder adds fields to a decoder. They are those of the row that a
// rowFilter is looking at, whatever the payload.
type derivedDecoder struct {
	model.Decoder
	fields  []model.Field
	derived []Derived
	row     *Row
}

func withDerived(t *model.EventType, derived []Derived, row *Row) *model.EventType {
	d := &derivedDecoder{Decoder: t.Decoder, fields: slices.Clone(t.Decoder.Fields()), derived: derived, row: row}
	for _, field := range derived {
		d.fields = append(d.fields, model.Field{Name: field.Name})
	}
	return &model.EventType{System: t.System, Name: t.Name, Decoder: d}
}

func (d *derivedDecoder) Fields() []model.Field { return d.fields }

func (d *derivedDecoder) Value(payload []byte, field int) model.Value {
	if own := len(d.fields) - len(d.derived); field >= own {
		return d.derived[field-own].Value(d.row)
	}
	return d.Decoder.Value(payload, field)
}

// AppendName implements [model.NameDecoder] for the event's own fields.
func (d *derivedDecoder) AppendName(dst, payload []byte, field int) []byte {
	if names, ok := d.Decoder.(model.NameDecoder); ok && field < len(d.fields)-len(d.derived) {
		return names.AppendName(dst, payload, field)
	}
	return dst
}
