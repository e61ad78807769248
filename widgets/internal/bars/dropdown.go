package bars

import (
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/widgets/internal/kit"
)

const (
	dropdownLines = 10
	lineHeight    = 21
	dropdownText  = 14
)

// dropdownLine is one line of a dropdown. Both texts are printable.
type dropdownLine struct {
	text, detail string
	// fault shows the text as an error's.
	fault, fixedWidth bool
}

// dropdown is a box of lines below an entry. It lies in a layer of the tab's
// own, since a pop-up would take the keyboard from the entry.
type dropdown struct {
	widget.BaseWidget
	lines []dropdownLine
	// current is the highlighted line, or -1, and first the top one in sight.
	current, first int
	tapped         func(line int)
	content        *fyne.Container
}

func newDropdown(tapped func(line int)) *dropdown {
	d := &dropdown{tapped: tapped, content: container.NewWithoutLayout()}
	d.ExtendBaseWidget(d)
	d.Hide()
	return d
}

func (d *dropdown) CreateRenderer() fyne.WidgetRenderer { return widget.NewSimpleRenderer(d.content) }

func (d *dropdown) Tapped(event *fyne.PointEvent) {
	if line := d.first + int(event.Position.Y/lineHeight); line < len(d.lines) {
		d.tapped(line)
	}
}

// show puts the box below an object, in a layer that covers it.
func (d *dropdown) show(lines []dropdownLine, current int, under, layer fyne.CanvasObject) {
	if d.lines, d.current = lines, current; len(lines) == 0 {
		d.Hide()
		return
	}
	d.first = max(min(d.first, current, len(lines)-dropdownLines), current-dropdownLines+1, 0)
	shown, palette := lines[d.first:min(d.first+dropdownLines, len(lines))], kit.Palette()
	ground := &canvas.Rectangle{FillColor: palette.Header, StrokeColor: palette.Muted, StrokeWidth: 1, CornerRadius: 3}
	highlight := &canvas.Rectangle{FillColor: palette.Selected}
	d.content.Objects = []fyne.CanvasObject{ground, highlight}
	write := func(text string, line int, x float32, ink color.Color, fixedWidth bool) float32 {
		object := &canvas.Text{Text: text, Color: ink, TextSize: dropdownText, TextStyle: fyne.TextStyle{Monospace: fixedWidth}}
		kit.Place(object, x, float32(line*lineHeight), object.MinSize().Width, lineHeight)
		d.content.Objects = append(d.content.Objects, object)
		return x + object.MinSize().Width
	}
	const margin = 8
	var textEnd, width float32
	for i, line := range shown {
		ink := palette.Text
		if line.fault {
			ink = palette.Lost
		}
		textEnd = max(textEnd, write(kit.Shorten(line.text, 110), i, margin, ink, line.fixedWidth))
	}
	for i, line := range shown {
		width = max(width, write(kit.Shorten(line.detail, 70), i, textEnd+2*margin, palette.Muted, false)+margin)
	}
	size := fyne.NewSize(max(width, under.Size().Width), float32(len(shown)*lineHeight))
	ground.Resize(size)
	kit.Place(highlight, 1, float32((current-d.first)*lineHeight), size.Width-2, lineHeight)
	highlight.Hidden = current < 0
	at := kit.Below(under).Subtract(fyne.CurrentApp().Driver().AbsolutePositionForObject(layer))
	kit.Place(d, max(min(at.X, layer.Size().Width-size.Width), 0), at.Y, size.Width, size.Height)
	d.Show()
	d.Refresh()
}
