package workspace

import (
	"cmp"
	"context"
	"maps"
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

// tally adds up the tasks' runs in a capture, each round reading only the new ones.
type tally struct {
	// of tells one pass of the analysis from the next, which starts again.
	of *table.Texts
	// counted holds how many of each CPU's runs are in running.
	counted map[table.Key]int64
	running map[model.PID]model.Time
}

// threads returns them in the order of their pids.
func (t *tally) threads(runs *table.Table) (threads []Thread) {
	if t.of != runs.Texts() {
		*t = tally{runs.Texts(), map[table.Key]int64{}, map[model.PID]model.Time{}}
	}
	// A CPU's last run may still change.
	open := map[model.PID]model.Time{}
	for _, series := range runs.All() {
		cursor, last := series.Cursor(), series.Len()-1
		for row := cursor.MoveTo(t.counted[series.Key()]); row != nil; row = cursor.Next() {
			run := tables.CPUSliceOf(row)
			if cursor.Index() < last {
				t.running[run.PID] += run.End - run.Start
			} else {
				open[run.PID] += run.End - run.Start
			}
		}
		t.counted[series.Key()] = max(last, t.counted[series.Key()])
	}
	for pid, running := range t.running {
		open[pid] += running
	}
	for _, pid := range slices.Sorted(maps.Keys(open)) {
		if pid > model.Idle {
			threads = append(threads, Thread{pid, open[pid]})
		}
	}
	return threads
}

func (t *tally) processesOf(ctx context.Context, set *tables.Set) ([]Process, error) {
	runs := set.Tables[tables.CPUSlices]
	if set.Growing {
		return gather(set.Stream, t.threads(runs)), runs.Err()
	}
	*t = tally{}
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
