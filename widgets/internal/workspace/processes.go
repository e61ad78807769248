package workspace

import (
	"cmp"
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// Process is the threads that share a tgid. A thread whose tgid the trace does not tell is one on its own.
type Process struct {
	PID model.PID
	// Threads holds the busiest first.
	Threads []Thread
	Running model.Time
}

// Thread is a task, and how long it ran.
type Thread struct {
	PID     model.PID
	Running model.Time
}

// Busiest returns the stream's processes, the busiest first, once its tables are filled.
func (e *Entry) Busiest() []Process { return e.tasks }

func processesOf(ctx context.Context, set *tables.Set) ([]Process, error) {
	runs := set.Tables[tables.CPUSlices]
	groups, err := table.GroupBy(ctx, runs, table.Grouping{By: []int{runs.Schema().Column("pid")}, Of: []int{table.Dur}})
	var threads []Thread
	for _, group := range groups {
		if group.Key[0] > int64(model.Idle) {
			threads = append(threads, Thread{model.PID(group.Key[0]), model.Time(group.Of[0].Sum)})
		}
	}
	return gather(set.Stream, threads), err
}

// gather puts threads, which are in the order of their pids, into their processes.
func gather(s *stream.Stream, threads []Thread) (processes []Process) {
	slices.SortStableFunc(threads, func(a, b Thread) int { return cmp.Compare(b.Running, a.Running) })
	positions := map[model.PID]int{}
	for _, thread := range threads {
		tgid := processOf(s, thread.PID)
		at, known := positions[tgid]
		if !known {
			at, positions[tgid], processes = len(processes), len(processes), append(processes, Process{PID: tgid})
		}
		processes[at].Threads, processes[at].Running = append(processes[at].Threads, thread), processes[at].Running+thread.Running
	}
	slices.SortStableFunc(processes, func(a, b Process) int { return cmp.Compare(b.Running, a.Running) })
	return processes
}

func processOf(s *stream.Stream, pid model.PID) model.PID {
	if tgid := s.Tasks.Process(pid, model.MaxTime); tgid > model.Idle {
		return tgid
	}
	return pid
}
