// Package irq is the analysis of interrupts and softirqs.
package irq

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/extract"
	"github.com/tracefin/tracefin/plugins/internal/present"
	"github.com/tracefin/tracefin/plugins/tables"
)

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: "irq", About: "Interrupts and softirqs on each CPU, and their times by handler", Trusted: true, Attach: attach}
}

var styles = []plugins.Style{
	tables.Line:   {Name: "interrupt", Color: present.RGB(0xf28f7c)},
	tables.Vector: {Name: "CPU interrupt", Color: present.RGB(0xc3a1ee)},
	tables.Soft:   {Name: "softirq", Color: present.RGB(0xf0cf65)},
}

func attach(s plugins.Stream) error {
	runs := s.Tables().Tables[tables.IRQs]
	if len(runs.All()) == 0 {
		return nil
	}
	present.CPULanes(s, tables.IRQs, plugins.LaneSpec{Name: "interrupts"}, styles)
	for sort, exits := range extract.HandlerExits {
		s.Derive(exits, "duration", func(e *plugins.Event) model.Value {
			for _, tier := range runs.Tiers(int64(e.CPU), 0) {
				for row := range tier.Over(present.At(e.Time)) {
					if run := tables.IRQOf(row); run.End == e.Time && !run.Partial && !run.Paused && run.Handler == tables.Handler(sort) {
						return model.IntValue(int64(run.End - run.Start + run.Earlier))
					}
				}
			}
			return model.Value{}
		})
	}
	present.Summary{
		Title: "Interrupts by handler", Columns: []string{"Handler", "Count", "Total", "Worst"},
		Note: "A time includes interrupts within it, and leaves out where a softirq was preempted.",
		From: runs, Name: "name", Total: "total", Worst: "total",
	}.Offer(s)
	return nil
}
