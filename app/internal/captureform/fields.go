package captureform

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
)

func newEntry(hint string, changed func()) *widget.Entry {
	entry := widget.NewEntry()
	entry.PlaceHolder, entry.OnChanged = hint, func(string) { changed() }
	return entry
}

// newOpenChoice returns an entry that also offers some values.
func newOpenChoice(hint string, offered []string, changed func()) *widget.SelectEntry {
	entry := widget.NewSelectEntry(offered)
	entry.PlaceHolder, entry.OnChanged = hint, func(string) { changed() }
	return entry
}

func typed(entry *widget.Entry) string { return strings.TrimSpace(entry.Text) }

// option is a value, and what the user knows it as.
type option[Value comparable] struct {
	label string
	value Value
}

// choice is a list to pick one value from. The first is the default.
type choice[Value comparable] struct {
	*widget.Select
	options []option[Value]
}

func newChoice[Value comparable](changed func(), options ...option[Value]) choice[Value] {
	c := choice[Value]{widget.NewSelect(nil, func(string) { changed() }), options}
	for _, o := range options {
		c.Options = append(c.Options, o.label)
	}
	c.Selected = c.Options[0]
	return c
}

func (c choice[Value]) value() Value { return c.options[max(c.SelectedIndex(), 0)].value }

func (c choice[Value]) set(value Value) {
	c.SetSelectedIndex(max(slices.IndexFunc(c.options, func(o option[Value]) bool { return o.value == value }), 0))
}

func setVisible(visible bool, objects ...fyne.CanvasObject) {
	for _, object := range objects {
		if visible {
			object.Show()
		} else {
			object.Hide()
		}
	}
}

// setTicked shows a state without acting on it.
func setTicked(check *widget.Check, ticked, partly bool) {
	check.Checked, check.Partial = ticked, partly
	check.Refresh()
}
