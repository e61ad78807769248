package widgets

import (
	"context"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/panels/events"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// searchState is where the user is among a search's hits.
type searchState struct {
	stepping *worker.Worker
	// wanted is a step that waits for the search to get further.
	wanted *hitStep
	// at is the hit that was gone to last, among the hits that there then were.
	at     workspace.Step
	atHits string
}

type hitStep struct {
	backwards, stay bool
}

// find starts a search if it is a new one, and goes to its next hit.
func (v *Viewer) find(search workspace.Search, backwards bool) {
	if err := search.Check(); err != nil {
		v.say(model.Printable(err.Error()))
		return
	}
	isNew := search != v.workspace.Search
	if v.search.wanted, v.notice = nil, ""; search.Text != "" {
		v.dock.Show(events.Name)
		v.search.wanted = &hitStep{backwards: backwards, stay: isNew}
	}
	if isNew {
		v.search.at = workspace.Step{}
		v.edit(func(w *workspace.Workspace) { w.Search = search })
	}
	v.continueSearch()
}

func (v *Viewer) findAgain(backwards bool) {
	if search := v.searchBar.Search(); search.Text != "" {
		v.find(search, backwards)
	} else {
		v.startSearch()
	}
}

func (v *Viewer) startSearch() {
	v.options.Window.Canvas().Focus(v.searchBar.Entry)
	v.searchBar.Entry.SelectAll()
}

// continueSearch shows the count so far, and takes the step that is waiting.
func (v *Viewer) continueSearch() {
	hits, wanted, from := v.workspace.Hits, v.search.wanted, v.workspace.Selected
	if v.searchBar.SetCount(v.hitCount(hits)); hits == nil || wanted == nil {
		return
	}
	v.search.stepping.Start(func(_ context.Context, show func(func())) {
		step := workspace.NextHit(hits, from, wanted.backwards, wanted.stay)
		show(func() {
			if step.Waiting || v.search.wanted != wanted || v.workspace.Hits != hits {
				return
			}
			v.search.wanted, v.search.at, v.search.atHits = nil, step, v.workspace.Merged.Numbering
			if step.Row != nil {
				v.selectRow(*step.Row, nil)
			}
			v.searchBar.SetCount(v.hitCount(hits))
		})
	})
}

func (v *Viewer) hitCount(hits *stream.View) string {
	if hits == nil {
		return ""
	}
	totals, at, selected := hits.Totals(), v.search.at, v.workspace.Selected
	count := totals.Events + totals.Losses
	text := describe.Count(count, "hit")
	if at.Row != nil && selected != nil && selected.Same(at.Row) && v.search.atHits == v.workspace.Merged.Numbering {
		text = humanize.Comma(at.Number+1) + " of " + humanize.Comma(count)
	}
	if hits.Progress() < 1 {
		return text + " so far"
	}
	return text
}
