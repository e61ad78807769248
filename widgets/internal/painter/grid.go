package painter

import (
	"image"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/stream/table"
)

// Grid is typed rows under their columns' names. Only those in sight are read.
type Grid struct {
	// Rows is nil while there is only the message.
	Rows   query.Result
	Format query.Format
	// Message stands in for the rows if there are none.
	Message string
	// Chosen is the highlighted row, and Sorted the column that orders them. Either may be -1.
	Chosen, Sorted int
	Descending     bool
	// First is the number of rows, and Left that of columns, that are scrolled out of sight.
	First, Left int
	// Bare leaves out the headings, and shares the width among all the columns.
	Bare    bool
	Palette Palette
}

// GridFrame is a painted grid's geometry.
type GridFrame struct {
	// First is the top row in sight, of which Visible show whole.
	First, Visible int
	// Left is the first column in sight, and Beyond is set if the last does not show whole.
	Left   int
	Beyond bool

	top, height int
	// edges holds the right edges of the columns from Left on.
	edges []int
}

// At returns the cell at a point. The headings are row -1.
func (f *GridFrame) At(at image.Point) (row, column int) {
	for column+1 < len(f.edges) && at.X >= f.edges[column] {
		column++
	}
	if at.Y < f.top {
		return -1, f.Left + column
	}
	return f.First + (at.Y-f.top)/f.height, f.Left + column
}

// Len returns the number of rows.
func (g *Grid) Len() int {
	if g.Rows == nil {
		return 0
	}
	return g.Rows.Len()
}

func (g *Grid) text(row, column int) string {
	const longest = 400
	about, value := g.Rows.Columns()[column], g.Rows.Value(row, column)
	switch kind := value.Kind(); {
	case kind == model.KindText:
		return OneLine(string(value.Bytes()[:min(len(value.Bytes()), longest)]))
	case kind == model.KindInt && about.Type == table.Time:
		return FormatTime(g.Format.Unit, model.Time(value.Int()))
	case kind == model.KindInt && about.Name == "count" && !about.Dynamic:
		return humanize.Comma(value.Int())
	default:
		return g.Format.Text(about, value)
	}
}

// Grid paints a grid over the whole image.
func (p *Painter) Grid(img *image.RGBA, g Grid) *GridFrame {
	f, margin := &GridFrame{height: p.RowHeight()}, p.px(cellMargin)
	if fill(img, img.Rect, g.Palette.Background); g.Len() == 0 {
		for i, line := range p.regular.wrap(model.Printable(g.Message), img.Rect.Dx()-2*margin) {
			p.regular.draw(img, image.Rect(margin, i*f.height, img.Rect.Max.X, (i+1)*f.height), line, g.Palette.Muted)
		}
		return f
	}
	if !g.Bare {
		f.top = f.height
		fill(img, image.Rect(0, 0, img.Rect.Max.X, f.top), g.Palette.Header)
	}
	f.Visible = max((img.Rect.Dy()-f.top)/f.height, 1)
	f.First = max(min(g.First, g.Len()-f.Visible), 0)
	last := min(f.First+f.Visible+1, g.Len())
	lineOf := func(row int) image.Rectangle {
		return image.Rect(0, 0, img.Rect.Max.X, f.height).Add(image.Pt(0, f.top+(row-f.First)*f.height))
	}
	for row := f.First; row < last; row++ {
		if row == g.Chosen {
			fill(img, lineOf(row), g.Palette.Selected)
		} else if row%2 == 1 && !g.Bare {
			fill(img, lineOf(row), g.Palette.Stripe)
		}
	}
	columns, left := g.Rows.Columns(), 0
	f.Left = max(min(g.Left, len(columns)-1), 0)
	for column := f.Left; column < len(columns) && left < img.Rect.Max.X; column++ {
		width, numeric := p.gridColumn(&g, column, f.First, last)
		if !numeric && column == len(columns)-1 {
			width = max(img.Rect.Max.X-left, min(width, p.px(narrowestText)))
		} else if !numeric {
			width = min(width, p.px(widestText))
		}
		style, right := Column{number: numeric}, left+width
		for row := f.First; row < last; row++ {
			ink := g.Palette.Text
			if g.Bare && column > 0 {
				ink = g.Palette.Muted
			}
			style.draw(p.regular, img, image.Rect(left+margin, lineOf(row).Min.Y, right-2*margin, lineOf(row).Max.Y), g.text(row, column), ink)
		}
		if !g.Bare {
			style.draw(p.bold, img, image.Rect(left+margin, 0, right-2*margin, f.top), OneLine(columns[column].Name), g.Palette.Text)
		}
		if column == g.Sorted && !g.Bare {
			pointing := up
			if g.Descending {
				pointing = down
			}
			triangle(img, image.Pt(right-margin, f.top/2), p.px(4), pointing, g.Palette.Muted)
		}
		left, f.edges = right, append(f.edges, right)
	}
	f.Beyond = left-2*margin > img.Rect.Max.X || f.Left+len(f.edges) < len(columns)
	p.gridArrows(img, f, &g)
	return f
}

// The widths between which a column of text is cut, in points.
const narrowestText, widestText = 60, 260

// gridColumn fits a column to the first rows, so that it stays put, and to those in sight.
func (p *Painter) gridColumn(g *Grid, column, first, last int) (width int, numeric bool) {
	const sampled = 100
	if numeric = true; !g.Bare {
		width = p.bold.width(OneLine(g.Rows.Columns()[column].Name))
	}
	for _, rows := range [][2]int{{0, min(sampled, g.Len())}, {max(first, sampled), last}} {
		for row := rows[0]; row < rows[1]; row++ {
			width = max(width, p.regular.width(g.text(row, column)))
			numeric = numeric && g.Rows.Value(row, column).Kind() != model.KindText
		}
	}
	return width + 3*p.px(cellMargin), numeric
}

// GridArrow is the width in points of the arrows that stand for columns out of sight.
const GridArrow = 14

func (p *Painter) gridArrows(img *image.RGBA, f *GridFrame, g *Grid) {
	arrow := func(x int, pointing image.Point) {
		box := image.Rect(x, 0, x+p.px(GridArrow), f.top)
		fill(img, box, g.Palette.Line)
		triangle(img, box.Min.Add(box.Size().Div(2)), p.px(5), pointing, g.Palette.Accent)
	}
	if f.Left > 0 && !g.Bare {
		arrow(0, rightwards.Mul(-1))
	}
	if f.Beyond && !g.Bare {
		arrow(img.Rect.Max.X-p.px(GridArrow), rightwards)
	}
}
