package stream

import "github.com/tracefin/tracefin/model"

// Omissions is what a trace is known to lack before any of its blocks is decoded.
// The zero value lacks nothing.
type Omissions struct {
	// Gaps holds the stretches that the file's headers tell of, such as a CPU that
	// was left out. Gaps among a CPU's events are told by [Block.AddGap] instead.
	Gaps []model.Gap
	// ByTask is set if only some tasks were recorded or exported.
	ByTask bool
	// Tasks lists, in ascending order, the tasks whose events are all there in spite
	// of ByTask: their own, their wakeups, and the switches to them. It can be empty.
	Tasks []model.PID
	// Children is set if the tasks that those fork are whole too.
	Children bool
	// Filtered holds the full names of the event types of which only some events
	// were kept, such as "sched:sched_switch".
	Filtered []string
	// Times is set if the events' times are estimates, fit for their order only.
	Times bool
}
