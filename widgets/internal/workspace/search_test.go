package workspace

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/stream"
)

func searching(search Search) *Workspace {
	w := New(stream.NewView(nil, stream.Options{}))
	w.Append("a.dat", testtrace.Machine())
	w.Search = search
	w.Rebuild()
	return w
}

func index(t *testing.T, w *Workspace) *Workspace {
	for _, stage := range w.Stages() {
		require.NoError(t, stage.View.Index(t.Context()))
	}
	return w
}

func TestNextHit(t *testing.T) {
	w := index(t, searching(Search{Text: "irq=30"}))
	hits, rows := w.Hits.Rows(0, 9), w.Merged.List.Rows(0, 200)
	require.Len(t, hits, 5)
	for name, c := range map[string]struct {
		from            *stream.Row
		backwards, stay bool
		want            int64
	}{
		"from nowhere":            {nil, false, false, 0},
		"back from nowhere":       {nil, true, false, 4},
		"from a hit":              {&hits[1], false, false, 2},
		"staying on a hit":        {&hits[1], false, true, 1},
		"back from a hit":         {&hits[1], true, false, 0},
		"round the end":           {&hits[4], false, false, 0},
		"round the start":         {&hits[0], true, false, 4},
		"from between hits":       {&rows[20], false, false, 1},
		"back from between hits":  {&rows[20], true, false, 0},
		"from after the last hit": {&rows[115], false, true, 0},
	} {
		step := NextHit(w.Hits, c.from, c.backwards, c.stay)
		assert.Equal(t, c.want, step.Number, name)
		assert.True(t, step.Row.Same(&hits[c.want]), name)
	}
}

func TestNextHitWaitsUntilItCanTell(t *testing.T) {
	w := searching(Search{Text: "nowhere"})
	assert.Equal(t, Step{Waiting: true}, NextHit(w.Hits, nil, false, false))
	assert.Equal(t, Step{}, NextHit(index(t, w).Hits, nil, true, false))
}

func TestTheHitsAreTheRowsThatTheListMarks(t *testing.T) {
	for search, want := range map[Search]int{
		{Text: "Beta"}: 0, {Text: "betamark"}: 0, {Text: "mark", Mode: Equals}: 10, {Text: "a", Column: "task", Mode: Lacks}: 48,
		{Text: "1", Column: "cpu"}: 12, {Text: "20", Column: "pid", Mode: Equals}: 11, {Text: "d..1", Column: "flags"}: 116,
		{Text: "1.030 5", Column: "time"}: 1, {Text: "irqs", Column: "stream"}: 10, {Text: "^irq|k$", Column: "event", Mode: Matches}: 20,
	} {
		w := index(t, searching(search))
		marked, isHit := 0, w.Hit()
		for _, row := range w.Merged.List.Rows(0, 200) {
			if isHit(&row) {
				marked++
			}
		}
		assert.Equal(t, []int{want, want}, []int{marked, int(w.Hits.RowCount())}, search)
	}
}

func TestASearchOfTimesFollowsAShift(t *testing.T) {
	w := index(t, searching(Search{Text: "2.0065", Column: "time"}))
	assert.Zero(t, w.Hits.RowCount())
	w.SetOffset(w.Entries[1], 1e9)
	w.Rebuild()
	assert.EqualValues(t, 1, index(t, w).Hits.RowCount())
}
