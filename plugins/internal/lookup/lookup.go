// Package lookup answers questions about a moment or a stretch from the canonical
// tables: who had a CPU, which queue a task was on, which handler a wakeup came from.
package lookup

import (
	"math"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/fold"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// Reader reads one machine's tables on one goroutine. It keeps its place in each
// series, so a question near an earlier one costs little.
type Reader struct {
	// Set has the switches. Interrupts has the handlers, or is nil if no stream of the machine does.
	Set, Interrupts *tables.Set

	cpus fold.PerCPU[cpu]
}

type cpu struct {
	slices *table.Cursor
	tiers  []*table.Cursor
	// gaps holds those of the stream with the handlers, if that is another.
	gaps []*table.Series
}

// NewReader returns one for a stream's tables. Its interrupts may be in another instance.
func NewReader(set *tables.Set) *Reader {
	r := &Reader{Set: set}
	for _, other := range set.Machine {
		if r.Interrupts == nil && other.Kinds&record.Handlers != 0 && len(other.Tables[tables.IRQs].All()) > 0 {
			r.Interrupts = other
		}
	}
	return r
}

func (r *Reader) cpu(number int) *cpu {
	c := r.cpus.At(int32(number))
	if c.slices != nil {
		return c
	}
	if c.slices = r.Set.Series(tables.CPUSlices, int64(number)).Cursor(); r.Interrupts == nil {
		return c
	}
	for _, tier := range r.Interrupts.Tables[tables.IRQs].Tiers(int64(number), 0) {
		c.tiers = append(c.tiers, tier.Cursor())
	}
	if r.Interrupts != r.Set {
		c.gaps = []*table.Series{r.Interrupts.Series(tables.Gaps, int64(number)), r.Interrupts.Series(tables.Gaps, model.AllCPUs)}
	}
	return c
}

// Holder says what has a CPU.
type Holder uint8

// The sorts of holder.
const (
	Unknown Holder = iota
	Task
	Idle
	IRQ
	SoftIRQ
)

// Turn is a time in which one task or handler has a CPU.
type Turn struct {
	From, To model.Time
	Holder   Holder
	// PID and Priority are of the task, also under a handler. Name is a handler's, among the texts of the interrupts' set.
	PID           model.PID
	Name          table.TextID
	CPU, Priority int
}

// Turns cuts a stretch of a CPU at every switch and handler. The turns tile it.
func (r *Reader) Turns(number int, from, to model.Time, each func(*Turn)) {
	unknown := Turn{PID: model.NoPID, CPU: number, Priority: tables.NoPriority}
	if number < 0 {
		unknown.From, unknown.To = from, to
		each(&unknown)
		return
	}
	for c := r.cpu(number); from < to; {
		turn := unknown
		switch row := c.slices.After(from); {
		case row == nil:
			turn.From, turn.To = from, to
			each(&turn)
		case row.Start() > from:
			turn.From, turn.To = from, min(row.Start(), to)
			each(&turn)
		default:
			slice := tables.CPUSliceOf(row)
			if turn.From, turn.To, turn.Holder, turn.PID, turn.Priority = from, min(slice.End, to), Task, slice.PID, slice.Priority; slice.PID == model.Idle {
				turn.Holder = Idle
			}
			r.Net(turn, each)
		}
		from = turn.To
	}
}

// Net cuts a task's turn at the handlers that interrupt it.
func (r *Reader) Net(turn Turn, each func(*Turn)) {
	c := r.cpu(turn.CPU)
	for _, gaps := range c.gaps {
		for row := range gaps.Over(model.Span{First: turn.From + 1, Last: turn.To - 1}) {
			if row.Start() >= turn.To || row.End() <= turn.From || tables.GapOf(row).Reason == model.GapFiltered {
				continue
			}
			// Who had the CPU is known, but not what interrupted it.
			before, within := turn, Turn{From: max(row.Start(), turn.From), To: min(row.End(), turn.To), PID: model.NoPID, CPU: turn.CPU}
			before.To, turn.From = within.From, within.To
			c.cut(0, before, each)
			if within.From < within.To {
				each(&within)
			}
		}
	}
	c.cut(0, turn, each)
}

// cut lets the handlers of a tier, and of those below it, take their time from a turn.
func (c *cpu) cut(tier int, turn Turn, each func(*Turn)) {
	for turn.From < turn.To {
		if tier == len(c.tiers) {
			each(&turn)
			return
		}
		part := turn
		if row := c.tiers[tier].After(turn.From); row != nil && row.Start() > turn.From {
			part.To = min(row.Start(), turn.To)
		} else if row != nil {
			// A softirq whose entry is missing can lie below the interrupts within it.
			if run := tables.IRQOf(row); run.Handler != tables.Soft {
				part.Holder, part.Name = IRQ, run.Name
			} else if part.Holder != IRQ {
				part.Holder, part.Name = SoftIRQ, run.Name
			}
			part.To = min(row.End(), turn.To)
		}
		c.cut(tier+1, part, each)
		turn.From = part.To
	}
}

// HandlerAt returns the innermost run of a handler that an event of a CPU lies in.
// Where a coarse clock leaves a choice, its context decides.
func (r *Reader) HandlerAt(number int, t model.Time, context tables.Context) (run tables.IRQ, found bool) {
	for _, tier := range r.cpu(number).tiers {
		for row := tier.After(max(t, math.MinInt64+1) - 1); row != nil && row.Start() <= t; row = tier.Next() {
			one := tables.IRQOf(row)
			isSoft := one.Handler == tables.Soft
			if context == tables.UnknownContext && (!found || !isSoft) || context == tables.InSoftIRQ && isSoft || context == tables.InIRQ && !isSoft {
				run, found = one, true
			}
		}
	}
	return run, found
}

// Stays cuts a stretch in which a task wants a CPU at its moves between run queues.
// It joined the queue of CPU first at a time, and that may be before the stretch.
func (r *Reader) Stays(pid model.PID, first int, joined, from, to model.Time, each func(cpu int, from, to model.Time)) {
	if r.Set.Kinds.Has(record.Migrate) {
		for row := range r.Set.MarksOf(tables.MigrationMarks, int64(pid)).Over(model.Span{First: joined, Last: to - 1}) {
			if move := tables.MarkOf(row); move.Time > from {
				each(first, from, move.Time)
				from, first = move.Time, int(move.A)
			} else {
				first = int(move.A)
			}
		}
	}
	if from < to {
		each(first, from, to)
	}
}
