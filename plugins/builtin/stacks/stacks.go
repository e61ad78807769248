// Package stacks is the analysis of call stacks. Its plugin folds each into the event that it was taken for.
package stacks

import (
	"cmp"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/extract"
	"github.com/tracefin/tracefin/plugins/internal/present"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
)

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: "stacks", About: "Each stack as a note on its event, not as a row", Trusted: true, Attach: attach}
}

// titles holds how the notes of a kernel and a user stack start.
var titles = [...]string{"stack: ", "user stack: "}

func attach(s plugins.Stream) error {
	set := s.Tables()
	if !set.Kinds.Has(record.Stack) {
		return nil
	}
	s.Decorate("*", func(e *plugins.Event) (made plugins.Decoration) {
		for row := range set.MarksOf(tables.StackMarks, int64(e.CPU)).Over(present.At(e.Time)) {
			if mark := tables.MarkOf(row); mark.A == extract.Digest(e.Payload) {
				made.Notes = append(made.Notes, titles[mark.Kind-tables.KernelStack]+oneLine(set.AppendStack(nil, tables.StackID(mark.B))))
			}
		}
		return made
	})
	// Folding would hide the stacks that no event shows.
	for row := range set.MarksOf(tables.StackMarks, mostlyOwned).Over(model.AllTime()) {
		if !set.Filling || set.Growing {
			s.Fold(extract.StackEvents[tables.MarkOf(row).Kind-tables.KernelStack])
		}
	}
	return nil
}

func oneLine(frames []model.Frame) string {
	names := make([]string, len(frames))
	for i, frame := range frames {
		names[i] = cmp.Or(frame.Function, model.AddressValue(frame.Address).String())
	}
	return strings.Join(names, " < ")
}
