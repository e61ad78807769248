// Package testmachine writes small synthetic traces by hand, one deed of a CPU at a time. Its times are microseconds.
package testmachine

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/testtext"
	"github.com/tracefin/tracefin/stream"
)

// Task is a thread, with the kernel's number for its priority.
type Task struct {
	PID      model.PID
	Comm     string
	Priority int
}

// Idle is every CPU's idle task.
var Idle = Task{0, "swapper", 120}

// Machine collects events. Each CPU's must come in the order of their times. The zero value is ready.
type Machine struct {
	// NoFlags leaves out the events' contexts, as some formats do.
	NoFlags bool

	lines []line
	cpus  map[int]*CPU
	names map[model.PID]string
}

type line struct {
	time int64
	text string
}

// CPU adds events at its current time, each 1 µs after the one before.
type CPU struct {
	machine *Machine
	number  int
	now     int64
	task    Task
	flags   string
}

// At returns a CPU at a time. It starts out idle.
func (m *Machine) At(cpu int, time int64) *CPU {
	if m.cpus == nil {
		m.cpus, m.names = map[int]*CPU{}, map[model.PID]string{}
	}
	if m.cpus[cpu] == nil {
		m.cpus[cpu] = &CPU{machine: m, number: cpu, task: Idle, flags: "."}
	}
	return m.cpus[cpu].At(time)
}

// At moves on to a time.
func (c *CPU) At(time int64) *CPU {
	c.now = time
	return c
}

// Event adds one, as "[SYSTEM:]NAME FIELD=VALUE…".
func (c *CPU) Event(format string, arguments ...any) *CPU {
	name, fields, _ := strings.Cut(fmt.Sprintf(format, arguments...), " ")
	text := fmt.Sprintf("%d %d %d %s flags=%s %s", c.now*1000, c.number, c.task.PID, name, c.flags, fields)
	c.machine.lines, c.now = append(c.machine.lines, line{c.now, text}), c.now+1
	return c
}

// Switch gives the CPU to a task, and leaves the last in a state such as "R", "S" or "D".
func (c *CPU) Switch(state string, next Task) *CPU {
	c.Event("sched:sched_switch prev_pid=%d prev_prio=%d prev_state=%s next_pid=%d next_prio=%d", c.task.PID, c.task.Priority, state, next.PID, next.Priority)
	c.task, c.machine.names[next.PID] = next, next.Comm
	return c
}

// Wake wakes a task for a CPU.
func (c *CPU) Wake(task Task, cpu int) *CPU {
	return c.Event("sched:sched_waking pid=%d prio=%d target_cpu=%d", task.PID, task.Priority, cpu)
}

// In sets the context of the next events: "h" for an interrupt, "s" for a softirq, and "." for the task.
func (c *CPU) In(flags string) *CPU {
	c.flags = flags
	return c
}

// IRQ runs a device's handler around some events.
func (c *CPU) IRQ(name string, inside func(*CPU)) *CPU {
	inside(c.In("h").Event("irq:irq_handler_entry irq=9 name=%s", name))
	return c.Event("irq:irq_handler_exit irq=9").In(".")
}

// Timer runs a timer's function around some events, in the CPU's timer interrupt.
func (c *CPU) Timer(function string, inside func(*CPU)) *CPU {
	c.In("h").Event("irq_vectors:local_timer_entry vector=236")
	inside(c.Event("timer:hrtimer_expire_entry hrtimer=1 now=%d function=%s", c.now*1000, function))
	return c.Event("timer:hrtimer_expire_exit hrtimer=1").Event("irq_vectors:local_timer_exit vector=236").In(".")
}

// Softirq runs one around some events.
func (c *CPU) Softirq(vector int, inside func(*CPU)) *CPU {
	inside(c.In("s").Event("irq:softirq_entry vec=%d", vector))
	return c.Event("irq:softirq_exit vec=%d", vector).In(".")
}

// Waking returns the inside of a handler that only wakes a task, for the same CPU.
func Waking(task Task) func(*CPU) { return func(c *CPU) { c.Wake(task, c.number) } }

// Until returns the inside of a handler that only takes time.
func Until(time int64) func(*CPU) { return func(c *CPU) { c.At(time) } }

// Stream returns the events so far.
func (m *Machine) Stream(t testing.TB) *stream.Stream {
	t.Helper()
	slices.SortStableFunc(m.lines, func(a, b line) int { return cmp.Compare(a.time, b.time) })
	var lines []string
	for _, l := range m.lines {
		lines = append(lines, l.text)
	}
	s := testtext.Stream(t, lines...)
	s.Tasks = stream.NewTasks(m.names)
	for _, eventType := range s.Types {
		if !m.NoFlags {
			eventType.Decoder = flagged{eventType.Decoder}
		}
	}
	return s
}

type flagged struct{ model.Decoder }

func (flagged) AppendFlags(dst, payload []byte) []byte {
	return append(dst, bytes.TrimPrefix(payload, []byte("flags="))[0])
}
