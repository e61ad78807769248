package painter

import (
	"image"
	"image/color"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/state"
)

const (
	listRowHeight = 20
	cellMargin    = 6
	swatchSize    = 9
)

// ListScene is what an event list shows.
type ListScene struct {
	Page
	// Chosen holds the numbers of the selected rows, from its first to its last.
	// Cursor is the one of them that the keys move. All are -1 for none.
	Chosen [2]int64
	Cursor int64
	// Hit, if set, tells the rows that a search matches.
	Hit func(*stream.Row) bool
	// Offset is the number of pixels scrolled out of sight on the left.
	Offset int
	// Empty is what to say if there are no rows.
	Empty   string
	Palette Palette
}

// ColumnEdges is where a painted column lies, in pixels.
type ColumnEdges struct {
	Name        string
	Left, Right int
}

// RowHeight returns the height of the list's heading and of each row, in pixels.
func (p *Painter) RowHeight() int { return p.px(listRowHeight) }

// List paints a page of the event list over the whole image.
func (p *Painter) List(img *image.RGBA, scene ListScene) []ColumnEdges {
	palette, height, margin := &scene.Palette, p.RowHeight(), p.px(cellMargin)
	line := func(i int) image.Rectangle { return image.Rect(0, (i+1)*height, img.Rect.Max.X, (i+2)*height) }
	fill(img, img.Rect, palette.Background)
	fill(img, line(-1), palette.Header)
	for i := range scene.Rows {
		p.rowGround(img, line(i), &scene, i)
	}
	columns := scene.Shown()
	edges := make([]ColumnEdges, len(columns))
	left := p.px(3) - scene.Offset
	for c := range columns {
		column, right := &columns[c], img.Rect.Max.X
		if c+1 < len(columns) || column.Name != InfoColumn {
			right = left + p.columnWidth(scene.Table, column)
			fill(img, image.Rect(right-p.px(1), p.px(4), right, height-p.px(4)), mix(palette.Header, palette.Muted, 0.35))
		}
		cell := func(i int) image.Rectangle {
			return image.Rect(left+margin, line(i).Min.Y, max(right-margin, left+margin), line(i).Max.Y)
		}
		column.draw(p.bold, img, cell(-1), column.Title, palette.Text)
		for i := range scene.Rows {
			p.cell(img, cell(i), column, &scene, i)
		}
		edges[c], left = ColumnEdges{column.Name, left, right}, right
	}
	if len(scene.Rows) == 0 {
		box := image.Rect(max((img.Rect.Dx()-p.regular.width(scene.Empty))/2, 0), height, img.Rect.Max.X, img.Rect.Max.Y)
		p.regular.draw(img, box, scene.Empty, palette.Muted)
	}
	return edges
}

func (p *Painter) rowGround(img *image.RGBA, line image.Rectangle, scene *ListScene, i int) {
	row, number, palette := &scene.Rows[i], scene.First+int64(i), &scene.Palette
	switch {
	case number >= scene.Chosen[0] && number <= scene.Chosen[1]:
		fill(img, line, palette.Selected)
	case row.IsLoss():
		fill(img, line, palette.LostBackground)
	case scene.Hit != nil && scene.Hit(row):
		fill(img, line, mix(palette.Background, palette.Hit, 0.2))
	case scene.decorated[i].Color.A != 0:
		fill(img, line, mix(palette.Background, scene.decorated[i].Color, 0.25))
	case number%2 == 1:
		fill(img, line, palette.Stripe)
	}
	if number == scene.Cursor {
		outline(img, line, p.px(1), palette.Accent)
	}
	p.streamStripe(img, line, scene.groupOf(row.Stream).Color)
}

func (p *Painter) cell(img *image.RGBA, box image.Rectangle, column *Column, scene *ListScene, i int) {
	row, ink := &scene.Rows[i], scene.Palette.Text
	switch {
	case row.IsLoss():
		ink = scene.Palette.Lost
	case column.muted:
		ink = scene.Palette.Muted
	case column.Name == StreamColumn:
		ink = mix(StreamColor(scene.groupOf(row.Stream).Color), ink, 0.3)
	}
	if side := p.px(swatchSize); column.Name == TaskColumn && box.Dx() > side {
		if row.PID > model.Idle {
			fill(img, image.Rect(0, 0, side, side).Add(box.Min).Add(image.Pt(0, (box.Dy()-side)/2)), scene.rowColor(row))
		}
		box.Min.X += side + p.px(5)
	}
	column.draw(p.regular, img, box, scene.Cell(i, column), ink)
}

// draw sets numbers to the right.
func (c *Column) draw(f *face, img *image.RGBA, box image.Rectangle, text string, ink color.RGBA) {
	if c.number {
		box.Min.X = max(box.Min.X, box.Max.X-f.width(text))
	}
	f.draw(img, box, text, ink)
}

// columnWidth fits a column to the whole trace, so that it stays put as the
// list scrolls.
func (p *Painter) columnWidth(table Table, column *Column) int {
	if chosen := table.Setting(column.Name).Width; chosen > 0 {
		return p.px(chosen)
	}
	const widest = 160
	width := p.bold.width(column.Title)
	for _, text := range sampleCells(table, column.Name) {
		width = max(width, min(p.regular.width(text), p.px(widest)))
	}
	return width + 2*p.px(cellMargin)
}

// sampleCells returns texts among which is the widest of a column.
func sampleCells(table Table, column string) (texts []string) {
	totals, extent := table.View.Totals(), table.View.Extent()
	switch column {
	case RowColumn:
		return []string{humanize.Comma(totals.Events + totals.Losses)}
	case TaskColumn:
		return []string{strings.Repeat("n", 13)}
	case "flags":
		return []string{"dNh2.11"}
	}
	for _, group := range table.Groups {
		s := group.Stream
		switch {
		case len(s.CPUs) == 0 || extent.Empty():
		case column == StreamColumn:
			texts = append(texts, group.Name)
		case column == "pid":
			texts = append(texts, strconv.Itoa(int(s.Tasks.Highest())))
		case column == TimeColumn && table.Times == state.Absolute:
			texts = append(texts, FormatTime(s.Unit, extent.First), FormatTime(s.Unit, extent.Last))
		case column == TimeColumn:
			texts = append(texts, "+"+FormatTime(s.Unit, extent.Last-extent.First))
		case column == "event":
			texts = append(texts, "lost_events")
			for _, count := range table.View.TypeCounts(s) {
				texts = append(texts, model.Printable(count.Type.Name))
			}
		}
	}
	return texts
}
