package workspace

import (
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/state"
)

// firstTail is how much of a live capture is in sight until the user zooms.
const firstTail = 5e9

// tail keeps the timelines on the newest events.
type tail struct {
	// length is how much time is in sight.
	length model.Time
	// placed holds the view that each timeline was last given. One that has
	// another has been moved by the user.
	placed map[**state.Range]*state.Range
}

// StartFollowing has [Workspace.ShowNewest] keep a pane's present zoom.
func (w *Workspace) StartFollowing(pane *Pane) {
	w.tail = tail{length: firstTail, placed: map[**state.Range]*state.Range{}}
	if chosen := *w.rangeOf(pane); chosen != nil {
		w.tail.length = chosen.To - chosen.From
	}
}

// ShowNewest moves the timelines to the newest events. It reports false, and
// moves nothing, if the user has taken one of them away from there.
func (w *Workspace) ShowNewest() bool {
	for _, pane := range w.Panes {
		current := w.rangeOf(pane)
		switch placed, known := w.tail.placed[current]; {
		case !known || placed == *current:
		case *current == nil:
			w.tail.length = stream.MaxShift // The whole trace, however long it gets.
		case placed == nil || (*current).To < placed.To-(placed.To-placed.From)/25:
			return false
		default:
			w.tail.length = (*current).To - (*current).From
		}
	}
	for _, pane := range w.Panes {
		current, extent := w.rangeOf(pane), w.extent(pane)
		if *current = nil; !extent.Empty() && extent.Last-extent.First > w.tail.length {
			// The margin keeps the newest event off the edge.
			to := extent.Last + w.tail.length/100
			*current = &state.Range{From: to - w.tail.length, To: to}
		}
		w.tail.placed[current] = *current
	}
	return true
}

// ShowWhole gives each timeline its widest view.
func (w *Workspace) ShowWhole() {
	for _, pane := range w.Panes {
		*w.rangeOf(pane) = nil
	}
}

// Lacks reports whether a stream is none of the workspace's.
func (w *Workspace) Lacks(s *stream.Stream) bool { return !slices.Contains(w.base.Streams(), s) }

// Replace puts the streams of a view in place of those of the same names.
func (w *Workspace) Replace(fresh *stream.View) {
	base := w.base.Only(nil)
	for _, old := range w.base.Streams() {
		i := slices.IndexFunc(fresh.Streams(), func(s *stream.Stream) bool { return s.Name == old.Name })
		if i < 0 {
			base = base.Merge(w.base.Only(old))
			continue
		}
		e := w.EntryOf(old)
		e.Source, e.replaced, e.Results, e.Tables, e.tasks = fresh.Streams()[i], true, nil, nil, nil
		base = base.Merge(fresh.Only(e.Source))
	}
	w.base = base
}

// RepeatJobs returns the plugins that have run without fault, to run over what has come since.
func (w *Workspace) RepeatJobs() (jobs []engine.Job) {
	for _, e := range w.Shown() {
		job := w.JobOf(e)
		for _, r := range e.Working() {
			job.Plugins = append(job.Plugins, r.Plugin)
		}
		if len(job.Plugins) > 0 {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// Renew takes the results of [Workspace.RepeatJobs] in place of the older ones.
// While the streams still grow, filters and searches carry on with what they have
// seen of those, since starting again each time they would never finish.
func (w *Workspace) Renew(results engine.Results) {
	for _, r := range results {
		e := w.EntryOf(r.Stream)
		old := e.ResultOf(r.Plugin)
		if old == nil || old.Stream != r.Stream {
			continue
		}
		if e.Results = replaced(e.Results, old, r); w.Live && r.Decorates() {
			e.decorating = replaced(e.decorating, old, r)
		}
	}
}

func replaced(results engine.Results, old, fresh *engine.Result) engine.Results {
	results = slices.Clone(results)
	if i := slices.Index(results, old); i >= 0 {
		results[i] = fresh
	}
	return results
}
