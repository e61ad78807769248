package stream

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

func TestWriteAndRowsGiveTheMergedOrder(t *testing.T) {
	eachWorld(t, 40, wildClock, func(t *testing.T, w *world) {
		want := linesOfFacts(w.facts)
		require.Equal(t, want, written(t, w.view))
		require.EqualValues(t, len(want), indexed(t, w.view).RowCount())
		require.Equal(t, want, linesOfRows(w.view.Rows(0, math.MaxInt)))
		for range min(len(want), 15) {
			first := w.IntN(len(want))
			rows := w.view.Rows(int64(first), 5)
			require.Equal(t, want[first:min(first+5, len(want))], linesOfRows(rows))
			number, final := w.view.RowNumber(rows[0])
			require.True(t, final)
			require.EqualValues(t, first, number)

			at := w.someTime()
			number, final = w.view.RowAt(at)
			require.True(t, final)
			require.Len(t, where(w.facts, func(f fact) bool { return f.key+f.offset < at }), int(number))
		}
		assert.Empty(t, w.view.Rows(-1, 5))
		assert.Empty(t, w.view.Rows(int64(len(want)), 5))
		assert.Empty(t, w.view.Damage())
	})
}

func TestRowNumberAcrossViews(t *testing.T) {
	eachWorld(t, 25, backWithinBlocks, func(t *testing.T, w *world) {
		shown := func(f fact) bool { return f.cpu != 2 && f.pid == 1 }
		narrow := indexed(t, indexed(t, w.view).Select(model.Selection{CPUs: []int{0, 4}, PIDs: []model.PID{1}}))
		for range min(len(w.facts), 20) {
			i := w.IntN(len(w.facts))
			row := w.view.Rows(int64(i), 1)[0]
			number, final := narrow.RowNumber(row)
			require.True(t, final)
			require.EqualValues(t, len(where(w.facts[:i], shown)), number)
			for _, found := range narrow.Rows(number, 1) {
				require.Equal(t, shown(w.facts[i]), found.Same(&row))
				back, _ := w.view.RowNumber(found)
				require.Equal(t, shown(w.facts[i]), back == int64(i))
			}
		}
	})
}

func TestNearest(t *testing.T) {
	eachWorld(t, 25, steadyClock, func(t *testing.T, w *world) {
		narrow := indexed(t, w.view.Select(model.Selection{PIDs: []model.PID{1, 2}}))
		for lane := range w.sources {
			rows := where(w.lane(lane), func(f fact) bool { return f.pid == 1 || f.pid == 2 })
			for range 10 {
				at, least := w.someTime(), model.MaxTime
				for _, f := range rows {
					least = min(least, max(f.shownTime()-at, at-f.shownTime()))
				}
				row, found := narrow.Nearest(lane, at)
				require.Equal(t, len(rows) > 0, found)
				if found {
					require.Equal(t, least, max(row.Time-at, at-row.Time))
				}
			}
		}
	})
}

// indexPartly cancels an Index after some decodes.
func indexPartly(t *testing.T, v *View, sources []*memorySource, decodes int64) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var done atomic.Int64
	for _, source := range sources {
		source.onDecode = func(int) error {
			if done.Add(1) >= decodes {
				cancel()
			}
			return nil
		}
	}
	if err := v.Index(ctx); err != nil {
		require.ErrorIs(t, err, context.Canceled)
	}
}

func TestRowsOfAPartialIndexNeverChange(t *testing.T) {
	eachWorld(t, 20, wildClock, func(t *testing.T, w *world) {
		want, count := linesOfFacts(w.facts), int64(0)
		w.view.Focus(w.someSpan())
		for w.view.Progress() < 1 {
			indexPartly(t, w.view, w.sources, 7)
			require.GreaterOrEqual(t, w.view.RowCount(), count)
			first := max(count-3, 0)
			count = w.view.RowCount()
			require.Equal(t, want[first:count], linesOfRows(w.view.Rows(first, len(want))))
			at := w.someTime()
			if number, final := w.view.RowAt(at); final {
				require.Len(t, where(w.facts, func(f fact) bool { return f.key+f.offset < at }), int(number))
			}
		}
		require.EqualValues(t, len(want), count)
	})
}

func TestReadingWhileIndexing(t *testing.T) {
	eachWorld(t, 10, wildClock, func(t *testing.T, w *world) {
		want, span := linesOfFacts(w.facts), w.someSpan()
		grid := NewGrid(span.First, span.Last-span.First, 50)
		var group sync.WaitGroup
		for _, v := range []*View{w.view, w.view.Shift(5), w.view.Follow(1)} {
			group.Go(func() { assert.NoError(t, v.Index(t.Context())) })
			group.Go(func() {
				for lane := range slices.Repeat(w.sources, 3) {
					v.Pixels(t.Context(), lane%len(w.sources), grid, make([]Pixel, 50))
					first := w.view.RowCount() / 2
					got := linesOfRows(w.view.Rows(first, 10))
					assert.Equal(t, want[first:int(first)+len(got)], got)
				}
			})
		}
		group.Wait()
		assert.EqualValues(t, len(want), w.view.RowCount())
	})
}

// pieces notes the longest write.
type pieces struct{ total, longest int }

func (p *pieces) Write(text []byte) (int, error) {
	p.total, p.longest = p.total+len(text), max(p.longest, len(text))
	return len(text), nil
}

func TestLongRowsAreWrittenAFewAtATime(t *testing.T) {
	const rows, length = 300, 100 << 10
	var out pieces
	long := func(dst []byte, _ *Row) []byte { return append(dst, make([]byte, length)...) }
	require.NoError(t, viewOf(steadySource(1, rows, 1)).Write(t.Context(), &out, long, nil))
	assert.Equal(t, rows*length, out.total)
	assert.LessOrEqual(t, out.longest, batchBytes+length)
}

func TestManyLanesTakeFewRounds(t *testing.T) {
	sources := make([]*memorySource, 4096)
	for i := range sources {
		sources[i] = steadySource(1, 1, 1)
	}
	pass, rounds, rows := viewOf(sources...).newRounds(t.Context()), 0, 0
	for ; !pass.finished(); rounds++ {
		var r round
		pass.next(t.Context(), &r)
		rows += len(r.rows)
	}
	assert.Equal(t, len(sources), rows)
	assert.LessOrEqual(t, rounds, roundBlocks)
}

func TestARoundOfLargeBlocksIsShort(t *testing.T) {
	pass := viewOf(steadySource(100, 1, 1)).newRounds(t.Context())
	pass.feeds[0].weight = roundBytes / 4
	_, jobs := pass.plan()
	assert.Len(t, jobs, 4)
}
