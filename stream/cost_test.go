package stream

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

// onOneCore keeps the number of blocks in flight from depending on the machine.
func onOneCore(t *testing.T) {
	t.Helper()
	before := runtime.GOMAXPROCS(1)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func TestBlocksThatCannotMatchAreNeverDecoded(t *testing.T) {
	source := steadySource(50, 10, 10)
	source.blocks[20][3].kind, source.blocks[20][3].pid = rare, 7
	v := indexed(t, viewOf(source))
	filter, err := model.ParseFilter(`event == "rare"`)
	require.NoError(t, err)
	for name, narrow := range map[string]*View{
		"event":  v.Select(model.Selection{Events: []string{"rare"}}),
		"pid":    v.Select(model.Selection{PIDs: []model.PID{7}}),
		"filter": v.Select(model.Selection{Filter: filter}),
		"span":   v.Select(model.Selection{Span: &model.Span{First: 2030, Last: 2030}}),
		"follow": v.Follow(7),
	} {
		source.decodes.Store(0)
		count, err := narrow.Count(t.Context(), nil)
		require.NoError(t, err)
		assert.EqualValues(t, 1, count, name)
		assert.Len(t, written(t, narrow), 1, name)
		assert.EqualValues(t, 1, indexed(t, narrow).Totals().Events, name)
		assert.EqualValues(t, 3, source.decodes.Load(), "%s: one block for each of three passes", name)
	}
}

func TestASpanOfAnIndexedViewReadsFewBlocks(t *testing.T) {
	onOneCore(t)
	source := steadySource(1000, 10, 10)
	v := indexed(t, viewOf(source)).Select(model.Selection{Span: &model.Span{First: 70_000, Last: 70_199}})
	source.decodes.Store(0)
	assert.Len(t, written(t, v), 20)
	assert.EqualValues(t, 2, source.decodes.Load(), "an index tells which blocks")
}

func TestFocusIsReadFirst(t *testing.T) {
	onOneCore(t)
	sources := []*memorySource{steadySource(1000, 10, 10), steadySource(500, 10, 20)}
	v := viewOf(sources...).Shift(1 << 20)
	v.Focus(model.Span{First: 70_000, Last: 70_255}.Shift(1 << 20))
	indexPartly(t, v, sources, 45)
	for lane := range sources {
		for _, p := range pixelsOf(t, v, lane, NewGrid(70_016+1<<20, 128, 4)) {
			assert.False(t, p.Pending)
			assert.Positive(t, p.Events)
		}
	}
}

func TestARowJumpDecodesFewBlocksALane(t *testing.T) {
	sources := []*memorySource{steadySource(300, 40, 1000), steadySource(100, 40, 3001), steadySource(30, 40, 9973)}
	v := indexed(t, viewOf(sources...))
	for _, row := range []int64{9000, 17, 16_000, 4321} {
		for _, source := range sources {
			source.decodes.Store(0)
		}
		require.Len(t, v.Rows(row, 30), 30)
		for _, source := range sources {
			assert.LessOrEqual(t, source.decodes.Load(), int64(4), "two blocks, for their order and for their rows")
		}
	}
}

func TestTheCacheStaysWithinItsBudget(t *testing.T) {
	source := steadySource(12, 10, 10)
	for _, records := range source.blocks {
		records[9].id = strings.Repeat("1", 1<<20)
	}
	v := indexed(t, NewView([]*Stream{streamOf("top", source)}, Options{Memory: 10 << 20}))
	assert.Equal(t, v.Budget().Size()-v.parts[0].resident.Load(), v.Budget().Room())
	require.Len(t, v.Rows(0, 1), 1)
	source.decodes.Store(0)
	require.Len(t, v.Rows(0, 1), 1)
	assert.Zero(t, source.decodes.Load())
	for row := int64(0); row < v.RowCount(); row += 10 {
		require.Len(t, v.Rows(row, 1), 1)
	}
	source.decodes.Store(0)
	assert.Equal(t, []string{"top 0 0 1 0"}, linesOfRows(v.Rows(0, 1)))
	assert.Positive(t, source.decodes.Load(), "the first block was dropped, and is rebuilt")
}
