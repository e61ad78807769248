package stream

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

func pixelsOf(t *testing.T, v *View, lane int, grid *Grid) []Pixel {
	t.Helper()
	pixels := make([]Pixel, grid.Columns())
	require.True(t, v.Pixels(t.Context(), lane, grid, pixels))
	return pixels
}

func (w *world) someGrid() *Grid {
	span := w.someSpan()
	return NewGrid(span.First, (span.Last-span.First)>>pick(w.Rand, 0, 0, 3, 8)+1, pick(w.Rand, 1, 7, 60))
}

// requirePixels compares a view's lanes with brute force.
func (w *world) requirePixels(t *testing.T, v *View, shown func(fact) bool, drawn drawnTasks) {
	t.Helper()
	for lane := range w.sources {
		rows, stretches := where(w.lane(lane), shown), w.stretches(lane)
		unknown, _ := v.lanes[lane].unknown(t.Context())
		for range 3 {
			grid := w.someGrid()
			for x, got := range pixelsOf(t, v, lane, grid) {
				column, events := grid.before(v.lanes[lane].offset).Column(x), uint32(0)
				for i := range rows {
					if rows[i].kind != LossType && column.Contains(rows[i].blockKey) {
						events++
					}
				}
				require.Equal(t, events, got.Events, "lane %d, column %v", lane, column)
				require.False(t, got.Pending)
				// Where blocks overlap in time, who ran has no one answer.
				if w.faults != wildClock {
					requireActivity(t, stretches, unknown, drawn, column, got)
				}
			}
		}
	}
}

func requireActivity(t *testing.T, stretches []stretch, unknown timeSet, drawn drawnTasks, column model.Span, got Pixel) {
	t.Helper()
	var busy, longest, longestOfTask model.Time
	lost, idle := false, model.NoPID
	for _, s := range stretches {
		lost = lost || s.lost && !drawn.limited && column.Overlaps(model.Span{First: s.start, Last: s.end})
		switch overlap := min(s.end, column.Last+1) - max(s.start, column.First); {
		case overlap <= 0 || s.pid == model.NoPID || drawn.limited && s.pid != drawn.only:
		case s.pid == model.Idle:
			idle = model.Idle
		default:
			busy, longest = busy+overlap, max(longest, s.end-s.start)
			if s.pid == got.Task {
				longestOfTask = max(longestOfTask, s.end-s.start)
			}
		}
	}
	var known model.Time
	unknown.outside(column.First, column.Last+1, func(start, end model.Time) { known += end - start })
	if busy = min(busy, known); known == 0 {
		idle = model.NoPID
	}
	require.Equal(t, lost, got.Lost, column)
	require.InDelta(t, float64(busy), got.Busy, float64(column.Last-column.First+1)/1000, column)
	require.Equal(t, busy > 0, got.Busy > 0, "%v: %+v, drawn %v", column, got, drawn)
	if busy == 0 {
		require.Equal(t, idle, got.Task, column)
	} else {
		require.InEpsilon(t, float64(longest), float64(longestOfTask), 1.0/500, column)
	}
}

func everyFact(fact) bool { return true }

func TestPixelsEqualBruteForce(t *testing.T) {
	for _, faults := range []clockFaults{backWithinBlocks, wildClock} {
		eachWorld(t, 30, faults, func(t *testing.T, w *world) { w.requirePixels(t, indexed(t, w.view), everyFact, drawnTasks{}) })
	}
}

func TestPixelsOfNarrowedViews(t *testing.T) {
	eachWorld(t, 16, backWithinBlocks, func(t *testing.T, w *world) {
		if w.IntN(3) > 0 {
			indexed(t, w.view)
		}
		selected := indexed(t, w.view.Select(model.Selection{Events: []string{"rare"}}))
		w.requirePixels(t, selected, func(f fact) bool { return f.kind == rare }, drawnTasks{})

		ofTask := func(f fact) bool { return f.pid == 2 || f.kind == switched && f.next == 2 }
		followed := indexed(t, w.view.Follow(2))
		w.requirePixels(t, followed, ofTask, drawnTasks{true, 2})
		require.Equal(t, linesOfFacts(where(w.facts, ofTask)), written(t, followed))
		w.requirePixels(t, indexed(t, selected.Follow(2)), func(f fact) bool { return f.kind == rare && ofTask(f) }, drawnTasks{true, 2})

		hit := func(f fact) bool { return strings.HasSuffix(f.line(), "7") }
		found := indexed(t, w.view.Find(appendLine, func(text []byte) bool { return strings.HasSuffix(string(text), "7\n") }))
		w.requirePixels(t, found, hit, drawnTasks{true, model.NoPID})
		require.Equal(t, linesOfFacts(where(w.facts, hit)), written(t, found))
	})
}

func TestTheRarestThingsShowInALongTrace(t *testing.T) {
	const second = 1_000_000_000
	source := steadySource(100, 50, second)
	for _, block := range source.blocks {
		for i := range block {
			block[i].pid = model.Idle
		}
	}
	at := source.blocks[61][7].time
	source.blocks[61] = slices.Insert(source.blocks[61], 8,
		record{time: at + 1, kind: switched, next: 9}, record{time: at + 500, kind: rare, pid: 9}, record{time: at + 1001, kind: switched, pid: 9})
	v := indexed(t, indexed(t, viewOf(source)).Select(model.Selection{Events: []string{"rare"}}))
	grid := NewGrid(0, 5000*second, 20)
	for x, p := range pixelsOf(t, v, 0, grid) {
		here := x == grid.ColumnAt(at)
		assert.Equal(t, here, p.Events == 1)
		assert.Equal(t, here, p.Task == 9)
		assert.Equal(t, here, p.Busy > 0)
	}
}

func TestGridCoversItsWholeSpan(t *testing.T) {
	for _, start := range []model.Time{-12345, 0, 999, maxKey} {
		for _, length := range []model.Time{1, 5, 1000, 123456789, 1 << 61} {
			for _, columns := range []int{1, 3, 640} {
				grid := NewGrid(start, length, columns)
				assert.EqualValues(t, min(length, model.Time(columns)), grid.Columns())
				assert.True(t, grid.Column(0).Contains(start))
				assert.True(t, grid.Column(grid.ColumnAt(start+length-1)).Contains(start+length-1), "%d+%d in %d", start, length, columns)
			}
		}
	}
}

func TestPendingMarksWhatIsNotIndexed(t *testing.T) {
	v := viewOf(steadySource(8, 4, 4))
	pending := func(grid *Grid) (marks string) {
		for _, p := range pixelsOf(t, v, 0, grid) {
			marks += map[bool]string{true: "?", false: "."}[p.Pending]
		}
		return marks
	}
	index := func(block int) {
		lane := v.lanes[0]
		require.True(t, lane.claimBlock(block))
		s := new(scratch)
		lane.publish(block, lane.summarize(block, s, model.MinTime), s)
	}
	whole := NewGrid(0, 128, 8)
	assert.Equal(t, "????????", pending(whole))
	index(3)
	index(4)
	index(5)
	assert.Equal(t, "????.???", pending(whole))
	assert.Equal(t, "....", pending(NewGrid(64, 16, 4)))
	indexed(t, v)
	assert.Equal(t, "........", pending(whole))
}

func TestADoneContextGivesAStandInWithoutDecoding(t *testing.T) {
	source := steadySource(4, 1024, 1024)
	v, grid, pixels := indexed(t, viewOf(source)), NewGrid(0, 1<<20, 512), make([]Pixel, 512)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	source.decodes.Store(0)
	require.False(t, v.Pixels(ctx, 0, grid, pixels))
	assert.Zero(t, source.decodes.Load())
	var events uint32
	for _, p := range pixels {
		events += p.Events
		assert.EqualValues(t, 1, p.Task)
	}
	assert.EqualValues(t, 1024, events)

	exact := pixelsOf(t, v, 0, grid)
	require.True(t, v.Pixels(ctx, 0, grid, pixels), "the block is at hand now")
	assert.Equal(t, exact, pixels)
}
