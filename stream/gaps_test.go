package stream

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

// tornSource cannot read the records at some times.
type tornSource struct {
	*memorySource
	torn func(model.Time) bool
	// silent keeps it from telling where.
	silent bool
}

func (s *tornSource) Decode(block int, into *Block) (err error) {
	for _, r := range s.blocks[block] {
		if !s.torn(r.time) {
			into.Add(r.time, r.kind, r.pid, 0, 0)
		} else if err = fmt.Errorf("block %d is torn", block); !s.silent {
			into.AddHole()
		}
	}
	return err
}

// tornView has blocks of ten rows, a row a nanosecond up to 99, on an intact lane and a torn one.
func tornView(torn *tornSource) *View {
	torn.memorySource = steadySource(10, 10, 1)
	s := streamOf("top", steadySource(10, 10, 1), torn.memorySource)
	for _, records := range s.CPUs[0].Source.(*memorySource).blocks { //nolint:forcetypeassert // It was just made.
		for i := range records {
			records[i].pid = model.Idle
		}
	}
	s.CPUs[1].Source = torn
	return NewView([]*Stream{s}, Options{})
}

func spansOf(holes []Gap) (spans []model.Span) {
	for _, hole := range holes {
		spans = append(spans, hole.Span)
	}
	return spans
}

func TestAHoleRunsBetweenTheEventsAroundIt(t *testing.T) {
	for first := range model.Time(100) {
		for _, length := range []model.Time{1, 7, 35, 100} {
			last := min(first+length, 100) - 1
			v := tornView(&tornSource{torn: model.Span{First: first, Last: last}.Contains})
			want := model.Gap{CPU: 2, Span: model.Span{First: first + 999, Last: last + 1001}, Reason: model.GapDamage}
			if first == 0 {
				want.Span.First = model.MinTime
			}
			if last == 99 {
				want.Span.Last, want.Reason = model.MaxTime, model.GapCutShort
			}
			for _, view := range []*View{indexed(t, v), indexed(t, v.Follow(1))} {
				holes := view.Shift(1000).Gaps()
				require.Equal(t, []model.Span{want.Span}, spansOf(holes), "%d to %d", first, last)
				assert.Equal(t, Gap{Stream: v.Streams()[0], Gap: want, Cause: holes[0].Cause}, holes[0])
				require.EqualError(t, holes[0].Cause, fmt.Sprintf("block %d is torn", first/10))
			}
			var busy model.Time
			for run := range v.Runs(t.Context(), 1, model.MaxTime) {
				busy += run.End - run.Start
			}
			assert.Equal(t, 99-(min(last+1, 99)-max(first-1, 0)), busy)
			assert.InDelta(t, float64(busy), pixelsOf(t, v, 1, NewGrid(0, 128, 1))[0].Busy, 0.1)
			assert.Empty(t, v.Select(model.Selection{CPUs: []int{0}}).Gaps())
		}
	}
}

func TestEachHoleOfABlockIsPlaced(t *testing.T) {
	v := indexed(t, tornView(&tornSource{torn: func(t model.Time) bool { return slices.Contains([]model.Time{22, 26, 29, 50}, t) }}))
	assert.Equal(t, []model.Span{{First: 21, Last: 23}, {First: 25, Last: 27}, {First: 28, Last: 30}, {First: 49, Last: 51}}, spansOf(v.Gaps()))
	require.EqualError(t, v.Gaps()[1].Cause, "one of 3 faults close together, among them: block 2 is torn")
}

func TestAFaultWithNoPlaceCoversItsBlock(t *testing.T) {
	holes := indexed(t, tornView(&tornSource{torn: func(t model.Time) bool { return t == 44 }, silent: true})).Gaps()
	require.Equal(t, []model.Span{{First: 39, Last: 50}}, spansOf(holes))
	assert.True(t, holes[0].Vague)
}

func TestABlockThatFailsLaterKeepsItsPlace(t *testing.T) {
	source := steadySource(10, 10, 1)
	v := indexed(t, viewOf(source))
	assert.Empty(t, v.Gaps())
	source.blocks[7], source.onDecode = nil, func(int) error { return errors.New("gone") }
	v.Nearest(0, 75)
	assert.Contains(t, spansOf(v.Gaps()), model.Span{First: 70, Last: 79})
}

func TestGapsEqualBruteForce(t *testing.T) {
	for _, faults := range []clockFaults{steadyClock, backWithinBlocks, wildClock} {
		eachWorld(t, 60, faults, func(t *testing.T, w *world) {
			view := pick(w.Rand, w.view, w.view.Follow(2))
			gaps := indexed(t, view).Gaps()
			require.True(t, slices.IsSortedFunc(gaps, func(a, b Gap) int { return cmp.Compare(a.Span.First, b.Span.First) }))
			for lane, at := range view.Lanes() {
				var spans []model.Span
				for _, g := range gaps {
					if (Lane{g.Stream, g.CPU}) == at {
						spans = append(spans, g.Span.Shift(-view.Offset(g.Stream)))
					}
				}
				requireDoubts(t, w.lane(lane), spans)
				for run := range view.Runs(t.Context(), lane, model.MaxTime) {
					inside := model.Span{First: run.Start, Last: run.End - 1}.Shift(-view.Offset(at.Stream))
					require.False(t, slices.ContainsFunc(spans, func(s model.Span) bool { return inside.Overlaps(model.Span{First: s.First, Last: s.Last - 1}) }))
				}
			}
		})
	}
}

// timesSource has a block of task 1's ticks for each list of times.
func timesSource(blocks ...[]model.Time) *memorySource {
	source := &memorySource{blocks: make([][]record, len(blocks))}
	for i, times := range blocks {
		for _, at := range times {
			source.blocks[i] = append(source.blocks[i], record{time: at, pid: 1})
		}
	}
	return source
}

func TestAClockStepCoversTheTimesInDoubt(t *testing.T) {
	for name, c := range map[string]struct {
		blocks [][]model.Time
		want   model.Span
	}{
		"one row is early":             {[][]model.Time{{10, 20, 30, 28, 40}}, model.Span{First: 20, Last: 40}},
		"it steps back and catches up": {[][]model.Time{{10, 20, 30, 40}, {15, 25}, {35, 45, 55}}, model.Span{First: 40, Last: 45}},
		"it never catches up":          {[][]model.Time{{10, 20, 30}, {10, 20, 30}}, model.Span{First: 30, Last: model.MaxTime}},
		"it jumped ahead and returns":  {[][]model.Time{{10, 20}, {130, 140}, {50, 60}, {150}}, model.Span{First: 20, Last: 150}},
		"it began ahead":               {[][]model.Time{{130, 140}, {50, 150}}, model.Span{First: model.MinTime, Last: 150}},
	} {
		gaps := indexed(t, viewOf(timesSource(c.blocks...))).Gaps()
		require.Equal(t, []model.Span{c.want}, spansOf(gaps), name)
		assert.Equal(t, model.GapClockStep, gaps[0].Reason)
	}
}

func TestNothingIsBusyTwiceAfterAClockStep(t *testing.T) {
	source := steadySource(40, 10, 10)
	source.blocks = append(source.blocks, source.blocks[:30]...)
	v := indexed(t, viewOf(source))
	for _, columns := range []int{1, 16, 4096} {
		var busy float64
		for _, p := range pixelsOf(t, v, 0, NewGrid(0, 4096, columns)) {
			busy += p.Busy
		}
		assert.InDelta(t, 3990, busy, 64)
	}
	totals, err := v.Breakdown(t.Context(), model.AllTime(), nil)
	require.NoError(t, err)
	assert.EqualValues(t, 3990, totals[0].CPUs[0].Running)
}

func TestASpanFindsAnEventWhoseClockStraysAndReturns(t *testing.T) {
	for _, stray := range []struct {
		block int
		to    model.Time
	}{{2500, 1005}, {10, 80_005}} {
		source := steadySource(3000, 3, 10)
		source.blocks[stray.block][1].time = stray.to
		v := viewOf(source).Select(model.Selection{Span: &model.Span{First: stray.to - 5, Last: stray.to + 5}})
		count, err := v.Count(t.Context(), nil)
		require.NoError(t, err)
		assert.EqualValues(t, 3, count)
		assert.Len(t, written(t, v), 3)
		assert.EqualValues(t, 3, indexed(t, v).Totals().Events)
	}
}

func TestASpanFindsEventsBeyondAClockStep(t *testing.T) {
	span := model.Span{First: 1000, Last: 1099}
	for _, blocks := range []int{100, 3000} {
		for _, again := range []int{40, 100} {
			source := steadySource(blocks, 3, 10)
			source.blocks = append(source.blocks, source.blocks[:again]...)
			whole := viewOf(source)
			for range 2 {
				v := whole.Select(model.Selection{Span: &span})
				count, err := v.Count(t.Context(), nil)
				require.NoError(t, err)
				assert.EqualValues(t, 20, count)
				assert.Len(t, written(t, v), 20)
				assert.EqualValues(t, 20, indexed(t, v).Totals().Events)
				indexed(t, whole)
			}
		}
	}
	v := indexed(t, viewOf(timesSource([]model.Time{100, 110}, []model.Time{120, 130}, []model.Time{40, 50, 60}, []model.Time{140})))
	row, _ := v.Nearest(0, 52)
	assert.EqualValues(t, 50, row.Time)
	number, _ := v.RowNumber(row)
	assert.EqualValues(t, 5, number)
}

// gapSource has a gap before each row of a certain time.
type gapSource struct {
	*memorySource
	before model.Time
}

func (s gapSource) Decode(block int, into *Block) error {
	for _, r := range s.blocks[block] {
		if r.time == s.before {
			into.AddGap(model.GapWrapped)
		}
		into.Add(r.time, r.kind, r.pid, 0, 0)
	}
	return nil
}

func TestEveryKindOfGapIsVisitedAtItsStart(t *testing.T) {
	s := streamOf("top", steadySource(3, 2, 10))
	s.CPUs[0].Source = gapSource{steadySource(3, 2, 10), 20}
	s.Omits.Gaps = []model.Gap{
		{CPU: model.AllCPUs, Span: model.Span{First: 32, Last: 38}, Reason: model.GapFiltered},
		{CPU: 9, Span: model.AllTime(), Reason: model.GapLeftOut},
	}
	v := NewView([]*Stream{s}, Options{}).Shift(100)
	var seen []string
	require.NoError(t, v.VisitWithGaps(t.Context(), func(*Stream, *model.EventType) Visitor {
		return func(row *Row) { seen = append(seen, fmt.Sprint(row.Time)) }
	}, func(g Gap) { seen = append(seen, g.Reason.String()) }, nil))
	assert.Equal(t, []string{"left out", "100", "110", "wrapped", "120", "130", "filtered", "140", "150"}, seen)
	assert.Equal(t, []Run{{1, 100, 110}, {1, 120, 132}, {1, 138, 150}}, slices.Collect(v.Runs(t.Context(), 0, model.MaxTime)))

	f := newFolded(t, v)
	require.NoError(t, f.run(true))
	assert.Equal(t, []LaneGap{
		{s, s.Omits.Gaps[1]}, {s, model.Gap{Span: model.Span{First: 10, Last: 20}, Reason: model.GapWrapped}}, {s, s.Omits.Gaps[0]},
	}, f.gaps)
}
