package stream

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

// folded is what a scan gave, checked against its watermarks as it arrives.
type folded struct {
	t         *testing.T
	scan      *Scan[[]model.Time]
	keys      map[int][]model.Time
	gaps      []LaneGap
	watermark model.Time
}

func newFolded(t *testing.T, v *View) *folded {
	t.Helper()
	scan := NewScan(v, func(_ int, b *Block, into *[]model.Time) { *into = append((*into)[:0], b.Keys()...) })
	return &folded{t: t, scan: scan, keys: map[int][]model.Time{}, watermark: model.MinTime}
}

func (f *folded) fold(r *Round[[]model.Time]) error {
	v := f.scan.view
	for _, batch := range r.Batches {
		for _, key := range *batch.Value {
			f.keys[batch.Lane] = append(f.keys[batch.Lane], max(key, batch.Floor))
		}
		require.Greater(f.t, max((*batch.Value)[0], batch.Floor)+v.lanes[batch.Lane].offset, f.watermark)
		f.scan.Release(batch.Value)
	}
	previous := f.watermark
	for _, g := range r.Gaps {
		start := g.Span.First.Add(v.Offset(g.Stream))
		require.True(f.t, start >= previous && start <= r.Watermark && (start > f.watermark || start == model.MinTime))
		previous = start
	}
	require.GreaterOrEqual(f.t, r.Watermark, f.watermark)
	f.gaps, f.watermark = append(f.gaps, r.Gaps...), r.Watermark
	return nil
}

func (f *folded) run(final bool) error { return f.scan.Run(f.t.Context(), final, f.fold, nil) }

// doubts returns, by brute force, the spans of one lane's gaps. Where many rows
// stay behind the clock, it must heed the deepest step, and may heed every one.
func doubts(rows []fact, everyStep bool) (spans []model.Span) {
	keyAt := func(i int) model.Time {
		if i < 0 {
			return model.MinTime
		} else if i == len(rows) {
			return model.MaxTime
		}
		return rows[i].key
	}
	for i, f := range rows {
		if f.kind == LossType {
			spans = append(spans, model.Span{First: keyAt(i - 1), Last: f.key})
		}
		step := f.key - clampKey(f.time)
		if step == 0 || !everyStep && slices.ContainsFunc(rows, func(other fact) bool { return other.key == f.key && other.time < f.time }) {
			continue
		}
		jump, end := i, i
		for jump > 0 && rows[jump].key-rows[jump-1].key < step {
			jump--
		}
		for end < len(rows) && rows[end].key == f.key {
			end++
		}
		if jump == 0 && f.key-step >= rows[0].key {
			jump = i + 1
		}
		spans = append(spans, model.Span{First: keyAt(jump - 1), Last: keyAt(end)})
	}
	return spans
}

// united joins the spans that overlap or touch.
func united(spans []model.Span) (all []model.Span) {
	for _, span := range slices.SortedFunc(slices.Values(spans), func(a, b model.Span) int { return cmp.Compare(a.First, b.First) }) {
		if last := len(all) - 1; last >= 0 && span.First <= all[last].Last {
			all[last] = all[last].Union(span)
		} else {
			all = append(all, span)
		}
	}
	return all
}

func requireDoubts(t *testing.T, rows []fact, spans []model.Span) {
	t.Helper()
	must, may := doubts(rows, false), doubts(rows, true)
	require.Equal(t, united(spans), united(slices.Concat(spans, must)))
	require.Equal(t, united(may), united(slices.Concat(spans, may)))
}

func (f *folded) check(w *world) {
	require.Equal(f.t, model.MaxTime, f.watermark)
	for lane, at := range w.view.Lanes() {
		var keys []model.Time
		for _, row := range w.lane(lane) {
			keys = append(keys, row.key)
		}
		require.Equal(f.t, keys, f.keys[lane])
		var spans []model.Span
		for _, g := range f.gaps {
			if (Lane{g.Stream, g.CPU}) == at {
				spans = append(spans, g.Span)
			}
		}
		requireDoubts(f.t, w.lane(lane), spans)
	}
}

func TestAScanGivesEveryRowAndGapInOrder(t *testing.T) {
	restarts := 0
	for _, faults := range []clockFaults{steadyClock, backWithinBlocks, wildClock} {
		eachWorld(t, 100, faults, func(t *testing.T, w *world) {
			f := newFolded(t, w.view)
			f.scan.Index = w.IntN(2) == 0
			if w.IntN(3) == 0 {
				w.view.Focus(w.someSpan())
				go func() { _ = w.view.Index(t.Context()) }()
			}
			// Every other round is interrupted.
			err := context.Canceled
			for errors.Is(err, context.Canceled) {
				ctx, cancel := context.WithCancel(t.Context())
				err = f.scan.Run(ctx, true, func(r *Round[[]model.Time]) error {
					if w.IntN(2) == 0 {
						cancel()
					}
					return f.fold(r)
				}, nil)
				cancel()
			}
			if errors.Is(err, ErrLateGap) {
				require.NotEqual(t, steadyClock, faults)
				restarts++
				f = newFolded(t, w.view)
				err = f.run(true)
			}
			require.NoError(t, err)
			f.check(w)
			if f.scan.Index {
				require.EqualValues(t, len(w.facts), w.view.RowCount())
			}
		})
	}
	assert.Positive(t, restarts)
}

func TestAScanThatIndexesDecodesEachBlockOnce(t *testing.T) {
	source := steadySource(200, 3, 10)
	f := newFolded(t, viewOf(source))
	f.scan.Index = true
	require.NoError(t, f.run(true))
	assert.EqualValues(t, 600, f.scan.view.RowCount())
	assert.LessOrEqual(t, source.decodes.Load(), int64(201), "the last block goes first, and is read again")
}

func TestAQuietLaneDoesNotHoldALiveScanBack(t *testing.T) {
	busy, quiet := steadySource(10, 10, 10), &memorySource{blocks: [][]record{{{time: 5}}, {{time: 990, kind: LossType}}}}
	busy.unborn.Store(9)
	quiet.unborn.Store(1)
	f := newFolded(t, viewOf(busy, quiet))
	require.NoError(t, f.run(false))
	assert.EqualValues(t, 4, f.watermark)
	for round := range model.Time(9) {
		busy.unborn.Add(-1)
		require.NoError(t, f.run(false))
		assert.Equal(t, 100*round+89, f.watermark, "just before the last row of the round before")
	}
	assert.EqualValues(t, 10, busy.decodes.Load())
	quiet.unborn.Store(0)
	require.NoError(t, f.run(true))
	require.Len(t, f.gaps, 1)
	assert.Equal(t, model.Gap{CPU: 2, Span: model.Span{First: 890, Last: 990}, Reason: model.GapLost}, f.gaps[0].Gap)
}

func TestALiveGapThatStaysOpenIsGivenInParts(t *testing.T) {
	busy, torn := steadySource(5, 10, 10), timesSource([]model.Time{5}, nil, []model.Time{450})
	torn.onDecode = func(block int) error { return map[int]error{1: errors.New("torn")}[block] }
	busy.unborn.Store(4)
	torn.unborn.Store(1)
	f := newFolded(t, viewOf(busy, torn))
	for range 4 {
		require.NoError(t, f.run(false))
		busy.unborn.Add(-1)
	}
	assert.EqualValues(t, 289, f.watermark)
	torn.unborn.Store(0)
	require.NoError(t, f.run(true))
	var spans []model.Span
	for _, g := range f.gaps {
		spans = append(spans, g.Span)
	}
	assert.Equal(t, []model.Span{{First: 5, Last: 90}, {First: 90, Last: 190}, {First: 190, Last: 290}, {First: 290, Last: 450}}, spans)
}

func TestAScanOfManyLanesHoldsFewBlocksAheadOfItsWatermark(t *testing.T) {
	const lanes = 1000
	var sources []*memorySource
	for range lanes {
		sources = append(sources, steadySource(8, 2, 10))
	}
	scan := NewScan(viewOf(sources...), func(_ int, b *Block, last *model.Time) { *last = b.Keys()[b.Len()-1] })
	var held []model.Time
	require.NoError(t, scan.Run(t.Context(), true, func(r *Round[model.Time]) error {
		for _, batch := range r.Batches {
			held = append(held, *batch.Value)
		}
		held = slices.DeleteFunc(held, func(last model.Time) bool { return last <= r.Watermark })
		require.LessOrEqual(t, len(held), 2*lanes+2*roundBlocks)
		return nil
	}, nil))
	assert.Empty(t, held)
}
