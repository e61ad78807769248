package sched

import (
	"cmp"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/lookup"
	"github.com/tracefin/tracefin/plugins/tables"
)

// Explainer explains the waits of one stream, on one goroutine.
type Explainer struct {
	*lookup.Reader
}

// NewExplainer returns one for a stream's tables. Interrupts may be in another instance's.
func NewExplainer(set *tables.Set) Explainer { return Explainer{lookup.NewReader(set)} }

// Explain looks up who held the CPU during a wait, and who woke whom.
func (x Explainer) Explain(w Wait) Explanation {
	return Explanation{
		Wait: w, Comm: x.Set.Comm(w.PID, w.Ran), Holders: x.holders(w), Wakers: x.chain(w),
		unit: x.Set.Stream.Unit, seesInterrupts: x.Interrupts != nil,
	}
}

// maxHolders is the number beyond which the rest of a wait is put down to an unknown holder.
const maxHolders = 1 << 16

func (x Explainer) holders(w Wait) (holders []Holder) {
	// The state's row knows the first queue also where the wakeup's event does not.
	first := w.CPU
	if row := x.Set.Series(tables.States, int64(w.PID)).Cursor().At(w.Woken); row != nil {
		first = tables.StateOf(row).CPU
	}
	positions := map[Holder]int{}
	x.Stays(w.PID, first, w.Woken, w.Woken, w.Ran, func(cpu int, from, to model.Time) {
		x.Turns(cpu, from, to, func(turn *lookup.Turn) {
			h := x.holderOf(turn)
			if _, known := positions[h]; !known && len(holders) >= maxHolders {
				h = x.holderOf(&lookup.Turn{CPU: w.CPU})
			}
			at, known := positions[h]
			if !known {
				at, positions[h], holders = len(holders), len(holders), append(holders, h)
			}
			if total := &holders[at]; turn.To-turn.From > total.Longest.Last-total.Longest.First {
				total.Longest = model.Span{First: turn.From, Last: turn.To}
			}
			holders[at].Time += turn.To - turn.From
		})
	})
	slices.SortStableFunc(holders, func(a, b Holder) int { return cmp.Compare(b.Time, a.Time) })
	return holders
}

func (x Explainer) holderOf(turn *lookup.Turn) Holder {
	switch turn.Holder {
	case lookup.Task:
		return Holder{Kind: TaskHolder, Name: x.Set.Comm(turn.PID, turn.From), PID: turn.PID, Priority: turn.Priority, CPU: turn.CPU}
	case lookup.Idle:
		return Holder{Kind: IdleHolder, Name: "idle", CPU: turn.CPU}
	case lookup.IRQ:
		return Holder{Kind: InterruptHolder, Name: x.Interrupts.Text(turn.Name), PID: model.NoPID, CPU: turn.CPU}
	case lookup.SoftIRQ:
		return Holder{Kind: SoftirqHolder, Name: x.Interrupts.Text(turn.Name), PID: model.NoPID, CPU: turn.CPU}
	default:
		return Holder{Kind: UnknownHolder, Name: "unknown", PID: model.NoPID, CPU: turn.CPU}
	}
}

// maxWakers ends a chain, which two tasks that take turns would lead to the trace's start.
const maxWakers = 8

// chain follows the wakers back to an interrupt, whose cause the scheduler does not tell.
func (x Explainer) chain(w Wait) (wakers []Waker) {
	for found := true; found && len(wakers) < maxWakers; {
		waker := Waker{
			Point: w.Waker, Comm: x.Set.Comm(w.Waker.PID, w.Waker.Time), Interrupt: x.interruptOf(w),
			Woke: w.PID, WokeComm: x.Set.Comm(w.PID, w.Ran), Latency: w.Latency(),
		}
		if wakers = append(wakers, waker); waker.Interrupt != "" || waker.PID <= model.Idle {
			break
		}
		w, found = x.lastWait(waker.PID, waker.Time)
	}
	return wakers
}

// interruptOf names the handler that a wait's wakeup was recorded in, or returns "".
func (x Explainer) interruptOf(w Wait) string {
	context := w.contextIn(x.Set)
	if w.Waker.CPU < 0 || context == tables.InTask {
		return ""
	}
	if run, found := x.HandlerAt(w.Waker.CPU, w.Waker.Time, context); found {
		return x.Interrupts.Text(run.Name)
	}
	return [...]string{tables.InSoftIRQ: "a softirq", tables.InIRQ: "an interrupt"}[context]
}

// lastWait returns the one that a task is awake by at a time, if the trace has all its states since.
func (x Explainer) lastWait(pid model.PID, t model.Time) (Wait, bool) {
	// A task that is preempted again and again need not be followed far.
	const maxStates = 1 << 16
	states := x.Set.Series(tables.States, int64(pid)).Cursor()
	for row, n := states.At(t-1), 0; row != nil && n < maxStates; row, n = states.Previous(), n+1 {
		if state := tables.StateOf(row); state.State == tables.Runnable {
			if row = x.Set.Series(tables.Waits, int64(pid)).Cursor().After(state.End - 1); row != nil && row.End() == state.End {
				return WaitOf(tables.WaitOf(row)), true
			}
			break
		} else if state.State != tables.Running && state.State != tables.Preempted {
			break
		}
	}
	return Wait{}, false
}
