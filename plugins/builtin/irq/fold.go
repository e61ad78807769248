package irq

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/fold"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// maxOpen is above any real nesting, and bounds what entries with no exits pile up.
const maxOpen = 8

// handler is one that has been entered. Its row starts when it last got the CPU.
type handler struct {
	tables.IRQ
	id int64
}

type cpu struct {
	tiers *table.Tiers
	// last is the time of its last record here, and calm the last at which no handler can have been running.
	last, calm model.Time
	// open holds the running handlers, the innermost last. Only the first can be a softirq.
	open []handler
	// paused holds the softirqs of tasks that were switched out, as on PREEMPT_RT.
	paused []handler
	// inTimer is set while a timer's function runs. Some tracers record that, and not the interrupt around it.
	inTimer bool
}

type interrupts struct {
	*fold.Context
	cpus fold.PerCPU[cpu]
	// timerLine is set once the timer has turned out to be a device's interrupt, as on Arm.
	timerLine bool
	lastLine  table.TextID
}

// Fold fills the table irq.
func Fold(c *fold.Context) {
	q := &interrupts{Context: c}
	c.On(q.enter, record.LineEnter, record.VectorEnter, record.SoftEnter)
	c.On(q.exit, record.LineExit, record.VectorExit, record.SoftExit)
	c.On(q.switchTasks, record.Switch)
	c.On(func(r *record.Record) { q.reach(r).inTimer = r.Kind == record.TimerEnter }, record.TimerEnter, record.TimerExit)
	c.Tail(func(end model.Time) {
		for number, one := range q.cpus.All() {
			one.writeOpen(c.Gaps.On(number, one.last, end))
		}
	})
	c.HandlerContext = q.contextOn
}

func handlerOf(kind record.Kind) tables.Handler { return tables.Handler((kind - record.LineEnter) / 2) }

// reach returns a record's CPU, without what a gap has put in doubt.
func (q *interrupts) reach(r *record.Record) *cpu {
	c := q.cpus.At(r.CPU)
	if c.tiers == nil {
		c.tiers, c.calm = q.Tiers(tables.IRQs, r.CPU), model.MinTime
	} else if cut := q.Gaps.On(r.CPU, c.last, r.Time); cut < r.Time {
		c.writeOpen(cut)
		c.open, c.paused, c.inTimer = c.open[:0], c.paused[:0], false
	}
	c.last = r.Time
	return c
}

func (c *cpu) write(depth int, row tables.IRQ, end model.Time) {
	row.Depth, row.End = depth, max(end, row.Start)
	row.AppendTo(c.tiers.Free(depth, row.Start))
}

func (c *cpu) writeOpen(end model.Time) {
	for depth, h := range c.open {
		h.Partial = true
		c.write(depth, h.IRQ, end)
	}
}

func (c *cpu) find(sort tables.Handler, id int64) int {
	for depth := range c.open {
		if c.open[depth].id == id && c.open[depth].Handler == sort {
			return depth
		}
	}
	return -1
}

func (c *cpu) inSoftirq() bool { return len(c.open) > 0 && c.open[0].Handler == tables.Soft }

// enter drops the handlers that cannot still be running, whose exits are missing.
func (q *interrupts) enter(r *record.Record) {
	// Entries alone would each seem to last until the next.
	if !q.Facts.Has(1 << (r.Kind + 1)) {
		return
	}
	c, sort := q.reach(r), handlerOf(r.Kind)
	if sort == tables.Soft {
		if c.inSoftirq() && c.open[0].PID != r.PID {
			c.pause(r.Time)
		}
		// Softirqs run once the interrupt's own handlers are done, though some kernels record its exit only after them.
		c.open, c.paused, c.calm = c.open[:0], slices.DeleteFunc(c.paused, func(old handler) bool { return old.PID == r.PID }), r.Time
	} else if depth := c.find(sort, r.A); depth >= 0 {
		c.open = c.open[:depth]
	} else if len(c.open) == maxOpen {
		c.open = c.open[:0]
	}
	if sort == tables.Line && !q.timerLine && r.Name != q.lastLine {
		q.timerLine, q.lastLine = strings.Contains(q.Texts.Text(r.Name), "timer"), r.Name
	}
	c.open = append(c.open, handler{tables.IRQ{Start: r.Time, PID: r.PID, CPU: int(r.CPU), Handler: sort, Name: r.Name}, r.A})
}

func (q *interrupts) exit(r *record.Record) {
	c, sort := q.reach(r), handlerOf(r.Kind)
	if sort == tables.Soft && !c.inSoftirq() && len(c.paused) > 0 {
		// Without sched_switch, only its exit tells that a softirq went on.
		c.resume(r.PID, c.tiers.At(0).End())
	}
	if depth := c.find(sort, r.A); depth >= 0 {
		c.write(depth, c.open[depth].IRQ, r.Time)
		c.open = c.open[:depth]
	} else if since := q.Gaps.WholeSince(r.CPU, r.Time); since > c.calm && since < r.Time && q.Facts.Has(1<<(r.Kind-1)) {
		// Its entry is in the gap, so the time since is its own and not the task's.
		row := tables.IRQ{Start: since, PID: r.PID, CPU: int(r.CPU), Handler: sort, Name: r.Name, Partial: true}
		if sort == tables.Line {
			row.Name = q.Texts.Intern(fmt.Sprint("irq ", r.A))
		}
		c.write(len(c.open), row, r.Time)
	}
	if sort == tables.Soft {
		c.calm = r.Time
	}
}

func (c *cpu) pause(t model.Time) {
	if c.inSoftirq() && len(c.paused) < maxOpen {
		h := c.open[0]
		h.Paused = true
		c.write(0, h.IRQ, t)
		h.Paused, h.Earlier = false, h.Earlier+max(t-h.Start, 0)
		c.paused = append(c.paused, h)
	}
	c.open = c.open[:0]
}

func (c *cpu) resume(pid model.PID, t model.Time) {
	if at := slices.IndexFunc(c.paused, func(h handler) bool { return h.PID == pid }); at >= 0 {
		c.paused[at].Start = t
		c.open, c.paused = append(c.open[:0], c.paused[at]), slices.Delete(c.paused, at, at+1)
	}
}

func (q *interrupts) switchTasks(r *record.Record) {
	c := q.reach(r)
	if c.inTimer, c.calm = false, r.Time; len(c.open)+len(c.paused) > 0 {
		c.pause(r.Time)
		c.resume(r.Task, r.Time)
	}
}

// contextOn says "task" only where every sort of interrupt would show.
func (q *interrupts) contextOn(number int32) record.Context {
	switch c := q.cpus.At(number); {
	case len(c.open) > 0 && c.open[len(c.open)-1].Handler == tables.Soft:
		return record.InSoftIRQ
	case len(c.open) > 0, c.inTimer:
		return record.InIRQ
	case q.Facts.Has(1<<record.SoftExit|1<<record.LineExit) && (q.timerLine || q.Facts.Has(1<<record.VectorExit|1<<record.TimerExit)):
		return record.InTask
	default:
		return record.UnknownContext
	}
}
