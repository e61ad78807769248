package flamepanel

import (
	"path"
	"strings"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/flame"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/reportview"
)

// Outline is a tree as a table, the heaviest first. A click opens or closes a row.
type Outline struct {
	*reportview.Widget
	searched
	// toggled holds the nodes that are not open or closed as they are at first.
	toggled map[int32]bool
	// nodes holds that of each row, and rows the reverse.
	nodes map[*plugins.Place]int32
	rows  map[int32]int
}

// These bound the rows, which are made on the UI thread.
const maxChildren, maxRows, maxIndent = 200, 2000, 60

func newOutline(p *Panel) *Outline {
	o := &Outline{}
	choose := func(row plugins.Row) {
		if node, isNode := o.nodes[row.Place]; isNode {
			p.choose(o.tree, node)
		}
	}
	o.Widget = panel.NewReport(p.host, choose)
	o.Opened = func(row plugins.Row) {
		if node, isNode := o.nodes[row.Place]; isNode {
			choose(row)
			o.toggled[node] = !o.toggled[node]
			o.show()
			o.Highlight(0, o.rows[node])
		}
	}
	return o
}

func (o *Outline) set(shown searched) {
	if shown.tree != o.tree {
		o.toggled = map[int32]bool{}
		o.Say("")
	}
	if o.searched = shown; o.tree != nil {
		o.show()
	}
}

// isOpen has the hot paths from the top open at first.
func (o *Outline) isOpen(node int32) bool {
	const hotShare = 5
	return (!o.tree.Inverted && o.tree.Nodes[node].Total.Value > o.tree.Total.Value/hotShare) != o.toggled[node]
}

func (o *Outline) show() {
	table := plugins.Table{Columns: []string{"Share", "Total", "Self", "Function", "Where"}}
	o.nodes, o.rows = map[*plugins.Place]int32{}, map[int32]int{}
	o.appendChildren(&table, 0)
	o.Renew(plugins.Answer{Tables: []plugins.Table{table}}, engine.Clock{})
}

func (o *Outline) appendChildren(table *plugins.Table, parent int32) {
	children, indent := o.tree.Heaviest(parent), strings.Repeat("    ", min(int(o.tree.Nodes[parent].Depth), maxIndent))
	for i, node := range children {
		if i == maxChildren || len(table.Rows) >= maxRows {
			var rest flame.Weight
			for _, node := range children[i:] {
				rest.Value += o.tree.Nodes[node].Total.Value
			}
			table.Rows = append(table.Rows, plugins.Row{Cells: o.cells(rest, flame.Weight{}, indent+describe.Count(int64(len(children)-i), "other"), "")})
			return
		}
		n, frame, sign := o.tree.Nodes[node], *o.tree.Frame(node), "+ "
		if len(o.tree.Children(node)) == 0 {
			sign = "   "
		} else if o.isOpen(node) {
			sign = "− "
		}
		// The function's column needs the room, and the line below the table has the whole path.
		if frame.File != "" {
			frame.File = path.Base(frame.File)
		}
		name := indent + sign + frame.Name
		if o.matches.Has(node) {
			name += "  « match"
		}
		// From the bottom up, it is the first row's function that has the time itself.
		if o.tree.Inverted {
			if n.Self = (flame.Weight{}); parent == 0 {
				n.Self = n.Total
			}
		}
		row := plugins.Row{Place: &plugins.Place{}, Cells: o.cells(n.Total, n.Self, name, frame.Where())}
		o.nodes[row.Place], o.rows[node], table.Rows = node, len(table.Rows), append(table.Rows, row)
		if o.isOpen(node) {
			o.appendChildren(table, node)
		}
	}
}

func (o *Outline) cells(total, self flame.Weight, name, where string) []plugins.Cell {
	cells := []plugins.Cell{plugins.Share(total.Value, o.tree.Total.Value), plugins.Count(total.Value), plugins.Count(self.Value), plugins.Text(name), plugins.Text(where)}
	if o.tree.Unit == flame.Nanoseconds {
		cells[1].Kind, cells[2].Kind = plugins.DurationCell, plugins.DurationCell
	}
	return cells
}
