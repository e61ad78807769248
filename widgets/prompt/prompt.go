// Package prompt holds the dialogs that the window and its widgets share. Each
// can be answered or left from the keyboard. Texts are made printable, and
// cut where they would outgrow the window.
package prompt

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/internal/kit"
)

// Note shows some paragraphs. A button copies them, since the toolkit's selectable text would keep Escape to itself.
func Note(window fyne.Window, title string, paragraphs ...string) {
	lines, shown := 0, make([]string, len(paragraphs))
	for i, paragraph := range paragraphs {
		shown[i] = kit.Paragraphs(paragraph)
		lines += 2 + len(shown[i])/80 + strings.Count(shown[i], "\n")
	}
	text := container.NewVScroll(&widget.Label{Text: strings.Join(shown, "\n\n"), Wrapping: fyne.TextWrapWord})
	text.SetMinSize(fyne.NewSize(580, min(18*float32(lines)+16, window.Canvas().Size().Height*0.6)))
	show(window, title, text, button{"Close", nil}, copyButton(strings.Join(shown, "\n\n")))
}

// Section is a title over some named facts and a paragraph. Any may be empty.
type Section = kit.Section

// Page shows some sections that can be copied.
func Page(window fyne.Window, title string, sections ...Section) {
	sheet, lines := kit.NewSheet(), []string{}
	sheet.Plain = true
	for _, section := range sections {
		lines = append(lines, section.Title)
		for _, fact := range section.Facts {
			lines = append(lines, fact.Name+"\t"+fact.Value)
		}
		lines = append(lines, section.Text)
	}
	size := fyne.NewSize(580, window.Canvas().Size().Height*0.7)
	sheet.Content.Resize(size)
	sheet.Set(sections)
	show(window, title, container.NewGridWrap(size, sheet.Content), button{"Close", nil}, copyButton(strings.TrimSpace(strings.Join(lines, "\n"))))
}

func copyButton(text string) button {
	return button{"Copy and close", func() { fyne.CurrentApp().Clipboard().SetContent(text) }}
}

// Confirm asks before something that cannot be undone.
func Confirm(window fyne.Window, title, question, action string, confirmed func()) {
	show(window, title, widget.NewLabel(kit.Shorten(kit.Line(question), 100)), button{"Cancel", nil}, button{action, confirmed})
}

// Choice is one answer to [Choose].
type Choice struct {
	Label string
	Run   func()
}

// Choose asks which of two things to do. The second is the usual one.
func Choose(window fyne.Window, title, question string, other, usual Choice) {
	show(window, title, widget.NewLabel(question), button{"Cancel", nil}, button{other.Label, other.Run}, button{usual.Label, usual.Run})
}

type button struct {
	label  string
	action func()
}

// show gives the keyboard to the first button.
func show(window fyne.Window, title string, content fyne.CanvasObject, buttons ...button) {
	box := dialog.NewCustomWithoutButtons(kit.Name(title), content, window)
	var objects []fyne.CanvasObject
	for i, b := range buttons {
		made := newKeyButton(b.label, box.Hide, b.action)
		if objects = append(objects, made); i < len(buttons)-1 {
			made.Importance = widget.MediumImportance
		}
	}
	box.SetButtons(objects)
	box.Show()
	if first, ok := objects[0].(fyne.Focusable); ok {
		window.Canvas().Focus(first)
	}
}

// restOnClose stops the carets of a dialog that has closed. The toolkit would have
// one blink unseen for a minute, and draw the whole window for each step of that.
func restOnClose(box dialog.Dialog, entries ...*kit.Entry) {
	box.SetOnClosed(func() {
		for _, entry := range entries {
			entry.FocusLost()
		}
	})
}

// keyButton is a dialog's button that Enter presses and Escape leaves.
type keyButton struct {
	widget.Button
	leave func()
}

// newKeyButton returns a button that leaves and then runs its action, if it has one.
func newKeyButton(label string, leave, action func()) *keyButton {
	b := &keyButton{leave: leave}
	b.Text, b.OnTapped = label, func() {
		if leave(); action != nil {
			action()
		}
	}
	if action != nil {
		b.Importance = widget.HighImportance
	}
	b.ExtendBaseWidget(b)
	return b
}

func (b *keyButton) TypedKey(event *fyne.KeyEvent) {
	switch event.Name {
	case fyne.KeyEscape:
		b.leave()
	case fyne.KeyReturn, fyne.KeyEnter, fyne.KeySpace:
		b.OnTapped()
	}
}

// Question is a dialog with some lines to type.
type Question struct {
	Title string
	// Action is the label of the button that answers.
	Action string
	Lines  []Line
	// Answer gets a text for each line. If it returns an error, the dialog shows
	// that and stays.
	Answer func(texts []string) error
}

// Line is one thing that a [Question] asks for.
type Line struct {
	Label, Initial, Hint string
}

// Ask shows a question.
func Ask(window fyne.Window, q Question) {
	form := container.NewVBox()
	fault := &widget.Label{Importance: widget.DangerImportance, Truncation: fyne.TextTruncateEllipsis}
	box := dialog.NewCustomWithoutButtons(kit.Name(q.Title), form, window)
	entries := make([]*kit.Entry, len(q.Lines))
	submit := func() {
		texts := make([]string, len(entries))
		for i, entry := range entries {
			if texts[i] = entry.Text; entry.Text == model.Printable(q.Lines[i].Initial) {
				texts[i] = q.Lines[i].Initial
			}
		}
		// The answer may open another dialog, which hiding this one would take along.
		box.Hide()
		if err := q.Answer(texts); err != nil {
			fault.SetText(kit.Line(err.Error()))
			box.Show()
			window.Canvas().Focus(entries[0])
		}
	}
	for i, line := range q.Lines {
		entries[i] = kit.NewEntry(line.Hint)
		entries[i].Text, entries[i].OnSubmitted = model.Printable(line.Initial), func(string) { submit() }
		entries[i].OnKey = func(key fyne.KeyName, _ fyne.KeyModifier) bool {
			if key == fyne.KeyEscape {
				box.Hide()
			}
			return key == fyne.KeyEscape
		}
		form.Add(widget.NewLabel(line.Label))
		form.Add(entries[i])
	}
	form.Add(fault)
	restOnClose(box, entries...)
	answer := newKeyButton(q.Action, box.Hide, submit)
	answer.OnTapped = submit
	box.SetButtons([]fyne.CanvasObject{newKeyButton("Cancel", box.Hide, nil), answer})
	box.Resize(fyne.NewSize(max(520, box.MinSize().Width), box.MinSize().Height))
	box.Show()
	window.Canvas().Focus(entries[0])
	entries[0].SelectAll()
}
