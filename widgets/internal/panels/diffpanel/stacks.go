package diffpanel

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/flame"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/flameview"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/panels/scope"
	"github.com/tracefin/tracefin/widgets/internal/worker"
)

const legend = "Red grew, blue shrank; striped is only after, dotted only before. A frame is as wide as both runs together. No change is tested against noise."

// stackChoices is what a session keeps of the graph.
type stackChoices struct {
	// Kind is "" for the first that both runs have.
	Kind     flame.Kind `json:"kind,omitempty"`
	BottomUp bool       `json:"bottom_up,omitempty"`
}

// Stacks is the differential flame graph of two runs.
type Stacks struct {
	Graph    *flameview.Graph
	Kinds    *widget.Select
	BottomUp *widget.Check
	Search   *kit.Entry

	host                   panel.Host
	bar, content           *fyne.Container
	matched, caption, hint *widget.Label
	missing                *kit.Button

	choices *stackChoices
	// sets holds the tables of the graph that is shown or being made, and asked its choices.
	sets  [2][]*tables.Set
	asked stackChoices
	// heading names the runs, and totals says what the graph measures.
	heading, totals string

	building, searching *worker.Worker
}

func newStacks(host panel.Host, choices *stackChoices) *Stacks {
	s := &Stacks{
		host: host, choices: choices, building: host.Workers().Worker(), searching: host.Workers().Worker(),
		matched: &widget.Label{}, caption: scope.NewCaption(), hint: &widget.Label{Wrapping: fyne.TextWrapWord, Importance: widget.LowImportance},
	}
	s.Search = flameview.NewSearch(func(string) { s.search() }, func() { host.Window().Canvas().Focus(s.Graph) })
	s.Graph = flameview.New(host, flameview.Actions{Chose: s.describe, Summary: s.summary, Search: s.Search})
	s.Kinds = &widget.Select{Options: flameview.KindTitles, PlaceHolder: flameview.KindTitles[2], OnChanged: func(title string) {
		choices.Kind = flameview.Kinds[slices.Index(flameview.KindTitles, title)]
		s.compare(s.sets, s.heading)
	}}
	s.BottomUp = widget.NewCheck("Bottom up", func(on bool) {
		choices.BottomUp = on
		s.compare(s.sets, s.heading)
	})
	s.missing = kit.NewButton("", theme.WarningIcon(), "List the files that have no symbols, and say where they are", func() {
		tree, _ := s.Graph.Selected()
		host.AskForSymbols(tree.Missing)
	})
	s.caption.Wrapping, s.caption.Truncation = fyne.TextWrapWord, fyne.TextTruncateOff
	s.bar = container.NewBorder(nil, nil, container.NewHBox(s.Kinds, s.BottomUp), s.matched, s.Search)
	s.content = container.NewBorder(nil, container.NewBorder(nil, nil, nil, container.NewCenter(s.missing), s.caption), nil, nil, container.NewStack(s.Graph, s.hint))
	return s
}

func (s *Stacks) release() {
	s.building.Cancel()
	s.sets = [2][]*tables.Set{}
	s.show(nil, "")
}

// compare makes the graph, unless it is the one that is shown.
func (s *Stacks) compare(sets [2][]*tables.Set, heading string) {
	if slices.Equal(sets[0], s.sets[0]) && slices.Equal(sets[1], s.sets[1]) && s.asked == *s.choices {
		return
	}
	asked := *s.choices
	s.sets, s.asked, s.heading = sets, asked, heading
	if !slices.Contains(flameview.Kinds, asked.Kind) {
		asked.Kind = sharedKind(sets)
	}
	s.Kinds.Selected, s.BottomUp.Checked = flameview.KindTitles[slices.Index(flameview.Kinds, asked.Kind)], asked.BottomUp
	s.show(nil, "No graph yet. If it was cancelled, Swap starts another.")
	s.host.Start(s.building, "merging stacks", func(ctx context.Context, progress stream.Progress) func() {
		tree, sentence := compareStacks(ctx, sets, asked, progress)
		return func() { s.show(tree, sentence) }
	})
}

func sharedKind(sets [2][]*tables.Set) flame.Kind {
	for _, kind := range flame.Kinds(sets[1]) {
		if kind.IsIn(sets[0]) {
			return kind
		}
	}
	return flame.Wait
}

// compareStacks returns the tree with what it measures, or else why there is none.
func compareStacks(ctx context.Context, sets [2][]*tables.Set, asked stackChoices, progress stream.Progress) (_ *flame.Tree, sentence string) {
	var profiles [2]*flame.Profile
	q := flame.Query{Kind: asked.Kind}
	// The earlier run is read second, so that its samples are of the same counter.
	for done, side := range []int{1, 0} {
		if !asked.Kind.IsIn(sets[side]) {
			return nil, fmt.Sprintf("The run %s has nothing for this graph: %s.", sideNames[side], asked.Kind.Advice())
		}
		profile, err := flame.Build(ctx, sets[side], q)
		if err != nil {
			return nil, "There is no graph: " + err.Error() + "."
		}
		if side == 0 && asked.Kind == flame.CPU && profile.Total.Value == 0 {
			return nil, "The run before has no samples of " + profiles[1].Event + ", so the two cannot be compared."
		}
		if profiles[side] = profile; asked.Kind == flame.CPU {
			q.Selections = []model.Selection{{Events: []string{profile.Event}}}
		}
		progress(float64(done+1) / 3)
	}
	both, err := flame.Compare(profiles[0], profiles[1])
	if err != nil {
		return nil, "There is no graph: " + err.Error() + "."
	}
	sentence = fmt.Sprintf("%s: %s before, %s after.", both.Title(), both.Unit.Format(both.Total.Before), both.Unit.Format(both.Total.Value))
	switch sentence = strings.Join(append([]string{sentence}, both.Notes...), " "); {
	case both.Total.Width() == 0:
		return nil, sentence
	case asked.BottomUp:
		return both.BottomUp(), sentence
	default:
		return both.TopDown(), sentence
	}
}

// show puts the sentence in place of a tree that is nil.
func (s *Stacks) show(tree *flame.Tree, sentence string) {
	s.totals, s.hint.Text, s.hint.Hidden, s.missing.Hidden = sentence, kit.Paragraphs(sentence), tree != nil, tree == nil || len(tree.Missing) == 0
	if tree != nil {
		s.missing.Text = "No symbols for " + describe.Count(int64(len(tree.Missing)), "file") + "…"
	}
	s.Graph.Set(tree, nil)
	s.describe(tree, -1)
	s.search()
	s.content.Refresh()
}

func (s *Stacks) summary() string { return s.heading + " " + s.totals }

// describe says what a node is, or for a negative one what the whole graph is.
func (s *Stacks) describe(tree *flame.Tree, node int32) {
	switch {
	case tree == nil:
		s.caption.SetText("")
	case node < 0:
		s.caption.SetText(kit.Line(s.summary()) + "\n" + legend)
	default:
		s.caption.SetText(kit.Line(strings.Join(tree.Describe(node), "  ·  ")) + "\n" + legend)
	}
}

func (s *Stacks) search() {
	tree, _ := s.Graph.Selected()
	text := s.Search.Text
	s.searching.Cancel()
	if s.matched.Text = ""; tree == nil || text == "" {
		s.Graph.Set(tree, nil)
		s.bar.Refresh()
		return
	}
	s.searching.Start(func(ctx context.Context, show func(func())) {
		matches := tree.Search(text)
		show(func() {
			if ctx.Err() == nil {
				s.matched.Text = flame.Share(matches.Weight.Before, tree.Total.Before) + " before, " + flame.Share(matches.Weight.Value, tree.Total.Value) + " after"
				s.Graph.Set(tree, matches)
				s.bar.Refresh()
			}
		})
	})
}
