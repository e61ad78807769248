// Package menu is what the user can ask for: an [Action] on one thing on the screen, or a [Command] of the window.
package menu

import (
	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/widgets/internal/kit"
)

// Action is something that can be done with one thing on the screen. The mouse
// gets a list of them as a context menu, and the keyboard as a picker. The zero
// Action is a dividing line.
type Action struct {
	Label, Detail string
	Checked       bool
	Run           func()
	// More, in place of Run, makes it a menu of its own.
	More []Action
}

// Sections joins lists of actions with lines between them.
func Sections(lists ...[]Action) (joined []Action) {
	for _, list := range lists {
		if len(joined) > 0 && len(list) > 0 {
			joined = append(joined, Action{})
		}
		joined = append(joined, list...)
	}
	return joined
}

// Flattened puts each menu's actions in its place.
func Flattened(actions []Action) (flat []Action) {
	for _, a := range actions {
		flat = append(append(flat, a), a.More...)
	}
	return flat
}

// Items returns some actions as the toolkit takes them.
func Items(actions []Action) []*fyne.MenuItem {
	items := make([]*fyne.MenuItem, len(actions))
	for i, a := range actions {
		if items[i] = (&fyne.MenuItem{Label: kit.Name(a.Label), Action: a.Run, Checked: a.Checked, IsSeparator: a.Label == ""}); a.More != nil {
			items[i].ChildMenu = fyne.NewMenu("", Items(a.More)...)
		}
	}
	return items
}
