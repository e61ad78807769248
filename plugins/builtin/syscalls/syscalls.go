// Package syscalls is the analysis of system calls.
package syscalls

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/extract"
	"github.com/tracefin/tracefin/plugins/internal/number"
	"github.com/tracefin/tracefin/plugins/internal/present"
	"github.com/tracefin/tracefin/plugins/tables"
)

const name = "syscalls"

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: name, About: "Each task's system calls, with their times and errors", Trusted: true, Attach: attach}
}

var styles = []plugins.Style{
	tables.Whole:   {Name: "system call", Color: present.RGB(0x86c8dc)},
	tables.Partial: {Name: "system call with no exit", Color: present.RGB(0xb9c4ce)},
	tables.Failed:  {Name: "failed system call", Color: present.RGB(0xf28f7c), Hatched: true},
}

func attach(s plugins.Stream) error {
	set := s.Tables()
	exits, machine, result := extract.CallExits(set.Stream), architectureOf(set.Stream), plugins.NewField("ret")
	s.Derive(exits, "errno", func(e *plugins.Event) model.Value {
		if n, _ := number.Int(result.Of(e)); errnoOf(n) != 0 {
			return model.TextValue([]byte(errnoName(machine, -n)))
		}
		return model.Value{}
	})
	if !present.Lanes(s, name, styles) {
		return nil
	}
	s.Derive(exits, "duration", func(e *plugins.Event) model.Value { return durationAt(set, e) })
	present.Summary{
		Title: "System calls", Columns: []string{"Call", "Count", "Errors", "Total", "Worst"}, Note: "From entry to exit, asleep or not.",
		From: set.Tables[tables.Slices], Where: present.OfOrigin(tables.Syscall), Name: "name", Extra: "failed", Total: "dur", Worst: "dur",
	}.Offer(s)
	return nil
}

func durationAt(set *tables.Set, e *plugins.Event) model.Value {
	for _, series := range set.Tables[tables.Slices].Of(int64(e.PID)) {
		for row := range series.Over(present.At(e.Time)) {
			if call := tables.SliceOf(row); call.Origin != tables.Syscall {
				break
			} else if call.End == e.Time && call.CPU == e.CPU && call.Outcome != tables.Partial {
				return model.IntValue(int64(call.End - call.Start))
			}
		}
	}
	for row := range set.MarksOf(tables.ExitMarks, int64(e.CPU)).Over(present.At(e.Time)) {
		return model.IntValue(tables.MarkOf(row).A)
	}
	return model.Value{}
}
