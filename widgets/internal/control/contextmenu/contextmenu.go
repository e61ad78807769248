// Package contextmenu gathers what the parts of a tab offer for the thing under the pointer.
package contextmenu

import (
	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/control/cursor"
	"github.com/tracefin/tracefin/widgets/internal/control/explain"
	"github.com/tracefin/tracefin/widgets/internal/control/filters"
	"github.com/tracefin/tracefin/widgets/internal/control/lanes"
	"github.com/tracefin/tracefin/widgets/internal/control/marks"
	"github.com/tracefin/tracefin/widgets/internal/control/panes"
	"github.com/tracefin/tracefin/widgets/internal/control/pluginmenu"
	"github.com/tracefin/tracefin/widgets/internal/control/streams"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/timeline"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// Menus holds the parts that have something to offer.
type Menus struct {
	Tab       *tab.Tab
	Panes     *panes.Set
	Cursor    *cursor.Cursor
	Marks     *marks.Marks
	Filters   *filters.Filters
	Lanes     *lanes.Chooser
	Streams   *streams.Panel
	Explainer *explain.Explainer
	Plugins   *pluginmenu.Menu
}

// ShowMenu opens the menu of a place on a timeline.
func (m *Menus) ShowMenu(target timeline.Target, at fyne.Position) {
	m.Tab.ShowMenu(m.timelineActions(target), at)
}

// ShowRowMenu opens that of a list's row, or for nil that of its heading.
func (m *Menus) ShowRowMenu(row *stream.Row, at fyne.Position) {
	if row == nil {
		m.Tab.ShowMenu(m.Panes.ColumnActions(), at)
	} else {
		m.Tab.ShowMenu(m.rowActions(*row), at)
	}
}

// PickRowAction is a row's menu for the keyboard.
func (m *Menus) PickRowAction(row stream.Row) {
	m.Tab.Pick("The selected event", menu.Flattened(m.rowActions(row)), "")
}

func (m *Menus) rowActions(row stream.Row) []menu.Action {
	entry := m.Tab.Workspace.EntryOf(row.Stream)
	return menu.Sections(
		m.Explainer.WhyActions(entry, explain.Subject{Entry: entry, Event: &row}, model.NoPID),
		m.Plugins.PointActions(entry, plugins.Point{Time: row.Time, CPU: row.CPU, PID: row.PID}, &row),
		[]menu.Action{{Label: "Copy the selected rows", Run: m.Cursor.Copy}},
		m.Filters.ChoiceActions(workspace.EventName, workspace.EventTerm(row.Type), entry),
		m.taskActions(entry, row.PID),
		m.Filters.ChoiceActions(workspace.CPUName, workspace.CPUTerm(row.CPU), entry),
		m.Marks.TimeActions(row.Time), m.Streams.ShiftActions(row))
}

func (m *Menus) timelineActions(target timeline.Target) []menu.Action {
	var ofTime, ofEvent, ofShift []menu.Action
	if target.Time != nil {
		ofTime = m.Marks.TimeActions(*target.Time)
	}
	if target.Band.Group == nil {
		return menu.Sections(ofTime, []menu.Action{{Label: "Task lanes…", Run: m.Lanes.PickTasks}, {Label: "CPU lanes…", Run: m.Lanes.PickCPUs}})
	}
	entry := m.Tab.Workspace.EntryOf(target.Band.Group.Stream)
	if target.Band.Lane == nil {
		return m.Streams.StreamActions(entry)
	}
	lane, task := target.Band.Lane.Lane, target.Task
	if target.Band.Lane.Role == painter.Process {
		return menu.Sections([]menu.Action{m.Explainer.SlowestAction(entry, target.Band.Lane)}, m.Lanes.ProcessActions(entry, target.Band.Lane), ofTime)
	}
	if pid, ofTask := target.Band.Lane.TaskID(); ofTask {
		task = pid
	}
	about := explain.Subject{Entry: entry, Event: target.Row}
	if target.Span != nil {
		about = explain.Subject{Entry: m.Tab.Workspace.EntryOf(target.Span.Stream), Span: target.Span}
	}
	ofWhy := m.Explainer.WhyActions(entry, about, task)
	var ofPlugins []menu.Action
	if target.Time != nil {
		ofPlugins = m.Plugins.PointActions(entry, plugins.Point{Time: target.Pointed, CPU: cpuOf(target.Band.Lane), PID: task}, target.Row)
	}
	if lane.Kind == painter.PluginLane {
		return menu.Sections(ofWhy, ofPlugins, ofTime, m.taskActions(entry, task), m.Lanes.PluginActions(target.Band.Lane), m.Lanes.ThreadActions(entry, target.Band.Lane))
	}
	if row := target.Row; row != nil {
		ofEvent, ofShift = m.Filters.ChoiceActions(workspace.EventName, workspace.EventTerm(row.Type), entry), m.Streams.ShiftActions(*row)
		if task <= model.Idle {
			task = row.PID
		}
	}
	var ofCPU []menu.Action
	if lane.Kind == state.TaskLane {
		task = model.PID(lane.Number)
	} else {
		ofCPU = m.Filters.ChoiceActions(workspace.CPUName, workspace.CPUTerm(lane.Number), entry)
	}
	return menu.Sections(ofWhy, ofPlugins, ofTime, ofShift, ofEvent, m.taskActions(entry, task), ofCPU, m.Lanes.LaneActions(entry, lane))
}

func (m *Menus) taskActions(e *workspace.Entry, pid model.PID) []menu.Action {
	if pid == model.NoPID {
		return nil
	}
	term, task := workspace.TaskTerm(e, pid), workspace.Task{Entry: m.Tab.Workspace.TaskHome(e), PID: pid}
	actions := m.Filters.ChoiceActions(workspace.TaskName, term, e)
	if pid == model.Idle {
		return actions
	}
	if !task.Entry.HasLane(task.Lane()) {
		actions = append(actions, menu.Action{Label: "Add a lane for " + term.Label, Run: func() { m.Lanes.AddTask(task) }})
	}
	return append(actions, menu.Action{Label: "Find the longest gap of " + term.Label, Run: func() { m.Marks.FindLongestGap(task) }})
}

// cpuOf returns the CPU that a lane is about, or -1.
func cpuOf(lane *painter.Lane) int {
	if cpu, ofCPU := lane.CPU(); ofCPU {
		return cpu
	}
	return -1
}
