// Package gridview is the widget that shows the rows of a table or a query, of any number and width.
package gridview

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/worker"
)

// Widget is a grid. A click on a heading sorts, and one on a row chooses it.
// Rows are numbered as they were given, however they have been sorted since.
type Widget struct {
	widget.BaseWidget
	// Opened, if set, takes the place of chose for a click, and follows Enter.
	Opened func(row int)
	// Sort, if set, is asked for other rows in place of sorting these.
	Sort func(query.Order)
	// AtEnd, if set, is called when the last row is in sight.
	AtEnd func()
	// Bare leaves out the headings.
	Bare bool

	host  panel.Host
	chose func(row int)
	grid  painter.Grid
	// frame is nil until the rows are on the screen.
	frame *painter.GridFrame
	wheel fyne.Delta

	surface           *kit.Surface
	bar               *kit.ScrollBar
	painting, sorting *worker.Worker
}

// New returns an empty grid. chose follows a click on a row, and a key that moves to one.
func New(host panel.Host, chose func(row int)) *Widget {
	g := &Widget{host: host, chose: chose, painting: host.Workers().Worker(), sorting: host.Workers().Worker()}
	g.surface, g.bar = kit.NewSurface(g, g.repaint), kit.NewScrollBar(func(first int64) { g.scrollTo(int(first), g.grid.Left) })
	g.ExtendBaseWidget(g)
	return g
}

// CreateRenderer makes the grid a widget.
func (g *Widget) CreateRenderer() fyne.WidgetRenderer {
	return kit.NewRenderer(fyne.NewSize(80, 20), func(size fyne.Size) { g.surface.Place(size, g.bar) }, g.repaint, g.surface.Raster, g.bar)
}

// Set replaces the rows, which must not change afterwards. If there are none it shows a message.
func (g *Widget) Set(rows query.Result, format query.Format, ifNone string) {
	g.sorting.Cancel()
	g.grid, g.frame = painter.Grid{Rows: rows, Format: format, Message: ifNone, Chosen: -1, Sorted: -1}, nil
	g.repaint()
}

// Renew replaces the rows with others of the same columns, and keeps the scroll.
func (g *Widget) Renew(rows query.Result) {
	g.sorting.Cancel()
	g.grid.Rows, g.frame = rows, nil
	g.repaint()
}

// ShowOrder marks the heading that the rows came sorted by.
func (g *Widget) ShowOrder(order query.Order) {
	g.grid.Sorted, g.grid.Descending = order.Column, order.Descending
	g.repaint()
}

// Say replaces the rows with a paragraph.
func (g *Widget) Say(text string) { g.Set(nil, query.Format{}, text) }

// Text returns the first rows for pasting, with tabs between the cells.
func (g *Widget) Text() string {
	const maxCells = 50_000
	rows := g.grid.Rows
	if g.grid.Len() == 0 {
		return g.grid.Message
	}
	var text strings.Builder
	columns := rows.Columns()
	cells, copied := make([]string, len(columns)), min(rows.Len(), maxCells/len(columns))
	for row := -1; row < copied; row++ {
		for i, column := range columns {
			if cells[i] = model.Printable(column.Name); row >= 0 {
				cells[i] = g.grid.Format.Text(column, rows.Value(row, i))
			}
		}
		text.WriteString(strings.Join(cells, "\t") + "\n")
	}
	if copied < rows.Len() {
		fmt.Fprintf(&text, "and %d more rows\n", rows.Len()-copied)
	}
	return text.String()
}

func (g *Widget) repaint() {
	if !g.surface.Ready() {
		return
	}
	grid, brush, size := g.grid, g.surface.Painter, g.surface.Size
	grid.Palette, grid.Bare = kit.Palette(), g.Bare
	g.painting.Start(func(ctx context.Context, show func(func())) {
		img := g.surface.Blank(size)
		frame := brush.Grid(img, grid)
		show(func() {
			if g.surface.Show(img); ctx.Err() != nil {
				return
			}
			g.frame, g.grid.First, g.grid.Left = frame, frame.First, frame.Left
			g.bar.Set(int64(frame.First), int64(frame.Visible), int64(grid.Len()))
			if g.AtEnd != nil && frame.First > 0 && frame.First+frame.Visible >= grid.Len() {
				g.AtEnd()
			}
		})
	})
}

func (g *Widget) scrollTo(first, left int) {
	if g.frame != nil && !g.frame.Beyond {
		left = min(left, g.grid.Left)
	}
	g.grid.First, g.grid.Left = max(first, 0), max(left, 0)
	g.repaint()
}

// Chosen returns the highlighted row, or -1.
func (g *Widget) Chosen() int {
	if rows, ok := g.grid.Rows.(sorted); ok && g.grid.Chosen >= 0 {
		return rows.order[g.grid.Chosen]
	}
	return g.grid.Chosen
}

// Highlight marks the row on a line, and brings it into sight. It reports whether there is one.
func (g *Widget) Highlight(line int) bool {
	if line < 0 || line >= g.grid.Len() {
		return false
	}
	if g.grid.Chosen = line; g.frame != nil {
		g.grid.First = max(min(g.grid.First, line), line-g.frame.Visible+1)
	}
	g.repaint()
	return true
}

// Open acts as if a line were clicked.
func (g *Widget) Open(line int) {
	switch {
	case !g.Highlight(line):
	case g.Opened != nil:
		g.Opened(g.Chosen())
	default:
		g.chose(g.Chosen())
	}
}

// sorted is rows in another order.
type sorted struct {
	query.Result
	order []int
}

func (s sorted) Value(row, column int) model.Value { return s.Result.Value(s.order[row], column) }

// SortBy puts the greatest numbers first, or texts in their order, and then the other way.
func (g *Widget) SortBy(column int) {
	rows := g.grid.Rows
	order := query.Order{Column: column, Descending: rows.Value(0, column).Kind() != model.KindText}
	if column == g.grid.Sorted {
		order.Descending = !g.grid.Descending
	}
	if g.Sort != nil {
		g.grid.First, g.grid.Chosen = 0, -1
		g.Sort(order)
		return
	}
	if again, ok := rows.(sorted); ok {
		rows = again.Result
	}
	g.sorting.Start(func(ctx context.Context, show func(func())) {
		result := sortRows(rows, order)
		show(func() {
			if ctx.Err() == nil {
				g.grid.Rows, g.grid.First, g.grid.Chosen = result, 0, -1
				g.ShowOrder(order)
			}
		})
	})
}

// sortRows puts the values that are not known last, either way.
func sortRows(rows query.Result, by query.Order) sorted {
	result, values := sorted{rows, make([]int, rows.Len())}, make([]model.Value, rows.Len())
	for i := range values {
		result.order[i], values[i] = i, rows.Value(i, by.Column)
	}
	slices.SortFunc(result.order, func(a, b int) int {
		order := query.Compare(values[a], values[b])
		switch {
		case order == 0:
			return a - b
		case by.Descending || values[a].Kind() == model.KindNone || values[b].Kind() == model.KindNone:
			return -order
		default:
			return order
		}
	})
	return result
}

// List is rows that are made by hand.
type List struct {
	Headings []query.Column
	Rows     [][]model.Value
}

// Columns completes [query.Result].
func (l List) Columns() []query.Column { return l.Headings }

// Len completes [query.Result].
func (l List) Len() int { return len(l.Rows) }

// Value completes [query.Result].
func (l List) Value(row, column int) model.Value { return l.Rows[row][column] }
