package stream

import (
	"context"
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

// startSmall makes the world's view anew, of the first few blocks of each source.
func (w *world) startSmall() {
	for _, source := range w.sources {
		source.unborn.Store(int64(len(source.blocks) - w.IntN(min(len(source.blocks), 3)+1)))
	}
	empty, parts := w.view.Only(nil), w.view.parts
	w.view = empty
	for _, p := range parts {
		w.view = w.view.Merge(empty.With([]*Stream{p.stream}).Shift(p.offset))
	}
}

// bear lets some more blocks show, and reports whether any did.
func (w *world) bear() (more bool) {
	for _, source := range w.sources {
		if unborn := source.unborn.Load(); unborn > 0 {
			more = true
			source.unborn.Store(max(unborn-w.Int64N(6), 0))
		}
	}
	return more
}

func grown(t *testing.T, v *View) *View {
	t.Helper()
	_, err := v.Grow(t.Context())
	require.NoError(t, err)
	return v
}

func TestAGrownViewEqualsBruteForce(t *testing.T) {
	eachWorld(t, 20, backWithinBlocks, func(t *testing.T, w *world) {
		w.startSmall()
		isRare := func(f fact) bool { return f.kind == rare }
		selected, followed := w.view.Select(model.Selection{Events: []string{"rare"}}), w.view.Follow(2)
		if w.IntN(3) > 0 {
			indexed(t, w.view)
		}
		for w.bear() {
			grown(t, pick(w.Rand, w.view, selected, followed))
		}
		require.Equal(t, linesOfFacts(w.facts), linesOfRows(indexed(t, grown(t, w.view)).Rows(0, math.MaxInt)))
		w.requirePixels(t, w.view, everyFact, drawnTasks{})
		require.Equal(t, linesOfFacts(where(w.facts, isRare)), linesOfRows(indexed(t, grown(t, selected)).Rows(0, math.MaxInt)))
		w.requirePixels(t, selected, isRare, drawnTasks{})
		w.requirePixels(t, indexed(t, grown(t, followed)), func(f fact) bool { return f.pid == 2 || f.kind == switched && f.next == 2 }, drawnTasks{true, 2})

		again, err := w.view.Grow(t.Context())
		assert.False(t, again)
		assert.NoError(t, err)
		assert.Empty(t, w.view.Damage())
	})
}

func TestAGrowingViewStaysCompleteForItsReaders(t *testing.T) {
	const blocks, rows = 300, 3
	source := steadySource(blocks, rows, 10)
	source.unborn.Store(blocks - 1)
	v := indexed(t, viewOf(source))
	ctx, stop := context.WithCancel(t.Context())
	var reader sync.WaitGroup
	reader.Go(func() {
		for before := int64(0); ctx.Err() == nil; {
			count := v.RowCount()
			assert.GreaterOrEqual(t, count, before)
			assert.Len(t, v.Rows(count-1, 1), 1)
			assert.InDelta(t, 1, v.Progress(), 0)
			for _, pixel := range pixelsOf(t, v, 0, NewGrid(0, blocks*rows*10, 50)) {
				assert.False(t, pixel.Pending)
			}
			before = count
		}
	})
	for source.unborn.Load() > 0 {
		source.unborn.Add(-1)
		grown(t, v)
	}
	stop()
	reader.Wait()
	assert.EqualValues(t, blocks*rows, v.RowCount())
	whole := indexed(t, viewOf(source))
	assert.Equal(t, whole.parts[0].resident.Load(), v.parts[0].resident.Load(), "outdated summaries go back to the budget")
}

func TestRememberedNamesServeTasksThatNoEventNames(t *testing.T) {
	tasks := NewTasks(nil)
	tasks.Remember(map[model.PID]string{7: "late"})
	assert.Equal(t, "late", tasks.Name(7, 0))
	assert.EqualValues(t, 7, tasks.Highest())
}
