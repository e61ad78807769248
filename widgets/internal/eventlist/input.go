package eventlist

import (
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
)

const (
	// wheelRows is the rows that one notch scrolls.
	wheelRows = 3
	// sideStep is the pixels that a key or a notch scrolls sideways, up to maxSide.
	sideStep = 80
	maxSide  = 8000
	// minColumn is the narrowest that a column can be dragged, in points.
	minColumn = 20
)

// lineAt returns the line of the picture at a position: -1 for the heading.
func (l *Widget) lineAt(at fyne.Position) int {
	return l.surface.Pixel(at).Y/l.surface.Painter.RowHeight() - 1
}

// edgeAt returns the column whose right edge is at a position in the heading.
func (l *Widget) edgeAt(at fyne.Position) *painter.ColumnEdges {
	const reach = 5
	if !l.surface.Ready() || l.lineAt(at) >= 0 {
		return nil
	}
	for _, column := range l.columns {
		if column.Name != painter.InfoColumn && math.Abs(float64(l.surface.Points(column.Right)-at.X)) <= reach {
			return &column
		}
	}
	return nil
}

// MouseDown selects a row, or takes hold of a column's edge.
func (l *Widget) MouseDown(event *desktop.MouseEvent) {
	if kit.TakeFocus(l); l.host == nil || !l.surface.Ready() {
		return
	}
	l.resizing = l.edgeAt(event.Position)
	line := l.lineAt(event.Position)
	if line < 0 || line >= len(l.shown.Rows) {
		return
	}
	row := l.shown.First + int64(line)
	// A menu asked for inside the selection is for the selection.
	if first, count := l.Selection(); event.Button != desktop.MouseButtonSecondary || row < first || row >= first+count {
		l.Choose(row, event.Modifier&fyne.KeyModifierShift != 0)
	}
}

// MouseUp completes [desktop.Mouseable].
func (l *Widget) MouseUp(*desktop.MouseEvent) {}

// Dragged resizes a column, or selects the rows that the pointer passes.
func (l *Widget) Dragged(event *fyne.DragEvent) {
	switch {
	case l.host == nil || !l.surface.Ready():
	case l.resizing != nil:
		l.host.ResizeColumn(l.resizing.Name, max(int(event.Position.X-l.surface.Points(l.resizing.Left)), minColumn))
	case l.cursor != noRow && l.shown.First+int64(l.lineAt(event.Position)) != l.cursor:
		l.Choose(l.shown.First+int64(l.lineAt(event.Position)), true)
	}
}

// DragEnd lets go of a column's edge.
func (l *Widget) DragEnd() { l.resizing = nil }

// TappedSecondary asks the host for the menu of a row or of the heading.
func (l *Widget) TappedSecondary(event *fyne.PointEvent) {
	if l.host == nil || !l.surface.Ready() {
		return
	}
	if line := l.lineAt(event.Position); line < 0 {
		l.host.ShowRowMenu(nil, event.AbsolutePosition)
	} else if line < len(l.shown.Rows) {
		l.host.ShowRowMenu(&l.shown.Rows[line], event.AbsolutePosition)
	}
}

// MouseIn completes [desktop.Hoverable].
func (l *Widget) MouseIn(event *desktop.MouseEvent) { l.MouseMoved(event) }

// MouseMoved notes whether the pointer is on a column's edge.
func (l *Widget) MouseMoved(event *desktop.MouseEvent) { l.overEdge = l.edgeAt(event.Position) != nil }

// MouseOut completes [desktop.Hoverable].
func (l *Widget) MouseOut() { l.overEdge = false }

// Cursor shows that an edge can be dragged.
func (l *Widget) Cursor() desktop.Cursor {
	if l.overEdge {
		return desktop.HResizeCursor
	}
	return desktop.DefaultCursor
}

func (l *Widget) scrollSideways(steps float32) {
	l.offset = min(max(l.offset+int(steps*sideStep), 0), maxSide)
	l.Repaint()
}

// Scrolled moves the rows.
func (l *Widget) Scrolled(event *fyne.ScrollEvent) {
	if event.Scrolled.DX != 0 {
		l.scrollSideways(-event.Scrolled.DX / kit.WheelNotch)
	}
	l.wheel -= event.Scrolled.DY / kit.WheelNotch * wheelRows
	rows := int64(l.wheel)
	l.wheel -= float32(rows)
	l.scrollTo(l.first + rows)
}

// FocusGained makes the list's pane the one that commands act on.
func (l *Widget) FocusGained() {
	if l.host != nil {
		l.host.Activate()
	}
}

// FocusLost completes [fyne.Focusable].
func (l *Widget) FocusLost() {}

// TypedRune passes the key to the host.
func (l *Widget) TypedRune(key rune) {
	if l.host != nil {
		l.host.TypedRune(key)
	}
}

// TypedKey moves the cursor. With Shift it selects as it goes.
func (l *Widget) TypedKey(event *fyne.KeyEvent) {
	if l.host == nil {
		return
	}
	step := func(rows int64) {
		if l.cursor == noRow {
			l.Choose(l.first, false)
		} else {
			l.Choose(l.cursor+rows, kit.ShiftHeld())
		}
	}
	switch event.Name {
	case fyne.KeyUp:
		step(-1)
	case fyne.KeyDown:
		step(1)
	case fyne.KeyPageUp:
		step(-l.pageRows())
	case fyne.KeyPageDown:
		step(l.pageRows())
	case fyne.KeyHome:
		l.Choose(0, kit.ShiftHeld())
	case fyne.KeyEnd:
		l.Choose(math.MaxInt64, kit.ShiftHeld())
	case fyne.KeyLeft:
		l.scrollSideways(-1)
	case fyne.KeyRight:
		l.scrollSideways(1)
	default:
		l.host.TypedKey(event)
	}
}
