package filters

import (
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/complete"
)

func (x *Filters) vocabulary() complete.Vocabulary {
	const mostTasks = 5000
	var words complete.Vocabulary
	for _, count := range x.w.TypeCounts() {
		var derived []stream.Derived
		for _, entry := range x.w.Shown() {
			if derived == nil {
				derived = x.w.Decor.Derive(entry.Source, count.Type)
			}
		}
		words.Types = append(words.Types, withDerived(count.Type, derived))
	}
	for _, entry := range x.w.Shown() {
		words.Streams = append(words.Streams, entry.Name)
	}
	tasks := x.w.Tasks()
	for _, task := range tasks[:min(len(tasks), mostTasks)] {
		words.Tasks = append(words.Tasks, task.Entry.Source.Tasks.Name(task.PID, model.MaxTime))
	}
	words.CPUs = x.w.CPUs()
	return words
}

// withDerived returns a type with some more fields' names, for completion.
func withDerived(t *model.EventType, derived []stream.Derived) *model.EventType {
	if len(derived) == 0 {
		return t
	}
	fields := slices.Clone(t.Decoder.Fields())
	for _, field := range derived {
		fields = append(fields, model.Field{Name: field.Name, Type: "derived"})
	}
	return &model.EventType{System: t.System, Name: t.Name, Decoder: namedFields{t.Decoder, fields}}
}

type namedFields struct {
	model.Decoder
	fields []model.Field
}

func (n namedFields) Fields() []model.Field { return n.fields }
