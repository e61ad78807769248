package testsched

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Recording holds a stream's events, to make copies that lack some. The copies share
// the stream's types and task names.
type Recording struct {
	// Span runs from the first event to the last.
	Span model.Span

	stream *stream.Stream
	// rows holds those of each of the stream's CPUs.
	rows map[int][]row
}

// Harm says where a copy differs from its original.
type Harm struct {
	Way Way
	// CPUs lists those that lack events, or have some at the wrong time.
	CPUs []int
	// Span runs from the last sound event before the harm to the first after it, or to
	// the end of time on a side that has none.
	Span model.Span
	// Events counts the events that were removed or moved. If it is 0, nothing was done.
	Events int
	// Tasks lists the pids that a pid filter kept.
	Tasks []model.PID
	// Type is the full name of the type that an event filter thinned.
	Type string
}

// Touches reports whether a span of a CPU, or of [model.AllCPUs], is in harm's way.
func (h Harm) Touches(cpu int, span model.Span) bool {
	return h.Events > 0 && (cpu == model.AllCPUs || slices.Contains(h.CPUs, cpu)) && h.Span.Overlaps(span)
}

// Load reads any stream that is not damaged. Its recorded losses stay in the copies.
func Load(t testing.TB, s *stream.Stream) *Recording {
	t.Helper()
	r := &Recording{Span: model.NoTime(), stream: s, rows: map[int][]row{}}
	view := stream.NewView([]*stream.Stream{s}, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	require.NoError(t, view.Visit(t.Context(), func(_ *stream.Stream, eventType *model.EventType) stream.Visitor {
		index := slices.Index(s.Types, eventType)
		return func(e *stream.Row) {
			kept := row{time: e.Time, index: stream.TypeIndex(index), pid: e.PID, payload: slices.Clone(e.Payload)}
			if e.IsLoss() {
				kept.note, kept.lost = lossNote, e.Field("count").Uint()
			} else if eventType.Name == "sched_switch" {
				kept.next, kept.switches = pidField(&e.Event, "next_pid", "next_tid")
			}
			r.rows[e.CPU], r.Span = append(r.rows[e.CPU], kept), r.Span.Union(model.Span{First: e.Time, Last: e.Time})
		}
	}, nil))
	require.Empty(t, view.Damage())
	return r
}

// pidField reads a field under ftrace's name, or else LTTng's.
func pidField(e *model.Event, names ...string) (model.PID, bool) {
	for _, name := range names {
		if v := e.Field(name); v.Kind() != model.KindNone {
			return model.PID(v.Int()), true
		}
	}
	return model.NoPID, false
}

func (r *Recording) event(cpu int, of row) *model.Event {
	return &model.Event{Time: of.time, CPU: cpu, PID: of.pid, Type: r.stream.Types[of.index], Payload: of.payload}
}

// copyWith returns the stream with other rows for some CPUs. A CPU with none is left out.
func (r *Recording) copyWith(changed map[int][]row) *stream.Stream {
	made := *r.stream
	made.CPUs = nil
	made.Omits.Gaps, made.Omits.Filtered = slices.Clone(made.Omits.Gaps), slices.Clone(made.Omits.Filtered)
	for _, cpu := range r.stream.CPUs {
		if rows, found := changed[cpu.Number]; !found {
			made.CPUs = append(made.CPUs, cpu)
		} else if len(rows) > 0 {
			made.CPUs = append(made.CPUs, stream.CPU{Number: cpu.Number, Source: sourceOf(rows)})
		}
	}
	return &made
}

// within returns the first run of a CPU's rows that lies in a span.
func (r *Recording) within(cpu int, span model.Span) (from, to int) {
	rows := r.rows[cpu]
	for from < len(rows) && rows[from].time < span.First {
		from++
	}
	for to = from; to < len(rows) && rows[to].time <= span.Last; {
		to++
	}
	return from, to
}

// replace puts others in the place of a run of rows, unless that is empty.
func (r *Recording) replace(way Way, cpu, from, to int, others ...row) (*stream.Stream, Harm) {
	if from == to {
		return r.copyWith(nil), Harm{Way: way, Span: model.NoTime()}
	}
	rows, harm := r.rows[cpu], Harm{Way: way, CPUs: []int{cpu}, Span: model.AllTime(), Events: to - from}
	if from > 0 {
		harm.Span.First = rows[from-1].time
	}
	if to < len(rows) {
		harm.Span.Last = rows[to].time
	}
	return r.copyWith(map[int][]row{cpu: slices.Concat(rows[:from], others, rows[to:])}), harm
}

// Lose drops a CPU's events in a span, and records the loss at the next event as the
// kernel does. So the CPU's last event stays.
func (r *Recording) Lose(cpu int, span model.Span) (*stream.Stream, Harm) {
	from, to := r.within(cpu, span)
	if to = min(to, len(r.rows[cpu])-1); from >= to {
		return r.replace(Lost, cpu, 0, 0)
	}
	return r.replace(Lost, cpu, from, to, row{note: lossNote, time: r.rows[cpu][to].time, lost: uint64(to - from)})
}

// Damage makes a CPU's events in a span unreadable: a hole, and [ErrDamage].
func (r *Recording) Damage(cpu int, span model.Span) (*stream.Stream, Harm) {
	from, to := r.within(cpu, span)
	return r.replace(Damaged, cpu, from, to, row{note: holeNote})
}

// CutShort drops a CPU's events from a time on, as a truncated file does: a hole, and [ErrDamage].
func (r *Recording) CutShort(cpu int, at model.Time) (*stream.Stream, Harm) {
	from, to := r.within(cpu, model.Span{First: at, Last: model.MaxTime})
	return r.replace(CutShort, cpu, from, to, row{note: holeNote})
}

// LeaveOut drops a whole CPU, and tells of it in [stream.Omissions.Gaps].
func (r *Recording) LeaveOut(cpu int) (*stream.Stream, Harm) {
	made, harm := r.replace(LeftOut, cpu, 0, len(r.rows[cpu]))
	made.Omits.Gaps = append(made.Omits.Gaps, model.Gap{CPU: cpu, Span: model.AllTime(), Reason: model.GapLeftOut})
	return made, harm
}

// Wrap drops a CPU's events before a time, and tells of it by [stream.Block.AddGap].
func (r *Recording) Wrap(cpu int, at model.Time) (*stream.Stream, Harm) {
	_, to := r.within(cpu, model.Span{First: model.MinTime, Last: at - 1})
	return r.replace(Wrapped, cpu, 0, to, row{note: wrapNote})
}

// StepBack moves a CPU's events in a span back, so that the last of them is just earlier
// than the event before the span. They keep their place in the order, and after them the
// clock is right again. The harm includes the times that they now claim.
func (r *Recording) StepBack(cpu int, span model.Span) (*stream.Stream, Harm) {
	from, to := r.within(cpu, span)
	if from = max(from, 1); from >= to {
		return r.replace(ClockStep, cpu, 0, 0)
	}
	moved := slices.Clone(r.rows[cpu][from:to])
	by := moved[len(moved)-1].time - r.rows[cpu][from-1].time + 1
	for i := range moved {
		moved[i].time -= by
	}
	made, harm := r.replace(ClockStep, cpu, from, to, moved...)
	harm.Span.First = moved[0].time
	return made, harm
}

// Drop removes a CPU's events in a span, and tells nobody.
func (r *Recording) Drop(cpu int, span model.Span) (*stream.Stream, Harm) {
	from, to := r.within(cpu, span)
	return r.replace(Silent, cpu, from, to)
}

// filter removes events all over the trace.
func (r *Recording) filter(way Way, keep func(cpu int, of row) bool) (*stream.Stream, Harm) {
	harm, changed := Harm{Way: way, Span: model.AllTime()}, map[int][]row{}
	for _, cpu := range r.stream.CPUs {
		all := r.rows[cpu.Number]
		kept := slices.DeleteFunc(slices.Clone(all), func(of row) bool { return of.note == noNote && !keep(cpu.Number, of) })
		if len(kept) < len(all) {
			changed[cpu.Number], harm.CPUs, harm.Events = kept, append(harm.CPUs, cpu.Number), harm.Events+len(all)-len(kept)
		}
	}
	return r.copyWith(changed), harm
}

// KeepTasks does what the kernel's set_event_pid does. It keeps whatever is recorded while
// one of the tasks has the CPU, interrupts too, the switches to them, and their
// sched_waking, sched_wakeup and sched_wakeup_new. If tell is set, [stream.Omissions] says so.
func (r *Recording) KeepTasks(pids []model.PID, tell bool) (*stream.Stream, Harm) {
	pids = slices.Compact(slices.Sorted(slices.Values(pids)))
	made, harm := r.filter(UntoldPIDFilter, func(cpu int, of row) bool {
		e, other := r.event(cpu, of), model.NoPID
		switch e.Type.Name {
		case "sched_switch":
			other = of.next
		case "sched_waking", "sched_wakeup", "sched_wakeup_new":
			other, _ = pidField(e, "pid", "tid")
		}
		return slices.Contains(pids, of.pid) || slices.Contains(pids, other)
	})
	if harm.Tasks = pids; tell {
		harm.Way, made.Omits.ByTask, made.Omits.Tasks = PIDFilter, true, pids
	}
	return made, harm
}

// FilterEvents keeps, of the type with a full name, only the events that pass, and
// says so in [stream.Omissions.Filtered].
func (r *Recording) FilterEvents(fullName string, keep func(*model.Event) bool) (*stream.Stream, Harm) {
	made, harm := r.filter(EventFilter, func(cpu int, of row) bool {
		e := r.event(cpu, of)
		return e.Type.FullName() != fullName || keep(e)
	})
	harm.Type, made.Omits.Filtered = fullName, append(made.Omits.Filtered, fullName)
	return made, harm
}
