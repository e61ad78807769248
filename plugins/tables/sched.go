package tables

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// Thread is one life of a pid. Its series is the pid's.
type Thread struct {
	Start, End model.Time
	PID        model.PID
	// Life counts the earlier lives of the pid in the trace.
	Life int
	// Parent forked it at Start, or is [model.NoPID].
	Parent model.PID
}

func (n namer) threads() *table.Schema {
	return &table.Schema{Name: "thread", About: "one life of a pid, as far as the trace has it", Key: "pid", Columns: []table.Column{
		tsColumn, durColumn, pidColumn, n.tgid(), n.comm(), lifeColumn, number("parent_pid", "the thread that forked it at ts"),
	}}
}

var (
	lifeColumn     = number("life", "the number of earlier threads with its pid")
	priorityColumn = number("prio", "the kernel's number for its priority: the lower, the more urgent")
)

// AppendTo adds the row to a series.
func (t *Thread) AppendTo(to *table.Appender) {
	to.Append(int64(t.Start), int64(t.End-t.Start), int64(t.PID), int64(t.Life), orNull(t.Parent))
}

// ThreadOf unpacks a row.
func ThreadOf(r table.Row) Thread {
	return Thread{r.Start(), r.End(), model.PID(r[2]), int(r[3]), pidOf(r[4])}
}

// CPUSlice is a task on a CPU, the idle task too. Its series is the CPU's.
type CPUSlice struct {
	Start, End    model.Time
	PID           model.PID
	CPU, Priority int
}

func (n namer) cpuSlices() *table.Schema {
	return &table.Schema{Name: "cpu_slice", About: "a task on a CPU, with the interrupts in that time", Key: "cpu", Columns: []table.Column{
		tsColumn, durColumn, pidColumn, n.comm(), number("cpu", "the CPU"), priorityColumn,
	}}
}

// AppendTo adds the row to a series.
func (s *CPUSlice) AppendTo(to *table.Appender) {
	to.Append(int64(s.Start), int64(s.End-s.Start), int64(s.PID), int64(s.CPU), priorityCell(s.Priority))
}

// CPUSliceOf unpacks a row.
func CPUSliceOf(r table.Row) CPUSlice {
	return CPUSlice{r.Start(), r.End(), model.PID(r[2]), int(r[3]), priorityOf(r[4])}
}

// State is what a task is doing.
type State uint8

// The states.
const (
	Unknown State = iota
	Running
	// Runnable is woken and not yet running, and Preempted is switched out while it could have gone on.
	Runnable
	Preempted
	Sleeping
	// Blocked is an uninterruptible sleep.
	Blocked
)

var stateNames = []string{"unknown", "running", "runnable", "preempted", "sleeping", "blocked"}

// String returns the state as the table has it.
func (s State) String() string { return stateNames[s] }

// Waker is where a wakeup was set off: at sched_waking, where the stream has that.
type Waker struct {
	Time model.Time
	CPU  int
	// PID had the CPU. Unless Context is [InTask], it had no part in the wakeup.
	PID     model.PID
	Context Context
}

// NoWaker is that of a wakeup that the trace does not tell of.
var NoWaker = Waker{CPU: NoCPU, PID: model.NoPID}

// Known reports whether the trace tells of it.
func (w Waker) Known() bool { return w.CPU != NoCPU }

var wakerColumns = []table.Column{
	number("waker_pid", "the thread that had the waking CPU; it is the waker only if wake_context is task"),
	oneOf("wake_context", "where the wakeup was set off: task, softirq, irq or unknown", contextNames),
	hidden("waker_cpu"), hidden("waker_lead"),
}

func (w *Waker) cells(woken model.Time) (pid, context, cpu, lead int64) {
	if !w.Known() {
		return table.Null, table.Null, table.Null, 0
	}
	return orNull(w.PID), int64(w.Context), int64(w.CPU), int64(woken - w.Time)
}

func wakerOf(cells []int64, woken model.Time) Waker {
	if cells[2] == table.Null {
		return NoWaker
	}
	return Waker{woken - model.Time(cells[3]), int(cells[2]), pidOf(cells[0]), Context(cells[1])}
}

// StateSpan is a task in one state. Its series is the pid's.
type StateSpan struct {
	Start, End model.Time
	PID        model.PID
	State      State
	// CPU is the one that it runs on, or whose queue it joined.
	CPU, Priority, Life int
	// Waker ended it, if a wakeup did.
	Waker Waker
}

func (n namer) states() *table.Schema {
	return &table.Schema{
		Name: "thread_state", About: "a task in one state, and the wakeup that ended it", Key: "pid",
		Columns: append([]table.Column{
			tsColumn, durColumn, pidColumn, n.comm(),
			oneOf("state", "running, runnable, preempted, sleeping, blocked or unknown", stateNames),
			number("cpu", "the CPU that it runs on, or whose run queue it joined"), priorityColumn, lifeColumn,
		}, wakerColumns...),
		Look: func(r table.Row) table.Look {
			return table.Look{Kind: uint32(r[3]), Value: max(r[4], 0), Faint: State(r[3]) == Sleeping || State(r[3]) == Unknown}
		},
	}
}

// AppendTo adds the row to a series.
func (s *StateSpan) AppendTo(to *table.Appender) {
	pid, context, cpu, lead := s.Waker.cells(s.End)
	to.Append(int64(s.Start), int64(s.End-s.Start), int64(s.PID), int64(s.State), orNull(s.CPU), priorityCell(s.Priority), int64(s.Life), pid, context, cpu, lead)
}

// StateOf unpacks a row.
func StateOf(r table.Row) StateSpan {
	return StateSpan{r.Start(), r.End(), model.PID(r[2]), State(r[3]), cpuOf(r[4]), priorityOf(r[5]), int(r[6]), wakerOf(r[7:], r.End())}
}

// Wait is the time from a task's wakeup to its next switch in. Its series is the pid's.
type Wait struct {
	Woken, Ran model.Time
	PID        model.PID
	// CPU is the one that it ran on, and Target the one that it was woken for.
	CPU, Target    int
	Priority, Life int
	Waker          Waker
}

func (n namer) waits() *table.Schema {
	return &table.Schema{
		Name: "wait", About: "a wakeup until the switch in", Key: "pid",
		Columns: append([]table.Column{
			tsColumn, durColumn, pidColumn, n.comm(), number("cpu", "the CPU that it got"),
			number("target_cpu", "the CPU that it was woken for"), priorityColumn, lifeColumn,
		}, wakerColumns...),
	}
}

// AppendTo adds the row to a series.
func (w *Wait) AppendTo(to *table.Appender) {
	pid, context, cpu, lead := w.Waker.cells(w.Woken)
	to.Append(int64(w.Woken), int64(w.Ran-w.Woken), int64(w.PID), int64(w.CPU), orNull(w.Target), priorityCell(w.Priority), int64(w.Life), pid, context, cpu, lead)
}

// WaitOf unpacks a row.
func WaitOf(r table.Row) Wait {
	return Wait{r.Start(), r.End(), model.PID(r[2]), int(r[3]), cpuOf(r[4]), priorityOf(r[5]), int(r[6]), wakerOf(r[7:], r.Start())}
}

// RunQueue is a time in which tasks wait for a CPU. Its series is the CPU's.
type RunQueue struct {
	Start, End   model.Time
	CPU, Waiting int
}

var runQueues = &table.Schema{
	Name: "run_queue", About: "a time in which tasks wait for a CPU", Key: "cpu", Levels: true,
	Columns: []table.Column{tsColumn, durColumn, number("cpu", "the CPU"), number("waiting", "how many, besides the one that runs")},
	Look:    func(r table.Row) table.Look { return table.Look{Value: table.FloatCell(float64(r[3]))} },
}

// AppendTo adds the row to a series.
func (q *RunQueue) AppendTo(to *table.Appender) {
	to.Append(int64(q.Start), int64(q.End-q.Start), int64(q.CPU), int64(q.Waiting))
}

// Gap is a [model.Gap] within the stream's own times. Its series is its CPU's.
type Gap struct {
	Start, End model.Time
	// CPU can be [model.AllCPUs].
	CPU    int
	Reason model.GapReason
}

var gaps = &table.Schema{
	Name: "gap", About: "a stretch of a CPU whose events cannot be trusted to be whole",
	Columns: []table.Column{
		tsColumn, durColumn, number("cpu", "the CPU, or none for all"),
		oneOf("reason", "lost, damage, cut short, left out, wrapped, clock step, filtered or contradiction", reasonNames()),
	},
	Look: func(r table.Row) table.Look { return table.Look{Kind: uint32(r[3])} },
}

func reasonNames() (names []string) {
	for reason := range model.GapContradiction + 1 {
		names = append(names, reason.String())
	}
	return names
}

// AppendTo adds the row to a series.
func (g *Gap) AppendTo(to *table.Appender) {
	to.Append(int64(g.Start), int64(g.End-g.Start), orNull(g.CPU), int64(g.Reason))
}

// GapOf unpacks a row.
func GapOf(r table.Row) Gap { return Gap{r.Start(), r.End(), cpuOf(r[2]), model.GapReason(r[3])} }
