// Package panel is what a tab below the timeline is written against. A [Panel] reads
// the shared workspace, and asks its [Host] for anything that changes it.
//
// All methods belong on the UI thread.
package panel

import (
	"context"
	"encoding/json"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/reportview"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// Kind describes a panel.
type Kind struct {
	// Name stands for it in a session, and Title on its tab.
	Name, Title string
	// Hint says what it shows, and Key, such as "Ctrl+J", brings it up.
	Hint, Key string
	// Eager has it updated even while it is out of sight.
	Eager bool
	New   func(Host) Panel
}

// Panel is the contents of one tab.
type Panel interface {
	Content() fyne.CanvasObject
	// Update is told what has changed since its last call, while the panel is in
	// sight or as it comes into sight. The first call has every change.
	Update(Change)
	// Stops returns the widgets that F6 goes through. The first gets the keyboard.
	Stops() []fyne.Focusable
	// Release drops all that refers to the trace, as the toolkit keeps old widgets for a minute.
	Release()
}

// Keeper is a panel with a state of its own, which sessions keep and Back returns to.
type Keeper interface {
	// State returns nil for the state that a panel starts in.
	State() json.RawMessage
	// Restore is followed by an update with every change. The state may be nil, or from a stranger's file.
	Restore(json.RawMessage)
}

// Copier is a widget whose text Ctrl+C copies while it has the keyboard.
type Copier interface {
	Text() string
}

// Host is the viewer, as its panels see it. Times are a stream's own, before its shift.
type Host interface {
	// Workspace holds the streams and their tables, the selection, the marked range
	// and the filters. Panels only read it.
	Workspace() *workspace.Workspace
	Window() fyne.Window

	// Workers makes workers that stop with the viewer.
	Workers() *worker.Group
	// Start runs some work on a worker in place of its last, with progress and Cancel in
	// the status bar. Unless it is cancelled, what it returns is run on the UI thread.
	Start(on *worker.Worker, doing string, work func(context.Context, stream.Progress) (done func()))
	// OnceAnalysed does something now, or else when the tables are filled and the plugins have run.
	OnceAnalysed(do func())

	// GoTo marks and frames a place, as one step of Back.
	GoTo(e *workspace.Entry, place plugins.Place)
	// Explain brings up the critical path of a question, as one step of Back. A finding's sentence can go with it.
	Explain(e *workspace.Entry, q why.Question, sentence string)
	Back()
	// Draw pins the lanes that attach makes, as a plugin would, at the top of the timeline,
	// in place of the last of that name. attach runs off the UI thread, and nil makes none.
	Draw(name string, e *workspace.Entry, attach func(plugins.Stream) error)
	// AskForSymbols lets the user say where the symbols of some files are.
	AskForSymbols(missing []string)
	// ShiftFile moves a stream in time, and the others of its file with it.
	ShiftFile(e *workspace.Entry, by model.Time)
	// SetPins replaces the pins on the strip above the timeline.
	SetPins([]workspace.Pin)

	// Show brings up a panel by its name, and InSight reports whether it is up.
	Show(name string)
	InSight(name string) bool
	// Say puts a sentence in the status bar.
	Say(sentence string)
	// TypedRune and TypedKey take the keys that a panel has no use for.
	TypedRune(rune)
	TypedKey(*fyne.KeyEvent)
}

// NewReport returns a widget for text and tables, whose unused keys go to the host.
func NewReport(host Host, chose func(plugins.Row)) *reportview.Widget {
	return reportview.New(reportview.Actions{Chose: chose, TypedRune: host.TypedRune, TypedKey: host.TypedKey}, host.Workers())
}
