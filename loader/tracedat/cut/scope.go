package cut

import (
	"context"
	"maps"
	"slices"

	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// A selection can be any view, so what it leaves out is not asked but counted: within
// the times of the kept rows, they are compared with all that the source has.

// counts is some rows of a stream.
type counts struct {
	byType map[*model.EventType]int64
	// byTask counts a task's own rows, and byMention those of others that have its pid in a field.
	byTask, byMention map[model.PID]int64
}

func newCounts() *counts {
	return &counts{byType: map[*model.EventType]int64{}, byTask: map[model.PID]int64{}, byMention: map[model.PID]int64{}}
}

func (c *counts) add(row *stream.Row, others []model.PID) {
	c.byType[row.Type]++
	c.byTask[row.PID]++
	for _, pid := range others {
		c.byMention[pid]++
	}
}

// allOrNothing reports whether each key has all of its rows kept, or none.
func allOrNothing[K comparable](kept, whole map[K]int64) bool {
	for key, n := range kept {
		if n != whole[key] {
			return false
		}
	}
	return true
}

// scopeOf returns what the source lacked, and what the cut leaves out besides.
func (c *cutter) scopeOf(ctx context.Context, p part) (tracedat.Scope, error) {
	scope := c.file.ScopeOf(p.buffer)
	if c.verbatim {
		// Those of the stream include the CPUs that the reader infers from who wrote the source.
		scope.LeftOut, scope.Gaps = nil, storedGaps(p.stream.Omits.Gaps, model.AllTime())
		return scope, nil
	}
	// The gaps of the view include these.
	scope.LeftOut, scope.CutShort = nil, nil
	if c.refs == nil {
		scope.Gaps = storedGaps(c.gapsOf(p.stream, func(stream.Gap) bool { return true }), model.AllTime())
		return scope, nil
	}
	kept := c.refs.byStream[p.stream]
	if c.refs.span.Empty() {
		return tracedat.Scope{}, nil
	}
	span := c.refs.span.Shift(-kept.shift)
	gaps := c.gapsOf(p.stream, func(loss stream.Gap) bool { return kept.losses[cpuTime{loss.CPU, loss.Span.Last}] })
	scope.Gaps, scope.Renames = storedGaps(append(gaps, kept.steppedBack(span)...), span), c.refs.names.renames(p.stream.Tasks, kept.byTask)
	if err := c.listChildren(ctx, &scope, p.stream, span.Last); err != nil {
		return scope, err
	}
	var cpus []int
	for _, lane := range c.Kept.Only(p.stream).Lanes() {
		cpus = append(cpus, lane.CPU)
	}
	for _, cpu := range p.stream.CPUs {
		if _, isKept := slices.BinarySearch(cpus, cpu.Number); !isKept {
			scope.LeftOut = append(scope.LeftOut, cpu.Number)
		}
	}
	scope.Gaps = slices.DeleteFunc(scope.Gaps, func(gap container.Gap) bool {
		_, isLeftOut := slices.BinarySearch(scope.LeftOut, gap.CPU)
		return isLeftOut
	})
	if len(cpus) > 0 {
		whole, err := countRows(ctx, c.Whole.Only(p.stream).Select(model.Selection{Span: &span, CPUs: cpus}))
		if err != nil {
			return scope, err
		}
		addLeftOut(&scope, kept.counts, whole)
	}
	scope.Tasks = slices.DeleteFunc(scope.Tasks, func(pid model.PID) bool { return !c.refs.hasTask(pid) })
	scope.Filtered = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(scope.Filtered))), func(name string) bool { return !c.refs.keepsFormat(name) })
	return scope, nil
}

// gapsOf returns the source's, but for the losses that the cut has rows for.
func (c *cutter) gapsOf(s *stream.Stream, hasRow func(loss stream.Gap) bool) (gaps []model.Gap) {
	for _, gap := range c.Whole.Only(s).Gaps() {
		if !gap.Listed || !hasRow(gap) {
			gaps = append(gaps, gap.Gap)
		}
	}
	return gaps
}

// storedGaps leaves out repeats: a reader finds a clock step again if its rows are kept.
func storedGaps(gaps []model.Gap, within model.Span) (stored []container.Gap) {
	seen := map[model.Gap]bool{}
	for _, gap := range gaps {
		if gap.Span.Overlaps(within) && !seen[gap] {
			seen[gap] = true
			stored = append(stored, container.Gap{CPU: gap.CPU, First: gap.Span.First, Last: gap.Span.Last, Reason: gap.Reason.String()})
		}
	}
	return stored
}

// listChildren names the tasks that are whole by descent, since their forks may be left out.
func (c *cutter) listChildren(ctx context.Context, scope *tracedat.Scope, s *stream.Stream, until model.Time) error {
	whole := map[model.PID]bool{}
	for _, pid := range scope.Tasks {
		whole[pid] = true
	}
	var err error
	if scope.ByTask && scope.Children {
		forks := c.Whole.Only(s).Select(model.Selection{Span: &model.Span{First: model.MinTime, Last: until}, Events: []string{"sched:sched_process_fork"}})
		err = forks.Visit(ctx, func(*stream.Stream, *model.EventType) stream.Visitor {
			return func(row *stream.Row) {
				if child := model.PID(row.Field("child_pid").Int()); whole[row.PID] {
					whole[child] = true
				} else {
					delete(whole, child) // Its pid is reused.
				}
			}
		}, nil)
	}
	scope.Tasks = slices.Sorted(maps.Keys(whole))
	return err
}

func countRows(ctx context.Context, view *stream.View) (*counts, error) {
	rows := newCounts()
	return rows, view.Visit(ctx, func(_ *stream.Stream, t *model.EventType) stream.Visitor {
		fields := newTaskFields(t)
		return func(row *stream.Row) {
			if !row.IsLoss() {
				rows.add(row, fields.of(row))
			}
		}
	}, nil)
}

// addLeftOut describes the difference by task if that is how the rows were picked, and otherwise by type.
func addLeftOut(scope *tracedat.Scope, kept, whole *counts) {
	if allOrNothing(kept.byType, whole.byType) || !allOrNothing(kept.byTask, whole.byTask) {
		for t, n := range whole.byType {
			if kept.byType[t] < n {
				scope.Filtered = append(slices.Clip(scope.Filtered), t.FullName())
			}
		}
		return
	}
	var tasks []model.PID
	for _, pid := range slices.Sorted(maps.Keys(kept.byTask)) {
		_, wasWhole := slices.BinarySearch(scope.Tasks, pid)
		if kept.byMention[pid] == whole.byMention[pid] && (wasWhole || !scope.ByTask) {
			tasks = append(tasks, pid)
		}
	}
	scope.ByTask, scope.Tasks, scope.Children = true, tasks, false
}
