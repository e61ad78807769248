package workspace

import (
	"cmp"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/state"
)

const (
	// maxProcesses of the busiest have lanes unasked, and maxThreads of each.
	maxProcesses = 150
	maxThreads   = 300
	// maxOpen is how many prominent lanes, such as flame charts, show without being opened.
	maxOpen = 12
)

// ProcessLane returns the name of a process's lane.
func ProcessLane(pid model.PID) state.Lane {
	return state.Lane{Kind: state.ProcessLane, Number: int(pid)}
}

// ProcessOf returns the process that one of the stream's threads shows under.
func (e *Entry) ProcessOf(pid model.PID) model.PID { return processOf(e.Source, pid) }

// SetOpen opens or folds the lanes under a CPU's or a process's.
func (e *Entry) SetOpen(lane state.Lane, open bool) {
	e.Folds = append(slices.DeleteFunc(slices.Clone(e.Folds), func(f state.Fold) bool { return f.Lane == lane }), state.Fold{Lane: lane, Open: open})
}

func (e *Entry) isOpen(lane state.Lane, unasked bool) bool {
	if i := slices.IndexFunc(e.Folds, func(f state.Fold) bool { return f.Lane == lane }); i >= 0 {
		return e.Folds[i].Open
	}
	return unasked
}

// PinProcess pins a process's lanes, or lets them scroll again.
func (e *Entry) PinProcess(pid model.PID, pinned bool) {
	lane := ProcessLane(pid)
	e.Processes = slices.DeleteFunc(slices.Clone(e.Processes), func(l state.Lane) bool { return l.Number == lane.Number })
	lane.Pinned = pinned
	e.Processes = slices.Insert(e.Processes, 0, lane)
}

// MoveProcess moves a process up, for a negative step, or down. That fixes the order of those above it.
func (e *Entry) MoveProcess(pid model.PID, step int) {
	at := indexOfLane(e.order, ProcessLane(pid))
	if at < 0 {
		return
	}
	e.Processes = slices.Clone(e.order[:min(max(at+2, len(e.Processes)), len(e.order))])
	move(e.Processes, at, step, func(other state.Lane) bool { return other.Pinned == e.order[at].Pinned })
}

// foldCPUs puts away the built-in lanes under each CPU's, which would push the tasks out of sight.
func (e *Entry) foldCPUs(group *painter.Group) {
	var lanes []painter.Lane
	cpu := -1
	for _, lane := range group.Lanes {
		switch {
		case lane.Kind == state.CPULane:
			cpu = len(lanes)
		case !lane.Child:
			cpu = -1
		case cpu >= 0 && slices.Contains([]string{"sched", "irq", "power"}, lane.Made.Plugin()):
			lanes[cpu].Fold = state.Lane{Kind: state.CPULane, Number: lanes[cpu].Number}
			if lanes[cpu].Open = e.isOpen(lanes[cpu].Fold, false); !lanes[cpu].Open {
				continue
			}
		}
		lanes = append(lanes, lane)
	}
	group.Lanes = lanes
}

// listed is a process that has lanes.
type listed struct {
	lane    state.Lane
	threads []model.PID
	// prominent counts its threads' lanes that ask to be seen, and spans what those hold.
	prominent, spans int
	open             bool
}

// eachTaskLane visits the tasks' lanes that the user has not turned away.
func eachTaskLane(makers []painter.Maker, visit func(model.PID, painter.Made)) {
	for _, maker := range makers {
		for _, result := range maker.Results {
			for _, lane := range result.Lanes {
				if pid, ofTask := lane.Owner.Task(); ofTask && !maker.Hides(lane) {
					visit(pid, painter.Made{Lane: lane, Offset: maker.Offset, Events: maker.Events})
				}
			}
		}
	}
}

// listProcesses returns those that the user has arranged, the busiest, and those that have
// prominent lanes, and how many that leaves out.
func (e *Entry) listProcesses(makers []painter.Maker) (all []*listed, more int) {
	byPID := map[model.PID]*listed{}
	of := func(pid model.PID) *listed {
		if byPID[pid] == nil {
			byPID[pid] = &listed{lane: ProcessLane(pid)}
			all = append(all, byPID[pid])
		}
		return byPID[pid]
	}
	for _, lane := range e.Processes {
		of(model.PID(lane.Number)).lane = lane
	}
	for _, process := range e.tasks[:min(len(e.tasks), maxProcesses)] {
		of(process.PID)
	}
	for _, fold := range e.Folds {
		if fold.Kind == state.ProcessLane {
			of(model.PID(fold.Number))
		}
	}
	ranked, prominent, placed := len(all), 0, map[model.PID]bool{}
	eachTaskLane(makers, func(pid model.PID, made painter.Made) {
		if made.Display == plugins.Prominent && (len(all) < 2*maxProcesses || byPID[e.ProcessOf(pid)] != nil) {
			process := of(e.ProcessOf(pid))
			if process.prominent, process.spans, prominent = process.prominent+1, process.spans+made.Len(), prominent+1; !placed[pid] {
				process.threads, placed[pid] = append(process.threads, pid), true
			}
		}
	})
	slices.SortStableFunc(all[ranked:], func(a, b *listed) int { return cmp.Compare(b.spans, a.spans) })
	for _, process := range e.tasks {
		if one := byPID[process.PID]; one != nil {
			one.order(process.Threads, placed)
		} else {
			more++
		}
	}
	// A few flame charts are what such a trace was recorded for, and with no switches they are all that it has.
	room := maxOpen
	for _, process := range all {
		process.open = process.prominent > 0 && room > 0 && (prominent <= maxOpen || len(e.tasks) == 0)
		room -= process.prominent
	}
	slices.SortStableFunc(all[len(e.Processes):], func(a, b *listed) int { return cmp.Compare(flag(b.open), flag(a.open)) })
	return all, more
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

// order adds the threads that ran. The main one comes first, then those with prominent lanes, each kind the busiest first.
func (l *listed) order(ran []Thread, prominent map[model.PID]bool) {
	running := map[model.PID]model.Time{}
	for _, thread := range ran {
		if running[thread.PID] = thread.Running; !prominent[thread.PID] {
			l.threads = append(l.threads, thread.PID)
		}
	}
	main := model.PID(l.lane.Number)
	slices.SortStableFunc(l.threads, func(a, b model.PID) int {
		return cmp.Or(flag(b == main)-flag(a == main), flag(prominent[b])-flag(prominent[a]), cmp.Compare(running[b], running[a]))
	})
}

// addProcesses puts the processes below a group's other lanes.
func (e *Entry) addProcesses(group *painter.Group, makers []painter.Maker) {
	processes, more := e.listProcesses(makers)
	lanes := map[model.PID][]painter.Made{}
	for _, process := range processes {
		process.threads = process.threads[:min(len(process.threads), maxThreads)]
		for _, pid := range process.threads {
			lanes[pid] = nil
		}
	}
	eachTaskLane(makers, func(pid model.PID, made painter.Made) {
		if known, wanted := lanes[pid]; wanted && made.Display == plugins.AsBars && !made.IsCounter {
			lanes[pid] = slices.Insert(known, 0, made)
		} else if wanted {
			lanes[pid] = append(known, made)
		}
	})
	e.order = nil
	for _, process := range processes {
		process.threads = slices.DeleteFunc(process.threads, func(pid model.PID) bool {
			return !slices.ContainsFunc(lanes[pid], func(m painter.Made) bool { return m.Display != plugins.WithOwner })
		})
		if len(process.threads) > 0 {
			e.order, group.MoreProcesses = append(e.order, process.lane), more
			for _, lane := range e.processLanes(process, lanes) {
				lane.OfProcess = true
				group.Lanes = append(group.Lanes, lane)
			}
		}
	}
}

func (e *Entry) processLanes(process *listed, of map[model.PID][]painter.Made) []painter.Lane {
	pid, kind := model.PID(process.lane.Number), state.Lane{Kind: painter.PluginLane, Pinned: process.lane.Pinned}
	open := e.isOpen(ProcessLane(pid), process.open)
	// thread returns a thread's states, if it has them, and under those its other lanes.
	// One that has a task lane has them there.
	thread := func(pid model.PID, indent int) (lanes []painter.Lane) {
		if indexOfLane(e.Lanes, state.Lane{Kind: state.TaskLane, Number: int(pid)}) >= 0 {
			return nil
		}
		for i, made := range of[pid] {
			lane := painter.Lane{Lane: kind, Label: model.Printable(made.Name), Made: made, Child: true, Indent: indent}
			switch {
			case made.Display == plugins.AsBars && i == 0:
				lane.Label, lane.Role, lane.Child = TaskLabel(e.Source, pid), painter.Thread, false
			case made.Display == plugins.AsBars:
				continue
			case i == 0 && indent > 0:
				lane.Label, lane.Child = made.Title(), false
			}
			lanes = append(lanes, lane)
		}
		return lanes
	}
	first := process.threads[0]
	if len(process.threads) == 1 && first == pid && of[first][0].Display == plugins.AsBars {
		lanes := thread(first, 0)
		if len(lanes) == 0 {
			return nil
		}
		if lanes[0].Number = int(pid); len(lanes) > 1 {
			lanes[0].Fold, lanes[0].Open = ProcessLane(pid), open
		}
		return lanes[:max(flag(open)*len(lanes), 1)]
	}
	head := painter.Lane{Lane: kind, Label: TaskLabel(e.Source, pid), Made: of[first][0], Role: painter.Process, Fold: ProcessLane(pid), Open: open}
	head.Number = int(pid)
	var below []painter.Lane
	for _, one := range process.threads {
		if head.Threads = append(head.Threads, of[one][0]); open {
			below = append(below, thread(one, flag(len(process.threads) > 1 || one != pid))...)
		}
	}
	return append([]painter.Lane{head}, below...)
}
