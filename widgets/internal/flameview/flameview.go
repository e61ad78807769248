// Package flameview is the widget that shows a flame graph.
package flameview

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/plugins/flame"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/worker"
)

// The kinds of graph, and what a menu calls each.
var (
	Kinds      = []flame.Kind{flame.CPU, flame.Wait, flame.Calls}
	KindTitles = []string{"CPU samples", "Off-CPU time", "Function calls"}
)

// Actions is what a graph asks of its panel.
type Actions struct {
	// Chose is told of the selected node, which is negative for none.
	Chose func(tree *flame.Tree, node int32)
	// ShowAround, if set, brings up a function's callers and callees.
	ShowAround func(flame.Function)
	// Summary returns what is copied while no frame is selected.
	Summary func() string
	// Search is the box from [NewSearch].
	Search *kit.Entry
}

// NewSearch returns a box in which to search the frames. Enter and Escape leave it.
func NewSearch(changed func(text string), leave func()) *kit.Entry {
	search := kit.NewEntry("Search the frames (/)")
	search.OnChanged = changed
	search.OnKey = func(key fyne.KeyName, _ fyne.KeyModifier) bool {
		if key == fyne.KeyEscape {
			search.SetText("")
		} else if key != fyne.KeyReturn {
			return false
		}
		leave()
		return true
	}
	return search
}

// Graph is a flame graph. A click selects a frame, and a second one zooms to it.
type Graph struct {
	widget.BaseWidget
	host    panel.Host
	actions Actions
	scene   painter.Flame
	// frame is nil until the scene is on the screen.
	frame *painter.FlameFrame
	wheel float32

	surface  *kit.Surface
	bar      *kit.ScrollBar
	card     *kit.Card
	painting *worker.Worker
}

// New returns an empty graph.
func New(host panel.Host, actions Actions) *Graph {
	g := &Graph{host: host, actions: actions, scene: painter.Flame{Selected: -1}, card: kit.NewCard(), painting: host.Workers().Worker()}
	g.surface, g.bar = kit.NewSurface(g, g.repaint), kit.NewScrollBar(func(first int64) { g.scrollTo(int(first)) })
	g.ExtendBaseWidget(g)
	return g
}

// CreateRenderer makes the graph a widget.
func (g *Graph) CreateRenderer() fyne.WidgetRenderer {
	return kit.NewRenderer(fyne.NewSize(120, 36), func(size fyne.Size) { g.surface.Place(size, g.bar) }, g.repaint, g.surface.Raster, g.bar, g.card.Content)
}

// Frame returns the geometry of the picture on the screen, or nil.
func (g *Graph) Frame() *painter.FlameFrame { return g.frame }

// Selected returns the tree, which may be nil, and its selected node or -1.
func (g *Graph) Selected() (*flame.Tree, int32) { return g.scene.Tree, g.scene.Selected }

// Set replaces the tree, and keeps the zoom and the selection as far as the new one has them.
// Either argument may be nil.
func (g *Graph) Set(tree *flame.Tree, matches *flame.Matches) {
	old := g.scene
	g.scene, g.frame = painter.Flame{Tree: tree, Matches: matches, Selected: -1}, nil
	if old.Tree != nil && tree != nil && old.Tree.Inverted == tree.Inverted && old.Tree.Frame(0).Function == tree.Frame(0).Function {
		g.scene.Zoom, _ = tree.Find(old.Tree.Path(old.Zoom))
		if node, whole := tree.Find(old.Tree.Path(old.Selected)); whole && old.Selected >= 0 {
			g.scene.Selected = node
		}
		g.scene.First = old.First
	}
	g.MouseOut()
	g.repaint()
}

func (g *Graph) repaint() {
	if !g.surface.Ready() {
		return
	}
	scene, brush, size := g.scene, g.surface.Painter, g.surface.Size
	scene.Palette = kit.Palette()
	g.painting.Start(func(ctx context.Context, show func(func())) {
		img := g.surface.Blank(size)
		frame := brush.Flame(img, scene)
		show(func() {
			if g.surface.Show(img); ctx.Err() == nil {
				g.frame, g.scene.First = frame, frame.First
				g.bar.Set(int64(frame.First), int64(frame.Visible), int64(frame.Rows))
			}
		})
	})
}

func (g *Graph) scrollTo(first int) {
	g.scene.First = max(first, 0)
	g.MouseOut()
	g.repaint()
}

// zoomTo leaves one caller in sight, as the way back.
func (g *Graph) zoomTo(node int32) {
	g.scene.Zoom = node
	g.scrollTo(int(g.scene.Tree.Nodes[node].Depth) - 1)
}

func (g *Graph) choose(node int32) {
	if g.scene.Selected = node; node >= 0 && g.frame != nil {
		depth := int(g.scene.Tree.Nodes[node].Depth)
		g.scene.First = max(min(g.scene.First, depth), depth-g.frame.Visible+1)
	}
	g.repaint()
	g.actions.Chose(g.scene.Tree, node)
}

func (g *Graph) nodeAt(at fyne.Position) int32 {
	if g.frame == nil {
		return -1
	}
	return g.frame.NodeAt(g.surface.Pixel(at))
}

// MouseDown selects, zooms, or shows a frame's menu.
func (g *Graph) MouseDown(event *desktop.MouseEvent) {
	kit.TakeFocus(g)
	switch node, tree := g.nodeAt(event.Position), g.scene.Tree; {
	case node < 0:
		g.choose(-1)
	case event.Button == desktop.MouseButtonSecondary:
		g.MouseOut()
		g.choose(node)
		items := []*fyne.MenuItem{
			fyne.NewMenuItem("Zoom to It", func() { g.zoomTo(node) }),
			fyne.NewMenuItem("Zoom Out", func() { g.zoomTo(0) }),
			fyne.NewMenuItem("Search for It", func() { g.actions.Search.SetText(tree.Frame(node).Name) }),
			fyne.NewMenuItem("Copy Its Stack", func() { fyne.CurrentApp().Clipboard().SetContent(g.Text()) }),
		}
		if around := g.actions.ShowAround; around != nil {
			items = slices.Insert(items, 2, fyne.NewMenuItem("Callers and Callees", func() { around(tree.Frame(node).Function) }))
		}
		kit.ShowMenu(g, event.AbsolutePosition, items)
	case node == g.scene.Selected || tree.Nodes[node].Depth < tree.Nodes[g.scene.Zoom].Depth:
		g.zoomTo(node)
	default:
		g.choose(node)
	}
}

// MouseUp completes [desktop.Mouseable].
func (g *Graph) MouseUp(*desktop.MouseEvent) {}

// MouseIn completes [desktop.Hoverable].
func (g *Graph) MouseIn(event *desktop.MouseEvent) { g.MouseMoved(event) }

// MouseMoved describes the frame under the pointer.
func (g *Graph) MouseMoved(event *desktop.MouseEvent) {
	if node := g.nodeAt(event.Position); node >= 0 {
		g.card.Show(g.scene.Tree.Describe(node), event.Position, g.Size())
	} else {
		g.MouseOut()
	}
}

// MouseOut completes [desktop.Hoverable].
func (g *Graph) MouseOut() { kit.SetVisible(g.card.Content, false) }

// Scrolled moves the rows.
func (g *Graph) Scrolled(event *fyne.ScrollEvent) {
	const wheelRows = 3
	g.wheel -= event.Scrolled.DY / kit.WheelNotch * wheelRows
	rows := int(g.wheel)
	g.wheel -= float32(rows)
	g.scrollTo(g.scene.First + rows)
}

// Text returns the selected frame and the way to it, one frame a line, or else what the graph is of.
func (g *Graph) Text() string {
	if g.scene.Selected <= 0 {
		return g.actions.Summary()
	}
	var text strings.Builder
	for node := g.scene.Selected; node > 0; node = g.scene.Tree.Nodes[node].Parent {
		text.WriteString(strings.Join(g.scene.Tree.Describe(node), "\t") + "\n")
	}
	return text.String()
}

// FocusGained completes [fyne.Focusable].
func (g *Graph) FocusGained() {}

// FocusLost completes [fyne.Focusable].
func (g *Graph) FocusLost() {}

// TypedRune passes the key on, but for the one that searches.
func (g *Graph) TypedRune(key rune) {
	if key == '/' {
		kit.TakeFocus(g.actions.Search)
	} else {
		g.host.TypedRune(key)
	}
}

// TypedKey moves between frames with the arrows, zooms in with Enter, and out with Escape.
func (g *Graph) TypedKey(event *fyne.KeyEvent) {
	switch key := event.Name; {
	case g.scene.Tree == nil:
		g.host.TypedKey(event)
	case slices.Contains([]fyne.KeyName{fyne.KeyUp, fyne.KeyDown, fyne.KeyLeft, fyne.KeyRight}, key):
		node := g.beside(key)
		if nodes := g.scene.Tree.Nodes; nodes[node].Depth <= nodes[g.scene.Zoom].Depth {
			g.scene.Zoom = node
		}
		g.choose(node)
	case (key == fyne.KeyReturn || key == fyne.KeyEnter) && g.scene.Selected >= 0:
		g.zoomTo(g.scene.Selected)
	case key == fyne.KeyEscape && g.scene.Zoom > 0:
		g.zoomTo(0)
	case key == fyne.KeyEscape && g.scene.Selected >= 0:
		g.choose(-1)
	default:
		g.host.TypedKey(event)
	}
}

// beside returns the node that an arrow leads to: the parent, the widest child, or a sibling.
func (g *Graph) beside(arrow fyne.KeyName) int32 {
	tree, node := g.scene.Tree, g.scene.Selected
	switch {
	case node < 0:
		return g.scene.Zoom
	case arrow == fyne.KeyDown:
		return append(tree.Heaviest(node), node)[0]
	case arrow == fyne.KeyUp || node == 0:
		return tree.Nodes[node].Parent
	}
	siblings := tree.Children(tree.Nodes[node].Parent)
	at := slices.Index(siblings, node) + 1
	if arrow == fyne.KeyLeft {
		at -= 2
	}
	return siblings[min(max(at, 0), len(siblings)-1)]
}
