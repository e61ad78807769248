package sched

import (
	"cmp"
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/interrupt"
)

// handlerReach is how far before a moment a handler that runs in it may have begun.
const handlerReach model.Time = 100e6

type rankedTask struct {
	pid      model.PID
	priority int
}

// change is an event after which someone else may have a CPU.
type change struct {
	time model.Time
	// running is the task that was, and next the one that a switch brings in.
	running, next rankedTask
	isLoss        bool
	isSwitch      bool
	edge          interrupt.Edge
}

// occupancy is who has one CPU.
type occupancy struct {
	task rankedTask
	hard []string
	// soft holds the softirq that each task is in the middle of.
	soft map[model.PID]string
}

func (o *occupancy) apply(c change) {
	switch {
	case c.isLoss:
		o.hard = nil
		clear(o.soft)
	case c.isSwitch:
		o.task, o.hard = c.next, nil
	case c.edge.Soft && c.edge.Enters:
		// Softirqs run once the interrupt's own handlers are done, though some
		// kernels record its exit only after them.
		o.soft[c.running.pid], o.hard = c.edge.Name, nil
	case c.edge.Soft:
		delete(o.soft, c.running.pid)
	case c.edge.Enters:
		o.hard = append(o.hard, c.edge.Name)
	case len(o.hard) > 0:
		o.hard = o.hard[:len(o.hard)-1]
	}
}

// handler returns the one that is running, or a zero Holder.
func (o *occupancy) handler() Holder {
	if len(o.hard) > 0 {
		return Holder{Kind: InterruptHolder, Name: o.hard[len(o.hard)-1], PID: model.NoPID}
	}
	if name := o.soft[o.task.pid]; name != "" {
		return Holder{Kind: SoftirqHolder, Name: name, PID: model.NoPID}
	}
	return Holder{}
}

// changes returns those of one CPU in a span, in order.
func (x explainer) changes(ctx context.Context, span model.Span, cpu int) (all []change, err error) {
	f, edges := newFields(), interrupt.NewReader()
	add := func(e *plugins.Event) {
		switch {
		case e.IsLoss():
			all = append(all, change{time: e.Time, isLoss: true})
		case e.Type.Name == switchEvent:
			all = append(all, change{time: e.Time, running: rankedTask{pidIn(f.prev, e), f.priority(f.prevPriority, e)}, next: f.nextTask(e), isSwitch: true})
		default:
			all = append(all, change{time: e.Time, running: rankedTask{pid: e.PID}, edge: edges.Read(e)})
		}
	}
	if x.interrupts == nil || x.interrupts == x.stream {
		err = x.stream.Replay(ctx, span, []int{cpu}, switchEvent+" "+lossEvent+" "+interrupt.Events, add)
		return all, err
	}
	err = cmp.Or(x.interrupts.Replay(ctx, span, []int{cpu}, lossEvent+" "+interrupt.Events, add), x.stream.Replay(ctx, span, []int{cpu}, switchEvent, add))
	slices.SortStableFunc(all, func(a, b change) int { return cmp.Compare(a.time, b.time) })
	return all, err
}

// stay is a part of a wait that was spent in one CPU's queue.
type stay struct {
	cpu        int
	start, end model.Time
}

// stays follows the task from queue to queue. With no record of a move, it waited
// for the CPU that it got.
func (x explainer) stays(ctx context.Context, w Wait) ([]stay, error) {
	f, stays := newFields(), []stay{{w.Target, w.Woken, w.Ran}}
	err := x.stream.Replay(ctx, model.Span{First: w.Woken, Last: w.Ran}, nil, migrateEvent, func(e *plugins.Event) {
		if pidIn(f.woken, e) == w.PID {
			stays[len(stays)-1].end = e.Time
			stays = append(stays, stay{int(f.destination.Int(e)), e.Time, w.Ran})
		}
	})
	if stays[len(stays)-1].cpu = w.CPU; stays[0].cpu < 0 && len(stays) > 1 {
		stays[0].cpu = stays[1].cpu
	}
	return stays, err
}

func (x explainer) holders(ctx context.Context, w Wait) (holders []Holder, err error) {
	stays, err := x.stays(ctx, w)
	if err != nil {
		return nil, err
	}
	positions := map[Holder]int{}
	for _, one := range stays {
		err := x.turns(ctx, one, func(h Holder, start, end model.Time) {
			at, known := positions[h]
			if !known {
				at, positions[h], holders = len(holders), len(holders), append(holders, h)
			}
			if total := &holders[at]; end-start > total.Longest.Last-total.Longest.First {
				total.Longest = model.Span{First: start, Last: end}
			}
			holders[at].Time += end - start
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(holders, func(a, b Holder) int { return cmp.Compare(b.Time, a.Time) })
	return holders, nil
}

// turns cuts a stay at every change of holder.
func (x explainer) turns(ctx context.Context, in stay, turn func(h Holder, start, end model.Time)) error {
	changes, err := x.changes(ctx, model.Span{First: in.start.Add(-handlerReach), Last: in.end}, in.cpu)
	if err != nil {
		return err
	}
	o := occupancy{soft: map[model.PID]string{}}
	for ; len(changes) > 0 && changes[0].time <= in.start; changes = changes[1:] {
		o.apply(changes[0])
	}
	// The next switch knows best who is running, since events before may be lost.
	if next := slices.IndexFunc(changes, func(c change) bool { return c.isSwitch }); next >= 0 {
		o.task = changes[next].running
	} else if o.task, err = x.runningAt(ctx, in.start, in.cpu); err != nil {
		return err
	}
	since := in.start
	for _, c := range append(changes, change{time: in.end}) {
		if c.time > since {
			turn(x.holderOf(&o, in.cpu, since), since, c.time)
			since = c.time
		}
		o.apply(c)
	}
	return nil
}

func (x explainer) holderOf(o *occupancy, cpu int, t model.Time) Holder {
	h := o.handler()
	switch {
	case h.Kind != "":
	case o.task.pid == model.Idle:
		h = Holder{Kind: IdleHolder, Name: "idle"}
	case o.task.pid == model.NoPID:
		h = Holder{Kind: UnknownHolder, Name: "unknown", PID: model.NoPID}
	default:
		h = Holder{Kind: TaskHolder, Name: x.stream.TaskName(o.task.pid, t), PID: o.task.pid, Priority: o.task.priority}
	}
	h.CPU = cpu
	return h
}

// runningAt returns the task of a CPU's last switch before t, or [model.NoPID].
func (x explainer) runningAt(ctx context.Context, t model.Time, cpu int) (last rankedTask, err error) {
	f := newFields()
	last.pid = model.NoPID
	for span := range lookBack(t, x.stream.Span().First) {
		err = x.stream.Replay(ctx, span, []int{cpu}, switchEvent, func(e *plugins.Event) { last = f.nextTask(e) })
		if err != nil || last.pid != model.NoPID {
			break
		}
	}
	return last, err
}

func (f *fields) nextTask(e *plugins.Event) rankedTask {
	return rankedTask{pidIn(f.next, e), f.priority(f.nextPriority, e)}
}
