package irq

import (
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/interrupt"
	"github.com/tracefin/tracefin/plugins/internal/lost"
)

// unfinished is the value of a span that no exit ends. That of any other is how
// long its handler ran in earlier spans.
const unfinished = -1

// mostOpen is above any real nesting, and bounds what entries with no exits pile up.
const mostOpen = 8

// handler is one that has been entered.
type handler struct {
	name string
	kind plugins.Kind
	soft bool
	pid  model.PID
	// since is when it last got the CPU, and ran how long it had it before that.
	entered, since, ran model.Time
}

type cpu struct {
	lane plugins.Lane
	last lost.Mark
	// open holds the running handlers, the innermost last. Only the first can be a softirq.
	open []handler
	// preempted holds the softirqs of tasks that were switched out, as on PREEMPT_RT.
	preempted []handler
	// freeSince is when the lane's first row was last drawn up to.
	freeSince model.Time
}

func (c *cpu) draw(row int, end model.Time, value int64) {
	h := &c.open[row]
	c.lane.Add(plugins.Span{Start: h.since, End: end, Row: row, Kind: h.kind, Label: h.name, Value: value})
	if h.ran += max(end-h.since, 0); row == 0 {
		c.freeSince = end
	}
}

func (c *cpu) find(name string) int {
	return slices.IndexFunc(c.open, func(h handler) bool { return h.name == name })
}

func (c *cpu) inSoftirq() bool { return len(c.open) > 0 && c.open[0].soft }

// enter drops the handlers that cannot still be running, whose exits are missing.
func (c *cpu) enter(h handler) {
	if h.soft {
		if c.inSoftirq() && c.open[0].pid != h.pid {
			c.preempt(h.since)
		}
		c.open, c.preempted = c.open[:0], slices.DeleteFunc(c.preempted, func(old handler) bool { return old.pid == h.pid })
	} else if at := c.find(h.name); at >= 0 {
		c.open = c.open[:at]
	} else if len(c.open) == mostOpen {
		c.open = c.open[:0]
	}
	c.open = append(c.open, h)
}

func (c *cpu) exit(edge interrupt.Edge, e *plugins.Event) (handler, bool) {
	if edge.Soft && !c.inSoftirq() {
		// Without sched_switch, only its exit tells that a softirq went on.
		c.resume(e.PID, c.freeSince)
	}
	at := c.find(edge.Name)
	if at < 0 {
		return handler{}, false
	}
	c.draw(at, e.Time, int64(c.open[at].ran))
	h := c.open[at]
	c.open = c.open[:at]
	return h, true
}

func (c *cpu) preempt(t model.Time) {
	if c.inSoftirq() && len(c.preempted) < mostOpen {
		c.draw(0, t, unfinished)
		c.preempted = append(c.preempted, c.open[0])
	}
	c.open = c.open[:0]
}

func (c *cpu) resume(pid model.PID, t model.Time) {
	if at := slices.IndexFunc(c.preempted, func(h handler) bool { return h.pid == pid }); at >= 0 {
		c.preempted[at].since = t
		c.open, c.preempted = append(c.open[:0], c.preempted[at]), slices.Delete(c.preempted, at, at+1)
	}
}

// cut ends all that is open, at a loss or at the end of the stream.
func (c *cpu) cut(t model.Time) {
	for row := range c.open {
		c.draw(row, t, unfinished)
	}
	c.open, c.preempted = c.open[:0], c.preempted[:0]
}
