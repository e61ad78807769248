// Package damage lists the parts of a tab's traces that cannot be read, and goes to them.
package damage

import (
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/control/panes"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
	"github.com/tracefin/tracefin/widgets/state"
)

// Reporter finds them.
type Reporter struct {
	tab   *tab.Tab
	w     *workspace.Workspace
	panes *panes.Set
	// ofHeaders returns the faults in the files' headers.
	ofHeaders func() []error
	// holes is the number of damaged places that the timelines have been told of.
	holes int
}

// New takes what returns the faults in the files' headers.
func New(t *tab.Tab, all *panes.Set, ofHeaders func() []error) *Reporter {
	return &Reporter{tab: t, w: t.Workspace, panes: all, ofHeaders: ofHeaders}
}

// Release lets go of the trace.
func (r *Reporter) Release() { r.ofHeaders = nil }

const title = "Parts of the trace cannot be read"

// find returns the places on the lanes, and the faults that have none.
func (r *Reporter) find() (holes []stream.Gap, unplaced []error) {
	for _, e := range r.w.Entries {
		own := r.w.Base().Only(e.Source)
		var placed []stream.Gap
		for _, gap := range own.UnlistedGaps() {
			if extent := own.Extent(); gap.IsDamage() && !extent.Empty() {
				gap.Span = model.Span{First: max(gap.Span.First, extent.First), Last: min(gap.Span.Last, extent.Last)}
				placed = append(placed, gap)
			}
		}
		if holes = append(holes, placed...); len(placed) == 0 {
			unplaced = append(unplaced, own.Damage()...)
		}
	}
	return holes, slices.Concat(r.ofHeaders(), unplaced)
}

// Count returns the number of damaged places, and draws any new ones.
func (r *Reporter) Count() int {
	holes, unplaced := r.find()
	if len(holes) != r.holes {
		r.holes = len(holes)
		r.panes.RepaintTimelines()
	}
	return len(holes) + len(unplaced)
}

// Pick lists the damage, and goes to the place chosen.
func (r *Reporter) Pick() {
	holes, unplaced := r.find()
	var actions []menu.Action
	for _, hole := range holes {
		e := r.w.EntryOf(hole.Stream)
		actions = append(actions, menu.Action{
			Label:  fmt.Sprintf("%s, %s: %s", e.Label, describe.CPU(hole.CPU), model.Printable(hole.Cause.Error())),
			Detail: painter.FormatTime(e.Source.Unit, hole.Span.First.Add(e.Offset)), Run: func() { r.goToHole(e, hole) },
		})
	}
	if len(actions) == 0 && len(unplaced) > 0 {
		r.report()
		return
	}
	if len(actions) > 0 {
		all := menu.Action{Label: "Show it all as text…", Run: r.report}
		if len(unplaced) > 0 {
			all.Detail = fmt.Sprintf("with %d more off the timeline", len(unplaced))
		}
		actions = append(actions, all)
	}
	r.tab.Pick(title, actions, "No damage has been found")
}

func (r *Reporter) report() {
	var lines []string
	for _, fault := range slices.Concat(r.ofHeaders(), r.w.Base().Damage()) {
		lines = append(lines, model.Printable(fault.Error()))
	}
	prompt.Note(r.tab.Window, title, lines...)
}

// goToHole takes a hole in its stream's own times.
func (r *Reporter) goToHole(e *workspace.Entry, hole stream.Gap) {
	lane := state.Lane{Kind: state.CPULane, Number: hole.CPU}
	r.tab.Edit(func(*workspace.Workspace) {
		e.Hidden, e.Collapsed = false, false
		if hole.CPU != model.AllCPUs {
			e.SetLane(lane, true)
		}
	})
	r.panes.Activate(e)
	span := hole.Span.Shift(e.Offset)
	margin := max(span.Last-span.First, r.panes.Active.Limits().Length/1000)
	r.panes.Active.JumpTo(painter.Between(span.First.Add(-margin), span.Last.Add(margin)))
	r.panes.RevealLane(e, lane)
	r.tab.Status.Say(hole.Cause.Error())
}
