// Package eventlist is the widget that lists a view's rows. Only those in sight
// are ever read, so it reaches any row of any number.
package eventlist

import (
	"context"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/worker"
)

const noRow = -1

// Host tells a list what to show, and hears what the user does in it.
type Host interface {
	Table() painter.Table
	// Hit returns what tells the rows that a search matches, or nil.
	Hit() func(*stream.Row) bool
	// Empty returns what to say if there are no rows.
	Empty() string

	Activate()
	// Chose reports the row that the user has moved the cursor to.
	Chose(stream.Row)
	// ResizeColumn takes points, or 0 to fit the contents.
	ResizeColumn(name string, width int)
	// ShowRowMenu gets nil for the heading.
	ShowRowMenu(*stream.Row, fyne.Position)
	TypedRune(rune)
	TypedKey(*fyne.KeyEvent)
}

// Widget is an event list.
type Widget struct {
	widget.BaseWidget
	// host is nil once the widget is released.
	host Host

	// first is the top row. The selection runs from anchor to cursor.
	first, anchor, cursor int64
	offset                int
	// wheel holds the part of a row that a touchpad has scrolled.
	wheel float32
	// keepsToEnd shows the last rows however many come, until the user goes elsewhere.
	keepsToEnd bool
	// sought is a row to go to as soon as the index has reached it.
	sought *goal
	// resizing is the column whose edge is being dragged.
	resizing *painter.ColumnEdges
	overEdge bool

	// shown is the picture on the screen.
	shown   painter.Page
	columns []painter.ColumnEdges
	surface *kit.Surface
	bar     *kit.ScrollBar

	painting, seeking *worker.Worker
}

// goal is a row that may belong to another view.
type goal struct {
	row stream.Row
	// atTop scrolls it to the top, where it would otherwise be selected.
	atTop bool
}

// New returns a list.
func New(host Host, workers *worker.Group) *Widget {
	l := &Widget{host: host, anchor: noRow, cursor: noRow, painting: workers.Worker(), seeking: workers.Worker()}
	l.surface, l.bar = kit.NewSurface(l, l.Repaint), kit.NewScrollBar(l.scrollTo)
	l.ExtendBaseWidget(l)
	return l
}

// CreateRenderer makes the list a widget.
func (l *Widget) CreateRenderer() fyne.WidgetRenderer {
	return kit.NewRenderer(fyne.NewSize(240, 80), func(size fyne.Size) { l.surface.Place(size, l.bar) }, l.Repaint,
		l.surface.Raster, l.bar)
}

// Release lets go of the trace. The toolkit keeps old widgets for a minute.
func (l *Widget) Release() {
	l.painting.Cancel()
	l.seeking.Cancel()
	l.host, l.shown, l.sought = nil, painter.Page{}, nil
	l.surface.Release()
}

// Shown returns the page on the screen.
func (l *Widget) Shown() painter.Page { return l.shown }

// Selection returns the first selected row and the number of them.
func (l *Widget) Selection() (first, count int64) {
	if l.cursor == noRow {
		return 0, 0
	}
	return min(l.anchor, l.cursor), max(l.anchor, l.cursor) - min(l.anchor, l.cursor) + 1
}

// pageRows returns the number of rows that show whole.
func (l *Widget) pageRows() int64 {
	if !l.surface.Ready() {
		return 1
	}
	return int64(max(l.surface.Size.Y/l.surface.Painter.RowHeight()-1, 1))
}

func (l *Widget) scrollTo(first int64) {
	l.first, l.sought, l.keepsToEnd = first, nil, l.keepsToEnd && first >= l.first
	l.Repaint()
}

// reveal brings a row into sight: to the middle if it is far away, so that the
// rows around it show.
func (l *Widget) reveal(row int64) {
	if page := l.pageRows(); row < l.first-page || row >= l.first+2*page || !l.surface.Ready() {
		l.first = row - page/2
	} else {
		l.first = max(min(l.first, row), row-page+1)
	}
}

// Choose moves the cursor to a row, or the nearest there is, and tells the
// host. With extend, the rows that it passes are selected too.
func (l *Widget) Choose(row int64, extend bool) {
	host, view := l.host, l.host.Table().View
	count := view.RowCount()
	if count == 0 {
		return
	}
	row = min(max(row, 0), count-1)
	if !extend || l.cursor == noRow {
		l.anchor = row
	}
	l.cursor, l.sought, l.keepsToEnd = row, nil, false
	l.reveal(row)
	l.Repaint()
	l.seeking.Start(func(_ context.Context, show func(func())) {
		for _, found := range view.Rows(row, 1) {
			show(func() {
				if l.host != nil {
					host.Chose(found)
				}
			})
		}
	})
}

// Follow selects a row that was chosen elsewhere. If the list lacks it, it goes
// to where the row would be.
func (l *Widget) Follow(row stream.Row) {
	l.sought, l.keepsToEnd = &goal{row: row}, false
	l.Update()
}

// KeepToEnd starts or ends showing the last rows, however many come.
func (l *Widget) KeepToEnd(keep bool) { l.keepsToEnd = keep }

// KeepsToEnd reports false once the user has scrolled back or selected a row.
func (l *Widget) KeepsToEnd() bool { return l.keepsToEnd }

// Renumber keeps the list's place when its rows have changed: at the selected
// row if there is one, and otherwise at the top row.
func (l *Widget) Renumber(selected *stream.Row) {
	l.anchor, l.cursor = noRow, noRow
	if selected != nil {
		l.sought = &goal{row: *selected}
	} else if l.first > 0 && len(l.shown.Rows) > 0 && l.sought == nil {
		l.sought = &goal{row: l.shown.Rows[0], atTop: true}
	}
}

// Update shows the rows that have been indexed since the last call.
func (l *Widget) Update() {
	if l.host == nil {
		return
	}
	sought, view := l.sought, l.host.Table().View
	if sought == nil {
		l.Repaint()
		return
	}
	l.seeking.Start(func(_ context.Context, show func(func())) {
		number, known := view.RowNumber(sought.row)
		present := false
		if rows := view.Rows(number, 1); known && len(rows) > 0 {
			present = rows[0].Same(&sought.row)
		}
		show(func() {
			if l.sought != sought || l.host.Table().View != view {
				return
			}
			if l.anchor, l.cursor = noRow, noRow; known {
				l.arrive(number, present)
			}
			l.Repaint()
		})
	})
}

func (l *Widget) arrive(number int64, present bool) {
	if l.sought.atTop {
		l.first = number
	} else if l.reveal(number); present {
		l.anchor, l.cursor = number, number
	}
	l.sought = nil
}

// Repaint shows the rows as soon as they are painted.
func (l *Widget) Repaint() {
	if l.host == nil || !l.surface.Ready() {
		return
	}
	table, rows := l.host.Table(), l.pageRows()
	count := table.View.RowCount()
	if l.keepsToEnd {
		l.first = count
	}
	l.first = max(min(l.first, count-rows), 0)
	l.bar.Set(l.first, rows, count)
	scene := painter.ListScene{
		Chosen: [2]int64{min(l.anchor, l.cursor), max(l.anchor, l.cursor)}, Cursor: l.cursor,
		Hit: l.host.Hit(), Offset: l.offset, Empty: l.host.Empty(), Palette: kit.Palette(),
	}
	first, brush, size := l.first, l.surface.Painter, l.surface.Size
	l.painting.Start(func(_ context.Context, show func(func())) {
		scene.Page = table.Page(first, int(rows)+1)
		img := l.surface.Blank(size)
		columns := brush.List(img, scene)
		show(func() {
			if l.host != nil {
				l.shown, l.columns = scene.Page, columns
				l.surface.Show(img)
			}
		})
	})
}
