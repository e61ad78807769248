package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// Entry is a line to type in whose owner sees the keys first.
type Entry struct {
	widget.Entry
	// OnKey reports whether it has dealt with a key. Each of these may be nil.
	OnKey func(key fyne.KeyName, held fyne.KeyModifier) bool
	// WantsTab reports whether Tab should reach OnKey and not move the focus.
	WantsTab func() bool
	OnFocus  func(focused bool)
}

// NewEntry returns an empty entry.
func NewEntry(placeholder string) *Entry {
	e := &Entry{}
	e.PlaceHolder, e.Wrapping = placeholder, fyne.TextWrap(fyne.TextTruncateClip)
	e.ExtendBaseWidget(e)
	return e
}

func (e *Entry) offer(key fyne.KeyName, held fyne.KeyModifier) bool {
	if key == fyne.KeyEnter {
		key = fyne.KeyReturn
	}
	return e.OnKey != nil && e.OnKey(key, held)
}

// TypedKey offers the key to the owner.
func (e *Entry) TypedKey(event *fyne.KeyEvent) {
	var held fyne.KeyModifier
	if ShiftHeld() {
		held = fyne.KeyModifierShift
	}
	if !e.offer(event.Name, held) {
		e.Entry.TypedKey(event)
	}
}

// TypedShortcut offers the owner a key typed with Ctrl or Alt.
func (e *Entry) TypedShortcut(shortcut fyne.Shortcut) {
	if custom, ok := shortcut.(*desktop.CustomShortcut); !ok || !e.offer(custom.KeyName, custom.Modifier) {
		e.Entry.TypedShortcut(shortcut)
	}
}

// AcceptsTab asks the owner.
func (e *Entry) AcceptsTab() bool { return e.WantsTab != nil && e.WantsTab() }

// FocusGained tells the owner.
func (e *Entry) FocusGained() {
	if e.Entry.FocusGained(); e.OnFocus != nil {
		e.OnFocus(true)
	}
}

// FocusLost tells the owner.
func (e *Entry) FocusLost() {
	if e.Entry.FocusLost(); e.OnFocus != nil {
		e.OnFocus(false)
	}
}

// SetTextAt replaces the text, and puts the cursor after so many characters.
func (e *Entry) SetTextAt(text string, cursor int) {
	e.SetText(text)
	e.CursorRow, e.CursorColumn = 0, cursor
	e.Refresh()
}

// SelectAll selects the text, so that typing replaces it.
func (e *Entry) SelectAll() { e.Entry.TypedShortcut(&fyne.ShortcutSelectAll{}) }
