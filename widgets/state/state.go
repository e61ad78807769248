// Package state describes how the user has arranged a trace on the screen: all
// that a session file keeps but the files' names. The zero [State] shows
// everything. Times are as shown, after each stream's offset.
package state

import (
	"encoding/json"

	"github.com/tracefin/tracefin/model"
)

// State is one tab's arrangement.
type State struct {
	// Streams holds the streams from the top down. One that is not listed comes
	// after them, with its defaults.
	Streams []Stream `json:"streams,omitempty"`
	Filters []Filter `json:"filters,omitempty"`

	MarkerA   *model.Time `json:"marker_a,omitempty"`
	MarkerB   *model.Time `json:"marker_b,omitempty"`
	Bookmarks []Bookmark  `json:"bookmarks,omitempty"`

	// View is the times in sight. Nil shows the whole trace.
	View *Range `json:"view,omitempty"`
	// Selected is the selected event, if any.
	Selected *Event `json:"selected,omitempty"`
	// Split gives each shown stream a timeline and a list of its own, and Free
	// lets them zoom and select apart from each other.
	Split bool `json:"split,omitempty"`
	Free  bool `json:"free,omitempty"`

	// Columns holds the list's columns that the user has changed.
	Columns []Column `json:"columns,omitempty"`
	Times   Times    `json:"times,omitempty"`

	Panels Panels `json:"panels,omitzero"`
}

// Panels is how the tabs below the timeline are arranged.
type Panels struct {
	// Open names the panel in front, and Beside one that stands right of it.
	Open      string `json:"open,omitempty"`
	Beside    string `json:"beside,omitempty"`
	Maximised bool   `json:"maximised,omitempty"`
	// Divider is the timeline's share of the height. Zero fits it to the lanes.
	Divider float64 `json:"divider,omitempty"`
	// States holds what each panel keeps for itself, by its name.
	States map[string]json.RawMessage `json:"states,omitempty"`
}

// StreamID names a stream across runs.
type StreamID struct {
	// File is a position among the open files.
	File int `json:"file"`
	// Name is "top" or the instance's name.
	Name string `json:"name"`
}

// Stream is how one stream is shown.
type Stream struct {
	StreamID
	// Offset is added to the stream's times.
	Offset    model.Time `json:"offset,omitempty"`
	Hidden    bool       `json:"hidden,omitempty"`
	Collapsed bool       `json:"collapsed,omitempty"`
	// Lanes holds the lanes from the top down. Nil stands for one for each CPU,
	// and an empty list for none.
	Lanes []Lane `json:"lanes,omitzero"`
	// Processes holds those that the user has put before the busiest, from the top down.
	Processes []Lane `json:"processes,omitempty"`
	// Folds holds the CPUs and processes that the user has opened or folded.
	Folds []Fold `json:"folds,omitempty"`
	// View is the times in sight in the stream's own timeline, while that is free.
	View *Range `json:"view,omitempty"`

	// PluginsOff names the plugins that are switched off for the stream.
	PluginsOff []string `json:"plugins_off,omitempty"`
	// ShownLanes and HiddenLanes name the plugins' lanes that the user has asked for
	// or turned away: PLUGIN/LANE, then "/cpu N", "/task PID" or "/*" if it has an owner.
	ShownLanes  []string `json:"shown_lanes,omitempty"`
	HiddenLanes []string `json:"hidden_lanes,omitempty"`
	Tools       []Tool   `json:"tools,omitempty"`
}

// ToolKind says what a tool does.
type ToolKind string

// The kinds of tool. Package plugins/tools describes them.
const (
	PlotTool    ToolKind = "plot"
	CountTool   ToolKind = "count"
	MeasureTool ToolKind = "measure"
	ExtractTool ToolKind = "extract"
)

// Tool is an analysis that was set up with no code.
type Tool struct {
	Kind ToolKind `json:"kind"`
	// Event and EndEvent are full names, such as "sched:sched_switch".
	Event    string `json:"event"`
	Field    string `json:"field,omitempty"`
	EndEvent string `json:"end_event,omitempty"`
	EndField string `json:"end_field,omitempty"`
	Pattern  string `json:"pattern,omitempty"`
}

// LaneKind says what a lane follows.
type LaneKind string

// The kinds of lane.
const (
	CPULane  LaneKind = "cpu"
	TaskLane LaneKind = "task"
	// ProcessLane is only for [Stream.Processes] and [Stream.Folds].
	ProcessLane LaneKind = "process"
)

// Lane is one row of the timeline.
type Lane struct {
	Kind LaneKind `json:"kind"`
	// Number is the CPU's, or the task's pid.
	Number int `json:"number"`
	// Pinned keeps the lane above the others, whatever the scroll.
	Pinned bool `json:"pinned,omitempty"`
}

// Fold says whether the lanes under a CPU's or a process's show.
type Fold struct {
	Lane
	Open bool `json:"open"`
}

// Target says what a filter applies to.
type Target string

// The targets of a filter.
const (
	Both  Target = ""
	Graph Target = "graph"
	List  Target = "list"
)

// Filter is one condition that the events shown must meet.
type Filter struct {
	// Expression is in the filter language.
	Expression string `json:"expression"`
	// Label, if set, is shown in place of the expression.
	Label  string `json:"label,omitempty"`
	Target Target `json:"target,omitempty"`
	// Stream limits the filter to one stream. Nil applies it to all.
	Stream *StreamID `json:"stream,omitempty"`
}

// Bookmark is a named time.
type Bookmark struct {
	Time model.Time `json:"time"`
	Name string     `json:"name"`
	Note string     `json:"note,omitempty"`
}

// Range is the times from From to To, both included.
type Range struct {
	From model.Time `json:"from"`
	To   model.Time `json:"to"`
}

// Event names an event by where and when it happened.
type Event struct {
	Stream StreamID   `json:"stream"`
	CPU    int        `json:"cpu"`
	Time   model.Time `json:"time"`
}

// Column is one column of the event list.
type Column struct {
	// Name is one of row, stream, cpu, time, task, pid, flags, event and info.
	Name string `json:"name"`
	// Width is in points. Zero fits the column to its contents.
	Width  int  `json:"width,omitempty"`
	Hidden bool `json:"hidden,omitempty"`
}

// Times says how the list shows time.
type Times string

// The ways to show time.
const (
	Absolute      Times = ""
	SinceMarkerA  Times = "marker_a"
	SinceMarkerB  Times = "marker_b"
	SincePrevious Times = "previous"
)
