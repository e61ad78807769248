// Package search is the search bar, and the way from one hit to the next.
package search

import (
	"context"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/bars"
	"github.com/tracefin/tracefin/widgets/internal/control/cursor"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/panels/events"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// Searcher is where the user is among a search's hits.
type Searcher struct {
	Bar *bars.SearchBar

	tab    *tab.Tab
	w      *workspace.Workspace
	cursor *cursor.Cursor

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

// New takes what gives the keyboard back when the user leaves the bar.
func New(t *tab.Tab, c *cursor.Cursor, leave func()) *Searcher {
	s := &Searcher{tab: t, w: t.Workspace, cursor: c, stepping: t.Workers.Worker()}
	s.Bar = bars.NewSearchBar(bars.SearchActions{Find: s.Find, Leave: leave})
	return s
}

// Release lets go of the trace.
func (s *Searcher) Release() { s.at = workspace.Step{} }

// Commands adds those of the search.
func (s *Searcher) Commands(l *menu.Commands) {
	l.Add("Find…", "Ctrl+F", s.start)
	l.Add("Next Hit", "N F3", func() { s.findAgain(false) })
	l.Add("Previous Hit", "Shift+N Shift+F3", func() { s.findAgain(true) })
	l.Add("End the Search", "", func() { s.Bar.Entry.SetText("") })
}

// Update follows the selection, which may have left the hit.
func (s *Searcher) Update(changes panel.Change) {
	if changes.Has(panel.Selected) {
		s.Bar.SetCount(s.hitCount(s.w.Hits))
	}
}

// Cancel ends the search if it is what is being indexed, and reports whether it was.
func (s *Searcher) Cancel() bool {
	stage, busy := s.w.Busy()
	if !busy || stage.View != s.w.Hits {
		return false
	}
	s.Find(workspace.Search{}, false)
	return true
}

// Find starts a search if it is a new one, and goes to its next hit.
func (s *Searcher) Find(search workspace.Search, backwards bool) {
	if err := search.Check(); err != nil {
		s.tab.Status.Say(err.Error())
		return
	}
	isNew := search != s.w.Search
	s.tab.Status.Say("")
	if s.wanted = nil; search.Text != "" {
		s.tab.Dock.Show(events.Name)
		s.wanted = &hitStep{backwards: backwards, stay: isNew}
	}
	if isNew {
		s.at = workspace.Step{}
		s.tab.Edit(func(w *workspace.Workspace) { w.Search = search })
	}
	s.Continue()
}

func (s *Searcher) findAgain(backwards bool) {
	if search := s.Bar.Search(); search.Text != "" {
		s.Find(search, backwards)
	} else {
		s.start()
	}
}

func (s *Searcher) start() {
	s.tab.Window.Canvas().Focus(s.Bar.Entry)
	s.Bar.Entry.SelectAll()
}

// Continue shows the count so far, and takes the step that is waiting.
func (s *Searcher) Continue() {
	hits, wanted, from := s.w.Hits, s.wanted, s.w.Selected
	if s.Bar.SetCount(s.hitCount(hits)); hits == nil || wanted == nil {
		return
	}
	s.stepping.Start(func(_ context.Context, show func(func())) {
		step := workspace.NextHit(hits, from, wanted.backwards, wanted.stay)
		show(func() {
			if step.Waiting || s.wanted != wanted || s.w.Hits != hits {
				return
			}
			s.wanted, s.at, s.atHits = nil, step, s.w.Merged.Numbering
			if step.Row != nil {
				s.cursor.SelectRow(*step.Row, nil)
			}
			s.Bar.SetCount(s.hitCount(hits))
		})
	})
}

func (s *Searcher) hitCount(hits *stream.View) string {
	if hits == nil {
		return ""
	}
	totals, at, selected := hits.Totals(), s.at, s.w.Selected
	count := totals.Events + totals.Losses
	text := describe.Count(count, "hit")
	if at.Row != nil && selected != nil && selected.Same(at.Row) && s.atHits == s.w.Merged.Numbering {
		text = humanize.Comma(at.Number+1) + " of " + humanize.Comma(count)
	}
	if hits.Progress() < 1 {
		return text + " so far"
	}
	return text
}
