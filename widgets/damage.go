package widgets

import (
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
	"github.com/tracefin/tracefin/widgets/state"
)

const damageTitle = "Parts of the trace cannot be read"

// damage returns the places on the lanes, and the faults that have none.
func (v *Viewer) damage() (holes []stream.Gap, unplaced []error) {
	for _, e := range v.workspace.Entries {
		own := v.workspace.Base().Only(e.Source)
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
	return holes, slices.Concat(v.options.Damage(), unplaced)
}

// noteDamage returns the number of damaged places, and draws any new ones.
func (v *Viewer) noteDamage() int {
	holes, unplaced := v.damage()
	if len(holes) != v.holes {
		v.holes = len(holes)
		v.repaintTimelines()
	}
	return len(holes) + len(unplaced)
}

// showDamage lists the damage, and goes to the place chosen.
func (v *Viewer) showDamage() {
	holes, unplaced := v.damage()
	var actions []action
	for _, hole := range holes {
		e := v.workspace.EntryOf(hole.Stream)
		actions = append(actions, action{
			label:  fmt.Sprintf("%s, %s: %s", e.Label, describe.CPU(hole.CPU), model.Printable(hole.Cause.Error())),
			detail: painter.FormatTime(e.Source.Unit, hole.Span.First.Add(e.Offset)), run: func() { v.goToHole(e, hole) },
		})
	}
	if len(actions) == 0 && len(unplaced) > 0 {
		v.reportDamage()
		return
	}
	if len(actions) > 0 {
		all := action{label: "Show it all as text…", run: v.reportDamage}
		if len(unplaced) > 0 {
			all.detail = fmt.Sprintf("with %d more off the timeline", len(unplaced))
		}
		actions = append(actions, all)
	}
	v.pickAction(damageTitle, actions, "No damage has been found")
}

func (v *Viewer) reportDamage() {
	var lines []string
	for _, fault := range slices.Concat(v.options.Damage(), v.workspace.Base().Damage()) {
		lines = append(lines, model.Printable(fault.Error()))
	}
	prompt.Note(v.options.Window, damageTitle, lines...)
}

// goToHole takes a hole in its stream's own times.
func (v *Viewer) goToHole(e *workspace.Entry, hole stream.Gap) {
	lane := state.Lane{Kind: state.CPULane, Number: hole.CPU}
	v.edit(func(*workspace.Workspace) {
		e.Hidden, e.Collapsed = false, false
		if hole.CPU != model.AllCPUs {
			e.SetLane(lane, true)
		}
	})
	v.activate(e)
	span := hole.Span.Shift(e.Offset)
	margin := max(span.Last-span.First, v.active.Limits().Length/1000)
	v.active.jumpTo(painter.Between(span.First.Add(-margin), span.Last.Add(margin)))
	v.revealLane(streamLane{e, lane})
	v.say(model.Printable(hole.Cause.Error()))
}
