package painter

import (
	"image"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
)

// Report is a plugin's text and tables, as lines of one height.
type Report struct {
	plugins.Answer
	Clock engine.Clock
	// Chosen is the highlighted line, and Sorted the heading that orders its table.
	Chosen     Spot
	Sorted     Spot
	Descending bool
	// First is the number of lines scrolled out of sight.
	First int
	// Prose wraps the widest column of text, and leaves out the headings.
	Prose   bool
	Palette Palette
}

// cellText writes a time as the list does.
func (r *Report) cellText(cell plugins.Cell) string {
	if cell.Kind == plugins.TimeCell {
		return groupDecimals(r.Clock.CellText(cell))
	}
	return r.Clock.CellText(cell)
}

// Spot is a row of a table, or a column's heading. The zero Spot is neither.
type Spot struct {
	Table, Index     int
	IsRow, IsHeading bool
}

// ReportFrame is a painted report's geometry.
type ReportFrame struct {
	// First is the top line in sight, of which Visible show whole, out of Lines.
	First, Visible, Lines int

	height int
	shown  []reportLine
	// edges holds each table's columns' right edges, and rowLines the line at which
	// each of its rows starts, and then the line after the last.
	edges, rowLines [][]int
}

type reportLine struct {
	Spot
	text           string
	isTitle, muted bool
	// In a row of prose, text is this line of the column wrapped, and continued is set after the first.
	wrapped   int
	continued bool
}

// SpotAt returns what lies at a point of the image.
func (f *ReportFrame) SpotAt(at image.Point) Spot {
	if at.Y < 0 || at.Y/f.height >= len(f.shown) {
		return Spot{}
	}
	spot := f.shown[at.Y/f.height].Spot
	for spot.IsHeading && spot.Index+1 < len(f.edges[spot.Table]) && at.X >= f.edges[spot.Table][spot.Index] {
		spot.Index++
	}
	return spot
}

// LinesOf returns the first and the last line of a row.
func (f *ReportFrame) LinesOf(row Spot) (first, last int) {
	return f.rowLines[row.Table][row.Index], f.rowLines[row.Table][row.Index+1] - 1
}

// Report paints a report over the whole image.
func (p *Painter) Report(img *image.RGBA, r Report) *ReportFrame {
	f := &ReportFrame{height: p.RowHeight(), Visible: max(img.Rect.Dy()/p.RowHeight(), 1)}
	for i := range r.Tables {
		f.edges = append(f.edges, p.columnEdges(&r, &r.Tables[i], img.Rect.Dx()))
	}
	lines := p.reportLines(f, &r, img.Rect.Dx()-2*p.px(cellMargin))
	f.Lines, f.First = len(lines), max(min(r.First, len(lines)-f.Visible), 0)
	f.shown = lines[f.First:min(f.First+f.Visible+1, len(lines))]
	if len(f.shown) > 0 && f.shown[0].IsRow && !r.Prose {
		f.shown[0].Spot = Spot{Table: f.shown[0].Table, IsHeading: true} // Headings stay in sight.
	}
	fill(img, img.Rect, r.Palette.Background)
	for i, line := range f.shown {
		box := image.Rect(0, i*f.height, img.Rect.Max.X, (i+1)*f.height)
		if line.IsRow || line.IsHeading {
			p.tableLine(img, box, &r, &line, f.edges[line.Table])
			continue
		}
		font, ink := p.regular, r.Palette.Text
		if line.isTitle {
			font = p.bold
		} else if line.muted {
			ink = r.Palette.Muted
		}
		box.Min.X += p.px(cellMargin)
		font.draw(img, box, line.text, ink)
	}
	return f
}

func (p *Painter) reportLines(f *ReportFrame, r *Report, width int) (lines []reportLine) {
	paragraphs := func(text string, muted bool) {
		for paragraph := range strings.Lines(text) {
			for _, line := range p.regular.wrap(model.Printable(strings.TrimSuffix(paragraph, "\n")), width) {
				lines = append(lines, reportLine{text: line, muted: muted})
			}
		}
	}
	paragraphs(r.Text, len(r.Tables) == 0)
	for i, table := range r.Tables {
		if table.Title != "" {
			if len(lines) > 0 {
				lines = append(lines, reportLine{})
			}
			lines = append(lines, reportLine{text: model.Printable(table.Title), isTitle: true})
		}
		if paragraphs(table.Note, true); len(table.Rows) > 0 && !r.Prose {
			lines = append(lines, reportLine{Spot: Spot{Table: i, IsHeading: true}})
		}
		starts := make([]int, 0, len(table.Rows)+1)
		for row := range table.Rows {
			starts = append(starts, len(lines))
			lines = p.appendRow(lines, r, Spot{Table: i, Index: row, IsRow: true}, f.edges[i])
		}
		f.rowLines = append(f.rowLines, append(starts, len(lines)))
	}
	return lines
}

func (p *Painter) appendRow(lines []reportLine, r *Report, row Spot, edges []int) []reportLine {
	if !r.Prose {
		return append(lines, reportLine{Spot: row})
	}
	table, widest, width, left := &r.Tables[row.Table], 0, 0, 0
	for column, right := range edges {
		if !engine.IsNumeric(table, column) && right-left > width {
			widest, width = column, right-left
		}
		left = right
	}
	for i, text := range p.regular.wrap(r.cellText(table.Rows[row.Index].Cells[widest]), width-3*p.px(cellMargin)) {
		lines = append(lines, reportLine{Spot: row, text: text, wrapped: widest, continued: i > 0})
	}
	return lines
}

// columnEdges fits the columns to the first rows, and narrows the widest text to fit them all.
func (p *Painter) columnEdges(r *Report, table *plugins.Table, room int) []int {
	const sampled, shareWidth, arrowWidth, narrowest = 500, 110, 12, 100
	edges, total, widest := make([]int, len(table.Columns)), 0, -1
	for column, title := range table.Columns {
		width := p.bold.width(model.Printable(title)) + p.px(arrowWidth)
		for _, row := range table.Rows[:min(len(table.Rows), sampled)] {
			if width = max(width, p.regular.width(r.cellText(row.Cells[column]))); row.Cells[column].Kind == plugins.ShareCell {
				width = max(width, p.px(shareWidth))
			}
		}
		edges[column] = width + 3*p.px(cellMargin)
		if total += edges[column]; !engine.IsNumeric(table, column) && (widest < 0 || edges[column] > edges[widest]) {
			widest = column
		}
	}
	if widest >= 0 && (total > room || len(edges) == 1) {
		edges[widest] = max(edges[widest]-(total-room), min(edges[widest], p.px(narrowest)))
	}
	for column := 1; column < len(edges); column++ {
		edges[column] += edges[column-1]
	}
	return edges
}

func (p *Painter) tableLine(img *image.RGBA, line image.Rectangle, r *Report, what *reportLine, edges []int) {
	spot := what.Spot
	table, palette, margin := &r.Tables[spot.Table], &r.Palette, p.px(cellMargin)
	switch {
	case spot.IsHeading:
		fill(img, line, palette.Header)
	case spot == r.Chosen:
		fill(img, line, palette.Selected)
	case spot.Index%2 == 1:
		fill(img, line, palette.Stripe)
	}
	left := 0
	for column, right := range edges {
		box, style := image.Rect(left+margin, line.Min.Y, right-2*margin, line.Max.Y), Column{number: engine.IsNumeric(table, column)}
		if left = right; spot.IsHeading {
			style.draw(p.bold, img, box, model.Printable(table.Columns[column]), palette.Text)
			if r.Sorted == (Spot{Table: spot.Table, Index: column, IsHeading: true}) {
				pointing := up
				if r.Descending {
					pointing = down
				}
				triangle(img, image.Pt(right-margin, (line.Min.Y+line.Max.Y)/2), p.px(4), pointing, palette.Muted)
			}
			continue
		}
		if r.Prose && column == what.wrapped {
			p.regular.draw(img, box, what.text, palette.Text)
			continue
		} else if what.continued {
			continue
		}
		cell := table.Rows[spot.Index].Cells[column]
		if cell.Kind == plugins.ShareCell && cell.Share > 0 {
			bar := image.Rect(box.Min.X, box.Min.Y+p.px(5), box.Max.X-p.px(52), box.Max.Y-p.px(5))
			bar.Max.X = bar.Min.X + max(int(min(cell.Share, 1)*float64(bar.Dx())), 1)
			fill(img, bar, mix(palette.Accent, palette.Background, 0.25))
		}
		style.draw(p.regular, img, box, r.cellText(cell), palette.Text)
	}
}
