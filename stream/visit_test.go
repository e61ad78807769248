package stream

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

func TestVisitEqualsBruteForce(t *testing.T) {
	check := func(t *testing.T, w *world) {
		for range 3 {
			selection, picks := w.someSelection(t)
			v, wanted := w.view.Select(selection), map[string]bool{}
			for _, name := range []string{"s0", "s1", "s2"} {
				for _, event := range []string{"tick", "rare", "switch", "lost_events"} {
					wanted[name+event] = w.IntN(3) > 0
				}
			}
			got := []string{}
			require.NoError(t, v.Visit(t.Context(), func(s *Stream, eventType *model.EventType) Visitor {
				if !wanted[s.Name+eventType.Name] {
					return nil
				}
				return func(row *Row) {
					require.True(t, row.Stream == s && row.Type == eventType)
					got = append(got, linesOfRows([]Row{*row})...)
				}
			}, nil))
			require.Equal(t, linesOfFacts(where(w.facts, func(f fact) bool { return picks(f) && wanted[f.stream.Name+f.typeName()] })), got)
			indexed(t, w.view)
		}
	}
	eachWorld(t, 25, steadyClock, check)
	eachWorld(t, 15, backWithinBlocks, check)
	eachWorld(t, 15, wildClock, check)
}

func (f fact) typeName() string {
	if f.kind == LossType {
		return "lost_events"
	}
	return f.stream.Types[f.kind].Name
}

func TestVisitSkipsBlocksAndStopsWhenCancelled(t *testing.T) {
	source := steadySource(400, 100, 1)
	source.blocks[7][3].kind = rare
	v, visits := indexed(t, viewOf(source)), 0
	only := func(name string, then func()) func(*Stream, *model.EventType) Visitor {
		return func(_ *Stream, eventType *model.EventType) Visitor {
			if eventType.Name != name {
				return nil
			}
			return func(*Row) { visits++; then() }
		}
	}
	source.decodes.Store(0)
	require.NoError(t, v.Visit(t.Context(), only("rare", func() {}), nil))
	assert.Equal(t, 1, visits)
	assert.Equal(t, int64(1), source.decodes.Load())

	ctx, cancel := context.WithCancel(t.Context())
	require.ErrorIs(t, v.Visit(ctx, only("tick", cancel), nil), context.Canceled)
	assert.LessOrEqual(t, visits, 1+batchRows)
}

func TestLossesEqualBruteForce(t *testing.T) {
	type loss struct {
		Lane
		Span model.Span
	}
	check := func(t *testing.T, w *world) {
		var want []loss
		for lane := range w.sources {
			facts := w.lane(lane)
			for i, f := range facts {
				if f.kind != LossType {
					continue
				}
				before := model.MaxTime
				for _, other := range w.facts {
					if i == 0 && other.stream == f.stream {
						before = min(before, other.blockKey)
					}
				}
				if i > 0 {
					before = facts[i-1].key
				}
				want = append(want, loss{Lane{f.stream, f.cpu}, model.Span{First: before, Last: f.key}.Shift(f.offset)})
			}
		}
		slices.SortStableFunc(want, func(a, b loss) int { return cmp.Compare(a.Span.First, b.Span.First) })
		for _, v := range []*View{indexed(t, w.view), w.view.Select(model.Selection{Events: []string{"tick"}})} {
			var got []loss
			for _, g := range v.Gaps() {
				if g.Listed {
					g.Span.First = max(g.Span.First, v.Only(g.Stream).unfiltered().Extent().First)
					got = append(got, loss{Lane{g.Stream, g.CPU}, g.Span})
				}
			}
			require.Equal(t, want, got)
		}
	}
	eachWorld(t, 30, steadyClock, check)
	eachWorld(t, 15, backWithinBlocks, check)
	eachWorld(t, 15, wildClock, check)
}

func TestWhereEqualsBruteForce(t *testing.T) {
	// The field depends on the time, which must be the stream's own.
	derive := func(s *Stream, eventType *model.EventType) []Derived {
		if s.Name == "s1" || eventType.Name != "tick" {
			return nil
		}
		return []Derived{{"unused", nil}, {"phase", func(row *Row) model.Value {
			if row.PID == 2 {
				return model.Value{}
			}
			return model.IntValue((int64(row.Time) + row.Field("id").Int() + int64(row.CPU)) & 3)
		}}}
	}
	filter, err := model.ParseFilter(`phase != 1 && id & 1 || event == "rare"`)
	require.NoError(t, err)
	passes := func(f fact) bool {
		id, _ := strconv.ParseInt(f.id, 10, 64)
		has := f.stream.Name != "s1" && f.kind == tick && f.pid != 2
		return has && (int64(f.time)+id+int64(f.cpu))&3 != 1 && id&1 == 1 || f.kind == rare
	}
	eachWorld(t, 30, steadyClock, func(t *testing.T, w *world) {
		selection, picks := w.someSelection(t)
		want := linesOfFacts(where(w.facts, func(f fact) bool { return picks(f) && passes(f) }))
		require.Equal(t, want, written(t, w.view.Select(selection).Where(filter, derive)))
		v := indexed(t, w.view).Where(filter, derive)
		require.Equal(t, want, written(t, v.Select(selection)))
		require.Equal(t, linesOfFacts(where(w.facts, passes)), linesOfRows(indexed(t, v).Rows(0, len(w.facts))))
	})
}

func TestRecordedUndoesAnyShift(t *testing.T) {
	eachWorld(t, 20, wildClock, func(t *testing.T, w *world) {
		want := slices.Clone(w.facts)
		for i := range want {
			want[i].offset = 0
		}
		var listed, visited []Row
		for _, row := range indexed(t, w.view).Rows(0, len(want)) {
			listed = append(listed, row.Recorded())
		}
		require.Equal(t, linesOfFacts(want), linesOfRows(listed))
		require.NoError(t, w.view.Visit(t.Context(), func(*Stream, *model.EventType) Visitor {
			return func(row *Row) {
				kept := row.Recorded()
				kept.Payload = slices.Clone(kept.Payload)
				visited = append(visited, kept.Recorded())
			}
		}, nil))
		require.Equal(t, linesOfFacts(want), linesOfRows(visited))
	})
}

func TestAVisitedRowIsTheSameAsItsListedOne(t *testing.T) {
	eachWorld(t, 4, backWithinBlocks, func(t *testing.T, w *world) {
		view := indexed(t, indexed(t, w.view).Select(model.Selection{Events: []string{"switch"}}))
		listed, next := view.Rows(0, 1<<20), 0
		require.NoError(t, view.Visit(t.Context(), func(*Stream, *model.EventType) Visitor {
			return func(row *Row) {
				number, _ := view.RowNumber(*row)
				require.EqualValues(t, next, number)
				require.True(t, row.Same(&listed[next]))
				next++
			}
		}, nil))
		require.Len(t, listed, next)
	})
}
