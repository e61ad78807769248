package flame

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Tree is a profile's stacks, merged by function from one end. It never changes.
type Tree struct {
	*Profile
	// Nodes starts with the root. A node comes after its parent.
	Nodes []Node
	// Depth is that of the deepest node.
	Depth int
	// Inverted is set if a node's children are its callers.
	Inverted bool
	// Cut is set if the tree has too many nodes, so that some light stacks end early.
	Cut bool

	// ends holds, for each stack of the profile, the node that it ends at or -1.
	ends []int32
	// children holds those of each node together, from [Node.first] on.
	children []int32
}

// Node is a function, reached by one path from the root.
type Node struct {
	// Total is of the stacks that pass through it, and Self of those that end there.
	Total, Self Weight
	// Left is the width of all that lies to its left.
	Left          int64
	Parent, Depth int32

	// frame is its heaviest place, which has the width heaviest.
	frame        int32
	heaviest     int64
	first, count int32
}

// Frame returns a node's function, at the line that has the most weight. It must not be changed.
func (t *Tree) Frame(node int32) *Frame { return &t.frames[t.Nodes[node].frame] }

// Children returns those of a node, in order of name. They must not be changed.
func (t *Tree) Children(node int32) []int32 {
	n := &t.Nodes[node]
	return t.children[n.first : n.first+n.count]
}

// Heaviest returns the children of a node, the widest first.
func (t *Tree) Heaviest(node int32) []int32 {
	children := slices.Clone(t.Children(node))
	slices.SortStableFunc(children, func(a, b int32) int { return cmp.Compare(t.Nodes[b].Total.Width(), t.Nodes[a].Total.Width()) })
	return children
}

// Path returns the functions from the root's child down to a node.
func (t *Tree) Path(node int32) (path []Function) {
	for ; node > 0; node = t.Nodes[node].Parent {
		path = append(path, t.Frame(node).Function)
	}
	slices.Reverse(path)
	return path
}

// Find returns the node at a path, or as far along it as the tree goes, and whether that is all the way.
func (t *Tree) Find(path []Function) (node int32, whole bool) {
	for _, function := range path {
		at := slices.IndexFunc(t.Children(node), func(child int32) bool { return t.Frame(child).Function == function })
		if at < 0 {
			return node, false
		}
		node = t.Children(node)[at]
	}
	return node, true
}

// treeMaker grows a tree.
type treeMaker struct {
	*Tree
	edges map[edge]int32
	// widths holds that of all the stacks through each of the profile's nodes.
	widths []int64
}

func (p *Profile) newTree(root int32) *treeMaker {
	m := &treeMaker{
		Tree:  &Tree{Profile: p, Nodes: []Node{{frame: root}}, ends: slices.Repeat([]int32{-1}, len(p.nodes))},
		edges: map[edge]int32{}, widths: make([]int64, len(p.nodes)),
	}
	for i := len(p.nodes) - 1; i > 0; i-- {
		m.widths[i] += p.nodes[i].self.Width()
		m.widths[p.nodes[i].parent] += m.widths[i]
	}
	return m
}

// step returns the child of a node for a frame that has some width.
func (m *treeMaker) step(from, frame int32, width int64) int32 {
	key := edge{from, m.functionOf[frame]}
	node, known := m.edges[key]
	if !known {
		node = int32(len(m.Nodes))
		m.edges[key], m.Nodes = node, append(m.Nodes, Node{Parent: from, Depth: m.Nodes[from].Depth + 1})
	}
	m.weigh(node, frame, width)
	return node
}

func (m *treeMaker) weigh(node, frame int32, width int64) {
	if n := &m.Nodes[node]; width > n.heaviest {
		n.frame, n.heaviest = frame, width
	}
}

// TopDown returns the tree from the tasks inwards, as a flame graph shows it.
func (p *Profile) TopDown() *Tree {
	m := p.newTree(rootFrame)
	m.ends[0] = 0
	return m.descend(-1)
}

// Callees returns the tree of what a function calls. In a recursion it starts from the outermost call.
func (p *Profile) Callees(of Function) *Tree {
	function := int32(slices.Index(p.functions, of))
	return p.newTree(int32(max(slices.Index(p.functionOf, function), rootFrame))).descend(function)
}

func (m *treeMaker) descend(from int32) *Tree {
	for i := 1; i < len(m.nodes); i++ {
		switch n := &m.nodes[i]; {
		case m.widths[i] == 0:
		case m.ends[n.parent] >= 0:
			m.ends[i] = m.step(m.ends[n.parent], n.frame, m.widths[i])
		case m.functionOf[n.frame] == from:
			m.ends[i] = 0
			m.weigh(0, n.frame, m.widths[i])
		}
	}
	return m.finish()
}

// BottomUp returns the tree from the innermost frames outwards.
func (p *Profile) BottomUp() *Tree {
	starts := make([]int32, len(p.nodes))
	for i := range starts {
		starts[i] = int32(i)
	}
	return p.newTree(rootFrame).ascend(starts)
}

// Callers returns the tree of what calls a function. In a recursion it starts from the innermost call.
func (p *Profile) Callers(of Function) *Tree {
	function := int32(slices.Index(p.functions, of))
	m := p.newTree(int32(max(slices.Index(p.functionOf, function), rootFrame)))
	starts := slices.Repeat([]int32{-1}, len(p.nodes))
	for i := 1; i < len(starts); i++ {
		n := &p.nodes[i]
		if starts[i] = starts[n.parent]; p.functionOf[n.frame] == function {
			starts[i] = n.parent
			m.weigh(0, n.frame, m.widths[i])
		}
	}
	return m.ascend(starts)
}

// ascend adds each stack from a node of its own outwards, unless that is -1. Such paths
// share little, so the heaviest go first, and the rest end early once the tree is full.
func (m *treeMaker) ascend(starts []int32) *Tree {
	widths, reached := make([]int64, len(starts)), make([]int32, len(starts))
	var order []int32
	m.Inverted = true
	for i, start := range starts {
		if width := m.nodes[i].self.Width(); start >= 0 && width > 0 {
			if widths[start] == 0 {
				order = append(order, start)
			}
			widths[start] += width
		}
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(widths[b], widths[a]) })
	for _, start := range order {
		node := int32(0)
		for at := start; at > 0; at = m.nodes[at].parent {
			frame := m.nodes[at].frame
			if len(m.Nodes) >= maxNodes/2 && node > 0 && m.edges[edge{node, m.functionOf[frame]}] == 0 {
				m.Cut = true
				break
			}
			node = m.step(node, frame, widths[start])
		}
		reached[start] = node
	}
	for i, start := range starts {
		if start >= 0 && m.nodes[i].self.Width() > 0 {
			m.ends[i] = reached[start]
		}
	}
	return m.finish()
}

// finish adds up the weights, and lays the nodes out.
func (m *treeMaker) finish() *Tree {
	nodes := m.Nodes
	for i, end := range m.ends {
		if end >= 0 {
			nodes[end].Self.add(m.nodes[i].self)
		}
	}
	for i := len(nodes) - 1; i >= 0; i-- {
		n := &nodes[i]
		if n.Total.add(n.Self); i > 0 {
			nodes[n.Parent].Total.add(n.Total)
			nodes[n.Parent].count++
		}
		m.Depth = max(m.Depth, int(n.Depth))
	}
	first := int32(0)
	for i := range nodes {
		nodes[i].first, first, nodes[i].count = first, first+nodes[i].count, 0
	}
	m.children = make([]int32, first)
	for i := 1; i < len(nodes); i++ {
		parent := &nodes[nodes[i].Parent]
		m.children[parent.first+parent.count] = int32(i)
		parent.count++
	}
	for i := range nodes {
		children, left := m.Children(int32(i)), nodes[i].Left
		slices.SortFunc(children, func(a, b int32) int { return compareFunctions(&m.Frame(a).Function, &m.Frame(b).Function) })
		for _, child := range children {
			nodes[child].Left, left = left, left+nodes[child].Total.Width()
		}
	}
	return m.Tree
}

func compareFunctions(a, b *Function) int {
	if order := cmp.Compare(a.Name, b.Name); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Module, b.Module), cmp.Compare(a.Class, b.Class))
}

// Matches is the result of a search.
type Matches struct {
	// Weight is of the tree's stacks that have a match anywhere. Each counts once.
	Weight Weight
	tree   *Tree
	// functions is indexed as the profile's are.
	functions []bool
}

// Search finds the functions whose names have some text, in any case, or match it as a regular expression.
func (t *Tree) Search(text string) *Matches {
	pattern := regexp.MustCompile("(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(text, "\ufffd")))
	if either, err := regexp.Compile(pattern.String() + "|" + text); err == nil && !isBracketed(text) {
		pattern = either
	}
	m := &Matches{tree: t, functions: make([]bool, len(t.functions))}
	for i := 1; i < len(t.functions); i++ {
		m.functions[i] = pattern.MatchString(t.functions[i].Name)
	}
	within := make([]bool, len(t.Nodes))
	for i := range t.Nodes {
		n := &t.Nodes[i]
		if within[i] = within[n.Parent]; !within[i] && m.Has(int32(i)) {
			within[i] = true
			m.Weight.add(n.Total)
		}
	}
	return m
}

// isBracketed tells a name such as "[kernel]", which as an expression would match nearly all.
func isBracketed(text string) bool {
	return strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]")
}

// Has reports whether a node's function matches. Nothing matches a nil search.
func (m *Matches) Has(node int32) bool {
	return m != nil && m.functions[m.tree.functionOf[m.tree.Nodes[node].frame]]
}
