package painter

import (
	"image"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/flame"
)

// Flame is a tree of stacks, drawn with its root at the top.
type Flame struct {
	// Tree may be nil, and so may Matches.
	Tree    *flame.Tree
	Matches *flame.Matches
	// Zoom is the node that takes the whole width, and Selected is outlined unless it is negative.
	Zoom, Selected int32
	// First is the number of rows scrolled out of sight.
	First   int
	Palette Palette
}

// FlameFrame is a painted flame graph's geometry.
type FlameFrame struct {
	Flame
	// Visible rows show whole, out of Rows.
	Visible, Rows int

	width, height int
}

const (
	flameRow = 18
	// flameSelection stands out from the frames, which are light in both themes, and from both backgrounds.
	flameSelection = 0x0040ff
)

// NodeAt returns the one at a point of the image, or -1.
func (f *FlameFrame) NodeAt(at image.Point) int32 {
	if f.Tree == nil || at.X < 0 || at.X >= f.width || at.Y < 0 {
		return -1
	}
	zoom := &f.Tree.Nodes[f.Zoom]
	return f.Tree.At(zoom.Left+int64((float64(at.X)+0.5)/float64(f.width)*float64(zoom.Total.Width())), f.First+at.Y/f.height)
}

// Box returns where a node is, which may be out of sight.
func (f *FlameFrame) Box(node int32) image.Rectangle {
	n := &f.Tree.Nodes[node]
	return f.box(n.Left, n.Total.Width(), int(n.Depth))
}

func (f *FlameFrame) box(left, width int64, depth int) image.Rectangle {
	zoom := &f.Tree.Nodes[f.Zoom]
	x := func(at int64) int {
		return int(min(max(float64(at-zoom.Left)/float64(max(zoom.Total.Width(), 1)), 0), 1) * float64(f.width))
	}
	top := (depth - f.First) * f.height
	return image.Rect(x(left), top, x(left+width), top+f.height-1)
}

// Flame paints a flame graph over the whole image. Its cost is bounded by the pixels, and not by the nodes.
func (p *Painter) Flame(img *image.RGBA, graph Flame) *FlameFrame {
	f := &FlameFrame{Flame: graph, width: img.Rect.Dx(), height: p.px(flameRow), Visible: max(img.Rect.Dy()/p.px(flameRow), 1)}
	fill(img, img.Rect, f.Palette.Background)
	tree := f.Tree
	if tree == nil {
		return f
	}
	least := tree.Nodes[f.Zoom].Total.Width() / int64(f.width)
	tree.Visit(f.Zoom, least, func(node int32) { f.Rows = max(f.Rows, int(tree.Nodes[node].Depth)+1) })
	f.First = max(min(f.First, f.Rows-f.Visible), 0)
	for node := f.Zoom; node > 0; {
		node = tree.Nodes[node].Parent
		p.flameNode(img, f, node, true)
	}
	tree.Visit(f.Zoom, least, func(node int32) {
		// Callees that are too narrow to draw must not look like their caller's own time.
		n := &tree.Nodes[node]
		fill(img, f.box(n.Left, n.Total.Width()-n.Self.Width(), int(n.Depth)+1), f.Palette.Line)
		p.flameNode(img, f, node, false)
	})
	if f.Selected >= 0 && !f.Box(f.Selected).Empty() {
		outline(img, f.Box(f.Selected), p.px(2), rgb(flameSelection))
	}
	return f
}

func (p *Painter) flameNode(img *image.RGBA, f *FlameFrame, node int32, isOuter bool) {
	const narrowestLabel = 22
	box := f.Box(node)
	if !box.Overlaps(img.Rect) {
		return
	}
	ground := f.Tree.Color(node)
	if f.Matches.Has(node) {
		ground = flame.MatchColor
	}
	if isOuter {
		ground = mix(ground, rgb(0xffffff), 0.55)
	}
	weight := f.Tree.Nodes[node].Total
	switch pattern := mix(ground, rgb(0xffffff), 0.6); {
	case f.Tree.Compared && weight.Before == 0:
		hatch(img, box, pattern, ground, p.px(1))
	case f.Tree.Compared && weight.Value == 0:
		stipple(img, box, mix(ground, rgb(barText), 0.3), pattern, p.px(1))
	default:
		fill(img, box, ground)
	}
	if box.Dx() > 2 {
		fill(img, image.Rect(box.Max.X-1, box.Min.Y, box.Max.X, box.Max.Y), f.Palette.Background)
	}
	if f.Matches.Has(node) {
		fill(img, image.Rect(box.Min.X, box.Max.Y-p.px(2), box.Max.X, box.Max.Y), rgb(barText))
	}
	if box.Dx() < p.px(narrowestLabel) {
		return
	}
	room, label := image.Rect(box.Min.X+p.px(4), box.Min.Y, box.Max.X-p.px(2), box.Max.Y), f.Tree.Label(node)
	// A long name gives way to its change, which otherwise only the colour would tell.
	if f.Tree.Compared && p.small.width(label) > room.Dx() {
		change, forName := weight.Change(), 0
		if weight.Before == 0 || weight.Value == 0 {
			forName = 2 * p.px(narrowestLabel) // Its pattern tells too.
		}
		if left := room.Max.X - p.small.width(change) - 1; left >= room.Min.X+forName {
			p.small.draw(img, image.Rect(left, room.Min.Y, room.Max.X, room.Max.Y), change, rgb(barText))
			room.Max.X, label = left-p.px(4), model.Printable(f.Tree.Frame(node).Name)
		}
	}
	p.small.draw(img, room, label, rgb(barText))
}
