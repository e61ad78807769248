package testsched

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Machine is a trace, and what really happened. Its lists are in the order in which
// their members began, unless they say otherwise.
type Machine struct {
	Stream *stream.Stream
	// Span runs from the first event to the last.
	Span model.Span
	// Settled is when each CPU has switched, and each of the first tasks has had a CPU.
	Settled model.Time
	Tasks   []*Task
	CPUs    []*CPU
	// Waits is in the order of the switches that end them.
	Waits    []Wait
	Slices   []*Slice
	Requests []*Request
}

// Task is one life of a pid.
type Task struct {
	PID  model.PID
	Comm string
	// Prio is the kernel's number: below 100 for FIFO, 120 for nice 0.
	Prio int
	// Parent is nil for a task that is older than the trace.
	Parent *Task
	// Born and Died are the ends of time if the trace has neither.
	Born, Died model.Time
	// States tile the life, as far as it lies within the trace.
	States []StateSpan

	machine *Machine
}

// State is what a task is doing, in the words of the manual.
type State string

// The states.
const (
	Running   State = "running"
	Runnable  State = "runnable"
	Preempted State = "preempted"
	Sleeping  State = "sleeping"
	Blocked   State = "blocked"
)

// StateSpan is a task in one state. A migration starts a new one.
type StateSpan struct {
	From, To model.Time
	State    State
	// CPU is where the task runs or is queued, or else where it last ran.
	CPU int
	// Wake is what ended a sleep, or nil.
	Wake *Wake
}

// Kind is a kind of cause, as "tracefin why" prints it.
type Kind string

// The kinds that the simulator can tell.
const (
	KindRunning   Kind = "running"
	KindPreempted Kind = "preempted"
	KindIRQ       Kind = "irq"
	KindSoftIRQ   Kind = "softirq"
	KindIdle      Kind = "idle"
	KindTimer     Kind = "timer"
	KindDisk      Kind = "disk"
	KindDevice    Kind = "device"
	KindUnknown   Kind = "unknown"
)

// Context is where code runs: in a task, or in the innermost handler.
type Context string

// The contexts.
const (
	InTask    Context = "task"
	InIRQ     Context = "irq"
	InSoftIRQ Context = "softirq"
)

// Wake is the end of a sleep, or the start of a new task.
type Wake struct {
	// Waking is the time of sched_waking, and Woken that of sched_wakeup. For a new
	// task both are that of sched_wakeup_new.
	Waking, Woken model.Time
	// WakerCPU is where sched_waking was recorded, and TargetCPU where the task was queued.
	WakerCPU, TargetCPU int
	// Waker is [model.NoPID] in a handler, and Handler is "" in a task.
	Waker   model.PID
	Context Context
	Handler string

	by    *Task
	item  *workItem
	cause cause
}

// cause is what a sleeper waited for, where that is no task.
type cause struct {
	kind Kind
	name string
}

// Wait runs from Woken to Ran.
type Wait struct {
	Wake
	PID  model.PID
	Comm string
	Prio int
	Ran  model.Time
	// CPU is where the task ran.
	CPU int
	// Holders add up to the wait. The longest is first.
	Holders []Holder
}

// Holder is what had one CPU during a wait, net of the handlers that interrupted it.
type Holder struct {
	Kind Kind
	Name string
	// PID is the task's, [model.Idle], or [model.NoPID] for a handler.
	PID  model.PID
	CPU  int
	Time model.Time
}

// CPU is what one CPU did.
type CPU struct {
	Number int
	// Slices tile the trace. Those of the idle task are among them.
	Slices   []CPUSlice
	Handlers []Handler

	// holders tile the trace with the innermost of the above.
	holders []holding
}

// CPUSlice is a task on a CPU, with the handlers that interrupt it.
type CPUSlice struct {
	From, To model.Time
	PID      model.PID
	Comm     string
	Prio     int
}

// Handler is one run of an interrupt's or a softirq's handler, with those nested in it.
type Handler struct {
	From, To model.Time
	// Kind is [KindIRQ] or [KindSoftIRQ].
	Kind Kind
	// Name is a device's as in "ahci", a vector's as in "local_timer", or a softirq's as in "BLOCK".
	Name string
	// Nested is set if it interrupted a softirq.
	Nested bool
}

// holding lasts until the next one.
type holding struct {
	from model.Time
	cause
	pid model.PID
}

// Slice is a marker or a system call.
type Slice struct {
	From, To model.Time
	PID      model.PID
	// Name is a marker's text, or a system call's name as in "read".
	Name    string
	Syscall bool
	// Depth counts the markers around it.
	Depth int
}

// Request is a read from a disk.
type Request struct {
	Inserted, Issued, Completed model.Time
	// Device is as in "8,0".
	Device          string
	Sector, Sectors int64
	PID             model.PID
}
