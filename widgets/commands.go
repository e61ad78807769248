package widgets

import (
	"fmt"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/timeline"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// Command is something that the user can ask for from a menu, a key or the palette.
type Command struct {
	// Menu is the title of the menu that it belongs in.
	Menu, Name string
	// Keys holds its keys, such as "Ctrl+F", "W" or "Shift+N". The viewer takes those
	// without Ctrl or Alt itself, and the window must bind the others.
	Keys    []string
	Checked bool
	// Divided asks for a line above it in its menu.
	Divided bool
	Run     func()
}

// commandList gathers the commands of one menu after another.
type commandList struct {
	commands []Command
	menu     string
	divided  bool
}

// add takes the keys parted by spaces.
func (l *commandList) add(name, keys string, run func()) *Command {
	l.commands = append(l.commands, Command{Menu: l.menu, Name: name, Keys: strings.Fields(keys), Divided: l.divided, Run: run})
	l.divided = false
	return &l.commands[len(l.commands)-1]
}

// Commands returns all that can be done in the viewer, menu by menu.
func (v *Viewer) Commands() []Command {
	var l commandList
	if v.options.Preview {
		l.menu = "View"
		v.moveCommands(&l)
		return l.commands
	}
	for _, menu := range []struct {
		title string
		fill  func(*commandList)
	}{
		{"Edit", v.editCommands}, {"View", v.viewCommands}, {"Filter", v.filterCommands},
		{"Streams", v.streamCommands}, {"Marks", v.markCommands}, {"Analyse", v.analyseCommands},
	} {
		l.menu = menu.title
		menu.fill(&l)
	}
	return l.commands
}

func (v *Viewer) editCommands(l *commandList) {
	l.add("Copy the Selected Rows", "Ctrl+C", v.copyRows)
	l.add("Act on the Selected Event…", ".", v.withSelection(func(row stream.Row) { v.pickAction("The selected event", flattened(v.rowActions(row)), "") }))
	l.divided = true
	l.add("Find…", "Ctrl+F", v.startSearch)
	l.add("Next Hit", "N F3", func() { v.findAgain(false) })
	l.add("Previous Hit", "Shift+N Shift+F3", func() { v.findAgain(true) })
	l.add("End the Search", "", func() { v.searchBar.Entry.SetText("") })
	l.divided = true
	l.add("Go to a Row…", "Ctrl+G", v.askRow)
	l.add("Go to a Time…", "G", v.askTime)
	l.add("Go to a Damaged Place…", "", v.showDamage)
	l.divided = true
	l.add("Cancel the Running Job", "Escape", v.cancelJob)
	l.add("Carry On with a Cancelled Job", "", v.carryOn)
}

func (v *Viewer) moveCommands(l *commandList) {
	pan := func(fraction float64) func() {
		return func() { v.active.SetViewport(v.active.Viewport().Pan(fraction, v.active.Limits())) }
	}
	l.add("Zoom In", "W + =", func() { v.zoom(2) })
	l.add("Zoom Out", "S -", func() { v.zoom(0.5) })
	l.add("Pan Left", "A", pan(-timeline.PanStep))
	l.add("Pan Right", "D", pan(timeline.PanStep))
	l.add("Frame the Markers or the Selection", "F", v.frame)
	l.add("Show the Whole Trace", "0", func() { v.active.jumpTo(v.active.Limits()) })
	l.add("Back", "Alt+Left", func() { v.travel((*workspace.Workspace).Back) })
	l.add("Forward", "Alt+Right", func() { v.travel((*workspace.Workspace).Forward) })
}

func (v *Viewer) viewCommands(l *commandList) {
	v.moveCommands(l)
	l.divided = true
	v.panelCommands(l)
	l.divided = true
	l.add("Columns and Times…", "", func() { v.pickAction("The list", v.columnActions(), "") })
	l.add("Details Panel", "Shift+I", func() { v.setDetailsOpen(!v.detailsOpen()) }).Checked = v.detailsOpen()
	l.add("Next Page of the Details", "I", v.nextPage)
	l.add("Switch between Timeline and Panels", "F6", v.cycleFocus)
}

func (v *Viewer) filterCommands(l *commandList) {
	l.add("Type a Filter", "Ctrl+L /", v.typeFilter)
	l.add("By Event…", "Ctrl+E", v.pickEvents)
	l.add("By Task…", "Ctrl+K", v.pickTasks)
	l.add("By CPU…", "Ctrl+U", v.pickCPUs)
	l.divided = true
	for i, verb := range []string{"Show Only", "Hide"} {
		keys := [...]string{"O", "H"}[i]
		l.add(verb+" the Selected Event's Type", keys, v.withSelection(func(row stream.Row) {
			v.choiceActions(workspace.EventName, workspace.EventTerm(row.Type), v.workspace.EntryOf(row.Stream))[i].run()
		}))
		l.add(verb+" the Selected Event's Task", "Shift+"+keys, v.withSelection(func(row stream.Row) {
			entry := v.workspace.EntryOf(row.Stream)
			v.choiceActions(workspace.TaskName, workspace.TaskTerm(entry, row.PID), entry)[i].run()
		}))
	}
	l.divided = true
	l.add("Change a Filter…", "", func() {
		var actions []action
		for i, filter := range v.workspace.Filters {
			label := v.workspace.FilterLabel(filter)
			actions = append(actions, action{label: label, run: func() { v.pickAction(label, v.filterActions(i), "") }})
		}
		v.pickAction("Change a filter", actions, "There are no filters: type one after Ctrl+L")
	})
	l.add("Remove the Last Filter", "BackSpace", func() {
		if count := len(v.workspace.Filters); count > 0 {
			v.removeFilter(count - 1)
		}
	})
	l.add("Clear All Filters", "Shift+BackSpace", v.clearFilters)
}

func (v *Viewer) streamCommands(l *commandList) {
	l.add("Streams Panel", "Ctrl+B", v.toggleStreams).Checked = v.streams.Content.Visible()
	l.add("Split View", "Ctrl+D", v.toggleSplit).Checked = v.workspace.Split
	l.add("Link the Split View's Zoom and Cursor", "", v.toggleLink).Checked = !v.workspace.Free
	l.divided = true
	l.add("Arrange or Shift a Stream…", "", func() {
		var actions []action
		for _, entry := range v.workspace.Entries {
			actions = append(actions, action{label: entry.Label, run: func() { v.pickAction(entry.Label, v.streamActions(entry), "") }})
		}
		v.pickAction("Arrange a stream", actions, "")
	})
	l.add("Align the Starts", "", v.alignStarts)
	l.divided = true
	l.add("Find a Lane…", "L", v.findLane)
	l.add("Task Lanes…", "Ctrl+T", v.pickTaskLanes)
	l.add("CPU Lanes…", "", v.pickCPULanes)
	l.add("Add a Lane for the Selected Event's Task", "T", v.withSelection(func(row stream.Row) {
		if row.PID <= model.Idle {
			v.say("The selected event belongs to no task")
			return
		}
		v.addTaskLane(knownTask{v.workspace.TaskHome(v.workspace.EntryOf(row.Stream)), row.PID})
	}))
	l.add("Pin, Move or Remove a Lane…", "", func() {
		var actions []action
		for _, entry := range v.workspace.Shown() {
			for _, lane := range entry.LaneList() {
				label := fmt.Sprintf("%s of %s", entry.LaneLabel(lane), entry.Label)
				actions = append(actions, action{label: label, run: func() { v.pickAction(label, v.laneActions(entry, lane), "") }})
			}
		}
		v.pickAction("Arrange a lane", actions, "There are no lanes: add some with Streams > CPU Lanes")
	})
}

func (v *Viewer) markCommands(l *commandList) {
	l.add("Marker A on the Selected Event", "1", func() { v.setMarkers(new(v.cursorTime()), v.workspace.B) })
	l.add("Marker B on the Selected Event", "2", func() { v.setMarkers(v.workspace.A, new(v.cursorTime())) })
	l.add("Marker A, then B", "M", v.markNext)
	l.add("Remove the Markers", "Shift+M", func() { v.setMarkers(nil, nil) })
	l.add("Totals between the Markers", "", v.showRangeTotals)
	l.add("Find a Task's Longest Gap…", "", v.pickGapTask)
	l.divided = true
	l.add("Bookmark the Selected Event…", "B", func() { v.askBookmark(v.bookmarkAt(v.cursorTime())) })
	l.add("Go to a Mark…", "Shift+B", func() { v.pickMark("Go to a mark", func(m mark) { v.goToTime(m.time) }) })
	l.add("Edit or Remove a Mark…", "", func() { v.pickMark("Change a mark", func(m mark) { v.pickAction(m.name, m.actions, "") }) })
}

// withSelection returns a command that needs a selected event.
func (v *Viewer) withSelection(run func(stream.Row)) func() {
	return func() {
		if row := v.workspace.Selected; row != nil {
			run(*row)
		} else {
			v.say("Click an event in the timeline or the list first")
		}
	}
}
