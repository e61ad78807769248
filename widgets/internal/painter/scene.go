package painter

import (
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/state"
)

// Scene is what a timeline shows. Nothing changes it once it is being painted.
type Scene struct {
	Groups   []Group
	Unit     model.Unit
	Viewport Viewport
	// Scroll is the number of pixels of bands hidden above the plot.
	Scroll  int
	Palette Palette
	// Empty, if set, is said in place of the times.
	Empty string

	// WideGutter keeps the times of stacked timelines above each other when only
	// some have long labels.
	WideGutter bool

	Wording Wording

	// Overview is nil for a timeline without that strip.
	Overview *Overview
	Pins     []Pin
	Marks
}

// Pin is a time that the overview points out. Its label is printable.
type Pin struct {
	Time  model.Time
	Label string
}

// Marks are the times that the user has singled out.
type Marks struct {
	// Selected may belong to a stream that the scene does not show.
	Selected *stream.Row
	// Clicked is the span that was clicked last, until something else is selected.
	Clicked   *Picked
	A, B      *model.Time
	Bookmarks []state.Bookmark
}

// Group is one stream's header and lanes.
type Group struct {
	Stream *stream.Stream
	// Name is printable, and Color a number for [StreamColor].
	Name  string
	Color int
	// View holds the stream alone.
	View *stream.View
	// Others holds all the streams in their own times. If one of the same machine
	// and clock records task switches and this one does not, it tells who ran.
	Others    *stream.View
	Offset    model.Time
	Collapsed bool
	// Filtered is set if View hides events, and Excerpt if it is of a span only.
	Filtered, Excerpt bool
	Lanes             []Lane
	// Unshown counts the plugins' lanes that there was no room to show unasked.
	Unshown int
	// MoreProcesses counts those that are too idle to be listed.
	MoreProcesses int
	// ByName, if set, colours tasks by their names, since pids differ from run to run.
	ByName NameColors
	// Tables is the stream's, or nil.
	Tables *tables.Set
}

// Lane is one row of a group.
type Lane struct {
	state.Lane
	// Label is printable.
	Label string
	// Task is a task lane's view. A CPU lane draws from its group's.
	Task *stream.View
	// Made is what a plugin's lane shows, or a task's in place of its bars. Child is
	// set if that belongs to the lane above.
	Made  Made
	Child bool
	// Drawn is set for a lane that a panel has made.
	Drawn bool

	// Role is set among the processes. The lane that heads one has its pid as Number.
	Role Role
	// Threads holds the first lane of each thread of a [Process].
	Threads []Made
	// OfProcess is set for all the lanes of the list of processes.
	OfProcess bool
	// Indent counts the lanes that it lies under, besides the one of which it is a Child.
	Indent int
	// Fold, unless it is zero, names the lanes that the user can open under this one.
	Fold state.Lane
	Open bool
}

// Role says what a plugin's lane stands for among the processes.
type Role uint8

// The roles.
const (
	Ordinary Role = iota
	// Process sums up several threads.
	Process
	// Thread is the first lane of a thread, under its process or on its own.
	Thread
)

// Folds reports whether there are lanes to open under it.
func (l *Lane) Folds() bool { return l.Fold.Kind != "" }

// TaskID returns the task that a lane is about, if it is.
func (l *Lane) TaskID() (model.PID, bool) {
	if l.Kind == PluginLane && l.Role != Process {
		return l.Made.Owner.Task()
	}
	return model.PID(l.Number), l.Kind == state.TaskLane
}

// CPU returns the one that a lane is about, if it is.
func (l *Lane) CPU() (cpu int, ofCPU bool) {
	if l.Kind == PluginLane {
		return l.Made.Owner.CPU()
	}
	return l.Number, l.Kind == state.CPULane
}

// CPULane returns the lane of a CPU.
func CPULane(cpu int) Lane {
	return Lane{Lane: state.Lane{Kind: state.CPULane, Number: cpu}, Label: describe.CPU(cpu)}
}

// GroupsOf returns a group for each of a view's streams, with a lane for each CPU.
func GroupsOf(view *stream.View) []Group {
	var groups []Group
	for i, s := range view.Streams() {
		group := Group{Stream: s, Name: model.Printable(s.Name), Color: i, View: view.Only(s), Others: view}
		for _, lane := range group.View.Lanes() {
			group.Lanes = append(group.Lanes, CPULane(lane.CPU))
		}
		groups = append(groups, group)
	}
	return groups
}

// runsFrom returns the view that records the group's task switches, or nil.
func (g *Group) runsFrom() *stream.View {
	if g.View.Totals().Switches {
		return g.View
	}
	if teller := g.Others.SwitchesFor(g.Stream); teller != nil {
		return g.Others.Only(teller).Shift(g.Offset)
	}
	return nil
}

// laneOf returns the position of a CPU's lane in a view of one stream, or -1.
func laneOf(view *stream.View, cpu int) int {
	return slices.IndexFunc(view.Lanes(), func(lane stream.Lane) bool { return lane.CPU == cpu })
}
