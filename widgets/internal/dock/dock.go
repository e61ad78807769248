// Package dock holds a viewer's panels as tabs, of which one or two are in sight.
package dock

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/state"
)

// Actions is what a dock tells its owner of.
type Actions struct {
	// Rearranged follows a change of the panels in sight, or of [Dock.Maximised].
	Rearranged func()
	// Focus follows a click on a tab.
	Focus func()
}

// Dock is a row of tabs over their panels.
type Dock struct {
	Content fyne.CanvasObject

	actions Actions
	tabs    []*tab
	// beside is nil unless a second panel stands right of the one in front.
	front, beside *tab
	maximised     bool
	// foreign holds the saved states of panels that this release does not have.
	foreign map[string]json.RawMessage

	body           *fyne.Container
	pair, maximise *kit.Button
}

type tab struct {
	panel.Kind
	panel panel.Panel
	// pending is what the panel has yet to be told of.
	pending panel.Change
	button  *kit.Button
	line    *underline
}

// New returns a dock that shows the first of some panels. It updates none before [Dock.Notify].
func New(kinds []panel.Kind, host panel.Host, actions Actions) *Dock {
	d := &Dock{actions: actions, body: container.NewStack()}
	row := container.New(layout.NewCustomPaddedHBoxLayout(0))
	for _, kind := range kinds {
		t := &tab{Kind: kind, panel: kind.New(host), pending: panel.Everything, line: newUnderline()}
		t.button = kit.NewButton(kind.Title, nil, kind.Hint+" ("+kind.Key+")", func() {
			d.Show(kind.Name)
			actions.Focus()
		})
		d.tabs = append(d.tabs, t)
		row.Add(container.New(layout.NewCustomPaddedVBoxLayout(0), t.button, t.line))
	}
	d.pair = kit.NewButton("Side by side", nil, "Put another panel beside this one", func() {
		kit.ShowMenu(d.Content, kit.Below(d.pair), d.pairings())
	})
	d.maximise = kit.NewButton("", theme.ViewFullScreenIcon(), "Maximise the panel, or bring the timeline back (Ctrl+M)", d.ToggleMaximised)
	bar := container.NewBorder(nil, widget.NewSeparator(), nil, container.New(layout.NewCustomPaddedHBoxLayout(0), d.pair, d.maximise), container.NewHScroll(row))
	d.Content, d.front = container.NewBorder(bar, nil, nil, nil, d.body), d.tabs[0]
	d.place()
	return d
}

func (d *Dock) pairings() []*fyne.MenuItem {
	items := []*fyne.MenuItem{{Label: d.front.Title + " alone", Checked: d.beside == nil, Action: func() { d.ShowBeside("") }}}
	for _, t := range d.tabs {
		if t != d.front {
			items = append(items, &fyne.MenuItem{Label: "With " + t.Title, Checked: t == d.beside, Action: func() { d.ShowBeside(t.Name) }})
		}
	}
	return items
}

func (d *Dock) named(name string) *tab {
	if i := slices.IndexFunc(d.tabs, func(t *tab) bool { return t.Name == name }); i >= 0 {
		return d.tabs[i]
	}
	return nil
}

// Panel returns the panel of one of the dock's kinds.
func (d *Dock) Panel(name string) panel.Panel { return d.named(name).panel }

// InSight reports whether a panel is in front, or beside that one.
func (d *Dock) InSight(name string) bool {
	return d.front.Name == name || d.beside != nil && d.beside.Name == name
}

// Show brings a panel to the front, unless it is in sight.
func (d *Dock) Show(name string) {
	if t := d.named(name); t != nil && !d.InSight(name) {
		d.front = t
		d.rearrange()
	}
}

// ShowBeside puts a panel right of the one in front, or for "" none.
func (d *Dock) ShowBeside(name string) {
	d.beside = d.named(name)
	d.rearrange()
}

// Maximised reports whether the dock is to take the timeline's room too.
func (d *Dock) Maximised() bool { return d.maximised }

// ToggleMaximised changes that.
func (d *Dock) ToggleMaximised() {
	d.maximised = !d.maximised
	d.rearrange()
}

func (d *Dock) rearrange() {
	d.place()
	d.Notify(0)
	d.actions.Rearranged()
}

func (d *Dock) place() {
	if d.beside == d.front {
		d.beside = nil
	}
	content := d.front.panel.Content()
	if d.beside != nil {
		content = container.NewHSplit(content, d.beside.panel.Content())
	}
	for _, t := range d.tabs {
		t.line.set(d.InSight(t.Name))
	}
	if d.maximise.Icon = theme.ViewFullScreenIcon(); d.maximised {
		d.maximise.Icon = theme.ViewRestoreIcon()
	}
	d.maximise.Refresh()
	d.body.Objects = []fyne.CanvasObject{content}
	d.body.Refresh()
}

// Notify tells the panels in sight of some changes, and the others when they come into sight.
func (d *Dock) Notify(changes panel.Change) {
	for _, t := range d.tabs {
		t.pending |= changes
	}
	for _, t := range d.tabs {
		if pending := t.pending; pending != 0 && (t.Eager || d.InSight(t.Name)) {
			t.pending = 0
			t.panel.Update(pending)
		}
	}
}

// Stops returns those of the panels in sight.
func (d *Dock) Stops() []fyne.Focusable {
	if d.beside == nil {
		return d.front.panel.Stops()
	}
	return slices.Concat(d.front.panel.Stops(), d.beside.panel.Stops())
}

// State returns the arrangement, but for the dividers around the dock.
func (d *Dock) State() state.Panels {
	saved := state.Panels{Open: d.front.Name, Maximised: d.maximised, States: maps.Clone(d.foreign)}
	if d.beside != nil {
		saved.Beside = d.beside.Name
	}
	for _, t := range d.tabs {
		if keeper, keeps := t.panel.(panel.Keeper); keeps && keeper.State() != nil {
			if saved.States == nil {
				saved.States = map[string]json.RawMessage{}
			}
			saved.States[t.Name] = keeper.State()
		}
	}
	return saved
}

// Restore takes on an arrangement. The panels hear of it at the next [Dock.Notify].
func (d *Dock) Restore(saved state.Panels) {
	d.front, d.beside, d.maximised = cmp.Or(d.named(saved.Open), d.tabs[0]), d.named(saved.Beside), saved.Maximised
	d.foreign = maps.Clone(saved.States)
	for _, t := range d.tabs {
		if keeper, keeps := t.panel.(panel.Keeper); keeps && !bytes.Equal(keeper.State(), saved.States[t.Name]) {
			keeper.Restore(saved.States[t.Name])
			t.pending = panel.Everything
		}
		delete(d.foreign, t.Name)
	}
	d.place()
}

// Release has each panel let go of the trace.
func (d *Dock) Release() {
	for _, t := range d.tabs {
		t.panel.Release()
	}
}
