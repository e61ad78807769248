package query

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// rowDecoder shows a filter the row at hand as an event, whose fields are its columns.
type rowDecoder struct {
	fields []model.Field
	at     Row
}

func (d *rowDecoder) Fields() []model.Field                 { return d.fields }
func (d *rowDecoder) Value(_ []byte, field int) model.Value { return d.at.Value(field) }
func (*rowDecoder) AppendText(dst, _ []byte) []byte         { return dst }
func (*rowDecoder) AppendFlags(dst, _ []byte) []byte        { return dst }

func (t *Table) filterTest(filter *model.Filter) func(Row) func() bool {
	var fields []model.Field
	for _, c := range t.Columns() {
		fields = append(fields, model.Field{Name: c.Name})
	}
	comm, eventColumn := t.position("comm"), t.position("event")
	type origin struct {
		stream *stream.Stream
		cpu    int
		event  string
	}
	return func(at Row) func() bool {
		decoder, bound := &rowDecoder{fields, at}, map[origin]model.BoundFilter{}
		event := model.Event{Type: &model.EventType{Decoder: decoder}}
		return func() bool {
			place, name := at.Place(), ""
			key := origin{place.Stream, place.CPU, t.Name}
			if eventColumn >= 0 {
				key.event = at.Value(eventColumn).String()
			}
			one, found := bound[key]
			if !found {
				one = filter.Bind(place.Stream.Name, place.CPU, &model.EventType{Name: key.event, Decoder: decoder})
				bound[key] = one
			}
			if filter.UsesComm() && comm >= 0 {
				name = at.Value(comm).String()
			}
			event.Time, event.CPU, event.PID = place.Start, place.CPU, place.PID
			return one.Passes(&event, name)
		}
	}
}
