package findings

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
)

func (s *searcher) walker(set *tables.Set) *why.Walker {
	if s.walkers[set] == nil {
		s.walkers[set] = why.NewWalker(set)
	}
	return s.walkers[set]
}

// judge adds a finding for a delay, if its path shows a fault.
func (s *searcher) judge(ctx context.Context, d *delay) error {
	f := Finding{
		Kind: d.kind, Question: d.Question, Set: why.Scheduling(s.sets, s.set, d.Question), Comm: s.set.Comm(d.PID, d.To), CPU: d.cpu,
		Cost: d.cost, Count: max(d.count, 1), weight: d.weight, culprit: d.culprit, capped: d.capped,
	}
	switch {
	case d.PID == model.Idle:
		f.Summary, f.PID = "The idle task "+d.what, model.NoPID
	case d.PID < model.Idle:
		f.Summary = "A task " + d.what
	default:
		f.Summary = why.Label(f.Comm, d.PID, d.priority) + " " + d.what
	}
	if d.culprit != "" {
		s.found = append(s.found, f)
		return nil
	}
	answer, err := s.walker(f.Set).Explain(ctx, d.Question)
	if err != nil || len(answer.Causes) == 0 {
		return err
	}
	v := verdict{searcher: s, delay: d, set: f.Set, causes: answer.Causes}
	kind, cause, remark := v.decide()
	if kind == "" {
		return nil
	}
	if f.Kind, f.culprit = kind, cause.Name; kind == PriorityInversion {
		f.Summary += " in a priority inversion"
	}
	// A slice in which a thread just sleeps is often how it waits for work.
	if kind == SlowSlice && len(cause.Chain) == 1 && (cause.Kind == why.Unknown || cause.Kind == why.Timer) {
		f.weight /= 50
	}
	if cause.Kind != why.Unknown {
		f.Summary += ": " + cause.Phrase(s.set.Stream.Unit)
	} else {
		f.culprit = d.About
	}
	for _, link := range cause.Chain {
		f.involved = append(f.involved, link.PID)
	}
	f.Summary += remark
	s.found = append(s.found, f)
	return nil
}

// verdict weighs the causes of one delay.
type verdict struct {
	*searcher
	*delay
	set    *tables.Set
	causes []why.Cause
}

// major returns the longest of the causes that pass a test, if together they take at least some time and much of the delay.
func (v verdict) major(least model.Time, passes func(c *why.Cause) bool) (first *why.Cause) {
	const percent = 40
	var total model.Time
	for i := range v.causes {
		if c := &v.causes[i]; passes(c) {
			first, total = cmp.Or(first, c), total+c.Time
		}
	}
	if total < least || total < v.cost/100*percent {
		return nil
	}
	return first
}

func onPath(c *why.Cause) why.Link { return c.Chain[len(c.Chain)-1] }

// decide returns the most specific kind that the causes bear out, or "", with its cause and what else to say.
func (v verdict) decide() (kind Kind, cause *why.Cause, remark string) {
	if c := v.major(v.floor, v.isInversion); c != nil {
		return PriorityInversion, c, ""
	}
	if v.unsure {
		return "", nil, ""
	}
	if c := v.major(noticeable, func(c *why.Cause) bool { return c.Name == why.Throttling && c.Kind == why.Idle }); c != nil {
		return Throttled, c, ""
	}
	if c := v.major(noticeable, v.isPassedOver); c != nil {
		return Throttled, c, ", as real-time throttling allows"
	}
	if c := v.major(v.floor, func(c *why.Cause) bool { return c.Longest.Late > 0 && c.Kind == why.Preempted }); c != nil {
		return IRQsOff, c, ""
	}
	if c := v.major(v.floor, func(c *why.Cause) bool { return c.Kind == why.IRQ && c.Longest.Length() >= v.floor }); c != nil {
		return LongIRQ, c, ""
	}
	if c := v.major(noticeable, func(c *why.Cause) bool { return c.Kind == why.SoftIRQ && c.Longest.Length() >= v.floor }); c != nil {
		return LongIRQ, c, ""
	}
	if c := v.major(long, func(c *why.Cause) bool { return c.Kind == why.Disk && (v.kind != "" || c.Time >= long*3/2) }); c != nil {
		return SlowDisk, c, ""
	}
	return v.byOwnKind()
}

// outranks reports whether one priority is clearly more urgent than another.
func outranks(a, b int) bool {
	const niceSteps = 10
	return b != tables.NoPriority && a < b && (isRealTime(a) || b-a >= niceSteps)
}

// isInversion tells a task that the victim waits for being kept off its CPU by one that the victim outranks.
// With inheritance it has the victim's own priority, and no such task can.
func (v verdict) isInversion(c *why.Cause) bool {
	holder, awaited := c.Longest.Priority, onPath(c).Priority
	return c.Kind == why.Preempted && len(c.Chain) > 1 && c.Longest.Late == 0 && outranks(v.priority, holder) && outranks(v.priority, awaited) &&
		(outranks(holder, awaited) || c.Chain[0].Lock != "" && c.Time >= noticeable)
}

// isPassedOver tells an ordinary task being switched in while a real-time one waits for that CPU.
func (v verdict) isPassedOver(c *why.Cause) bool {
	if c.Kind != why.Preempted || !isRealTime(onPath(c).Priority) || isRealTime(c.Longest.Priority) || c.Longest.Late > 0 {
		return false
	}
	waiting := v.set.Series(tables.States, int64(c.Longest.PID)).Cursor().At(c.Longest.From)
	holding := v.set.Series(tables.CPUSlices, int64(c.Longest.CPU)).Cursor().At(c.Longest.From)
	return waiting != nil && holding != nil && holding.Start() >= waiting.Start()
}

// byOwnKind takes a delay with no cause of a specific kind. It must be longer than its cause explains by design.
func (v verdict) byOwnKind() (kind Kind, cause *why.Cause, remark string) {
	kind, cause = v.kind, &v.causes[0]
	own := v.major(0, func(c *why.Cause) bool { return len(c.Chain) == 1 && c.Kind == why.Preempted })
	if own != nil && v.set == v.searcher.set && kind != MissedPeriod {
		if cpu, idle := v.idleAlternative(v.PID, own.Longest.CPU, v.From, v.To); idle > 0 && kind != SlowSlice {
			return IdleWhileWaiting, own, fmt.Sprintf(", while CPU %d, which it also runs on, idled for %s", cpu, v.duration(idle))
		}
	}
	if locked := v.major(0, func(c *why.Cause) bool { return c.Chain[0].Lock != "" }); locked != nil && kind != "" {
		kind, cause = LockContention, locked
	}
	if kind == "" || v.cost < v.least(kind) {
		return "", nil, ""
	}
	return kind, cause, ""
}

// least returns how long a delay must be, given who it was behind.
func (v verdict) least(kind Kind) model.Time {
	preempted := v.major(0, func(c *why.Cause) bool { return c.Kind == why.Preempted })
	switch {
	case v.priority != tables.NoPriority && v.priority >= niceZero+5 && kind != SlowSlice:
		return starved / 10
	case preempted != nil && !isRealTime(v.priority) && !isRealTime(preempted.Longest.Priority):
		return unfair
	case !isRealTime(v.priority) && (kind == SlowWakeup || kind == MissedPeriod):
		return long
	case kind == MissedPeriod:
		return 2 * v.floor
	case kind == SlowWakeup && (preempted == nil || preempted.Longest.Priority > v.priority):
		return v.floor
	default:
		return noticeable
	}
}
