package tables

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// Handler says what a run of [IRQ] is of.
type Handler uint8

// The sorts of handler.
const (
	// Line is a device's interrupt, and Vector one of the CPU's own: a timer or an IPI.
	Line Handler = iota
	Vector
	Soft
)

// IRQ is a run of an interrupt's or a softirq's handler, with those nested in it.
// A CPU has a series for each depth.
type IRQ struct {
	Start, End model.Time
	// PID had the CPU.
	PID     model.PID
	CPU     int
	Handler Handler
	Name    table.TextID
	Depth   int
	// Earlier is how long a softirq ran before it was preempted, as on PREEMPT_RT,
	// and Paused is set if that is how this run ends.
	Earlier model.Time
	Paused  bool
	// Partial is set if the trace lacks its end.
	Partial bool
}

// The endings of a handler's run.
const (
	exited = iota
	paused
	cutOff
)

var irqs = &table.Schema{
	Name: "irq", About: "a run of a handler, with those nested in it", Key: "cpu",
	Columns: []table.Column{
		tsColumn, durColumn, hidden("pid"), number("cpu", "the CPU"), hidden("handler"),
		{Name: "kind", Type: table.Text, About: "irq or softirq", Names: []string{"irq", "softirq"}, Compute: func() func(table.Row) int64 {
			return func(r table.Row) int64 { return flagCell(Handler(r[4]) == Soft) }
		}},
		text("name", "the handler"), number("depth", "the number of handlers that it interrupts"), hidden("earlier"), hidden("ending"),
		// total is the whole time of a handler, in the row of its exit.
		computed(hidden("total"), func(r table.Row) int64 {
			if r[8] != exited {
				return table.Null
			}
			return r[table.Dur] + r[7]
		}),
	},
	Partial: func(r table.Row) bool { return r[8] == cutOff },
	Look:    func(r table.Row) table.Look { return table.Look{Kind: uint32(r[4]), Label: table.TextID(r[5])} },
}

// AppendTo adds the row to a series.
func (q *IRQ) AppendTo(to *table.Appender) {
	to.Append(int64(q.Start), int64(q.End-q.Start), orNull(q.PID), int64(q.CPU), int64(q.Handler), int64(q.Name), int64(q.Depth),
		int64(q.Earlier), max(flagCell(q.Paused)*paused, flagCell(q.Partial)*cutOff))
}

// IRQOf unpacks a row.
func IRQOf(r table.Row) IRQ {
	return IRQ{r.Start(), r.End(), pidOf(r[2]), int(r[3]), Handler(r[4]), table.TextID(r[5]), int(r[6]), model.Time(r[7]), r[8] == paused, r[8] == cutOff}
}

// IdleState is a CPU in one of its idle states. Its series is the CPU's.
type IdleState struct {
	Start, End model.Time
	CPU        int
	State      int64
	Label      table.TextID
}

// IdleShades is the number of kinds that idle states are drawn in. Deeper states share the last.
const IdleShades = 4

var idleStates = &table.Schema{
	Name: "idle_state", About: "a CPU in one of its idle states", Key: "cpu",
	Columns: []table.Column{tsColumn, durColumn, number("cpu", "the CPU"), number("state", "its number in the CPU's cpuidle folder"), hidden("label")},
	Look: func(r table.Row) table.Look {
		return table.Look{Kind: uint32(min(r[3], IdleShades-1)), Label: table.TextID(r[4])}
	},
}

// AppendTo adds the row to a series.
func (s *IdleState) AppendTo(to *table.Appender) {
	to.Append(int64(s.Start), int64(s.End-s.Start), int64(s.CPU), s.State, int64(s.Label))
}

// Counter is a time through which a counter has one level. Its series is a [Lane]'s.
type Counter struct {
	Start, End model.Time
	// At most one of PID and CPU owns it.
	PID        model.PID
	CPU        int
	Name, Unit table.TextID
	Value      float64
}

var counters = &table.Schema{
	Name: "counter", About: "a time through which a counter has one level", Levels: true,
	Columns: []table.Column{
		tsColumn, durColumn, number("pid", "the process that it is of"), number("cpu", "the CPU that it is of"),
		text("name", "the counter"), {Name: "value", Type: table.Float, About: "its level"}, text("unit", "what that counts"),
	},
	Look: func(r table.Row) table.Look { return table.Look{Value: r[5]} },
}

// AppendTo adds the row to a series.
func (c *Counter) AppendTo(to *table.Appender) {
	to.Append(int64(c.Start), int64(c.End-c.Start), orNull(c.PID), orNull(c.CPU), int64(c.Name), table.FloatCell(c.Value), int64(c.Unit))
}

// CounterOf unpacks a row.
func CounterOf(r table.Row) Counter {
	return Counter{r.Start(), r.End(), pidOf(r[2]), cpuOf(r[3]), table.TextID(r[4]), table.TextID(r[6]), table.FloatOf(r[5])}
}

// GuestState is where a vCPU's thread is.
type GuestState uint8

// The states of a vCPU.
const (
	InGuest GuestState = iota
	Exited
	// Halted is an exit of a guest with nothing to do.
	Halted
)

// VCPU is a host's thread in its guest, or out of it for a reason. Its series is a [Lane]'s.
type VCPU struct {
	Start, End model.Time
	PID        model.PID
	// CPU is the host's at End.
	CPU    int
	State  GuestState
	Reason table.TextID
	// Partial is set if the trace lacks its end.
	Partial bool
}

func (n namer) vcpus() *table.Schema {
	return &table.Schema{
		Name: "vcpu", About: "a KVM thread in its guest, or from an exit to the next entry", Key: "pid",
		Columns: []table.Column{
			tsColumn, durColumn, pidColumn, n.comm(), number("cpu", "the host's CPU at its end"),
			oneOf("state", "guest, exit or halt", []string{"guest", "exit", "halt"}), text("reason", "the exit's"), hidden("partial"),
		},
		Partial: func(r table.Row) bool { return r[6] != 0 },
		Look:    func(r table.Row) table.Look { return table.Look{Kind: uint32(r[4]), Label: table.TextID(r[5])} },
	}
}

// AppendTo adds the row to a series.
func (v *VCPU) AppendTo(to *table.Appender) {
	to.Append(int64(v.Start), int64(v.End-v.Start), orNull(v.PID), orNull(v.CPU), int64(v.State), int64(v.Reason), flagCell(v.Partial))
}

// VCPUOf unpacks a row.
func VCPUOf(r table.Row) VCPU {
	return VCPU{r.Start(), r.End(), pidOf(r[2]), cpuOf(r[3]), GuestState(r[4]), table.TextID(r[5]), r[6] != 0}
}
