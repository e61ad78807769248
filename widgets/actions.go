package widgets

import (
	"slices"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/internal/state"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/timeline"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
)

// action is something that can be done with one thing on the screen. The mouse
// gets a list of them as a context menu, and the keyboard as a picker. The zero
// action is a dividing line.
type action struct {
	label, detail string
	checked       bool
	run           func()
	// more, in place of run, makes it a menu of its own.
	more []action
}

// sections joins lists of actions with lines between them.
func sections(lists ...[]action) (joined []action) {
	for _, list := range lists {
		if len(joined) > 0 && len(list) > 0 {
			joined = append(joined, action{})
		}
		joined = append(joined, list...)
	}
	return joined
}

// flattened puts each menu's actions in its place.
func flattened(actions []action) (flat []action) {
	for _, a := range actions {
		flat = append(append(flat, a), a.more...)
	}
	return flat
}

func menuItems(actions []action) []*fyne.MenuItem {
	items := make([]*fyne.MenuItem, len(actions))
	for i, a := range actions {
		if items[i] = (&fyne.MenuItem{Label: kit.Name(a.label), Action: a.run, Checked: a.checked, IsSeparator: a.label == ""}); a.more != nil {
			items[i].ChildMenu = fyne.NewMenu("", menuItems(a.more)...)
		}
	}
	return items
}

func (v *Viewer) showMenu(actions []action, at fyne.Position) {
	kit.ShowMenu(v.content, at, menuItems(actions))
}

func (v *Viewer) menuOf(actions ...action) func(fyne.Position) {
	return func(at fyne.Position) { v.showMenu(actions, at) }
}

// pickAction says ifNone in the status bar if there is nothing to pick.
func (v *Viewer) pickAction(title string, actions []action, ifNone string) {
	actions = slices.DeleteFunc(actions, func(a action) bool { return a.run == nil })
	if len(actions) == 0 {
		v.say(ifNone)
		return
	}
	items := make([]prompt.Item, len(actions))
	for i, a := range actions {
		if items[i] = (prompt.Item{Label: a.label, Detail: a.detail}); a.checked {
			items[i].Detail = "on"
		}
	}
	prompt.Pick(v.options.Window, prompt.Picker{Title: title, Items: items, Chosen: func(i int) { actions[i].run() }})
}

// change returns an action that changes the arrangement.
func (v *Viewer) change(label string, change func(*workspace.Workspace)) action {
	return action{label: label, run: func() { v.edit(change) }}
}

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

func (v *Viewer) addTaskLane(task knownTask) {
	v.edit(func(*workspace.Workspace) { task.entry.SetLane(task.lane(), true) })
	v.revealLane(streamLane{task.entry, task.lane()})
}

func (v *Viewer) timeActions(t model.Time) []action {
	return []action{
		{label: "Put marker A here", run: func() { v.setMarkers(&t, v.workspace.B) }},
		{label: "Put marker B here", run: func() { v.setMarkers(v.workspace.A, &t) }},
		{label: "Bookmark…", run: func() { v.askBookmark(v.bookmarkAt(t)) }},
	}
}

// shiftActions moves a row's stream so that the row happened at a time marked in another.
func (v *Viewer) shiftActions(row stream.Row) (actions []action) {
	w, entry := v.workspace, v.workspace.EntryOf(row.Stream)
	shiftTo := func(label string, t model.Time) {
		if t != row.Time && len(w.Entries) > 1 {
			actions = append(actions, v.change("This happened at "+label+": shift "+entry.Label,
				func(w *workspace.Workspace) { w.SetOffset(entry, entry.Offset.Add(t.Add(-row.Time))) }))
		}
	}
	if w.Selected != nil && w.Selected.Stream != row.Stream {
		shiftTo("the selected event", w.Selected.Time)
	}
	if w.A != nil {
		shiftTo("marker A", *w.A)
	}
	return actions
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
	var ofPlugins []action
	if target.Time != nil {
		ofPlugins = v.analyseActions(entry, plugins.Point{Time: target.Pointed, CPU: cpuOf(target.Band.Lane), PID: task}, target.Row)
	}
	if lane.Kind == painter.PluginLane {
		return sections(ofPlugins, ofTime, v.taskActions(entry, task), v.pluginLaneActions(target.Band.Lane))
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
	return sections(ofPlugins, ofTime, ofShift, ofEvent, v.taskActions(entry, task), ofCPU, v.laneActions(entry, lane))
}

func (v *Viewer) laneActions(e *workspace.Entry, lane state.Lane) []action {
	pin := "Pin this lane to the top"
	if lane.Pinned {
		pin = "Unpin this lane"
	}
	return []action{
		v.change(pin, func(*workspace.Workspace) { e.PinLane(lane, !lane.Pinned) }),
		v.change("Move this lane up", func(*workspace.Workspace) { e.MoveLane(lane, -1) }),
		v.change("Move this lane down", func(*workspace.Workspace) { e.MoveLane(lane, 1) }),
		v.change("Remove this lane", func(*workspace.Workspace) { e.SetLane(lane, false) }),
	}
}

func (v *Viewer) streamActions(e *workspace.Entry) []action {
	either := func(is bool, ifSo, ifNot string) string {
		if is {
			return ifSo
		}
		return ifNot
	}
	shifts := []action{{label: "Shift in time…", run: func() { v.askOffset(e) }}}
	if e.Offset != 0 {
		shifts = append(shifts, v.change("Undo the shift", func(w *workspace.Workspace) { w.SetOffset(e, 0) }))
	}
	return sections([]action{
		{label: "Show its details", run: func() { v.describeStream(e) }},
		{label: "Zoom to it", run: func() { v.active.jumpTo(painter.Fit(v.workspace.Whole(e).Extent())) }},
	}, []action{
		v.change(either(e.Hidden, "Show", "Hide"), func(*workspace.Workspace) { e.Hidden = !e.Hidden }),
		v.change(either(e.Collapsed, "Expand", "Collapse"), func(*workspace.Workspace) { e.Collapsed = !e.Collapsed }),
		v.change("Move up", func(w *workspace.Workspace) { w.MoveStream(e, -1) }),
		v.change("Move down", func(w *workspace.Workspace) { w.MoveStream(e, 1) }),
		v.change("Reset its lanes", func(*workspace.Workspace) { e.Lanes = nil }),
	}, shifts)
}

func (v *Viewer) askOffset(e *workspace.Entry) {
	unit, initial := e.Source.Unit, ""
	if e.Offset != 0 {
		initial = unit.Format(e.Offset)
	}
	prompt.Ask(v.options.Window, prompt.Question{
		Title: "Shift " + e.Label + " in time", Action: "Shift",
		Lines: []prompt.Line{{Label: "Offset to add to its recorded times", Initial: initial, Hint: "Such as 1.5 ms, -200 us, or seconds"}},
		Answer: func(texts []string) error {
			offset, err := workspace.ParseTime(texts[0], unit)
			if err == nil {
				v.edit(func(w *workspace.Workspace) { w.SetOffset(e, offset) })
			}
			return err
		},
	})
}

func (v *Viewer) columnActions() []action {
	table := v.active.Table()
	var columns []action
	for _, column := range painter.Columns() {
		hidden := table.Setting(column.Name).Hidden
		if column.Name != painter.StreamColumn || len(table.Groups) > 1 {
			columns = append(columns, action{label: "Column " + column.Title, checked: !hidden, run: func() { v.active.showColumn(column.Name, hidden) }})
		}
	}
	return sections(columns, v.timeModeActions(), []action{{label: "Reset the columns", run: func() {
		v.workspace.Columns = nil
		v.repaintLists()
	}}})
}

func (v *Viewer) timeModeActions() []action {
	mode := func(label string, times state.Times) action {
		return action{label: label, checked: v.workspace.Times == times, run: func() {
			if v.workspace.Times = times; v.active.Table().Times != times {
				v.say("Times stay absolute until that marker is set")
			}
			v.repaintLists()
			v.options.Rearranged()
		}}
	}
	return []action{
		mode("Absolute times", state.Absolute), mode("Times from marker A", state.SinceMarkerA),
		mode("Times from marker B", state.SinceMarkerB), mode("Times since the previous row", state.SincePrevious),
	}
}
