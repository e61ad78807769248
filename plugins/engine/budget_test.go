package engine_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

const budget = 4 << 20

// glutton adds 10 KB of label and a thousand spans for each event.
func glutton(trusted bool) *plugins.Plugin {
	return plugin("glutton", trusted, func(s plugins.Stream) {
		lane := s.Lane(plugins.LaneSpec{Name: "heavy"})
		s.On("mark", func(e *plugins.Event) {
			for i := range model.Time(1000) {
				lane.Add(plugins.Span{Start: e.Time*1000 + i, End: e.Time*1000 + i + 1, Value: int64(i) << 50})
			}
			lane.Add(plugins.Span{Start: e.Time, End: e.Time, Row: 1, Label: model.Ticks.Format(e.Time) + strings.Repeat("x", 10_000)})
		})
	})
}

func TestLanesOutgrowTheBudgetAndStayWhole(t *testing.T) {
	results := finish(t, jobOn(t, budget, marks(400), glutton(true)))
	require.Empty(t, results.Faults())
	spans := 0
	for span := range results[0].Lanes[0].Over(model.AllTime()) {
		if spans++; span.Row == 0 && span.Value != int64(span.Start%1000)<<50 || span.Row == 1 && !strings.HasPrefix(span.Label, fmt.Sprint(span.Start, "x")) {
			t.Fatalf("span %d came back as %+v", spans, span)
		}
	}
	assert.Equal(t, 400*1001, spans)
}

func TestAFullDiskSwitchesAPluginOff(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	results := finish(t, jobOn(t, budget, marks(200), glutton(false), witness(false)))
	require.ErrorContains(t, results[0].Err(), "cannot write a temporary file")
	assert.Empty(t, results[0].Lanes, "a part is not shown as the whole")
	assert.Equal(t, 200, results[1].Lanes[0].Len())
}

func TestTooManyLanesSwitchAPluginOff(t *testing.T) {
	results := finish(t, jobOn(t, budget, marks(10_000), plugin("many", false, func(s plugins.Stream) {
		s.On("mark", func(e *plugins.Event) { s.Lane(plugins.LaneSpec{Name: fmt.Sprint(e.Time)}).Begin(e.Time, 0, "") })
	})))
	assert.ErrorContains(t, results[0].Err(), "more lanes, styles and open spans than fit in the memory budget")
}
