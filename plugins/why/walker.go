package why

import (
	"cmp"
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/lookup"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// Walker follows paths through one machine's tables, on one goroutine. It keeps its
// place in them, so it is the way to ask many questions.
type Walker struct {
	*lookup.Reader
	names *stream.Namer
	// host reads the machine that this one is a guest of, or is nil.
	host    *lookup.Reader
	cursors cursors

	// These are of the walk under way.
	stop    func() error
	err     error
	steps   int
	each    func(*Segment, []Link)
	chain   []Link
	onChain map[thread]bool
	missing []string
	segment Segment
	mark    tables.Mark
}

type thread struct {
	pid  model.PID
	life int
}

// NewWalker returns one for the machine that a set is of.
func NewWalker(set *tables.Set) *Walker {
	set = cmp.Or(set.With(1<<record.Switch), set)
	w := &Walker{Reader: lookup.NewReader(set), names: set.Stream.Tasks.Namer(), onChain: map[thread]bool{}}
	if set.Host != nil && set.Host.With(1<<record.Switch) != nil {
		w.host = lookup.NewReader(set.Host.With(1 << record.Switch))
	}
	return w
}

// Walk passes on the segments of a question's path in order, with who waited for
// whom. They tile its range. Neither argument of each may be kept.
func (w *Walker) Walk(ctx context.Context, q Question, each func(s *Segment, chain []Link)) error {
	w.stop, w.err, w.each = ctx.Err, nil, each
	w.follow(q.PID, q.To-1, q.From, q.To)
	return cmp.Or(w.err, w.Set.Err())
}

func (w *Walker) comm(pid model.PID, t model.Time) string { return w.names.Name(pid, t) }

// task is the link of the task on the path.
func (w *Walker) task() *Link { return &w.chain[len(w.chain)-1] }

// start returns a segment of the task on the path, for [Walker.emit].
func (w *Walker) start(kind Kind, name string, from, to model.Time) *Segment {
	task := w.task()
	w.segment = Segment{From: from, To: to, PID: task.PID, Comm: task.Comm, Kind: kind, Name: name, Named: model.NoPID, Priority: tables.NoPriority, CPU: tables.NoCPU}
	return &w.segment
}

func (w *Walker) emit(s *Segment) {
	if s.From < s.To {
		w.each(s, w.chain)
	}
}

// unknown emits a stretch that the events do not explain.
func (w *Walker) unknown(why string, from, to model.Time) {
	switch task := w.task(); {
	case task.forIO && task.function != "":
		w.emit(w.start(Disk, "I/O wait in "+task.function, from, to))
	case task.forIO:
		w.emit(w.start(Disk, "I/O wait", from, to))
	case task.function != "":
		w.emit(w.start(Unknown, "blocked in "+task.function, from, to))
	default:
		w.emit(w.start(Unknown, why, from, to))
	}
}

// lacks notes an event that would explain more, unless the machine has its kind.
func (w *Walker) lacks(kind record.Kind, event string) {
	if w.Set.With(1<<kind) == nil && !slices.Contains(w.missing, event) {
		w.missing = append(w.missing, event)
	}
}

// follow emits the path of a task over a range. at is a time in the life that is meant.
func (w *Walker) follow(pid model.PID, at, from, to model.Time) {
	if from >= to || w.err != nil {
		return
	}
	w.chain = append(w.chain, Link{PID: pid, Comm: w.comm(pid, at), Priority: tables.NoPriority})
	defer func() { w.chain = w.chain[:len(w.chain)-1] }()
	life := w.lifeAt(pid, at)
	if w.onChain[thread{pid, life}] {
		w.unknown("the wakeups contradict each other", from, to)
		return
	}
	w.onChain[thread{pid, life}] = true
	defer delete(w.onChain, thread{pid, life})
	states := w.cursors.of(w.Set.Series(tables.States, int64(pid)))
	for from < to && w.proceeds() {
		row := states.After(from)
		for row != nil && tables.StateOf(row).Life < life {
			row = states.Next()
		}
		if row == nil || tables.StateOf(row).Life > life {
			w.afterStates(states, from, to)
			return
		}
		state := tables.StateOf(row)
		w.task().Priority = state.Priority
		if state.Start > from {
			w.beforeStates(&state, from, min(state.Start, to))
			from = state.Start
			continue
		}
		w.task().Comm = w.comm(pid, state.End)
		next := tables.StateSpan{CPU: tables.NoCPU}
		if state.State != tables.Running {
			if row = states.Next(); row != nil && row.Start() == state.End {
				next = tables.StateOf(row)
			}
		}
		w.inState(&state, &next, from, min(state.End, to))
		from = state.End
	}
}

func (w *Walker) proceeds() bool {
	const stepsBetweenLooks = 1024
	if w.steps++; w.steps%stepsBetweenLooks == 0 && w.err == nil {
		w.err = w.stop()
	}
	return w.err == nil
}

// lifeAt returns the number of the life that a pid has at a time, or else of the last before it.
func (w *Walker) lifeAt(pid model.PID, at model.Time) int {
	lives := w.Set.Series(tables.Threads, int64(pid))
	if lives.Len() < 2 {
		return 0
	}
	cursor := w.cursors.of(lives)
	if row := cursor.After(at); row == nil || row.Start() > at {
		return int(max(cursor.Index()-1, 0))
	}
	return int(cursor.Index())
}

func (w *Walker) inState(state, next *tables.StateSpan, from, to model.Time) {
	switch state.State {
	case tables.Running:
		w.Net(lookup.Turn{From: from, To: to, Holder: lookup.Task, PID: state.PID, CPU: state.CPU, Priority: state.Priority}, func(turn *lookup.Turn) {
			w.emitTurn(turn, nil)
		})
	case tables.Runnable, tables.Preempted:
		w.inQueue(state, next, from, to)
	case tables.Sleeping, tables.Blocked:
		asleep := *state
		w.readAndroid(&asleep)
		w.sleep(&asleep, next, from, to)
		w.task().Binder, w.task().function, w.task().forIO = false, "", false
	default:
		w.unknown(w.gapAt(tables.NoCPU, from, to, "events are missing"), from, to)
	}
}

// beforeStates takes the time before a life's first state. If that is a wait, the task
// was asleep, or is new and has the path of its parent.
func (w *Walker) beforeStates(first *tables.StateSpan, from, to model.Time) {
	if start := min(w.Set.Span.First, to); from < start {
		w.unknown(outside, from, start)
		from = start
	}
	if reason := w.gapAt(tables.NoCPU, from, first.Start, ""); reason != "" {
		w.unknown(reason, from, to)
		return
	}
	for row := range w.Set.Series(tables.Waits, int64(first.PID)).Over(model.Span{First: first.End, Last: first.End}) {
		if wait := tables.WaitOf(row); wait.Woken == first.Start && first.State == tables.Runnable {
			w.sleep(&tables.StateSpan{Start: from, End: first.Start, PID: first.PID, State: tables.Sleeping, Waker: wait.Waker}, first, from, to)
			return
		}
	}
	// With no sched_wakeup_new, the fork still tells the parent, though not when the task was ready.
	for row := range w.Set.Series(tables.Threads, int64(first.PID)).Over(model.Span{First: first.Start, Last: first.Start}) {
		if life := tables.ThreadOf(row); life.Life == first.Life && life.Parent > model.Idle && life.Start > from {
			forked := min(life.Start, to)
			w.trace(tables.Waker{Time: life.Start, CPU: tables.NoCPU, PID: life.Parent, Context: tables.InTask}, false, from, forked)
			from = forked
		}
	}
	w.unknown("before the task's first event", from, to)
}

const outside = "outside the trace"

func (w *Walker) afterStates(states *table.Cursor, from, to model.Time) {
	end := min(max(w.Set.Span.Last, from), to)
	switch {
	case !w.Set.Kinds.Has(record.Switch):
		w.lacks(record.Switch, "sched:sched_switch")
		w.lacks(record.Waking, "sched:sched_waking")
		w.unknown("the scheduler is not recorded", from, end)
	case w.Set.Stream.Omits.Times:
		w.unknown("the times are estimates", from, end)
	case states.Previous() == nil:
		w.unknown(w.gapAt(tables.NoCPU, from, end, "the task has no switch"), from, end)
	default:
		w.unknown("after the task's end", from, end)
	}
	if w.Set.Filling {
		w.unknown("not analysed yet", end, to)
	} else {
		w.unknown(outside, end, to)
	}
}

// gapAt names a gap within a range, on one CPU or on any, or else returns the last argument.
func (w *Walker) gapAt(cpu int, from, to model.Time, otherwise string) string {
	for _, gaps := range w.Set.Tables[tables.Gaps].All() {
		if own := gaps.Key().ID; cpu != tables.NoCPU && own != int64(cpu) && own != model.AllCPUs {
			continue
		}
		for row := range gaps.Over(model.Span{First: from + 1, Last: to - 1}) {
			// A filter hides nothing of a task that has states, but it does hide other tasks.
			if gap := tables.GapOf(row); gap.Reason != model.GapFiltered || otherwise != "" {
				return gapNames[gap.Reason]
			}
		}
	}
	return otherwise
}

var gapNames = [...]string{
	model.GapLost: "a gap: events were lost", model.GapDamage: "a gap: the file is damaged", model.GapCutShort: "a gap: a CPU is cut short",
	model.GapLeftOut: "a gap: a CPU was left out", model.GapWrapped: "a gap: a buffer wrapped", model.GapClockStep: "a gap: a clock stepped back",
	model.GapFiltered: "a gap: the trace is filtered", model.GapContradiction: "a gap: the events contradict each other",
}

// cursors keeps the places in some series. A cursor can be moved by any deeper step of a walk.
type cursors struct {
	bySeries map[*table.Series]*table.Cursor
}

func (c *cursors) of(series *table.Series) *table.Cursor {
	const maxCursors = 2048
	cursor := c.bySeries[series]
	if cursor == nil {
		if len(c.bySeries)%maxCursors == 0 {
			c.bySeries = map[*table.Series]*table.Cursor{}
		}
		cursor = series.Cursor()
		c.bySeries[series] = cursor
	}
	return cursor
}
