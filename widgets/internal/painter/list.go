package painter

import (
	"image"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

const (
	listRowHeight = 21
	cellMargin    = 7
)

// Page is the rows that an event list shows.
type Page struct {
	View *stream.View
	// First is the number of the first of Rows.
	First int64
	Rows  []stream.Row
	// Selected is a row number, or -1.
	Selected int64
	// Offset is the number of pixels scrolled out of sight on the left.
	Offset int
	// Empty is what to say if there are no rows.
	Empty   string
	Palette Palette
}

// listColumn is one column of the event list.
type listColumn struct {
	title string
	// widest is a text as wide as any in the column. The last column has none.
	widest        string
	number, muted bool
	text          func(number int64, row *stream.Row) string
}

// RowHeight returns the height of the list's heading and of each row, in pixels.
func (p *Painter) RowHeight() int { return p.px(listRowHeight) }

// List paints a page of the event list over the whole image.
func (p *Painter) List(img *image.RGBA, page Page) {
	palette, height, margin := &page.Palette, p.RowHeight(), p.px(cellMargin)
	line := func(i int) image.Rectangle { return image.Rect(0, (i+1)*height, img.Rect.Max.X, (i+2)*height) }
	fill(img, img.Rect, palette.Background)
	fill(img, line(-1), palette.Header)
	streams := page.View.Streams()
	for i := range page.Rows {
		switch {
		case page.First+int64(i) == page.Selected:
			fill(img, line(i), palette.Selected)
			// An outline too, so that the selection is not told by colour alone.
			for _, y := range []int{line(i).Min.Y, line(i).Max.Y - p.px(1)} {
				fill(img, image.Rect(0, y, img.Rect.Max.X, y+p.px(1)), palette.Accent)
			}
		case page.Rows[i].IsLoss():
			fill(img, line(i), palette.LostBackground)
		case (page.First+int64(i))%2 == 1:
			fill(img, line(i), palette.Stripe)
		}
		p.streamStripe(img, line(i), slices.Index(streams, page.Rows[i].Stream))
	}

	left := p.px(3) - page.Offset
	for _, column := range p.listColumns(page.View) {
		right := img.Rect.Max.X
		if column.widest != "" {
			right = left + 2*margin + max(p.regular.width(column.widest), p.bold.width(column.title))
		}
		cell := func(i int) image.Rectangle {
			return image.Rect(left+margin, line(i).Min.Y, max(right-margin, left+margin), line(i).Max.Y)
		}
		column.draw(p.bold, img, cell(-1), column.title, palette.Text)
		for i := range page.Rows {
			p.cell(img, cell(i), &column, &page, i)
		}
		left = right
	}
	if len(page.Rows) == 0 {
		box := image.Rect((img.Rect.Dx()-p.regular.width(page.Empty))/2, height, img.Rect.Max.X, img.Rect.Max.Y)
		p.regular.draw(img, box, page.Empty, palette.Muted)
	}
}

const taskTitle = "Task"

func (p *Painter) cell(img *image.RGBA, box image.Rectangle, column *listColumn, page *Page, i int) {
	row, ink := &page.Rows[i], page.Palette.Text
	if row.IsLoss() {
		ink = page.Palette.Lost
	} else if column.muted {
		ink = page.Palette.Muted
	}
	if column.title == taskTitle {
		side := p.px(9)
		if row.PID > model.Idle {
			fill(img, image.Rect(0, 0, side, side).Add(box.Min).Add(image.Pt(0, (box.Dy()-side)/2)), TaskColor(row.PID))
		}
		box.Min.X += side + p.px(5)
	}
	column.draw(p.regular, img, box, column.text(page.First+int64(i), row), ink)
}

// draw sets numbers to the right.
func (c *listColumn) draw(f *face, img *image.RGBA, box image.Rectangle, text string, ink color.RGBA) {
	if c.number {
		box.Min.X = max(box.Min.X, box.Max.X-f.width(text))
	}
	f.draw(img, box, text, ink)
}

// listColumns sizes the columns by the whole trace, so that they stay put as
// the list scrolls.
func (p *Painter) listColumns(view *stream.View) []listColumn {
	streams, totals, extent := view.Streams(), view.Totals(), view.Extent()
	widestStream, widestEvent, widestTime := "top", "lost_events", "0"
	widen := func(widest *string, text string, most int) {
		if text = model.Printable(text); len(text) > most {
			text = strings.Repeat("n", most)
		}
		if p.regular.width(text) > p.regular.width(*widest) {
			*widest = text
		}
	}
	for _, s := range streams {
		if len(s.CPUs) == 0 {
			continue
		}
		widen(&widestStream, s.Name, 28)
		widen(&widestTime, FormatTime(s.Unit, extent.First), 32)
		widen(&widestTime, FormatTime(s.Unit, extent.Last), 32)
		for _, count := range view.TypeCounts(s) {
			widen(&widestEvent, count.Type.Name, 24)
		}
	}
	if extent.Empty() {
		widestTime = "0"
	}
	type row = *stream.Row
	columns := []listColumn{
		{"#", humanize.Comma(totals.Events + totals.Losses), true, true, func(n int64, _ row) string { return humanize.Comma(n) }},
		{"Stream", widestStream, false, false, func(_ int64, r row) string { return model.Printable(r.Stream.Name) }},
		{"CPU", "000", true, false, func(_ int64, r row) string { return strconv.Itoa(r.CPU) }},
		{"Time", widestTime, true, false, func(_ int64, r row) string { return FormatTime(r.Stream.Unit, r.Time) }},
		{taskTitle, "nnnnnnnnnnnnnnn", false, false, func(_ int64, r row) string { return model.Printable(r.Comm) }},
		{"PID", "0000000", true, false, func(_ int64, r row) string { return strings.TrimPrefix(strconv.Itoa(int(r.PID)), "-1") }},
		{"Flags", "dNH22.", false, true, func(_ int64, r row) string { return model.Printable(r.Flags()) }},
		{"Event", widestEvent, false, false, func(_ int64, r row) string { return model.Printable(r.Type.Name) }},
		{"Info", "", false, false, func(_ int64, r row) string { return OneLine(r.Text()) }},
	}
	if len(streams) == 1 {
		return slices.Delete(columns, 1, 2)
	}
	return columns
}

// OneLine returns an event's text as a printable line, with the lines of a
// stack or a message set apart.
func OneLine(text string) string {
	const longest = 1000
	lines := strings.Split(text[:min(len(text), longest)], "\n")
	for i, line := range lines {
		if line = strings.ReplaceAll(line, "\t", " "); i > 0 {
			line = strings.TrimSpace(line)
		}
		lines[i] = model.Printable(line)
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), " ¶ ")
}
