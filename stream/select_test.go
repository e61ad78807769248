package stream

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

// someSelection returns a selection of one part, and what it should pick.
func (w *world) someSelection(t *testing.T) (model.Selection, func(fact) bool) {
	t.Helper()
	switch w.IntN(8) {
	case 0, 1:
		if w.faults != steadyClock {
			return model.Selection{}, everyFact // A span is found by bisection, which trusts the clock.
		}
		span := w.someSpan()
		return model.Selection{Span: &span}, func(f fact) bool { return span.Contains(f.shownTime()) }
	case 2:
		return model.Selection{Streams: []string{"s0", "s2"}}, func(f fact) bool { return f.stream.Name != "s1" }
	case 3:
		return model.Selection{CPUs: []int{0, 4}}, func(f fact) bool { return f.cpu != 2 }
	case 4:
		return model.Selection{PIDs: []model.PID{3, 0}}, func(f fact) bool { return f.pid == 0 || f.pid == 3 }
	case 5:
		return model.Selection{Events: []string{"test:sw*", "lost_events"}}, func(f fact) bool { return f.kind == switched || f.kind == LossType }
	case 6:
		return model.Selection{Text: "1"}, func(f fact) bool { return strings.Contains(f.id, "1") }
	default:
		filter, err := model.ParseFilter(`id & 1 || event == "rare"`)
		require.NoError(t, err)
		return model.Selection{Filter: filter}, func(f fact) bool {
			id, _ := strconv.Atoi(f.id)
			return id&1 == 1 || f.kind == rare
		}
	}
}

func TestSelectionsOfSelections(t *testing.T) {
	eachWorld(t, 50, steadyClock, checkSelections)
	eachWorld(t, 25, wildClock, checkSelections)
}

func checkSelections(t *testing.T, w *world) {
	t.Helper()
	v, facts, hasSpan := w.view, w.facts, false
	for range 3 {
		selection, picks := w.someSelection(t)
		v, facts, hasSpan = v.Select(selection), where(facts, picks), hasSpan || selection.Span != nil
		require.Equal(t, linesOfFacts(facts), written(t, v))
		want := Totals{Span: model.NoTime()}
		for _, f := range facts {
			want.Span = want.Span.Union(model.Span{First: f.shownTime(), Last: f.shownTime()})
			if want.Lost += int64(f.lost); f.kind == LossType {
				want.Losses++
			} else {
				want.Events++
			}
		}
		count, err := v.Count(t.Context(), nil)
		require.NoError(t, err)
		require.Equal(t, want.Events, count)
		if w.IntN(3) == 0 {
			continue
		}
		got := indexed(t, v).Totals()
		got.Switches = false
		require.Equal(t, want, got)
		if !hasSpan {
			require.Equal(t, linesOfFacts(facts), linesOfRows(v.Rows(0, len(w.facts))))
		}
	}
	assert.Empty(t, v.Damage())
}

func TestBreakdownEqualsBruteForce(t *testing.T) {
	type totals struct{ types, taskEvents, taskTime, cpuEvents, cpuTime map[int]int64 }
	newTotals := func() totals {
		return totals{map[int]int64{}, map[int]int64{}, map[int]int64{}, map[int]int64{}, map[int]int64{}}
	}
	add := func(to map[int]int64, key int, n int64) {
		if n > 0 {
			to[key] += n
		}
	}
	eachWorld(t, 30, steadyClock, func(t *testing.T, w *world) {
		span := pick(w.Rand, w.someSpan(), w.someSpan(), model.AllTime())
		v := indexed(t, indexed(t, w.view).Select(model.Selection{Events: []string{"tick", "rare"}}))
		all, err := v.Breakdown(t.Context(), span, nil)
		require.NoError(t, err)
		require.Len(t, all, len(v.Streams()))
		for _, breakdown := range all {
			want, got := newTotals(), newTotals()
			for _, f := range w.facts {
				if f.stream == breakdown.Stream && f.kind <= rare && span.Contains(f.shownTime()) {
					want.types[int(f.kind)]++
					want.taskEvents[int(f.pid)]++
					want.cpuEvents[f.cpu]++
				}
			}
			for i, lane := range v.lanes {
				unknown, _ := lane.unknown(t.Context())
				for _, s := range w.stretches(i) {
					if lane.Stream != breakdown.Stream || s.pid == model.NoPID {
						continue
					}
					var running int64
					unknown.outside(s.start, s.end, func(start, end model.Time) {
						running += int64(max(min(end+lane.offset, span.Last)-max(start+lane.offset, span.First), 0))
					})
					if add(want.taskTime, int(s.pid), running); s.pid != model.Idle {
						add(want.cpuTime, lane.CPU, running)
					}
				}
			}
			for _, count := range breakdown.Types {
				add(got.types, slices.Index(breakdown.Stream.Types, count.Type), count.Events)
			}
			for _, task := range breakdown.Tasks {
				add(got.taskEvents, task.Number, task.Events)
				add(got.taskTime, task.Number, int64(task.Running))
			}
			for _, cpu := range breakdown.CPUs {
				add(got.cpuEvents, cpu.Number, cpu.Events)
				add(got.cpuTime, cpu.Number, int64(cpu.Running))
			}
			require.Equal(t, want, got)
			require.True(t, slices.IsSortedFunc(breakdown.Tasks, func(a, b Share) int { return int(min(max(b.Running-a.Running, -1), 1)) }))
		}
	})
}
