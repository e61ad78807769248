package describe_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
)

// lossThenEvents is one block: a loss of 1,000 events, then an event at each time.
type lossThenEvents []model.Time

func (lossThenEvents) Blocks() int { return 1 }

func (times lossThenEvents) Decode(_ int, into *stream.Block) error {
	into.AddLoss(times[0], 1000)
	for _, t := range times {
		into.Add(t, 0, 1, 0, 0)
	}
	return nil
}

func streamOn(clock string, source stream.Source, cpus ...int) *stream.Stream {
	s := &stream.Stream{Clock: clock, Types: []*model.EventType{model.Loss(0, 0, 0).Type}, Tasks: stream.NewTasks(nil)}
	for _, cpu := range cpus {
		s.CPUs = append(s.CPUs, stream.CPU{Number: cpu, Source: source})
	}
	return s
}

func TestViewAndStream(t *testing.T) {
	busy, empty := streamOn("mono", lossThenEvents{1000, 2500}, 0, 1, 2, 8), streamOn("", nil)
	wild := streamOn("", lossThenEvents{-6e18, 6e18}, 0)
	view := stream.NewView([]*stream.Stream{busy, empty, wild}, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	assert.Equal(t, "10 events · 3 streams · 5,000 lost in 5 places", describe.View(view))
	assert.Equal(t, "no events · 1 stream", describe.View(view.Only(empty)))
	assert.Equal(t, []stream.Detail{
		{Name: "events", Value: "8"},
		{Name: "losses", Value: "4,000 lost in 4 places"},
		{Name: "time", Value: "0.000001000 to 0.000002500"},
		{Name: "duration", Value: "1.5 µs"},
		{Name: "clock", Value: "mono"},
		{Name: "CPUs", Value: "0-2,8"},
	}, describe.Stream(view, busy))
	assert.Equal(t, []stream.Detail{{Name: "events", Value: "none"}}, describe.Stream(view, empty))
	assert.NotContains(t, describe.Stream(view, wild)[3].Value, "-", "a duration does not wrap")
}

func TestPhrases(t *testing.T) {
	assert.Equal(t, "events lost in 1 place", describe.Losses(stream.Totals{Losses: 1}))
	assert.Equal(t, "shifted by +1.5 ms", describe.Shift(model.Nanoseconds, 1_500_000))
	assert.Equal(t, "shifted by -3 ticks", describe.Shift(model.Ticks, -3))
	assert.Equal(t, `\x1b clock, in ticks`, describe.Clock(&stream.Stream{Clock: "\x1b", Unit: model.Ticks}))
}

func TestClockWarningIgnoresEmptyStreams(t *testing.T) {
	streams := []*stream.Stream{streamOn("mono", nil, 0), streamOn("boot", nil), streamOn("", nil, 0)}
	assert.Empty(t, describe.ClockWarning(streams))
	assert.Contains(t, describe.ClockWarning(append(streams, streamOn("tai", nil, 0))), "(mono, tai)")
}

func TestPointAt(t *testing.T) {
	assert.Equal(t, []string{`漢\t=`, "    ^"}, describe.PointAt("漢\t=", 3))
	assert.Equal(t, []string{"ab", "  ^"}, describe.PointAt("ab", 99))
	assert.Equal(t, "…"+strings.Repeat("a", 36)+"!", describe.PointAt(strings.Repeat("a", 100)+"!", 101)[0])
}

func TestUnknownField(t *testing.T) {
	for text, want := range map[string]string{"count > 1 && cpu == 0": "", "count > 1 || cuont > 1": "cuont"} {
		filter, err := model.ParseFilter(text)
		require.NoError(t, err)
		assert.Equal(t, want, describe.UnknownField(filter, nil))
	}
}

func TestGapsAreCountedByReason(t *testing.T) {
	s := testtrace.Stream("top", []testtrace.Event{{Time: 10}, {Time: 20}, {Time: 19}, {Time: 30}})
	s.Omits = stream.Omissions{ByTask: true, Gaps: []model.Gap{
		{CPU: 1, Span: model.AllTime(), Reason: model.GapLeftOut}, {CPU: 2, Span: model.AllTime(), Reason: model.GapLeftOut},
	}}
	view := stream.NewView([]*stream.Stream{s}, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	assert.Equal(t, "4 events · 1 stream · 3 gaps", describe.View(view))
	assert.Subset(t, describe.Stream(view, s), []stream.Detail{{Name: "gaps", Value: "left out (2), clock step (1)"}, {Name: "tasks", Value: "only some were recorded"}})
}
