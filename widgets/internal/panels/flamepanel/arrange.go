package flamepanel

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/flame"
	"github.com/tracefin/tracefin/widgets/internal/kit"
)

// searched is a tree, and what the search finds in it or nil.
type searched struct {
	tree    *flame.Tree
	matches *flame.Matches
}

// arrange shows the profile in the chosen view. It makes the trees unless it is given them.
func (p *Panel) arrange(trees []*flame.Tree) {
	profile, view, function, text := p.profile, p.View, p.function, p.choices.Search
	if p.trees = trees; profile == nil {
		return
	}
	p.arranging.Start(func(ctx context.Context, show func(func())) {
		if trees == nil {
			trees = treesOf(profile, view, function)
		}
		shown := make([]searched, len(trees))
		for i, tree := range trees {
			if shown[i].tree = tree; text != "" {
				shown[i].matches = tree.Search(text)
			}
		}
		show(func() {
			if ctx.Err() != nil {
				return
			}
			isNew := p.trees == nil
			p.trees = trees
			if p.show(shown); isNew {
				p.choose(p.Graph.Selected())
			}
		})
	})
}

func treesOf(profile *flame.Profile, view view, function *flame.Function) []*flame.Tree {
	switch view {
	case topDownGraph, topDownTree:
		return []*flame.Tree{profile.TopDown()}
	case bottomUpGraph, bottomUpTree:
		return []*flame.Tree{profile.BottomUp()}
	default:
		if function == nil || !profile.Has(*function) {
			hottest, _ := profile.Hottest()
			function = &hottest
		}
		return []*flame.Tree{profile.Callers(*function), profile.Callees(*function)}
	}
}

// show gives the view's widgets their trees, and takes the others' away.
func (p *Panel) show(shown []searched) {
	var graph, outline, callers, callees searched
	switch {
	case len(shown) == 2:
		callers, callees = shown[0], shown[1]
		name, amount := callers.tree.Frame(0).Name, callers.tree.Amount(callers.tree.Nodes[0].Total)
		p.sideTitles[0].SetText(kit.Line("Callers of " + name))
		p.sideTitles[1].SetText(kit.Line("Its callees, in " + amount))
	case len(shown) == 0:
	case p.View == topDownTree || p.View == bottomUpTree:
		outline = shown[0]
	default:
		graph = shown[0]
	}
	p.Graph.Set(graph.tree, graph.matches)
	p.Outline.set(outline)
	p.Callers.Set(callers.tree, callers.matches)
	p.Callees.Set(callees.tree, callees.matches)
	// An empty graph stays, to keep the keyboard.
	kit.SetVisible(p.Graph, graph.tree != nil || len(shown) == 0)
	kit.SetVisible(p.Outline.Widget, outline.tree != nil)
	kit.SetVisible(p.sides, callers.tree != nil)
	kit.SetVisible(p.hint, len(shown) == 0)
	var shares []string
	for _, one := range shown {
		if one.matches != nil {
			shares = append(shares, flame.Share(one.matches.Weight.Value, one.tree.Total.Value))
		}
	}
	if p.matched.Text = ""; len(shares) > 0 {
		p.matched.Text = strings.Join(shares, " and ") + " matched"
	}
	p.content.Refresh()
}

func (p *Panel) showAround(function flame.Function) {
	p.function, p.View, p.Views.Selected = &function, around, viewTitles[around]
	p.Views.Refresh()
	p.arrange(nil)
}

// choose describes a node and marks its times, or for a negative one takes that back.
func (p *Panel) choose(tree *flame.Tree, node int32) {
	if p.timing.Cancel(); node < 0 {
		p.status.SetText(kit.Line(p.heading))
		p.mark("", nil)
		return
	}
	p.function = new(tree.Frame(node).Function)
	p.status.SetText(kit.Line(strings.Join(tree.Describe(node), "  ·  ")))
	p.timing.Start(func(ctx context.Context, show func(func())) {
		times, err := tree.Times(ctx, node)
		show(func() {
			if ctx.Err() == nil && err != nil {
				p.host.Say("The frame's times cannot be read: " + err.Error())
			} else if ctx.Err() == nil {
				p.mark(tree.Frame(node).Name, times)
			}
		})
	})
}

// mark gives each stream that has some of a frame's times a lane of them.
func (p *Panel) mark(name string, times []flame.Occurrence) {
	drawn := 0
	for _, e := range p.host.Workspace().Shown() {
		source, offset := e.Source, e.Offset
		if !slices.ContainsFunc(times, func(o flame.Occurrence) bool { return o.Stream == source }) {
			continue
		}
		p.host.Draw(Name+strconv.Itoa(drawn), e, func(s plugins.Stream) error {
			lane, kind := s.Lane(plugins.LaneSpec{Name: "in " + kit.Name(name)}), s.Kind(plugins.Style{Name: name, Color: flame.MatchColor})
			end := model.MinTime
			for _, o := range times {
				// Where several tasks are in it at once, one row shows that any is.
				if from := max(o.From, end); o.Stream == source && from <= o.To {
					lane.Add(plugins.Span{Start: from - offset, End: o.To - offset, Kind: kind})
					end = o.To
				}
			}
			return nil
		})
		drawn++
	}
	for i := drawn; i < p.marked; i++ {
		p.host.Draw(Name+strconv.Itoa(i), nil, nil)
	}
	p.marked = drawn
}
