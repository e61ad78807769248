package prompt

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/widgets/internal/kit"
)

// Picker is a dialog that lists items, narrowed by what is typed.
type Picker struct {
	Title string
	Items []Item
	// Chosen makes it a choice of one item. It gets a position in Items.
	Chosen func(item int)
	// Actions, without Chosen, are what can be done with the ticked items: one or two.
	Actions []Action
}

// Item is one line of a [Picker].
type Item struct {
	// Label is searched, and Detail stands at the right.
	Label, Detail string
	Ticked        bool
	// Unlikely keeps it from being taken just because a search has highlighted it.
	Unlikely bool
}

// Action is a button of a [Picker].
type Action struct {
	Label string
	// Run gets the positions of the ticked items.
	Run func(items []int)
}

type pickDialog struct {
	Picker
	window fyne.Window
	box    *dialog.CustomDialog
	search *kit.Entry
	list   *widget.List
	hint   *widget.Label
	// matches holds the items in the list, and current the highlighted line of it.
	matches []int
	current int
	// touched is set once the user has ticked or unticked anything.
	touched bool
}

// Pick shows a picker.
func Pick(window fyne.Window, picker Picker) {
	picker.Items = slices.Clone(picker.Items)
	d := &pickDialog{Picker: picker, window: window, search: kit.NewEntry("Type to search"), hint: &widget.Label{SizeName: theme.SizeNameCaptionText}}
	d.list = widget.NewList(func() int { return len(d.matches) }, newPickRow, d.fillRow)
	d.list.HideSeparators = true
	d.list.OnSelected = func(line widget.ListItemID) {
		d.list.UnselectAll()
		window.Canvas().Focus(d.search)
		d.current = line
		d.press()
	}
	d.search.OnChanged, d.search.OnKey = d.narrow, d.typedKey

	var top fyne.CanvasObject = d.search
	if picker.Chosen == nil {
		tickAll := func(label string, ticked bool) fyne.CanvasObject {
			return widget.NewButton(label, func() {
				for _, item := range d.matches {
					d.Items[item].Ticked, d.touched = ticked, true
				}
				window.Canvas().Focus(d.search)
				d.refresh()
			})
		}
		top = container.NewBorder(nil, nil, nil, container.NewHBox(tickAll("All", true), tickAll("None", false)), d.search)
	}
	d.box = dialog.NewCustomWithoutButtons(kit.Name(picker.Title), container.NewBorder(top, d.hint, nil, nil, d.list), window)
	buttons := []fyne.CanvasObject{newKeyButton("Cancel", d.box.Hide, nil)}
	for i, action := range picker.Actions {
		buttons = append(buttons, newKeyButton(action.Label, d.box.Hide, func() { d.run(i) }))
	}
	d.box.SetButtons(buttons)
	restOnClose(d.box, d.search)
	d.box.Resize(fyne.NewSize(600, min(210+32*float32(len(picker.Items)), 560, window.Canvas().Size().Height)))
	d.narrow("")
	d.box.Show()
	window.Canvas().Focus(d.search)
}

// pickRow is a highlight under a tick box, a label and a detail.
type pickRow struct {
	widget.BaseWidget
	highlight     *canvas.Rectangle
	tick          *widget.Icon
	label, detail *widget.Label
}

func newPickRow() fyne.CanvasObject {
	r := &pickRow{
		highlight: &canvas.Rectangle{CornerRadius: 3}, tick: widget.NewIcon(nil),
		label: &widget.Label{Truncation: fyne.TextTruncateEllipsis}, detail: &widget.Label{TextStyle: fyne.TextStyle{Italic: true}},
	}
	r.ExtendBaseWidget(r)
	return r
}

func (r *pickRow) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewStack(r.highlight, container.NewBorder(nil, nil, r.tick, r.detail, r.label)))
}

func (d *pickDialog) fillRow(line widget.ListItemID, object fyne.CanvasObject) {
	row, ok := object.(*pickRow)
	if !ok || line >= len(d.matches) {
		return
	}
	item := d.Items[d.matches[line]]
	row.label.Text, row.detail.Text = kit.Line(item.Label), kit.Name(item.Detail)
	row.tick.Resource, row.tick.Hidden = theme.CheckButtonIcon(), d.Chosen != nil
	if item.Ticked {
		row.tick.Resource = theme.NewPrimaryThemedResource(theme.CheckButtonCheckedIcon())
	}
	if row.highlight.FillColor = nil; line == d.current {
		row.highlight.FillColor = kit.Palette().Selected
	}
	row.Refresh()
}

// narrow keeps the items that hold every word typed, those with the words in
// one piece first.
func (d *pickDialog) narrow(text string) {
	text = strings.ToLower(strings.TrimSpace(text))
	words := strings.Fields(text)
	var whole, scattered []int
	for i, item := range d.Items {
		label := strings.ToLower(item.Label)
		if strings.Contains(label, text) {
			whole = append(whole, i)
		} else if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(label, word) }) {
			scattered = append(scattered, i)
		}
	}
	d.matches, d.current = slices.Concat(whole, scattered), 0
	d.list.ScrollToTop()
	d.refresh()
}

func (d *pickDialog) ticked() (items []int) {
	for i, item := range d.Items {
		if item.Ticked {
			items = append(items, i)
		}
	}
	return items
}

func (d *pickDialog) refresh() {
	hint := "Enter chooses"
	if d.Chosen == nil {
		hint = fmt.Sprintf("%d ticked · Enter ticks", len(d.ticked()))
		for i, action := range d.Actions[:min(len(d.Actions), 2)] {
			hint += fmt.Sprintf(" · %s+Enter: %s", [...]string{"Ctrl", "Shift"}[i], action.Label)
		}
	}
	if len(d.matches) == 0 {
		hint = "Nothing matches. Type less, or leave with Escape."
	}
	d.hint.SetText(hint)
	d.list.Refresh()
}

func (d *pickDialog) typedKey(key fyne.KeyName, held fyne.KeyModifier) bool {
	const page = 10
	steps := map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1, fyne.KeyPageUp: -page, fyne.KeyPageDown: page}
	action := slices.Index([]fyne.KeyModifier{fyne.KeyModifierShortcutDefault, fyne.KeyModifierShift}, held)
	switch {
	case key == fyne.KeyEscape:
		d.box.Hide()
	case key == fyne.KeyReturn && action >= 0 && action < len(d.Actions):
		d.box.Hide()
		d.run(action)
	case key == fyne.KeyReturn:
		d.press()
	case steps[key] != 0:
		d.current = max(min(d.current+steps[key], len(d.matches)-1), 0)
		d.list.ScrollTo(d.current)
		d.refresh()
	default:
		return false
	}
	return true
}

// press chooses or ticks the highlighted item.
func (d *pickDialog) press() {
	if len(d.matches) == 0 {
		return
	}
	item := d.matches[d.current]
	if d.Chosen != nil {
		d.box.Hide()
		d.Chosen(item)
		return
	}
	d.Items[item].Ticked, d.touched = !d.Items[item].Ticked, true
	d.search.SelectAll()
	d.refresh()
}

// run takes the highlighted item if the user searched for it and ticked none.
func (d *pickDialog) run(action int) {
	if !d.touched && len(d.matches) > 0 && d.search.Text != "" && !d.Items[d.matches[d.current]].Unlikely {
		d.Items[d.matches[d.current]].Ticked = true
	}
	d.Actions[action].Run(d.ticked())
}
