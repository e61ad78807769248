package bars

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/widgets/internal/kit"
)

// Chip is one active filter.
type Chip struct {
	// Label is printable.
	Label  string
	Menu   func(at fyne.Position)
	Remove func()
	// Standing is set for one that clearing the filters leaves.
	Standing bool
}

// Chips is the row of active filters. It hides itself while there are none.
type Chips struct {
	Content fyne.CanvasObject
	row     *fyne.Container
	clear   *widget.Button
}

// NewChips returns an empty row.
func NewChips(removeAll func()) *Chips {
	c := &Chips{row: container.NewHBox(), clear: &widget.Button{Text: "Clear filters", Importance: widget.LowImportance, OnTapped: removeAll}}
	c.Content = container.NewBorder(nil, nil, nil, c.clear, container.NewHScroll(c.row))
	c.Content.Hide()
	return c
}

// Set replaces the chips.
func (c *Chips) Set(chips []Chip) {
	if len(chips)+len(c.row.Objects) == 0 {
		return
	}
	c.row.Objects, c.clear.Hidden = nil, true
	for _, chip := range chips {
		c.clear.Hidden = c.clear.Hidden && chip.Standing
		label := kit.NewButton(chip.Label, theme.MenuDropDownIcon(), "Change this filter", nil)
		label.IconPlacement, label.OnTapped = widget.ButtonIconTrailingText, func() { chip.Menu(kit.Below(label)) }
		remove := kit.NewButton("", theme.CancelIcon(), "Remove this filter", chip.Remove)
		ground := &canvas.Rectangle{FillColor: kit.Palette().Selected, CornerRadius: 6}
		c.row.Add(container.NewStack(ground, container.New(layout.NewCustomPaddedHBoxLayout(0), label, remove)))
	}
	kit.SetVisible(c.Content, len(chips) > 0)
	c.Content.Refresh()
}
