package bars

import (
	"errors"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/complete"
	"github.com/tracefin/tracefin/widgets/internal/kit"
)

// FilterActions is what a filter box needs of its owner.
type FilterActions struct {
	Vocabulary func() complete.Vocabulary
	// History returns the earlier filters, the latest first.
	History func() []string
	// Apply may return a [*model.FilterError].
	Apply func(expression string) error
	// Leave gives the keyboard back.
	Leave func()
}

// FilterBox is the entry for a filter, with completion and history.
type FilterBox struct {
	Entry *kit.Entry
	// Layer must cover the entry and what lies below it.
	Layer *fyne.Container

	actions  FilterActions
	dropdown *dropdown
	// vocabulary is gathered when the entry gets the keyboard.
	vocabulary complete.Vocabulary
	// choices holds, for each line of the dropdown, what it makes of the text.
	choices []choice
	focused bool
}

type choice struct {
	text   string
	cursor int
}

// NewFilterBox returns an empty filter box.
func NewFilterBox(actions FilterActions) *FilterBox {
	b := &FilterBox{Entry: kit.NewEntry("Filter, such as  next_prio < 100"), actions: actions}
	b.dropdown = newDropdown(func(line int) {
		kit.TakeFocus(b.Entry)
		b.accept(line)
	})
	b.Layer = container.NewWithoutLayout(b.dropdown)
	b.Entry.OnKey, b.Entry.OnChanged = b.typedKey, func(string) { b.suggest() }
	b.Entry.OnCursorChanged = b.suggest
	b.Entry.WantsTab = func() bool { return b.dropdown.Visible() && len(b.choices) > 0 && b.Entry.Text != "" }
	b.Entry.OnFocus = func(focused bool) {
		b.focused, b.vocabulary = focused, complete.Vocabulary{}
		if focused {
			b.vocabulary = actions.Vocabulary()
			b.suggest()
		} else {
			b.dropdown.Hide()
		}
	}
	return b
}

// suggest offers the history for an empty entry, and otherwise what may come next.
func (b *FilterBox) suggest() {
	if !b.focused {
		return
	}
	var lines []dropdownLine
	text := []rune(b.Entry.Text)
	b.choices = nil
	for _, earlier := range b.actions.History() {
		if len(text) == 0 {
			b.choices = append(b.choices, choice{earlier, len([]rune(earlier))})
			lines = append(lines, dropdownLine{text: model.Printable(earlier), detail: "earlier"})
		}
	}
	found := complete.At(b.Entry.Text, min(b.Entry.CursorColumn, len(text)), b.vocabulary)
	for _, option := range found.Options {
		before, after := string(text[:found.From]), strings.TrimLeft(string(text[found.To:]), " ")
		if before != "" && !strings.ContainsAny(before[len(before)-1:], " (!") {
			before += " "
		}
		before += option.Text + " "
		b.choices = append(b.choices, choice{before + after, len([]rune(before))})
		lines = append(lines, dropdownLine{text: option.Text, detail: option.Detail})
	}
	b.dropdown.show(lines, -1, b.Entry, b.Layer)
}

func (b *FilterBox) accept(line int) {
	if line < len(b.choices) {
		b.Entry.SetTextAt(b.choices[line].text, b.choices[line].cursor)
		b.suggest()
	}
}

func (b *FilterBox) typedKey(key fyne.KeyName, _ fyne.KeyModifier) bool {
	open, current := b.dropdown.Visible() && len(b.choices) > 0, b.dropdown.current
	switch {
	case key == fyne.KeyEscape:
		b.actions.Leave()
	case open && slices.Contains([]fyne.KeyName{fyne.KeyDown, fyne.KeyUp}, key):
		if current++; key == fyne.KeyUp {
			current -= 2
		}
		b.dropdown.show(b.dropdown.lines, min(max(current, -1), len(b.choices)-1), b.Entry, b.Layer)
	case open && (key == fyne.KeyTab || key == fyne.KeyReturn && current >= 0):
		b.accept(max(current, 0))
	case key == fyne.KeyReturn:
		b.apply()
	default:
		return false
	}
	return true
}

func (b *FilterBox) apply() {
	text := b.Entry.Text
	err := b.actions.Apply(strings.TrimRight(text, " "))
	if err == nil {
		b.Entry.SetText("")
		b.actions.Leave()
		return
	}
	var lines []dropdownLine
	if fault := (*model.FilterError)(nil); errors.As(err, &fault) {
		b.Entry.SetTextAt(text, min(fault.Column-1, len([]rune(text))))
		for _, line := range describe.PointAt(text, fault.Column) {
			lines = append(lines, dropdownLine{text: line, fixedWidth: true})
		}
	}
	b.choices = nil
	b.dropdown.show(append(lines, dropdownLine{text: model.Printable(err.Error()), fault: true}), -1, b.Entry, b.Layer)
}
