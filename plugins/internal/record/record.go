// Package record is the vocabulary between extracting and folding: what an event
// means, whichever format and dialect it came in.
package record

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// Record is one fact of an event. It holds no pointer, so batches cost the collector nothing.
type Record struct {
	Time model.Time
	// What these hold depends on the kind.
	A, B int64
	// PID is the task that had the CPU.
	PID, Task   model.PID
	Name, Track table.TextID
	CPU         int32
	Kind        Kind
	// Context is set for the kinds that can come from an interrupt.
	Context Context
	Mode    uint8
	// ByTracer is set for a wakeup tracer's own switch or wakeup. The scheduler's event may be there too.
	ByTracer bool
}

// Batch is the records of one block, in order.
type Batch struct {
	Records []Record
	Kinds   Kinds
	// Span covers all the block's events.
	Span model.Span
}

// Kind says what a record tells, and what its fields hold.
type Kind uint8

// The kinds.
const (
	// Seen is any other event of a task that the event before did not leave running.
	Seen Kind = iota
	// Switch gives the CPU to Task. A and B are the old and the new task's priorities, and Mode a [Leaving].
	Switch
	// Waking, Wakeup and WakeupNew are of Task. A is its priority and B its CPU, or [table.Null].
	Waking
	Wakeup
	WakeupNew
	// Migrate moves Task from CPU A to CPU B.
	Migrate
	// Fork makes Task.
	Fork
	// Exec is by the thread that was Task before.
	Exec
	Exit
	// SetPriority gives Task priority A.
	SetPriority

	// These enter and leave a handler of a device's line, of one of the CPU's own
	// vectors, or of a softirq. A is the same at both ends, and an entry has a Name.
	LineEnter
	LineExit
	VectorEnter
	VectorExit
	SoftEnter
	SoftExit
	// NetRaise asks for the softirq that receives packets.
	NetRaise

	// TimerStart sets hrtimer A for time B. TimerEnter runs it at time B, with its
	// function's Name. Those times are on the timer's own clock; B can be [table.Null].
	TimerStart
	TimerEnter
	TimerExit

	// These are of the request for device A from sector B. Task holds its number of sectors, and Name its kind.
	BlockInsert
	BlockIssue
	BlockComplete
	// NetSend and NetReceive are of packet A, on the device with a Name.
	NetSend
	NetReceive
	// These are of work item A, with its function's Name.
	WorkQueue
	WorkStart
	WorkEnd
	// LockBegin and LockEnd are a wait for lock A, of a type with a Name.
	LockBegin
	LockEnd
	// BinderSend is a binder transaction for thread Task, or 0 for any of process A. Mode is 1 for a reply.
	BinderSend
	// BlockedIn gives the function with a Name that Task is blocked in. Mode is 1 if it waits for I/O.
	BlockedIn

	// CallEnter and CallExit are of the system call with number A, or -1, and with a Name
	// unless the event tells only the number. An entry has its first argument in B, its
	// second and third in Task and Track, and a [Width] in Mode. An exit has its result in B.
	CallEnter
	CallExit
	// FuncEnter and FuncExit are of the function with a Name at depth A, or [table.Null].
	// An exit has the length that the tracer measured in B, or [table.Null], and the
	// low bits of its own time of the entry in Track.
	FuncEnter
	FuncExit

	// These are of a slice with a Name, in category B or none. With Mode [OwnStack] they
	// are the thread's own. Otherwise process Task has them, on Track if that is set, and A
	// tells an end's begin. A Slice is whole, and its length is in A.
	SliceBegin
	SliceEnd
	Slice
	Instant
	// Level gives process Task's counter with a Name the [table.FloatCell] A.
	Level
	// Frequency and Noise give a counter of CPU B the [table.FloatCell] A. Noise has a Name.
	Frequency
	Noise
	// Idle puts CPU B in idle state A, or takes it out for -1.
	Idle

	// Interference is a time A that a noise tracer's thread lost, to task Task or to the handler with a Name. Mode is a [Noisemaker].
	Interference
	// IRQsOff and IRQsOn turn a CPU's interrupts off and on.
	IRQsOff
	IRQsOn

	// GuestEnter and GuestExit are of vCPU A, or [table.Null]. An exit has its reason's Name.
	GuestEnter
	GuestExit

	// Owner is an event that a stack may be for, at time A, with the digest B. If it is a switch
	// or a wakeup, Mode is that kind and Task the woken task. One that carries its own stack has the frames in Name.
	Owner
	// Stack follows its owner. Name holds its frames, and Mode is 1 for a user stack.
	Stack
	// Sample has its frames in Name, its event's name in Track and its weight in A. Mode can be [OffCPU].
	Sample

	// KindCount is the number of kinds.
	KindCount
)

// Kinds is a set of kinds.
type Kinds uint64

// Of returns the set of some kinds.
func Of(kinds ...Kind) (set Kinds) {
	for _, kind := range kinds {
		set |= 1 << kind
	}
	return set
}

// Has reports whether a kind is in the set.
func (set Kinds) Has(kind Kind) bool { return set&(1<<kind) != 0 }

// Some sets of kinds.
const (
	All      Kinds = 1<<KindCount - 1
	Wakes    Kinds = 1<<Waking | 1<<Wakeup | 1<<WakeupNew
	Handlers Kinds = 1<<LineEnter | 1<<VectorEnter | 1<<SoftEnter
)

// Context is where an event was recorded.
type Context uint8

// The contexts. The innermost one counts, and an NMI is an interrupt.
const (
	UnknownContext Context = iota
	InTask
	InSoftIRQ
	InIRQ
)

// Leaving is why a task leaves its CPU.
type Leaving = uint8

// The reasons.
const (
	Preempted Leaving = iota
	Sleeps
	Blocks
	Dies
	// DiesOrSleeps is a state whose number means death on some kernels only.
	DiesOrSleeps
)

// Width is what a system call's arguments tell of the program that made it.
type Width = uint8

// The widths.
const (
	AnyWidth Width = iota
	// Wide has an argument of more than 32 bits.
	Wide
	// Narrow has none, and an address where a 32-bit program has its stack and libraries.
	Narrow
)

// Noisemaker is what interferes with a noise tracer.
type Noisemaker = uint8

// The noisemakers. AnyNoise is a whole stretch of noise, which the others may be parts of.
const (
	NMINoise Noisemaker = iota
	IRQNoise
	SoftIRQNoise
	ThreadNoise
	AnyNoise
)

// The modes of slices, besides that of atrace's async ones.
const (
	// OwnStack is a thread's own.
	OwnStack = iota + 1
	// OwnTrack has a track that no other process shares, whichever its events are by.
	OwnTrack
)
