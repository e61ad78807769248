package widgets

import (
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/timeline"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// choiceActions offers to show only, or to hide, one value of a name. Tasks and
// CPUs belong to one machine, so with several files the filter keeps to its stream.
func (v *Viewer) choiceActions(name string, term workspace.Term, e *workspace.Entry) []action {
	choose := func(only bool) func() {
		return func() {
			filter := workspace.Choice(name, []workspace.Term{term}, only)
			otherFile := func(other *workspace.Entry) bool { return other.File != e.File }
			if name != workspace.EventName && slices.ContainsFunc(v.workspace.Shown(), otherFile) {
				filter.Stream = new(e.StreamID)
			}
			v.addFilters(filter)
		}
	}
	return []action{{label: "Show only " + term.Label, run: choose(true)}, {label: "Hide " + term.Label, run: choose(false)}}
}

func (v *Viewer) taskActions(e *workspace.Entry, pid model.PID) []action {
	if pid == model.NoPID {
		return nil
	}
	term, task := workspace.TaskTerm(e, pid), knownTask{v.workspace.TaskHome(e), pid}
	actions := v.choiceActions(workspace.TaskName, term, e)
	if pid == model.Idle {
		return actions
	}
	if !task.entry.HasLane(task.lane()) {
		actions = append(actions, action{label: "Add a lane for " + term.Label, run: func() { v.addTaskLane(task) }})
	}
	return append(actions, action{label: "Find the longest gap of " + term.Label, run: func() { v.findLongestGap(task) }})
}

func (v *Viewer) timeActions(t model.Time) []action {
	return []action{
		{label: "Put marker A here", run: func() { v.setMarkers(&t, v.workspace.B) }},
		{label: "Put marker B here", run: func() { v.setMarkers(v.workspace.A, &t) }},
		{label: "Bookmark…", run: func() { v.askBookmark(v.bookmarkAt(t)) }},
	}
}

// analyseActions takes a nil row between events.
func (v *Viewer) analyseActions(e *workspace.Entry, at plugins.Point, row *stream.Row) []action {
	actions := v.commandActions(e, at, row)
	if row != nil && !row.IsLoss() {
		actions = append(actions, action{label: "Plot, count or measure", more: v.toolActions(*row)})
	}
	return actions
}

func (v *Viewer) rowActions(row stream.Row) []action {
	entry := v.workspace.EntryOf(row.Stream)
	return sections(
		v.whyActions(entry, subject{entry: entry, event: &row}, model.NoPID),
		v.analyseActions(entry, plugins.Point{Time: row.Time, CPU: row.CPU, PID: row.PID}, &row),
		[]action{{label: "Copy the selected rows", run: v.copyRows}},
		v.choiceActions(workspace.EventName, workspace.EventTerm(row.Type), entry),
		v.taskActions(entry, row.PID),
		v.choiceActions(workspace.CPUName, workspace.CPUTerm(row.CPU), entry),
		v.timeActions(row.Time), v.shiftActions(row))
}

func (v *Viewer) timelineActions(target timeline.Target) []action {
	var ofTime, ofEvent, ofShift []action
	if target.Time != nil {
		ofTime = v.timeActions(*target.Time)
	}
	if target.Band.Group == nil {
		return sections(ofTime, []action{{label: "Task lanes…", run: v.pickTaskLanes}, {label: "CPU lanes…", run: v.pickCPULanes}})
	}
	entry := v.workspace.EntryOf(target.Band.Group.Stream)
	if target.Band.Lane == nil {
		return v.streamActions(entry)
	}
	lane, task := target.Band.Lane.Lane, target.Task
	if target.Band.Lane.Role == painter.Process {
		return sections(v.processActions(entry, target.Band.Lane), ofTime)
	}
	if pid, ofTask := target.Band.Lane.TaskID(); ofTask {
		task = pid
	}
	about := subject{entry: entry, event: target.Row}
	if target.Span != nil {
		about = subject{entry: v.workspace.EntryOf(target.Span.Stream), span: target.Span}
	}
	ofWhy := v.whyActions(entry, about, task)
	var ofPlugins []action
	if target.Time != nil {
		ofPlugins = v.analyseActions(entry, plugins.Point{Time: target.Pointed, CPU: cpuOf(target.Band.Lane), PID: task}, target.Row)
	}
	if lane.Kind == painter.PluginLane {
		return sections(ofWhy, ofPlugins, ofTime, v.taskActions(entry, task), v.pluginLaneActions(target.Band.Lane), v.threadActions(entry, target.Band.Lane))
	}
	if row := target.Row; row != nil {
		ofEvent, ofShift = v.choiceActions(workspace.EventName, workspace.EventTerm(row.Type), entry), v.shiftActions(*row)
		if task <= model.Idle {
			task = row.PID
		}
	}
	var ofCPU []action
	if lane.Kind == state.TaskLane {
		task = model.PID(lane.Number)
	} else {
		ofCPU = v.choiceActions(workspace.CPUName, workspace.CPUTerm(lane.Number), entry)
	}
	return sections(ofWhy, ofPlugins, ofTime, ofShift, ofEvent, v.taskActions(entry, task), ofCPU, v.laneActions(entry, lane))
}
