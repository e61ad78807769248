package findings

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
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
		Cost: d.cost, Count: max(d.count, 1), weight: d.weight, culprit: d.culprit, capped: d.capped, doubtful: d.doubtful,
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
	r := verdict{searcher: s, delay: d, set: f.Set, causes: answer.Causes, net: d.cost}.decide()
	if r.kind == "" {
		return nil
	}
	f.Kind, f.needs, f.culprit = r.kind, r.needs, r.culprit(d)
	if r.kind == Throttled && r.needs > 1 && r.cause.Kind == why.Preempted {
		f.behind = r.cause.PID
	}
	// An ordinary task that pauses evenly between requests only looks periodic, so its own slice says more.
	f.yields = r.kind == MissedPeriod && !isRealTime(d.priority) && (len(r.cause.Chain) > 1 || r.cause.Kind != why.Preempted)
	switch {
	case r.kind == PriorityInversion:
		f.Summary, f.weight = f.Summary+", owing to a priority inversion", 2*f.weight
	case r.kind != Throttled && d.count <= 1 && s.isDoubtful(r.cause):
		f.weight, f.doubtful = f.weight*doubt, true
	case r.kind == SlowSlice && r.cause.Kind == why.Unknown && len(r.cause.Chain) == 1:
		// The thread may just have waited for work.
		f.weight /= 4
	}
	if f.Summary += s.because(r.cause, d) + r.remark; d.count <= 1 {
		for _, link := range r.cause.Chain {
			f.involved = append(f.involved, link.PID)
		}
	}
	s.found = append(s.found, f)
	return nil
}

// because words a delay's cause, with its time if it is not nearly all of the delay.
func (s *searcher) because(c *why.Cause, d *delay) string {
	switch phrase := c.Phrase(s.set.Stream.Unit); {
	case c.Kind == why.Unknown && len(c.Chain) == 1:
		return ""
	case c.Kind == why.Running || c.Time < min(d.cost, d.To-d.From)/10*9:
		return ": for " + s.duration(c.Time) + " " + phrase
	default:
		return ": " + phrase
	}
}

// ruling is what a delay turned out to be. Its kind is "" if it is no fault.
type ruling struct {
	kind  Kind
	cause *why.Cause
	// remark ends the sentence, and needs is the least number of such delays that make a finding.
	remark string
	needs  int
}

// culprit returns what the repeats of a fault have in common.
func (r ruling) culprit(d *delay) string {
	switch c := r.cause; {
	case r.kind == LockContention:
		return fmt.Sprintf("lock %#x", cmp.Or(d.lock, c.Chain[0].Address))
	case r.kind == Throttled:
		return "the limit of " + onPath(c).Comm
	case c.Kind == why.Unknown:
		return d.About + " of " + c.Chain[0].Comm
	case c.Kind == why.Timer:
		return "the sleep of " + c.Name
	default:
		return c.Name
	}
}

// verdict weighs the causes of one delay.
type verdict struct {
	*searcher
	*delay
	set    *tables.Set
	causes []why.Cause
	// net is the cost, less that of the causes that were set aside.
	net model.Time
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
	if total < least || total < min(v.net, v.To-v.From)/100*percent {
		return nil
	}
	return first
}

// without sets some causes aside.
func (v verdict) without(drops func(c *why.Cause) bool) verdict {
	all := v.causes
	v.causes = nil
	for i := range all {
		if drops(&all[i]) {
			v.net -= all[i].Time
		} else {
			v.causes = append(v.causes, all[i])
		}
	}
	return v
}

func onPath(c *why.Cause) why.Link { return c.Chain[len(c.Chain)-1] }

// decide returns the most specific kind that the causes bear out.
func (v verdict) decide() ruling {
	if c := v.major(min(v.floor, brief), v.isInversion); c != nil {
		return ruling{kind: PriorityInversion, cause: c}
	}
	if v.unsure {
		return ruling{}
	}
	if v.count > 1 {
		return ruling{kind: v.kind, cause: cmp.Or(v.major(0, isOfALock), &v.causes[0])}
	}
	if r := v.throttling(); r.kind != "" {
		return r
	}
	if v = v.without(v.isShortStall); len(v.causes) == 0 {
		return ruling{}
	}
	if c := v.major(v.floor, func(c *why.Cause) bool { return c.Longest.Late > 0 && c.Kind == why.Preempted }); c != nil {
		return ruling{kind: IRQsOff, cause: c}
	}
	if c := v.major(v.floor, func(c *why.Cause) bool { return c.Kind == why.IRQ && c.Longest.Length() >= v.floor }); c != nil {
		return ruling{kind: LongIRQ, cause: c}
	}
	if c := v.major(noticeable, func(c *why.Cause) bool { return c.Kind == why.SoftIRQ && c.Longest.Length() >= v.floor }); c != nil {
		return ruling{kind: LongIRQ, cause: c}
	}
	if c := v.major(noticeable*9/10, func(c *why.Cause) bool { return c.Kind == why.Disk }); c != nil {
		if v.kind == "" && c.Time < long*3/2 {
			return ruling{kind: SlowDisk, cause: c, needs: 5}
		}
		return ruling{kind: SlowDisk, cause: c}
	}
	return v.byOwnKind()
}

func (v verdict) first(passes func(c *why.Cause) bool) *why.Cause {
	for i := range v.causes {
		if passes(&v.causes[i]) {
			return &v.causes[i]
		}
	}
	return nil
}

func isOfALock(c *why.Cause) bool { return c.Chain[0].Lock != "" }

// throttling tells a task that wanted a CPU and that the scheduler would not run.
func (v verdict) throttling() ruling {
	idled := func(c *why.Cause) bool { return c.Name == why.Throttling && c.Kind == why.Idle }
	if c := v.major(noticeable, idled); c != nil {
		return ruling{kind: Throttled, cause: c}
	}
	if c := v.major(noticeable, v.isPassedOver); c != nil {
		return ruling{kind: Throttled, cause: c, remark: ", as real-time throttling allows"}
	}
	if v.kind != "" {
		return ruling{}
	}
	// Others can use the CPU for most of a throttled wait, or all. One stall of the machine, or one
	// unrecorded move to another queue and back, looks the same, so these take two.
	if c := v.first(idled); c != nil && len(c.Chain) == 1 && c.Time >= millisecond && v.net >= noticeable {
		return ruling{kind: Throttled, cause: c, needs: 2}
	}
	if c := v.major(max(longestTurn, 2*v.stall()), v.isOverserved); c != nil && v.To-v.From == v.cost {
		return ruling{kind: Throttled, cause: c, remark: ", far longer than a fair turn, as a cgroup's limit or low weight would", needs: 2}
	}
	return ruling{}
}

// isOverserved tells an ordinary task that ran for longer than a turn while one at least as urgent waited.
func (v verdict) isOverserved(c *why.Cause) bool {
	return c.Kind == why.Preempted && len(c.Chain) == 1 && c.Time >= longestTurn && !isRealTime(v.priority) && v.priority != tables.NoPriority &&
		c.Longest.Priority >= v.priority && !isHousekeeping(c.Name) && !v.otherIdles(tables.StateSpan{PID: v.PID, CPU: v.cpu, Start: v.From, End: v.To})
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
	states := v.set.Series(tables.States, int64(c.Longest.PID)).Cursor()
	waiting, holding := states.At(c.Longest.From), v.set.Series(tables.CPUSlices, int64(c.Longest.CPU)).Cursor().At(c.Longest.From)
	if waiting == nil || holding == nil || holding.Start() < waiting.Start() {
		return false
	}
	// One that next ran elsewhere may have left that queue long before.
	next := states.Next()
	return next == nil || v.set.Kinds.Has(record.Migrate) || tables.StateOf(next).State != tables.Running || tables.StateOf(next).CPU == c.Longest.CPU
}

// byOwnKind takes a delay with no cause of a specific kind. It must be longer than its cause explains by design.
func (v verdict) byOwnKind() ruling {
	own := v.major(0, func(c *why.Cause) bool { return len(c.Chain) == 1 && c.Kind == why.Preempted })
	if own != nil && v.set == v.searcher.set && v.kind != MissedPeriod && v.kind != SlowSlice && v.net >= long {
		if cpu, idle := v.idleAlternative(v.PID, own.Longest.CPU, v.From, v.To); idle > 0 {
			return ruling{kind: IdleWhileWaiting, cause: own, remark: fmt.Sprintf(", while CPU %d, which it also runs on, idled for %s", cpu, v.duration(idle))}
		}
	}
	if v.kind == "" {
		return ruling{}
	}
	if v.net < unfair {
		v = v.without(v.isFairTurn)
	}
	if v.erratic {
		v = v.without(isRest)
	}
	// An event loop can tick for a while, and then wait for whatever comes.
	if v.kind == MissedPeriod && !isRealTime(v.priority) && len(v.causes) > 0 {
		if c := &v.causes[0]; isRest(c) || len(c.Chain) > 1 && c.Time < v.net/2 {
			return ruling{}
		}
	}
	if len(v.causes) == 0 {
		return ruling{}
	}
	r := ruling{kind: v.kind, cause: &v.causes[0]}
	if locked := v.major(0, isOfALock); locked != nil {
		r.kind, r.cause = LockContention, locked
	}
	if v.net < v.least(r) {
		return ruling{}
	}
	return r
}

// isFairTurn tells an ordinary task's turn on a CPU that its equal wanted. One that the victim also waits for is no bystander.
func (v verdict) isFairTurn(c *why.Cause) bool {
	return c.Kind == why.Preempted && !isRealTime(onPath(c).Priority) && !isRealTime(c.Longest.Priority) &&
		v.first(func(other *why.Cause) bool {
			return other.Kind == why.Running && other.PID == c.PID && len(other.Chain) > 1
		}) == nil
}

// isRest tells a sleep that may just be for want of work.
func isRest(c *why.Cause) bool {
	return !isOfALock(c) && (c.Kind == why.Unknown || c.Kind == why.Timer || c.Kind == why.Network || c.Kind == why.Device)
}

// least returns how long a delay must be, given who it was behind.
func (v verdict) least(r ruling) model.Time {
	behindRealTime := r.cause.Kind == why.Preempted && isRealTime(r.cause.Longest.Priority)
	switch {
	case r.kind == SlowSlice:
		return 2 * v.floor
	case v.priority != tables.NoPriority && v.priority >= niceZero+5:
		return starved / 10
	case r.kind == LockContention && r.cause.Kind == why.Running:
		return max(noticeable, 2*v.floor)
	case r.kind == LockContention:
		return noticeable
	case !isRealTime(v.priority):
		return long
	case behindRealTime && !isHousekeeping(r.cause.Name):
		return brief
	case r.kind == MissedPeriod:
		return 2 * v.floor
	case behindRealTime:
		return noticeable
	default:
		return v.floor
	}
}
