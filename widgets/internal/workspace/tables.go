package workspace

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
)

// Filler fills the tables of all of a workspace's streams, and loads them in the same
// pass. It is safe for concurrent use.
type Filler struct {
	view     *stream.View
	analysis *engine.Analysis
	latest   atomic.Pointer[filled]
	restore  sync.Once

	// tallying guards the tallies, one for each stream.
	tallying sync.Mutex
	tallies  []tally
}

// filled is the tables as they were at one moment, or why there are none.
type filled struct {
	sets []*tables.Set
	// processes holds those of each set. It is nil while a run is still under way.
	processes [][]Process
	err       error
}

// Filler returns that of the present streams.
func (w *Workspace) Filler() *Filler {
	if w.filler == nil || w.filler.view != w.base {
		f := &Filler{view: w.base, analysis: engine.NewAnalysis(w.base), tallies: make([]tally, len(w.base.Streams()))}
		// A capture is indexed as it grows, which cannot wait for the analyses.
		f.analysis.Index = !w.Live
		if w.Cache != nil {
			f.analysis.Cache = unhurried{w.Cache}
		}
		f.analysis.Filling = func(sets []*tables.Set) { f.latest.Store(&filled{sets: sets}) }
		w.filler = f
	}
	w.filler.analysis.SetGrowing(w.Live)
	return w.filler
}

// Run fills the tables, or during a capture extends them. [Workspace.TakeTables] has
// the outcome. If ctx ends, another run carries on. progress may be nil.
func (f *Filler) Run(ctx context.Context, progress stream.Progress) {
	if cache := f.analysis.Cache; cache != nil {
		f.restore.Do(func() { cache.RestoreIndex(ctx, f.view) })
	}
	f.tallying.Lock()
	defer f.tallying.Unlock()
	sets, err := f.analysis.Run(ctx, progress)
	if last := f.latest.Load(); last.isComplete() && slices.Equal(last.sets, sets) && errors.Is(err, last.err) {
		return
	}
	made := &filled{sets: sets, processes: make([][]Process, len(sets))}
	for i := 0; i < len(sets) && err == nil; i++ {
		made.processes[i], err = f.tallies[i].processesOf(ctx, sets[i])
	}
	if err != nil {
		made = &filled{err: err}
	}
	if ctx.Err() == nil {
		f.latest.Store(made)
	}
}

// Save keeps the index and the tables in the cache, if there is one and they are worth it.
func (f *Filler) Save(ctx context.Context) {
	if f.analysis.Cache != nil {
		f.analysis.Cache.Save(ctx, f.view, f.analysis)
	}
}

// unhurried reads a cache to the end. A load is started anew at each change of the
// arrangement, and one that had given up on the cache would decode the whole trace.
type unhurried struct{ engine.Cache }

func (u unhurried) RestoreIndex(ctx context.Context, view *stream.View) bool {
	return u.Cache.RestoreIndex(context.WithoutCancel(ctx), view)
}

func (u unhurried) Tables(ctx context.Context, view *stream.View) *io.SectionReader {
	return u.Cache.Tables(context.WithoutCancel(ctx), view)
}

func (f *filled) isComplete() bool { return f != nil && (f.processes != nil || f.err != nil) }

// HasRun reports whether a run has come to its end.
func (f *Filler) HasRun() bool { return f.latest.Load().isComplete() }

// TakeTables gives the entries the latest tables.
func (w *Workspace) TakeTables() {
	latest := w.Filler().latest.Load()
	if latest == nil || latest == w.filled {
		return
	}
	w.filled, w.tablesVersion = latest, w.tablesVersion+1
	for _, e := range w.Entries {
		i := slices.IndexFunc(latest.sets, func(set *tables.Set) bool { return set.Stream == e.Source })
		if e.Tables, e.tasks = nil, nil; i >= 0 {
			if e.Tables = latest.sets[i]; latest.processes != nil {
				e.tasks = latest.processes[i]
			}
		}
	}
}

// TablesVersion changes whenever the entries' tables do.
func (w *Workspace) TablesVersion() int { return w.tablesVersion }

// TablesErr returns why the tables cannot be filled or read, such as a full disk, or nil.
func (w *Workspace) TablesErr() error {
	switch {
	case w.filled == nil:
		return nil
	case len(w.filled.sets) > 0:
		return w.filled.sets[0].Err()
	default:
		return w.filled.err
	}
}

// TablesFault returns that as a printable sentence, or "".
func (w *Workspace) TablesFault() string {
	if err := w.TablesErr(); err != nil {
		return model.Printable("The analysis has stopped, so there are no tables or findings: " + err.Error())
	}
	return ""
}

// TablesNote returns the printable sentence that must go with anything made from the
// shown streams' tables, or "" if they are whole.
func (w *Workspace) TablesNote() string {
	if fault := w.TablesFault(); fault != "" {
		return fault
	}
	for _, e := range w.Shown() {
		switch set := e.Tables; {
		case set == nil:
			return "The trace is still being analysed."
		case set.Growing:
			return "So far: the capture goes on."
		case set.Filling:
			return "Still analysing: this covers only the first " + e.Source.Unit.FormatDuration(max(set.Span.Last-set.Span.First, 0)) + "."
		}
	}
	return ""
}

// Analysed returns the shown streams that have tables.
func (w *Workspace) Analysed() []*Entry {
	return slices.DeleteFunc(w.Shown(), func(e *Entry) bool { return e.Tables == nil })
}

// Sets returns the tables of the shown streams that have them.
func (w *Workspace) Sets() (sets []*tables.Set) {
	for _, e := range w.Analysed() {
		sets = append(sets, e.Tables)
	}
	return sets
}
