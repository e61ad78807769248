// Package perfring records tracepoints and cpu-clock samples through
// perf_event_open. Start with [Open], which only Linux has.
//
// The kernel's records leave as pages of ftrace's ring buffer, so nothing
// downstream can tell the two sources apart. Each buffer has a ring on each CPU.
// Forks and renames go to rings of their own: the kernel counts a ring's losses
// in records of any kind, and the counts are to be of events.
package perfring

// Config is what to record.
type Config struct {
	Buffers []Buffer
	// CPUs must not be empty. Those that are offline are left out, with a note.
	CPUs []int
	// PIDs limits the recording to these processes, with their threads and future children.
	// A thread that does not lead its process stands for itself and its children alone.
	PIDs []int
	// Clock is one of ftrace's names, and perf if empty.
	Clock string
	// BufferBytes is the size of each ring, which is rounded up to a power of two.
	BufferBytes int64
	// SampleHz adds cpu-clock samples to the first buffer.
	SampleHz int
	// Stacks, if set, adds those of the samples and of sched_switch.
	Stacks *Stacks
	// Overwrite keeps the newest events for [Source.Snapshot], and drops the oldest.
	Overwrite bool
	// LongSize is that of the kernel, which may be wider than this program.
	LongSize int
}

// Buffer is a set of events that share their rings.
type Buffer struct {
	Name        string
	Tracepoints []Tracepoint
}

// Tracepoint is one of the kernel's events, as tracefs describes it.
type Tracepoint struct {
	// Name has the form SYSTEM:EVENT.
	Name string
	ID   int
	// Filter is evaluated by the kernel.
	Filter string
}
