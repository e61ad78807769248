package tables

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// Request is a disk request, from its issue to its completion. Its series is a row of its device's [Lane].
type Request struct {
	Issued, Completed model.Time
	// PID inserted it, or else issued it.
	PID model.PID
	// Queued is the time from its insertion to its issue.
	Queued          model.Time
	Device, Kind    table.TextID
	Sector, Sectors int64
	// CPU completed it.
	CPU int
}

func (n namer) requests() *table.Schema {
	return &table.Schema{
		Name: "io", About: "a disk request, from its issue to its completion",
		Columns: []table.Column{
			tsColumn, durColumn, number("pid", "the thread that inserted it, or else issued it"), n.comm(),
			length("queued", "from its insertion to its issue; 0 if it was not queued, or that was not recorded"), text("device", "major,minor"),
			text("kind", "the kernel's letters, such as R, WS or FF"), number("sector", "the first"), number("sectors", "of 512 bytes"),
			number("cpu", "the CPU that completed it"),
		},
		Look: func(r table.Row) table.Look { return table.Look{Label: table.TextID(r[5]), Value: r[7]} },
	}
}

// AppendTo adds the row to a series.
func (q *Request) AppendTo(to *table.Appender) {
	to.Append(int64(q.Issued), int64(q.Completed-q.Issued), orNull(q.PID), int64(q.Queued), int64(q.Device), int64(q.Kind), q.Sector, q.Sectors, orNull(q.CPU))
}

// RequestOf unpacks a row.
func RequestOf(r table.Row) Request {
	return Request{r.Start(), r.End(), pidOf(r[2]), model.Time(r[3]), table.TextID(r[4]), table.TextID(r[5]), r[6], r[7], cpuOf(r[8])}
}

// Lock is a task's wait for a kernel lock, or in a futex. Its series are the task's.
type Lock struct {
	Start, End model.Time
	PID        model.PID
	Kind       table.TextID
	Address    uint64
	// CPU is the one that it ended on.
	CPU int
}

// The [table.Key.Lane] of locks.
const (
	KernelLocks = iota
	Futexes
)

// The kinds of wait in a futex. The kernel's locks have their own.
const (
	// FutexMutex is a wait for a lock, as far as the call tells.
	FutexMutex = "futex mutex"
	// Futex is any other: on a condition variable, say, which need not be contention.
	Futex = "futex"
)

func (n namer) locks() *table.Schema {
	return &table.Schema{
		Name: "lock", About: "a wait for a kernel lock, or in a futex", Key: "pid",
		Columns: []table.Column{
			tsColumn, durColumn, pidColumn, n.comm(), text("kind", "such as mutex, spinlock, rwsem write, futex mutex or futex"),
			text("address", "the lock's, in hexadecimal"), number("cpu", "the CPU that it ends on"), hidden("number"),
		},
		Look: func(r table.Row) table.Look { return table.Look{Label: table.TextID(r[3])} },
	}
}

// AppendTo adds the row to a series. address is the text of the lock's.
func (l *Lock) AppendTo(to *table.Appender, address table.TextID) {
	to.Append(int64(l.Start), int64(l.End-l.Start), orNull(l.PID), int64(l.Kind), int64(address), orNull(l.CPU), int64(l.Address))
}

// LockOf unpacks a row.
func LockOf(r table.Row) Lock {
	return Lock{r.Start(), r.End(), pidOf(r[2]), table.TextID(r[3]), uint64(r[6]), cpuOf(r[5])}
}

// WorkItem is a worker's run of one work item. Its series is the worker's.
type WorkItem struct {
	Start, End model.Time
	PID        model.PID
	Function   table.TextID
	// Queuer is where it was queued.
	Queuer Waker
	// Partial is set if the trace lacks its end.
	Partial bool
}

func (n namer) workItems() *table.Schema {
	return &table.Schema{
		Name: "work", About: "a worker's run of one work item", Key: "pid",
		Columns: []table.Column{
			tsColumn, durColumn, pidColumn, n.comm(), text("function", "the item's"),
			number("queuer_pid", "the thread that had the CPU where it was queued"),
			oneOf("queue_context", "where that was: task, softirq, irq or unknown", contextNames), hidden("queuer_cpu"), hidden("lead"), hidden("partial"),
			computed(length("queued", "from then to its start"), func(r table.Row) int64 {
				if r[6] == table.Null {
					return table.Null
				}
				return r[7]
			}),
		},
		Partial: func(r table.Row) bool { return r[8] != 0 },
	}
}

// AppendTo adds the row to a series.
func (w *WorkItem) AppendTo(to *table.Appender) {
	pid, context, cpu, lead := w.Queuer.cells(w.Start)
	to.Append(int64(w.Start), int64(w.End-w.Start), orNull(w.PID), int64(w.Function), pid, context, cpu, lead, flagCell(w.Partial))
}

// WorkItemOf unpacks a row.
func WorkItemOf(r table.Row) WorkItem {
	return WorkItem{r.Start(), r.End(), pidOf(r[2]), table.TextID(r[3]), wakerOf(r[4:], r.Start()), r[8] != 0}
}

// MarkKind says what a [Mark] notes, and what its numbers hold.
type MarkKind uint8

// The kinds of mark.
const (
	// DiskDone completes a request of the device with a Name, A after its issue and B after its insertion, or [table.Null].
	DiskDone MarkKind = iota
	// TimerFired runs the function with a Name, A later than it was set for, or [table.Null].
	TimerFired
	// PacketReceived is on the device with a Name. On loopback, task B sent it A earlier; otherwise they are [table.Null].
	PacketReceived
	// NetRaised asks for the softirq that receives packets.
	NetRaised
	// SecondExit is of a system call that the stream has twice, and that took A.
	SecondExit
	// KernelStack and UserStack give the event with digest A the stack B.
	KernelStack
	UserStack
	// Migrated moves a task that wants a CPU to the queue of CPU A.
	Migrated
	// IRQsWereOff ends a time A with interrupts off.
	IRQsWereOff
	// Interfered ends a time A that a noise tracer lost to the task or handler with a Name. B is its noisemaker, and PID the task.
	Interfered
	// BinderSent is a transaction for thread A, or 0 for any of a process. B is 1 for a reply.
	BinderSent
	// WasBlocked names the function that a task was blocked in. A is 1 if it waited for I/O.
	WasBlocked
)

// The [table.Key.Lane] of marks. The ID is a CPU, but for migrations, where it is the task.
const (
	CauseMarks = iota
	ExitMarks
	StackMarks
	MigrationMarks
	NoiseMarks
	// The ID of these is a task too: the sender, or the one that was blocked.
	TaskMarks
)

// Mark is a moment that the analyses look up.
type Mark struct {
	Time model.Time
	// PID had the CPU.
	PID     model.PID
	Context Context
	Kind    MarkKind
	Name    table.TextID
	A, B    int64
}

var marks = &table.Schema{Name: "mark", Columns: []table.Column{
	hidden("ts"), hidden("dur"), hidden("pid"), hidden("context"), hidden("kind"), hidden("name"), hidden("a"), hidden("b"),
}}

// AppendTo adds the row to a series.
func (m *Mark) AppendTo(to *table.Appender) {
	to.Append(int64(m.Time), 0, int64(m.PID), int64(m.Context), int64(m.Kind), int64(m.Name), m.A, m.B)
}

// MarkOf unpacks a row.
func MarkOf(r table.Row) Mark {
	return Mark{r.Start(), model.PID(r[2]), Context(r[3]), MarkKind(r[4]), table.TextID(r[5]), r[6], r[7]}
}

// MarksOf returns one series of marks.
func (s *Set) MarksOf(lane, id int64) *table.Series {
	return s.Tables[Marks].Series(table.Key{ID: id, Lane: lane})
}
