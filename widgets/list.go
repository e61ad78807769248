package widgets

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/worker"
)

const (
	noRow = -1
	// wheelRows is the rows that one notch scrolls.
	wheelRows = 3
	// sideStep is the pixels that a key or a notch scrolls sideways, up to maxSide.
	sideStep = 80
	maxSide  = 8000
)

// eventList is the merged rows. Only those in sight are ever read, so it
// reaches any row of any number.
type eventList struct {
	widget.BaseWidget
	view *stream.View
	// onSelect reports the number of the row that the user chose.
	onSelect func(row int64)
	// onRune gets the keys that the list has no use for.
	onRune func(rune)

	first, selected int64
	offset          int
	// wheel holds the part of a row that a touchpad has scrolled.
	wheel float32
	// shownFirst is the first row of the picture on the screen.
	shownFirst int64

	surface  *surface
	bar      *scrollBar
	painting *worker.Worker
}

func newEventList(view *stream.View, workers *worker.Group) *eventList {
	l := &eventList{view: view, selected: noRow, painting: workers.Worker()}
	l.surface, l.bar = newSurface(l, l.repaint), newScrollBar(l.scrollTo)
	l.ExtendBaseWidget(l)
	return l
}

func (l *eventList) CreateRenderer() fyne.WidgetRenderer {
	return &renderer{
		objects: []fyne.CanvasObject{l.surface.raster, l.bar},
		minSize: fyne.NewSize(240, 90),
		layout: func(size fyne.Size) {
			place(l.surface.raster, 0, 0, size.Width-scrollBarWidth, size.Height)
			place(l.bar, size.Width-scrollBarWidth, 0, scrollBarWidth, size.Height)
		},
		refresh: l.repaint,
	}
}

// pageRows returns the number of rows that show whole.
func (l *eventList) pageRows() int64 {
	if !l.surface.ready() {
		return 1
	}
	return int64(max(l.surface.size.Y/l.surface.painter.RowHeight()-1, 1))
}

func (l *eventList) scrollTo(first int64) {
	l.first = first
	l.repaint()
}

// mark shows a row as selected. A row far out of sight comes to the middle, so
// that the rows around it show.
func (l *eventList) mark(row int64) {
	page := l.pageRows()
	switch l.selected = row; {
	case row == noRow:
	case row < l.first-page || row >= l.first+2*page:
		l.first = row - page/2
	default:
		l.first = max(min(l.first, row), row-page+1)
	}
	l.repaint()
}

func (l *eventList) repaint() {
	count, rows := l.view.RowCount(), l.pageRows()
	if l.first = max(min(l.first, count-rows), 0); !l.surface.ready() {
		return
	}
	l.bar.set(l.first, rows, count)
	page := painter.Page{View: l.view, First: l.first, Selected: l.selected, Offset: l.offset, Empty: "No events.", Palette: themePalette()}
	if l.view.Progress() < 1 {
		page.Empty = "No events loaded yet."
	}
	brush, size := l.surface.painter, l.surface.size
	l.painting.Start(func(_ context.Context, show func(func())) {
		page.Rows = l.view.Rows(page.First, int(rows)+1)
		img := l.surface.blank(size)
		brush.List(img, page)
		show(func() {
			l.shownFirst = page.First
			l.surface.show(img)
		})
	})
}

func (l *eventList) choose(row int64) {
	if count := l.view.RowCount(); count > 0 {
		l.onSelect(min(max(row, 0), count-1))
	}
}

func (l *eventList) scrollSideways(steps float32) {
	l.offset = min(max(l.offset+int(steps*sideStep), 0), maxSide)
	l.repaint()
}

func (l *eventList) MouseDown(event *desktop.MouseEvent) {
	if takeFocus(l); !l.surface.ready() {
		return
	}
	line := int64(l.surface.pixel(event.Position).Y/l.surface.painter.RowHeight()) - 1
	if line >= 0 && l.shownFirst+line < l.view.RowCount() {
		l.onSelect(l.shownFirst + line)
	}
}

func (l *eventList) MouseUp(*desktop.MouseEvent) {}

func (l *eventList) Scrolled(event *fyne.ScrollEvent) {
	if event.Scrolled.DX != 0 {
		l.scrollSideways(-event.Scrolled.DX / wheelNotch)
	}
	l.wheel -= event.Scrolled.DY / wheelNotch * wheelRows
	rows := int64(l.wheel)
	l.wheel -= float32(rows)
	l.scrollTo(l.first + rows)
}

func (l *eventList) FocusGained()       {}
func (l *eventList) FocusLost()         {}
func (l *eventList) TypedRune(key rune) { l.onRune(key) }

func (l *eventList) TypedKey(event *fyne.KeyEvent) {
	step := func(rows int64) {
		if l.selected == noRow {
			l.choose(l.first)
		} else {
			l.choose(l.selected + rows)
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
		l.choose(0)
	case fyne.KeyEnd:
		l.choose(l.view.RowCount())
	case fyne.KeyLeft:
		l.scrollSideways(-1)
	case fyne.KeyRight:
		l.scrollSideways(1)
	}
}
