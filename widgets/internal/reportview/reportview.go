// Package reportview is the widget that shows a plugin's text and tables.
package reportview

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/worker"
)

// Actions is what a report tells its owner of.
type Actions struct {
	// Chose follows a click on a row, and a key that moves to one.
	Chose     func(plugins.Row)
	TypedRune func(rune)
	TypedKey  func(*fyne.KeyEvent)
}

// Widget is a report. A click on a heading sorts, and one on a row chooses it.
type Widget struct {
	widget.BaseWidget
	// Opened, if set, takes the place of Chose for a click, and follows Enter.
	Opened func(plugins.Row)
	// Copied, if set, gives the text for pasting.
	Copied func() string
	// Prose wraps the widest column of text, and leaves out the headings.
	Prose   bool
	actions Actions
	// report is never changed in place below its own fields, since a worker paints it.
	report painter.Report
	// frame is nil until the report is on the screen.
	frame    *painter.ReportFrame
	wheel    float32
	overLink bool

	surface           *kit.Surface
	bar               *kit.ScrollBar
	painting, sorting *worker.Worker
}

// New returns an empty report.
func New(actions Actions, workers *worker.Group) *Widget {
	r := &Widget{actions: actions, painting: workers.Worker(), sorting: workers.Worker()}
	r.surface, r.bar = kit.NewSurface(r, r.repaint), kit.NewScrollBar(func(first int64) { r.scrollTo(int(first)) })
	r.ExtendBaseWidget(r)
	return r
}

// CreateRenderer makes the report a widget.
func (r *Widget) CreateRenderer() fyne.WidgetRenderer {
	return kit.NewRenderer(fyne.NewSize(120, 60), func(size fyne.Size) { r.surface.Place(size, r.bar) }, r.repaint, r.surface.Raster, r.bar)
}

// Set replaces the contents.
func (r *Widget) Set(answer plugins.Answer, clock engine.Clock) {
	r.sorting.Cancel()
	r.report, r.frame = painter.Report{Answer: answer, Clock: clock}, nil
	r.repaint()
}

// Renew is [Widget.Set] that keeps the scroll, for newer contents of the same kind.
func (r *Widget) Renew(answer plugins.Answer, clock engine.Clock) {
	r.sorting.Cancel()
	r.report, r.frame = painter.Report{Answer: answer, Clock: clock, First: r.report.First}, nil
	r.repaint()
}

// Say replaces the contents with a paragraph.
func (r *Widget) Say(text string) { r.Set(plugins.Answer{Text: text}, engine.Clock{}) }

// SetClock follows a shift of the stream.
func (r *Widget) SetClock(clock engine.Clock) {
	if clock != r.report.Clock {
		r.report.Clock = clock
		r.repaint()
	}
}

// Text returns the contents for pasting.
func (r *Widget) Text() string {
	if r.Copied != nil {
		return r.Copied()
	}
	return r.report.Clock.AnswerText(r.report.Answer)
}

// Frame returns the geometry of the picture on the screen, or nil.
func (r *Widget) Frame() *painter.ReportFrame { return r.frame }

func (r *Widget) repaint() {
	if !r.surface.Ready() {
		return
	}
	report, brush, size := r.report, r.surface.Painter, r.surface.Size
	report.Palette, report.Prose = kit.Palette(), r.Prose
	r.painting.Start(func(ctx context.Context, show func(func())) {
		img := r.surface.Blank(size)
		frame := brush.Report(img, report)
		show(func() {
			if r.surface.Show(img); ctx.Err() == nil {
				r.frame, r.report.First = frame, frame.First
				r.bar.Set(int64(frame.First), int64(frame.Visible), int64(frame.Lines))
			}
		})
	})
}

func (r *Widget) scrollTo(first int) {
	r.report.First = max(first, 0)
	r.repaint()
}

// Highlight marks a row and brings it into sight. It reports whether there is such a row.
func (r *Widget) Highlight(table, row int) bool {
	if table >= len(r.report.Tables) || row < 0 || row >= len(r.report.Tables[table].Rows) {
		return false
	}
	r.report.Chosen = painter.Spot{Table: table, Index: row, IsRow: true}
	if f := r.frame; f != nil {
		// The top line is taken by the headings.
		first, last := f.LinesOf(r.report.Chosen)
		r.report.First = max(min(r.report.First, first-1), last-f.Visible+1, 0)
	}
	r.repaint()
	return true
}

// Choose highlights a row and tells the owner, if there is such a row.
func (r *Widget) Choose(table, row int) {
	if r.Highlight(table, row) {
		r.actions.Chose(r.report.Tables[table].Rows[row])
	}
}

// Open acts as if a row were clicked.
func (r *Widget) Open(table, row int) {
	if r.Opened == nil {
		r.Choose(table, row)
	} else if r.Highlight(table, row) {
		r.Opened(r.report.Tables[table].Rows[row])
	}
}

// step moves through the rows of all the tables, and stops at the ends.
func (r *Widget) step(rows int) {
	tables, at, total := r.report.Tables, -1, 0
	for i, table := range tables {
		if chosen := r.report.Chosen; chosen.IsRow && chosen.Table == i {
			at = total + chosen.Index
		}
		total += len(table.Rows)
	}
	at = min(max(at+rows, 0), total-1)
	for i, table := range tables {
		r.Choose(i, at)
		if at -= len(table.Rows); at < 0 {
			return
		}
	}
}

// sortBy puts the greatest numbers first, or texts in their order, and then the other way.
func (r *Widget) sortBy(heading painter.Spot) {
	tables := slices.Clone(r.report.Tables)
	table := &tables[heading.Table]
	descending := engine.IsNumeric(table, heading.Index)
	if heading == r.report.Sorted {
		descending = !r.report.Descending
	}
	r.sorting.Start(func(ctx context.Context, show func(func())) {
		table.Rows = slices.SortedStableFunc(slices.Values(table.Rows), func(a, b plugins.Row) int {
			if descending {
				a, b = b, a
			}
			return engine.CompareCells(a.Cells[heading.Index], b.Cells[heading.Index])
		})
		show(func() {
			if ctx.Err() == nil {
				r.report.Tables, r.report.Sorted, r.report.Descending, r.report.Chosen = tables, heading, descending, painter.Spot{}
				r.repaint()
			}
		})
	})
}

// MouseDown chooses a row or sorts by a heading.
func (r *Widget) MouseDown(event *desktop.MouseEvent) {
	if kit.TakeFocus(r); r.frame == nil {
		return
	}
	if spot := r.frame.SpotAt(r.surface.Pixel(event.Position)); spot.IsRow {
		r.Open(spot.Table, spot.Index)
	} else if spot.IsHeading && len(r.report.Tables[spot.Table].Columns) > 0 {
		r.sortBy(spot)
	}
}

// MouseUp completes [desktop.Mouseable].
func (r *Widget) MouseUp(*desktop.MouseEvent) {}

// MouseIn completes [desktop.Hoverable].
func (r *Widget) MouseIn(event *desktop.MouseEvent) { r.MouseMoved(event) }

// MouseMoved notes whether the pointer is on a link.
func (r *Widget) MouseMoved(event *desktop.MouseEvent) {
	if r.overLink = false; r.frame == nil {
		return
	}
	if spot := r.frame.SpotAt(r.surface.Pixel(event.Position)); spot.IsRow {
		row := r.report.Tables[spot.Table].Rows[spot.Index]
		r.overLink = row.Place != nil || row.Open != nil
	}
}

// MouseOut completes [desktop.Hoverable].
func (r *Widget) MouseOut() { r.overLink = false }

// Cursor shows that a row leads somewhere.
func (r *Widget) Cursor() desktop.Cursor {
	if r.overLink {
		return desktop.PointerCursor
	}
	return desktop.DefaultCursor
}

// Scrolled moves the lines.
func (r *Widget) Scrolled(event *fyne.ScrollEvent) {
	const wheelLines = 3
	r.wheel -= event.Scrolled.DY / kit.WheelNotch * wheelLines
	lines := int(r.wheel)
	r.wheel -= float32(lines)
	r.scrollTo(r.report.First + lines)
}

// FocusGained completes [fyne.Focusable].
func (r *Widget) FocusGained() {}

// FocusLost completes [fyne.Focusable].
func (r *Widget) FocusLost() {}

// TypedRune passes the key to the owner.
func (r *Widget) TypedRune(key rune) { r.actions.TypedRune(key) }

// TypedKey moves between rows. Left and Right sort by the column beside the last.
func (r *Widget) TypedKey(event *fyne.KeyEvent) {
	const page, all = 10, 1 << 30
	rows := map[fyne.KeyName]int{fyne.KeyUp: -1, fyne.KeyDown: 1, fyne.KeyPageUp: -page, fyne.KeyPageDown: page, fyne.KeyHome: -all, fyne.KeyEnd: all}
	columns := map[fyne.KeyName]int{fyne.KeyLeft: -1, fyne.KeyRight: 1}
	switch table := r.report.Chosen.Table; {
	case rows[event.Name] != 0:
		r.step(rows[event.Name])
	case event.Name == fyne.KeyReturn || event.Name == fyne.KeyEnter:
		r.Open(table, r.report.Chosen.Index)
	case columns[event.Name] != 0 && !r.Prose && table < len(r.report.Tables) && len(r.report.Tables[table].Columns) > 0:
		column := 0
		if sorted := r.report.Sorted; sorted.IsHeading {
			table = sorted.Table
			column = min(max(sorted.Index+columns[event.Name], 0), len(r.report.Tables[table].Columns)-1)
		}
		r.sortBy(painter.Spot{Table: table, Index: column, IsHeading: true})
	default:
		r.actions.TypedKey(event)
	}
}
