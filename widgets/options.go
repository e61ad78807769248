package widgets

import (
	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
)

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
