package sched

import (
	"cmp"
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// Beyond these, the rest of a wait is put down to an unknown holder. Each stay reads events again.
const mostStays, mostHolders = 256, 1 << 16

func unknownOn(cpu int) Holder {
	return Holder{Kind: UnknownHolder, Name: "unknown", PID: model.NoPID, CPU: cpu}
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
		if pidIn(f.woken, e) == w.PID && len(stays) <= mostStays {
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
	turn := func(h Holder, start, end model.Time) {
		at, known := positions[h]
		if !known && len(holders) >= mostHolders {
			h = unknownOn(w.CPU)
			at, known = positions[h]
		}
		if !known {
			at, positions[h], holders = len(holders), len(holders), append(holders, h)
		}
		if total := &holders[at]; end-start > total.Longest.Last-total.Longest.First {
			total.Longest = model.Span{First: start, Last: end}
		}
		holders[at].Time += end - start
	}
	for i, one := range stays {
		if i == mostStays {
			turn(unknownOn(one.cpu), one.start, one.end)
		} else if err := x.turns(ctx, one, turn); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(holders, func(a, b Holder) int { return cmp.Compare(b.Time, a.Time) })
	return holders, nil
}

// turns cuts a stay at every change of holder.
func (x explainer) turns(ctx context.Context, in stay, turn func(h Holder, start, end model.Time)) error {
	first, err := x.firstRunning(ctx, in)
	if err != nil {
		return err
	}
	o, since, begun := occupancy{soft: map[model.PID]string{}}, in.start, false
	take := func(c change) {
		if c.time > since {
			if !begun {
				o.task, begun = first, true
			}
			turn(x.holderOf(&o, in.cpu, since), since, c.time)
			since = c.time
		}
		o.apply(c)
	}
	err = x.changes(ctx, model.Span{First: in.start.Add(-handlerReach), Last: in.end}, in.cpu, take)
	take(change{time: in.end})
	return err
}

// firstRunning returns who had the CPU as a stay began. The next switch knows best,
// since events before may be lost.
func (x explainer) firstRunning(ctx context.Context, in stay) (rankedTask, error) {
	var first *rankedTask
	f := newFields()
	untilFound, stop := context.WithCancel(ctx)
	defer stop()
	// The only error is a context's, which runningAt and the caller meet again.
	_ = x.stream.Replay(untilFound, model.Span{First: in.start.Add(1), Last: in.end}, []int{in.cpu}, switchEvent, func(e *plugins.Event) {
		if first == nil {
			first = new(f.previousTask(e))
			stop()
		}
	})
	if first != nil {
		return *first, nil
	}
	return x.runningAt(ctx, in.start, in.cpu)
}

func (x explainer) holderOf(o *occupancy, cpu int, t model.Time) Holder {
	h := o.handler()
	switch {
	case h.Kind != "":
	case o.task.pid == model.Idle:
		h = Holder{Kind: IdleHolder, Name: "idle"}
	case o.task.pid == model.NoPID:
		h = unknownOn(cpu)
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
