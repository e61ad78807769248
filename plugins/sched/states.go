package sched

import (
	"image/color"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

type state uint8

const (
	// unseen and gone are before a task's first event and after its death.
	unseen state = iota
	gone
	running
	// runnable is woken and not yet running, and preempted is switched out while
	// it could have gone on.
	runnable
	preempted
	sleeping
	blocked
	unknown
	states
)

// laneName is that of a task's states.
const laneName = "state"

// stateLanes draws the states.
type stateLanes struct {
	stream plugins.Stream
	kinds  [states]plugins.Kind
	// wait is the kind of a runnable span that is a whole [Wait].
	wait plugins.Kind
	made int
}

func newStateLanes(s plugins.Stream) *stateLanes {
	shade := func(r, g, b uint8) color.RGBA { return color.RGBA{R: r, G: g, B: b, A: 0xff} }
	waiting := plugins.Style{Name: "runnable", Color: shade(0xf2, 0xa6, 0x3a), Hatched: true}
	l := &stateLanes{stream: s, wait: s.Kind(waiting)}
	l.kinds = [states]plugins.Kind{
		running:   s.Kind(plugins.Style{Name: "running", Color: shade(0x6c, 0xc2, 0x8a), ValueName: "CPU"}),
		runnable:  s.Kind(waiting),
		preempted: s.Kind(plugins.Style{Name: "preempted", Color: shade(0x8f, 0xb4, 0xf5), Hatched: true}),
		sleeping:  s.Kind(plugins.Style{Name: "sleeping", Color: shade(0xa9, 0xb1, 0xbd), Faint: true}),
		blocked:   s.Kind(plugins.Style{Name: "blocked", Color: shade(0xd9, 0x9a, 0xe0)}),
		unknown:   s.Kind(plugins.Style{Name: "unknown", Color: shade(0xe8, 0x8d, 0x86), Faint: true, Hatched: true}),
	}
	return l
}

func (l *stateLanes) laneOf(one *task) plugins.Lane {
	if one.lane == nil {
		one.lane = l.stream.Lane(plugins.LaneSpec{Name: laneName, Owner: plugins.OfTask(one.pid), Display: plugins.AsBars})
		l.made++
	}
	return one.lane
}

// count returns the number of lanes, of which a nil l has none.
func (l *stateLanes) count() int {
	if l == nil {
		return 0
	}
	return l.made
}

func (l *stateLanes) add(one *task, in state, start, end model.Time) {
	span := plugins.Span{Start: start, End: end, Kind: l.kinds[in]}
	if in == running {
		span.Value = int64(one.cpu)
	}
	l.laneOf(one).Add(span)
}

// A wait's span has its CPU and its priority in its value. A deadline task has priority -1.
const (
	priorityBits   = 9
	lowestPriority = -1 << (priorityBits - 1)
)

func (l *stateLanes) addWait(one *task, w *Wait) {
	lane, priority := l.laneOf(one), min(max(w.Priority, lowestPriority), -lowestPriority-1)
	lane.Add(plugins.Span{Start: w.Woken, End: w.Ran, Kind: l.wait, Value: int64(w.CPU)<<priorityBits | int64(priority-lowestPriority)})
	lane.Arrow(w.Waker, w.Ran)
}

func waitOf(pid model.PID, span plugins.Span) Wait {
	return Wait{
		PID: pid, Woken: span.Start, Ran: span.End,
		CPU: int(span.Value >> priorityBits), Priority: int(span.Value&(1<<priorityBits-1)) + lowestPriority,
	}
}
