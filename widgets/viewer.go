// Package widgets shows traces in a window: timelines over event lists, with
// filters, search, markers and details. Start with [NewViewer].
//
// Nothing here decodes or paints on the UI thread. Workers do, and hand over
// finished images.
package widgets

import (
	"context"
	"image"
	"image/draw"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// Viewer is one tab: some streams on one axis of time. Its methods belong on
// the UI thread, but for [Viewer.Wait].
type Viewer struct {
	options Options
	// workspace is nil once the viewer is closed.
	workspace *workspace.Workspace
	panes     []*pane
	// active is the pane that commands act on.
	active *pane
	// restoring is a saved selection that the index has not reached yet.
	restoring *state.Event
	// editing is the filter that the filter box will replace, if any.
	editing *state.Filter
	// wantedLanes holds the tasks to give lanes once the trace has loaded.
	wantedLanes *Lanes
	// named is set if the trace had loaded, and so every task's name was known,
	// at the last rebuild.
	named bool
	// saved is the filler whose tables have been offered to the cache.
	saved *workspace.Filler
	saver *worker.Worker
	// visited holds the tasks whose lanes a table brought up, the latest last.
	visited []knownTask

	chrome
	jobs
	analysing
	live
	observer panel.Observer
	search   searchState

	workers  *worker.Group
	locating *worker.Worker
}

// Options configures a viewer. Only Window is needed.
type Options struct {
	// Window is where dialogs open.
	Window fyne.Window
	// Budget is a view of no streams, whose memory budget the viewer shares.
	Budget *stream.View
	// Plugins holds those that each stream has unless it is switched off there.
	Plugins []*plugins.Plugin
	// Cache, if set, is that of the files' trace.
	Cache engine.Cache
	// Live tells that the streams will grow: see [Viewer.Grow].
	Live bool
	// Preview tells that the streams are only the start of a trace. The viewer then has
	// a timeline and a list to move about in, and answers no questions.
	Preview bool
	// Post runs a function on the UI thread, in place of [fyne.Do].
	Post func(func())
	// Damage returns the faults in the files' headers.
	Damage func() []error
	// History returns the filters typed before, the latest first, and Remember
	// adds one.
	History  func() []string
	Remember func(filter string)
	// AskForSymbols lets the user say where the symbols of some files are.
	AskForSymbols func(missing []string)
	// Rearranged is called when the result of [Viewer.Commands] may have changed.
	Rearranged func()
}

func (o *Options) fillDefaults() {
	if o.Budget == nil {
		o.Budget = stream.NewView(nil, stream.Options{})
	}
	if o.Post == nil {
		o.Post = fyne.Do
	}
	if o.Damage == nil {
		o.Damage = func() []error { return nil }
	}
	if o.History == nil {
		o.History = func() []string { return nil }
	}
	if o.Remember == nil {
		o.Remember = func(string) {}
	}
	if o.AskForSymbols == nil {
		o.AskForSymbols = func([]string) {}
	}
	if o.Rearranged == nil {
		o.Rearranged = func() {}
	}
}

// File is the streams of one trace file, under their names within it.
type File struct {
	Path    string
	Streams []*stream.Stream
}

// NewViewer returns a viewer of some files, and starts to load them. The notes
// tell what of the saved arrangement does not fit them. Call [Viewer.Close] at
// the end.
func NewViewer(files []File, saved state.State, options Options) (viewer *Viewer, notes []string) {
	options.fillDefaults()
	v := &Viewer{options: options, workspace: workspace.New(options.Budget), workers: worker.NewGroup(options.Post), restoring: saved.Selected}
	for _, w := range []**worker.Worker{&v.locating, &v.indexing, &v.tasking, &v.search.stepping, &v.analyser, &v.saver, &v.grower, &v.repeater} {
		*w = v.workers.Worker()
	}
	for _, file := range files {
		v.workspace.Append(file.Path, file.Streams)
	}
	v.workspace.Live, v.workspace.Cache, v.workspace.OnFault = options.Live, options.Cache, v.tellFault
	v.workspace.Plugins, notes = options.Plugins, v.workspace.Restore(saved)
	v.buildChrome(saved)
	v.rebuild()
	if v.checkSlowly(); options.Live {
		v.SetFollowing(true)
	}
	return v, notes
}

// Append adds a file's streams to those shown.
func (v *Viewer) Append(file File) {
	v.workspace.Append(file.Path, file.Streams)
	v.rebuild()
	v.fitDivider()
}

// State returns the arrangement, for saving.
func (v *Viewer) State() state.State {
	saved := v.workspace.State()
	if saved.Selected == nil {
		saved.Selected = v.restoring
	}
	if saved.Panels = v.dock.State(); v.divider.Offset != v.fitted {
		saved.Panels.Divider = v.divider.Offset
	}
	return saved
}

// Content returns the object to put in the window.
func (v *Viewer) Content() fyne.CanvasObject { return v.content }

// Focus gives the keyboard to the panel in front.
func (v *Viewer) Focus() {
	stops := v.dock.Stops()
	if len(stops) == 0 {
		stops = []fyne.Focusable{v.active.timeline}
	} else if slices.ContainsFunc(v.panes, func(p *pane) bool { return stops[0] == p.list }) {
		stops = []fyne.Focusable{v.active.list}
	}
	v.options.Window.Canvas().Focus(stops[0])
}

// Picture returns a function that paints the timelines as they now are, one
// below the other. It may be called once, on any goroutine.
func (v *Viewer) Picture() func(context.Context) *image.RGBA {
	var painters []func(context.Context) (*image.RGBA, *painter.Frame)
	for _, p := range v.panes {
		if p.timeline.Frame() != nil {
			painters = append(painters, p.timeline.Picture())
		}
	}
	return func(ctx context.Context) *image.RGBA {
		whole := image.NewRGBA(image.Rectangle{})
		for _, paint := range painters {
			part, _ := paint(ctx)
			below := part.Rect.Add(image.Pt(0, whole.Rect.Max.Y))
			grown := image.NewRGBA(whole.Rect.Union(below))
			draw.Draw(grown, whole.Rect, whole, image.Point{}, draw.Src)
			draw.Draw(grown, below, part, image.Point{}, draw.Src)
			whole = grown
		}
		return whole
	}
}

// Close stops the work and lets go of the streams. Nothing else may be called
// after it, but for Wait.
func (v *Viewer) Close() {
	v.workers.Stop()
	for _, p := range v.panes {
		p.release()
	}
	v.dock.Release()
	v.details.Release()
	v.analysing, v.visited, v.waiting, v.saved = analysing{}, nil, nil, nil
	// The toolkit keeps old widgets for a minute, and they would keep the index.
	v.workspace, v.panes, v.active, v.observer, v.search = nil, nil, nil, panel.Observer{}, searchState{}
	v.options.Budget, v.options.Damage, v.options.Cache = nil, nil, nil
	v.chips.Set(nil)
}

// Wait returns once the workers of a closed viewer are done with the streams.
func (v *Viewer) Wait() { v.workers.Wait() }

// edit changes the arrangement and shows the result.
func (v *Viewer) edit(change func(*workspace.Workspace)) {
	change(v.workspace)
	v.rebuild()
}

// rebuild follows a change of the streams, lanes, filters or search.
func (v *Viewer) rebuild() {
	v.named = v.workspace.Base().Progress() == 1
	v.addWantedLanes()
	v.workspace.Rebuild()
	v.placePanes()
	v.showFilters()
	v.offerToAlign()
	v.showMarks()
	v.noteFaults()
	v.notify()
	v.startIndexing()
	v.startAnalysing()
	v.startSaving()
	v.options.Rearranged()
}

// refresh shows what has been indexed since the last call.
func (v *Viewer) refresh() {
	v.workspace.TakeTables()
	v.notify()
	for _, p := range v.panes {
		p.refresh()
	}
	v.streams.Refresh()
	v.showStatus()
	v.restoreSelection()
	v.continueSearch()
}
