package flame

import (
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// eventStacks holds an event's kernel stack and its user stack. Either can be empty.
type eventStacks [2]tables.StackID

func hasMarks(set *tables.Set, lanes ...int64) bool {
	return slices.ContainsFunc(set.Tables[tables.Marks].All(), func(s *table.Series) bool { return slices.Contains(lanes, s.Key().Lane) })
}

// stackMarks finds the stacks in one lane of one task's marks, in any of a machine's streams.
type stackMarks []struct {
	set    *tables.Set
	series *table.Series
	cursor *table.Cursor
}

func stackMarksOf(set *tables.Set, lane int64, pid model.PID) (marks stackMarks) {
	for _, set := range set.Machine {
		if series := set.MarksOf(lane, int64(pid)); series != nil {
			marks = append(marks, stackMarks{{set, series, series.Cursor()}}...)
		}
	}
	return marks
}

// at returns the stacks of the event that a task made at a time, and the set that has them or nil.
// A coarse clock can give several such events one time. Only the last can be followed by a wait with a length.
func (m stackMarks) at(t model.Time, by model.PID) (stacks eventStacks, in *tables.Set) {
	for _, marks := range m {
		take := func(row table.Row) {
			if mark := tables.MarkOf(row); mark.PID == by {
				stacks[mark.Kind-tables.KernelStack], in = tables.StackID(mark.B), marks.set
			}
		}
		if marks.series.Ordered() {
			for row := marks.cursor.After(t - 1); row != nil && row.Start() == t; row = marks.cursor.Next() {
				take(row)
			}
		} else {
			// ftrace's stacks follow their events, so those of two CPUs can cross.
			for row := range marks.series.Over(model.Span{First: t, Last: t}) {
				take(row)
			}
		}
		if in != nil {
			break
		}
	}
	return stacks, in
}

// waitKey is some frames that are put on a node.
type waitKey struct {
	on     int32
	set    *tables.Set
	stacks eventStacks
	// waker is set for a waker's frames, which it ends.
	waker       string
	interrupted bool
}

// WakerSeparator is the frame between a task's stack and its waker's.
const WakerSeparator = "--"

func (s *scope) readWaits() {
	hasSwitches := hasMarks(s.set, tables.SwitchStacks)
	// perf's own measures are of the same waits.
	if !hasSwitches && has(s.set, Wait) {
		s.readMeasuredWaits()
		return
	} else if !hasSwitches {
		s.note("The trace has no stacks at its switches: %s.", Wait.Advice())
	}
	if s.set.Stream.Omits.ByTask {
		s.note("Only some tasks were recorded, so a wait whose end the trace lacks is not counted.")
	}
	for _, states := range s.set.Tables[tables.States].All() {
		if pid := model.PID(states.Key().ID); s.picksTask(pid) && s.proceeds() {
			s.readTaskWaits(pid, states.Cursor())
		}
	}
}

// readTaskWaits follows each turn on a CPU by the states after it, as far as they are known.
func (s *scope) readTaskWaits(pid model.PID, states *table.Cursor) {
	switches, wakers := stackMarksOf(s.set, tables.SwitchStacks, pid), stackMarksOf(s.set, tables.WakerStacks, pid)
	row := states.After(s.times.First)
	for row != nil && isWaiting(tables.StateOf(row).State) && states.Index() > 0 {
		row = states.Previous()
	}
	var waits []tables.StateSpan
	for row != nil && row.Start() <= s.times.Last && s.proceeds() {
		turn := tables.StateOf(row)
		waits, row = waits[:0], states.Next()
		for end := turn.End; turn.State == tables.Running && row != nil && row.Start() == end; row = states.Next() {
			state := tables.StateOf(row)
			if !isWaiting(state.State) || state.Life != turn.Life {
				break
			}
			waits, end = append(waits, state), state.End
		}
		if len(waits) == 0 {
			continue
		}
		of := subject{event: "sched_switch", time: turn.End, pid: pid, cpu: turn.CPU, comm: s.names.Name(pid, turn.End), length: int64(waits[len(waits)-1].End - turn.End)}
		for _, state := range waits {
			if of.state = state.State; state.End > max(state.Start, s.times.First) && state.Start < s.times.Last && s.picks(&of) {
				key := waitKey{on: s.root(of.comm)}
				key.stacks, key.set = switches.at(turn.End, pid)
				s.emitSpan(s.withEnd(s.placeWait(key), &state, wakers), &of, state.Start, state.End)
			}
		}
	}
}

func isWaiting(state tables.State) bool { return state > tables.Running }

// withEnd puts on a task's stack what it waited for: a CPU, or its waker.
func (s *scope) withEnd(node int32, state *tables.StateSpan, wakers stackMarks) int32 {
	switch by := state.Waker; {
	case state.State == tables.Preempted:
		return s.child(node, s.remark("[preempted]"))
	case state.State == tables.Runnable:
		return s.child(node, s.remark("[runnable]"))
	case s.query.NoWakers || !by.Known():
		return node
	default:
		key := waitKey{on: node, interrupted: by.Context == tables.InIRQ || by.Context == tables.InSoftIRQ}
		switch key.stacks, key.set = wakers.at(by.Time, by.PID); {
		case by.Context == tables.InIRQ:
			key.waker = "[irq]"
		case by.Context == tables.InSoftIRQ:
			key.waker = "[softirq]"
		case by.Context == tables.InTask && by.PID > model.Idle:
			key.waker = s.names.Name(by.PID, by.Time)
		}
		if key.waker == "" {
			// The task that had the CPU may only have been interrupted.
			key.waker = unknown
		}
		return s.placeWait(key)
	}
}

// placeWait puts a waker's frames upside down, so that the two stacks meet where the one woke the other.
func (b *builder) placeWait(key waitKey) int32 {
	node, known := b.waits[key]
	if known {
		return node
	}
	var frames []int32
	if key.set != nil {
		frames = b.readerOf(key.set).eventFrames(key.stacks)
	}
	switch {
	case key.waker != "":
		frames = slices.Concat([]int32{b.remark(WakerSeparator)}, b.ownFrames(frames, key.interrupted), []int32{b.taskFrame(key.waker)})
	case len(frames) == 0:
		frames = []int32{b.remark(noStack)}
	default:
		slices.Reverse(frames)
	}
	node = key.on
	for _, frame := range frames {
		node = b.child(node, frame)
	}
	if len(b.waits) > maxNodes/4 {
		clear(b.waits)
	}
	b.waits[key] = node
	return node
}

// ownFrames leaves out those of the task that a waker interrupted.
func (b *builder) ownFrames(frames []int32, interrupted bool) []int32 {
	for i, id := range frames {
		if frame := &b.frames[id]; startsInterrupt(frame) {
			return frames[:i+1]
		} else if interrupted && frame.Class != Kernel && frame.Name != "[kernel]" {
			return frames[:i]
		}
	}
	return frames
}

// readMeasuredWaits takes those of `perf record --off-cpu`.
func (s *scope) readMeasuredWaits() {
	whole := s.times.First <= s.set.Span.First && s.times.Last >= s.set.Span.Last
	for _, series := range s.set.Tables[tables.Marks].All() {
		lane, pid := series.Key().Lane, model.PID(series.Key().ID)
		if lane != tables.OffCPUStacks && lane != tables.OffCPUTotals || !s.picksTask(pid) {
			continue
		} else if lane == tables.OffCPUTotals && !whole {
			s.note("perf summed some waits over the whole recording, and a range leaves those out.")
			continue
		}
		for row := range series.Over(model.Span{First: s.times.First, Last: model.MaxTime}) {
			mark := tables.MarkOf(row)
			of := subject{event: "offcpu-time", time: mark.Time, pid: pid, cpu: tables.NoCPU, comm: s.names.Name(pid, mark.Time), length: mark.A}
			if !s.proceeds() || !s.picks(&of) {
				continue
			}
			node := s.placeWait(waitKey{on: s.root(of.comm), set: s.set, stacks: eventStacks{tables.StackID(mark.B)}})
			if lane == tables.OffCPUStacks {
				s.emitSpan(node, &of, mark.Time.Add(-model.Time(mark.A)), mark.Time)
			} else {
				s.each(&hit{node: node, weight: Weight{Value: mark.A}, timeless: true})
			}
		}
	}
}
