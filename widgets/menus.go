package widgets

import (
	"slices"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/widgets/internal/kit"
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
	if !v.options.Preview {
		kit.ShowMenu(v.content, at, menuItems(actions))
	}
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
