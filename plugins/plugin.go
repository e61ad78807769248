// Package plugins is what a plugin is written against. docs/plugins.md is the guide.
//
// A [Plugin] attaches to each [Stream] apart, and says there what it wants: to see
// some events in order, to decorate some, or to add lanes, tables and commands.
// First its handlers run, on one goroutine, and may change its state and fill its
// lanes. Then its decorators, derived fields, tables and commands run on demand,
// from several goroutines at once, and must only read.
//
// A plugin can read the tables and the derived fields of those that come before it.
//
// Times are the stream's own, however the user has shifted it. Only tracefin
// implements this package's interfaces, and later releases may add to them.
package plugins

import (
	"context"
	"image/color"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// Plugin describes a plugin. It must not be changed once it is in use.
type Plugin struct {
	// Name is a short word by which the user switches it.
	Name string
	// About is one line on what it does.
	About string
	// File is the script that it came from, if it did.
	File string
	// Trusted promises that its handlers are quick and that all its functions
	// return. Such plugins are not watched. Those that follow one another share a pass
	// over the trace, so they cannot read what each other's handlers make.
	Trusted bool
	// Narrows promises that its reports pass their rows through [Narrow]. Otherwise, for a
	// report on a part of the trace, its handlers run again over only those events.
	Narrows bool
	// Params holds the user's values for [Stream.Param], by name.
	Params map[string]string
	// Attach is called once for each stream. An error switches the plugin off there.
	Attach func(s Stream) error
}

var registry struct {
	sync.Mutex
	plugins []*Plugin
}

// Register adds a plugin to the program. Call it before app.Main.
func Register(p *Plugin) {
	registry.Lock()
	defer registry.Unlock()
	registry.plugins = append(registry.plugins, p)
}

// Registered returns the plugins given to [Register].
func Registered() []*Plugin {
	registry.Lock()
	defer registry.Unlock()
	return slices.Clone(registry.plugins)
}

// Event is one event. Neither it nor the bytes of its fields may be kept after
// the call that it was passed to. Its ID may be, and tells it from every other.
type Event = stream.Row

// Source is a stream that can be read. Where a method takes events, that is a list
// of patterns parted by spaces, such as "sched_switch irq:* sys_enter_*".
type Source interface {
	Name() string
	Unit() model.Unit
	// Detail returns a fact that `tracefin info` lists, such as "kernel", or "".
	Detail(name string) string
	// Span returns the times from its first event to its last.
	Span() model.Span
	// Has reports whether any such event occurs in it.
	Has(events string) bool
	// TaskName returns what a task was called at a time.
	TaskName(pid model.PID, t model.Time) string
	// Process returns the tgid of a task at a time, or [model.NoPID].
	Process(pid model.PID, t model.Time) model.PID
	// AppendStack appends the frames that an event carries, the innermost first, with
	// the names that the stream's symbols give them.
	AppendStack(dst []model.Frame, e *Event) []model.Frame
	// Tables returns what the built-in analyses found in it. The first call waits for them.
	Tables() *tables.Set
	// FindTable returns a built-in table or nil. That of a [Stream] also finds the tables
	// of earlier plugins, and the rows so far of the plugin's own.
	FindTable(name string) *table.Table
	// ReplayRows passes a table's whole rows that touch a span to a function: series by
	// series, and each in the order that it was filled in.
	ReplayRows(ctx context.Context, from *table.Table, span model.Span, each func(table.Row)) error
	// Replay passes the events of a span to a function, in order. With no CPUs it
	// takes all, and it passes losses if the events name "lost_events". It is for
	// tables, commands and [Stream.OnEnd].
	Replay(ctx context.Context, span model.Span, cpus []int, events string, each func(e *Event)) error
}

// Stream is one stream, as one plugin has it. The methods that take a function
// belong in [Plugin.Attach]; Kind, Lane and Counter may also be called by handlers,
// and Table and Fold by a handler for the end.
type Stream interface {
	Source
	// Siblings returns the other streams of the same machine and clock.
	Siblings() []Source
	// Guests returns the streams of the virtual machines that ran on this one.
	Guests() []Guest

	// Param returns the value that the user gave a parameter, if any.
	Param(name string) (value string, given bool)
	// Derived returns a field that an earlier plugin derives for such events, if one does.
	Derived(e *Event, name string) (value model.Value, found bool)

	// On adds a handler for some events.
	On(events string, handle func(e *Event))
	// OnLoss adds a handler for the rows of the table "gap", and so waits for the built-in
	// analyses. It is called where each begins.
	OnLoss(handle func(loss Loss))
	// OnEnd adds a handler for the end.
	OnEnd(handle func(ctx context.Context, end model.Time))

	// Decorate changes how some events read. It runs only for rows that are shown
	// or searched.
	Decorate(events string, decorate func(e *Event) Decoration)
	// Derive gives some events one more field, which filters and searches see. The
	// zero Value leaves it out.
	Derive(events, name string, value func(e *Event) model.Value)
	// Fold leaves some events out of the window's list, for a plugin that shows
	// them as part of others.
	Fold(events string)

	// Kind declares a look for spans.
	Kind(style Style) Kind
	// Lane and Counter return the same one each time for the same name and owner.
	Lane(spec LaneSpec) Lane
	Counter(spec LaneSpec) Counter
	// Draw adds a lane that shows the rows of a table.
	Draw(drawing Drawing)

	// DeclareTable adds a table to the stream's, for its handlers to fill. It belongs in [Plugin.Attach].
	DeclareTable(spec TableSpec) (TableWriter, error)

	// Table offers a report, which is made when the user asks for it.
	Table(title string, build func(ctx context.Context) (Table, error))
	// Command offers something to do with an event or a point on the timeline.
	Command(name string, run func(ctx context.Context, target Target) (Answer, error))

	// Fail switches the plugin off for this stream, and shows why. Any of its
	// functions may call it. A panic does the same.
	Fail(err error)
}

// Guest is a stream of a virtual machine, on its host's clock.
type Guest struct {
	Source
	// CPUs tells which of the guest's CPUs each of the host's threads is.
	CPUs map[model.PID]int
}

// Loss is a time in which some of one CPU's events may be missing.
type Loss struct {
	CPU    int
	Reason model.GapReason
	// Span runs from the CPU's event before, or else the stream's start, to its next.
	Span model.Span
}

// Decoration is what a plugin makes of an event. The zero value changes nothing.
type Decoration struct {
	// Text, if set, stands in for the event's own.
	Text  string
	Notes []string
	// Color, unless it is transparent, tints the event's row.
	Color color.RGBA
}
