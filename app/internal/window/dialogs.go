package window

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/app/internal/budget"
	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets"
)

// showError shows each of some joined errors as a paragraph that can be copied.
func (w *Window) showError(title string, err error) {
	faults := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		faults = joined.Unwrap()
	}
	var lines []string
	for _, fault := range faults {
		lines = append(lines, model.Printable(fault.Error()))
	}
	text := container.NewVScroll(&widget.Label{Text: strings.Join(lines, "\n\n"), Wrapping: fyne.TextWrapWord, Selectable: true})
	text.SetMinSize(fyne.NewSize(560, min(30+50*float32(len(lines)), 320)))
	w.showNote(title, text)
}

// showNote shows a dialog that Enter, Space and Escape all close.
func (w *Window) showNote(title string, content fyne.CanvasObject) {
	note := dialog.NewCustomWithoutButtons(title, content, w.window)
	button := &closeButton{}
	button.Text, button.OnTapped, button.Importance = "Close", note.Hide, widget.HighImportance
	button.ExtendBaseWidget(button)
	note.SetButtons([]fyne.CanvasObject{button})
	note.Show()
	w.window.Canvas().Focus(button)
}

type closeButton struct {
	widget.Button
}

func (b *closeButton) TypedKey(event *fyne.KeyEvent) {
	switch event.Name {
	case fyne.KeyEscape, fyne.KeyReturn, fyne.KeyEnter, fyne.KeySpace:
		b.OnTapped()
	}
}

// question is a dialog of one line to type.
type question struct {
	title, label, action string
	initial, hint        string
	check                fyne.StringValidator
	answered             func(string)
}

// escapeEntry is an entry that Escape leaves.
type escapeEntry struct {
	widget.Entry
	escaped func()
}

func (e *escapeEntry) TypedKey(event *fyne.KeyEvent) {
	if event.Name == fyne.KeyEscape {
		e.escaped()
		return
	}
	e.Entry.TypedKey(event)
}

func (w *Window) ask(q question) {
	entry := &escapeEntry{}
	entry.ExtendBaseWidget(entry)
	entry.Text, entry.Validator = q.initial, q.check
	form := dialog.NewForm(q.title, q.action, "Cancel", []*widget.FormItem{{Text: q.label, Widget: entry, HintText: q.hint}},
		func(confirmed bool) {
			if confirmed {
				q.answered(entry.Text)
			}
		}, w.window)
	entry.escaped, entry.OnSubmitted = form.Hide, func(string) { form.Submit() }
	form.Resize(fyne.NewSize(500, form.MinSize().Height))
	form.Show()
	w.window.Canvas().Focus(entry)
}

func (w *Window) askRow(viewer *widgets.Viewer) {
	view := w.document.view
	parse := func(text string) (int64, error) {
		row, err := strconv.ParseInt(strings.NewReplacer(",", "", " ", "").Replace(text), 10, 64)
		if count := view.RowCount(); count == 0 {
			return 0, errors.New("there are no rows")
		} else if err != nil || row < 0 || row >= count {
			return 0, fmt.Errorf("rows run from 0 to %s", humanize.Comma(count-1))
		}
		return row, nil
	}
	w.ask(question{
		title: "Go to a row", label: "Row", action: "Go", hint: "The number in the list's first column",
		check: func(text string) error { _, err := parse(text); return err },
		answered: func(text string) {
			if row, err := parse(text); err == nil {
				viewer.SelectRow(row)
			}
		},
	})
}

func (w *Window) askMemory() {
	var chosen budget.Bytes
	w.ask(question{
		title: "Memory budget for the next trace opened", label: "Size", action: "Save", initial: w.memory().String(),
		hint:  fmt.Sprintf("Such as 512M or 2G. Leave it empty for a quarter of RAM, %s.", chosen.OrDefault()),
		check: func(text string) error { return new(budget.Bytes).UnmarshalText([]byte(text)) },
		answered: func(text string) {
			if chosen.UnmarshalText([]byte(text)) == nil {
				w.config.Memory = 0
				w.changeSettings(func(s *settings.Settings) { s.Memory = chosen })
			}
		},
	})
}

func (w *Window) showHelp() {
	table := container.New(layout.NewFormLayout())
	for _, line := range [][2]string{
		{"Wheel", "Zoom at the pointer"},
		{"Drag", "Pan"},
		{"Shift and wheel", "Scroll the lanes, or the list sideways"},
		{"Click a lane", "Select the nearest event"},
		{"Click a stream's name", "Show its details"},
		{"W S, or + −", "Zoom in and out, at the selected event"},
		{"A D", "Pan"},
		{"Arrows, Page Up, Page Down", "Move through the list"},
		{"Home, End", "The first and last row"},
		{"Tab", "Move between the timeline and the list"},
	} {
		table.Add(widget.NewLabelWithStyle(line[0], fyne.TextAlignTrailing, fyne.TextStyle{Bold: true}))
		table.Add(widget.NewLabel(line[1]))
	}
	w.showNote("Mouse and keys", table)
}
