// Package widgets shows traces in a window: timelines over event lists, with
// filters, search, markers and details. Start with [NewViewer].
//
// Nothing here decodes or paints on the UI thread. Workers do, and hand over
// finished images.
package widgets

import (
	"cmp"
	"context"
	"image"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/control/lanes"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/panels/diffpanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/events"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

// Viewer is one tab: some streams on one axis of time. It only connects its parts, which
// are the packages of internal/control and internal/panels. Its methods belong on the UI
// thread, but for [Viewer.Wait].
type Viewer struct {
	capture
	parts
}

// capture is what the window of a live capture asks of a viewer.
type capture interface {
	// Grow shows what the streams of a viewer with [Options.Live] have gained. A stream
	// that is new to it takes the place of the one of its name. The last call says so.
	Grow(streams []*stream.Stream, isLast bool)
	// Following reports whether the timelines and lists keep to the newest events,
	// and SetFollowing starts or ends that.
	Following() bool
	SetFollowing(following bool)
}

// Command is something that the user can ask for from a menu, a key or the palette.
type Command = menu.Command

// Lanes is a choice of lanes by number and name, as on a command line.
type Lanes = lanes.Choice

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
	w := workspace.New(options.Budget)
	for _, file := range files {
		w.Append(file.Path, file.Streams)
	}
	w.Live, w.Preview, w.Cache, w.Plugins = options.Live, options.Preview, options.Cache, options.Plugins
	notes = w.Restore(saved)
	v := &Viewer{}
	v.connect(w, saved, options)
	v.capture = v.follower
	v.rebuild()
	if v.loader.Watch(v.analyser.CheckFaults); options.Live {
		v.SetFollowing(true)
	}
	return v, notes
}

// Append adds a file's streams to those shown.
func (v *Viewer) Append(file File) {
	v.tab.Edit(func(w *workspace.Workspace) { w.Append(file.Path, file.Streams) })
	v.layout.FitDivider()
}

// Compare brings up the comparison of the first file with the last, and aligns their starts once those are known.
func (v *Viewer) Compare() {
	v.tab.Dock.Show(diffpanel.Name)
	v.layout.FavourPanels()
	v.analyser.OnceAnalysed(func() { v.tab.Edit((*workspace.Workspace).AlignFiles) })
}

// SetPlugins replaces the plugins that the streams can have. One that is the
// same pointer as before does not run again.
func (v *Viewer) SetPlugins(list []*plugins.Plugin) {
	v.tab.Edit(func(w *workspace.Workspace) { w.Plugins = list })
}

// ShowLanes shows only the chosen CPUs' lanes, if any are chosen, and adds the tasks' once the trace has loaded.
func (v *Viewer) ShowLanes(choice Lanes) { v.lanes.Show(choice) }

// State returns the arrangement, for saving.
func (v *Viewer) State() state.State {
	saved := v.tab.Workspace.State()
	saved.Selected, saved.Panels = cmp.Or(saved.Selected, v.cursor.Restoring), v.layout.State()
	return saved
}

// Content returns the object to put in the window.
func (v *Viewer) Content() fyne.CanvasObject { return v.tab.Content }

// Focus gives the keyboard to the panel in front.
func (v *Viewer) Focus() { v.layout.Focus() }

// TypedRune takes a character that was typed while no widget had the keyboard.
func (v *Viewer) TypedRune(key rune) { v.keys.TypedRune(key) }

// TypedKey takes a key that was pressed while no widget had the keyboard.
func (v *Viewer) TypedKey(event *fyne.KeyEvent) {
	if v.tab.Dock.InSight(events.Name) {
		v.panes.Active.List.TypedKey(event)
	} else {
		v.keys.TypedKey(event)
	}
}

// Picture returns a function that paints the timelines as they now are, one
// below the other. It may be called once, on any goroutine.
func (v *Viewer) Picture() func(context.Context) *image.RGBA { return v.panes.Picture() }

// StartJob runs some work off the UI thread, with its progress and a way to cancel
// it in the status bar. Closing the viewer cancels it too. Unless it is cancelled,
// what it returns is then run on the UI thread.
func (v *Viewer) StartJob(doing string, work func(context.Context, stream.Progress) (done func())) {
	v.tab.Status.Start(v.tab.Workers.Worker(), doing, work)
}

// Close stops the work and lets go of the streams, since the toolkit keeps old widgets
// for a minute. Nothing else may be called after it, but for Close and Wait.
func (v *Viewer) Close() {
	v.tab.Workers.Stop()
	v.filters.Chips.Set(nil)
	for _, part := range []interface{ Release() }{v.panes, v.navigator, v.search, v.damage, v.loader, v.analyser, v.follower, v.tab} {
		part.Release()
	}
}

// Wait returns once the workers of a closed viewer are done with the streams.
func (v *Viewer) Wait() { v.tab.Workers.Wait() }
