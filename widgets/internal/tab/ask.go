package tab

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
)

// ShowMenu opens a context menu.
func (t *Tab) ShowMenu(actions []menu.Action, at fyne.Position) {
	if !t.Workspace.Preview {
		kit.ShowMenu(t.Content, at, menu.Items(actions))
	}
}

// Pick asks for one of some actions. If there are none it says ifNone in the status bar.
func (t *Tab) Pick(title string, actions []menu.Action, ifNone string) {
	actions = slices.DeleteFunc(actions, func(a menu.Action) bool { return a.Run == nil })
	if len(actions) == 0 {
		t.Status.Say(ifNone)
		return
	}
	items := make([]prompt.Item, len(actions))
	for i, a := range actions {
		if items[i] = (prompt.Item{Label: a.Label, Detail: a.Detail}); a.Checked {
			items[i].Detail = "on"
		}
	}
	prompt.Pick(t.Window, prompt.Picker{Title: title, Items: items, Chosen: func(i int) { actions[i].Run() }})
}

// PickTask asks for one of the shown streams' tasks.
func (t *Tab) PickTask(title string, chosen func(workspace.Task)) {
	tasks := t.Workspace.Tasks()
	items := make([]prompt.Item, len(tasks))
	for i, task := range tasks {
		items[i] = t.TaskItem(task)
	}
	prompt.Pick(t.Window, prompt.Picker{Title: title, Items: items, Chosen: func(i int) { chosen(tasks[i]) }})
}

// TaskItem returns a task as a picker lists it.
func (t *Tab) TaskItem(task workspace.Task) prompt.Item {
	item := prompt.Item{Label: workspace.TaskLabel(task.Entry.Source, task.PID)}
	if len(t.Workspace.Entries) > 1 {
		item.Detail = task.Entry.Label
	}
	if task.PID != model.Idle {
		item.Detail = cmp.Or(task.Detail(), item.Detail)
	}
	return item
}

// WithSelection returns a command that needs a selected event.
func (t *Tab) WithSelection(run func(stream.Row)) func() {
	return func() {
		if row := t.Workspace.Selected; row != nil {
			run(*row)
		} else {
			t.Status.Say("Click an event in the timeline or the list first")
		}
	}
}
