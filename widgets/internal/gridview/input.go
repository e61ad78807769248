package gridview

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
)

// MouseDown chooses a row, sorts by a heading, or follows an arrow to more columns.
func (g *Widget) MouseDown(event *desktop.MouseEvent) {
	if kit.TakeFocus(g); g.frame == nil || g.grid.Len() == 0 {
		return
	}
	const columnsAtOnce = 2
	switch row, column := g.frame.At(g.surface.Pixel(event.Position)); {
	case row >= 0:
		g.Open(row)
	case g.frame.Left > 0 && event.Position.X < painter.GridArrow:
		g.scrollTo(g.grid.First, g.grid.Left-columnsAtOnce)
	case g.frame.Beyond && event.Position.X >= g.Size().Width-kit.ScrollBarWidth-painter.GridArrow:
		g.scrollTo(g.grid.First, g.grid.Left+columnsAtOnce)
	default:
		g.SortBy(column)
	}
}

// MouseUp completes [desktop.Mouseable].
func (g *Widget) MouseUp(*desktop.MouseEvent) {}

// Scrolled moves the rows, or with Shift the columns.
func (g *Widget) Scrolled(event *fyne.ScrollEvent) {
	const wheelLines = 3
	by := event.Scrolled
	if kit.ShiftHeld() && by.DX == 0 {
		by = fyne.Delta{DX: by.DY}
	}
	g.wheel.DX, g.wheel.DY = g.wheel.DX-by.DX/kit.WheelNotch, g.wheel.DY-by.DY/kit.WheelNotch*wheelLines
	columns, lines := int(g.wheel.DX), int(g.wheel.DY)
	g.wheel.DX, g.wheel.DY = g.wheel.DX-float32(columns), g.wheel.DY-float32(lines)
	g.scrollTo(g.grid.First+lines, g.grid.Left+columns)
}

// FocusGained completes [fyne.Focusable].
func (g *Widget) FocusGained() {}

// FocusLost completes [fyne.Focusable].
func (g *Widget) FocusLost() {}

// TypedRune passes the key to the viewer.
func (g *Widget) TypedRune(key rune) { g.host.TypedRune(key) }

// TypedKey moves between rows and columns. With Shift, Left and Right sort by the column beside the last.
func (g *Widget) TypedKey(event *fyne.KeyEvent) {
	const page, all = 10, 1 << 30
	rows := map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1, fyne.KeyPageUp: -page, fyne.KeyPageDown: page, fyne.KeyHome: -all, fyne.KeyEnd: all}[event.Name]
	columns := map[fyne.KeyName]int{fyne.KeyLeft: -1, fyne.KeyRight: 1}[event.Name]
	switch {
	case rows != 0:
		if g.Highlight(min(max(g.grid.Chosen+rows, 0), g.grid.Len()-1)) {
			g.chose(g.Chosen())
		}
	case event.Name == fyne.KeyReturn || event.Name == fyne.KeyEnter:
		g.Open(g.grid.Chosen)
	case columns != 0 && kit.ShiftHeld() && g.grid.Len() > 0 && !g.Bare:
		g.SortBy(min(max(g.grid.Sorted+columns, 0), len(g.grid.Rows.Columns())-1))
	case columns != 0:
		g.scrollTo(g.grid.First, g.grid.Left+columns)
	default:
		g.host.TypedKey(event)
	}
}
