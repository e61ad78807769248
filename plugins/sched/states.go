package sched

import (
	"iter"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/present"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

var stateStyles = []plugins.Style{
	tables.Unknown:   {Name: "unknown", Color: present.RGB(0xe88d86), Faint: true, Hatched: true},
	tables.Running:   {Name: "running", Color: present.RGB(0x6cc28a), ValueName: "CPU"},
	tables.Runnable:  {Name: "runnable", Color: present.RGB(0xf2a63a), Hatched: true},
	tables.Preempted: {Name: "preempted", Color: present.RGB(0x8fb4f5), Hatched: true},
	tables.Sleeping:  {Name: "sleeping", Color: present.RGB(0xa9b1bd), Faint: true},
	tables.Blocked:   {Name: "blocked", Color: present.RGB(0xd99ae0)},
}

// drawStates gives each task a lane, with an arrow from each of its wakers.
func drawStates(s plugins.Stream) {
	set := s.Tables()
	all := set.Tables[tables.States].All()
	for i, states := range all {
		drawing := plugins.Drawing{
			LaneSpec: plugins.LaneSpec{Name: "state", Owner: plugins.OfTask(model.PID(states.Key().ID)), Display: plugins.AsBars},
			Rows:     all[i : i+1 : i+1], Styles: stateStyles,
		}
		if waits := set.Series(tables.Waits, states.Key().ID); waits != nil {
			drawing.Arrows = func(heads model.Span) iter.Seq2[plugins.Point, model.Time] { return arrows(waits, heads) }
		}
		s.Draw(drawing)
	}
}

func arrows(waits *table.Series, heads model.Span) iter.Seq2[plugins.Point, model.Time] {
	return func(yield func(plugins.Point, model.Time) bool) {
		for row := range waits.Over(heads) {
			if w := tables.WaitOf(row); w.Waker.Known() && w.Ran <= heads.Last && !yield(WaitOf(w).Waker, w.Ran) {
				return
			}
		}
	}
}
