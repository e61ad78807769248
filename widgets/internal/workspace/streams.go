package workspace

import (
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/state"
)

// The changes here take effect at the next [Workspace.Rebuild].

// MoveStream moves a stream up, for a negative step, or down.
func (w *Workspace) MoveStream(e *Entry, step int) {
	move(w.Entries, slices.Index(w.Entries, e), step, func(*Entry) bool { return true })
}

// move swaps an item with the next one that is its neighbour on the screen.
func move[Item any](items []Item, from, step int, isNeighbour func(Item) bool) {
	for to := from + step; from >= 0 && to >= 0 && to < len(items); to += step {
		if isNeighbour(items[to]) {
			items[from], items[to] = items[to], items[from]
			return
		}
	}
}

func clampShift(offset model.Time) model.Time {
	return min(max(offset, -stream.MaxShift), stream.MaxShift)
}

// SetOffset moves a stream in time. A selected event of it moves along.
func (w *Workspace) SetOffset(e *Entry, offset model.Time) {
	offset = clampShift(offset)
	if w.Selected != nil && w.Selected.Stream == e.Source {
		moved := *w.Selected
		moved.Time += offset - e.Offset
		w.Selected = &moved
	}
	e.Offset = offset
}

// AlignStarts moves each shown stream so that it starts when the top one does.
func (w *Workspace) AlignStarts() {
	start := model.MaxTime
	for _, entry := range w.Shown() {
		if extent := w.Whole(entry).Extent(); extent.Empty() {
			continue
		} else if start == model.MaxTime {
			start = extent.First
		} else {
			w.SetOffset(entry, entry.Offset+start-extent.First)
		}
	}
}

// LaneList returns the stream's lanes from the top down, less any of a CPU that
// it has no data for.
func (e *Entry) LaneList() []state.Lane {
	all := make([]state.Lane, len(e.Source.CPUs))
	for i, cpu := range e.Source.CPUs {
		all[i] = state.Lane{Kind: state.CPULane, Number: cpu.Number}
	}
	if e.Lanes == nil {
		return all
	}
	return slices.DeleteFunc(slices.Clone(e.Lanes), func(lane state.Lane) bool {
		return lane.Kind == state.CPULane && indexOfLane(all, lane) < 0
	})
}

// LaneLabel returns a lane's printable name.
func (e *Entry) LaneLabel(lane state.Lane) string {
	if lane.Kind == state.TaskLane {
		return TaskLabel(e.Source, model.PID(lane.Number))
	}
	return painter.CPULane(lane.Number).Label
}

func indexOfLane(lanes []state.Lane, lane state.Lane) int {
	return slices.IndexFunc(lanes, func(l state.Lane) bool { return l.Kind == lane.Kind && l.Number == lane.Number })
}

// HasLane reports whether the stream shows a lane.
func (e *Entry) HasLane(lane state.Lane) bool { return indexOfLane(e.LaneList(), lane) >= 0 }

// SetLane adds a lane or removes it. A CPU's goes back among the other CPUs'.
func (e *Entry) SetLane(lane state.Lane, shown bool) {
	lanes := e.LaneList()
	switch i := indexOfLane(lanes, lane); {
	case i >= 0 && !shown:
		e.Lanes = slices.Delete(lanes, i, i+1)
	case i < 0 && shown:
		at := slices.IndexFunc(lanes, func(l state.Lane) bool { return l.Kind == state.TaskLane || l.Number > lane.Number })
		if at < 0 || lane.Kind == state.TaskLane {
			at = len(lanes)
		}
		e.Lanes, e.Collapsed = slices.Insert(lanes, at, lane), false
	}
}

// InsertLane adds a lane under another, or else at the end.
func (e *Entry) InsertLane(lane, under state.Lane) {
	lanes := e.LaneList()
	at := indexOfLane(lanes, under) + 1
	if at == 0 {
		at = len(lanes)
	}
	e.Lanes, e.Collapsed = slices.Insert(lanes, at, lane), false
}

// MoveLane moves a lane up, for a negative step, or down.
func (e *Entry) MoveLane(lane state.Lane, step int) {
	e.Lanes = e.LaneList()
	move(e.Lanes, indexOfLane(e.Lanes, lane), step, func(other state.Lane) bool { return other.Pinned == lane.Pinned })
}

// PinLane pins a lane or lets it scroll again.
func (e *Entry) PinLane(lane state.Lane, pinned bool) {
	e.Lanes = e.LaneList()
	if i := indexOfLane(e.Lanes, lane); i >= 0 {
		e.Lanes[i].Pinned = pinned
	}
}

// TaskHome returns the shown stream that best tells when a task of some stream
// ran: one of the same machine and clock that records switches, or else its own.
func (w *Workspace) TaskHome(e *Entry) *Entry {
	for _, other := range slices.Concat([]*Entry{e}, w.Shown()) {
		if other.Source.Tasks == e.Source.Tasks && w.Whole(other).Totals().Switches {
			return other
		}
	}
	return e
}
