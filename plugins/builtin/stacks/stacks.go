// Package stacks is the analysis of call stacks. Its plugin folds each into the event that
// it was taken for, names its frames, and gives each task's samples a lane.
package stacks

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/flame"
	"github.com/tracefin/tracefin/plugins/internal/extract"
	"github.com/tracefin/tracefin/plugins/internal/present"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: "stacks", About: "Each stack as a note on its event, with names, and samples as lanes", Trusted: true, Attach: attach}
}

// titles holds how the notes of a kernel and a user stack start.
var titles = [...]string{"stack: ", "user stack: "}

func attach(s plugins.Stream) error {
	set := s.Tables()
	drawSamples(s, set)
	nameOwnStacks(s, set)
	if !set.Kinds.Has(record.Stack) {
		return nil
	}
	s.Decorate("*", func(e *plugins.Event) (made plugins.Decoration) {
		for row := range set.MarksOf(tables.StackMarks, int64(e.CPU)).Over(present.At(e.Time)) {
			if mark := tables.MarkOf(row); mark.A == extract.Digest(e.Payload) {
				made.Notes = append(made.Notes, titles[mark.Kind-tables.KernelStack]+oneLine(set, set.AppendStack(nil, tables.StackID(mark.B))))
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

// nameOwnStacks takes the events that carry their stacks. A sample's text has the
// addresses, so the note takes their place.
func nameOwnStacks(s plugins.Stream, set *tables.Set) {
	carries := map[*model.EventType]bool{}
	for _, t := range set.Stream.Types {
		if extract.IsSample(t) || extract.HasOwnStack(t) {
			carries[t] = true
		}
	}
	if len(carries) == 0 {
		return
	}
	s.Decorate("*", func(e *plugins.Event) (made plugins.Decoration) {
		if !carries[e.Type] {
			return made
		}
		if frames := e.AppendStack(nil); len(frames) > 0 {
			made.Notes = []string{titles[0] + oneLine(set, frames)}
		}
		if extract.IsSample(e.Type) && made.Notes != nil {
			text, _, _ := strings.Cut(string(e.Type.Decoder.AppendText(nil, e.Payload)), "\n")
			text, _, _ = strings.Cut(text, " location=")
			made.Text = text
		}
		return made
	})
}

const separator = " < "

// Lines returns a note with one frame a line, if it is a stack.
func Lines(note string) string {
	for _, title := range titles {
		if frames, isStack := strings.CutPrefix(note, title); isStack {
			return strings.TrimSpace(title) + "\n  " + strings.ReplaceAll(frames, separator, "\n  ")
		}
	}
	return note
}

func oneLine(set *tables.Set, frames []model.Frame) string {
	var names []string
	for _, frame := range frames {
		for _, named := range flame.AppendNamed(nil, set.Stream.Symbols, frame) {
			switch {
			case named.Class == flame.Unnamed && frame.Module == "":
				named.Name = model.AddressValue(frame.Address).String()
			case named.Class == flame.Unnamed:
				named.Name = named.Module + "+" + model.AddressValue(frame.Offset).String()
			case named.File != "":
				named.Name += " (" + path.Base(named.Place()) + ")"
			}
			names = append(names, named.Name)
		}
	}
	return strings.Join(names, separator)
}

var sampleStyles = []plugins.Style{{Name: "sample in user space", Color: present.RGB(0xffb066)}, {Name: "sample in the kernel", Color: present.RGB(0x8fbcf0)}}

// drawSamples shows the lanes of the tasks with the most samples from the start.
func drawSamples(s plugins.Stream, set *tables.Set) {
	const maxProminent = 4
	all := slices.DeleteFunc(slices.Clone(set.Tables[tables.Samples].All()), func(series *table.Series) bool { return series.Key().ID <= int64(model.Idle) })
	slices.SortStableFunc(all, func(a, b *table.Series) int { return cmp.Compare(b.Len(), a.Len()) })
	for i, series := range all {
		spec := plugins.LaneSpec{Name: "samples", Owner: plugins.OfTask(model.PID(series.Key().ID))}
		if i < maxProminent {
			spec.Display = plugins.Prominent
		}
		s.Draw(plugins.Drawing{LaneSpec: spec, Rows: []*table.Series{series}, Styles: sampleStyles})
	}
}
