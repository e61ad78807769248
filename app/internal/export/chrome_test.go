package export_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/internal/export"
	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/builtin"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
)

type traceEvent struct {
	Ph, Name, Cat string
	PID, TID, ID  int
	TS, Dur       float64
	Args          map[string]json.RawMessage

	// track, start and end are worked out.
	track      string
	start, end int64
}

// traceEvents checks the file's structure, and returns its events by phase.
func traceEvents(t *testing.T, job *export.Job, list ...*plugins.Plugin) map[string][]traceEvent {
	t.Helper()
	var (
		file struct {
			OtherData struct {
				Origin int64 `json:",string"`
			}
			TraceEvents []traceEvent
		}
		err error
	)
	job.Plugins, err = engine.RunAll(t.Context(), job.Whole, list, nil)
	require.NoError(t, err)
	text := written(t, job)
	require.False(t, bytes.ContainsFunc(text, func(r rune) bool { return escape.IsControl(r) && r != '\n' }))
	require.True(t, utf8.Valid(text))
	require.NoError(t, json.Unmarshal(text, &file))
	names, byPhase := map[int]string{}, map[string][]traceEvent{}
	for _, e := range file.TraceEvents {
		if e.Ph == "M" && (e.Name == "thread_name" || e.Name == "process_name") {
			require.NotContains(t, names, e.TID)
			var name string
			require.NoError(t, json.Unmarshal(e.Args["name"], &name))
			names[e.TID] = name
		} else if e.Ph != "M" {
			if names[e.PID] == "" || names[e.TID] == "" || e.TS < 0 || e.Dur < 0 {
				require.Failf(t, "an event has no track, or a negative time", "%v", e)
			}
			// Perfetto cuts off a duration's fraction.
			e.track, e.start = names[e.PID]+"/"+names[e.TID], file.OtherData.Origin+int64(math.Round(e.TS*1000))
			e.end = e.start + int64(e.Dur*1000)
			byPhase[e.Ph] = append(byPhase[e.Ph], e)
		}
	}
	checkSpansAndFlows(t, byPhase)
	return byPhase
}

func checkSpansAndFlows(t *testing.T, byPhase map[string][]traceEvent) {
	t.Helper()
	byTrack := map[int][]traceEvent{}
	for _, span := range byPhase["X"] {
		byTrack[span.TID] = append(byTrack[span.TID], span)
	}
	for _, spans := range byTrack {
		slices.SortFunc(spans, func(a, b traceEvent) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
		var ends []int64
		for _, span := range spans {
			ends = append(slices.DeleteFunc(ends, func(end int64) bool { return end <= span.start }), span.end)
			if span.end > slices.Min(ends) {
				require.Failf(t, "spans overlap without nesting", "%v", span)
			}
		}
	}
	require.Len(t, byPhase["f"], len(byPhase["s"]))
	for i, tail := range byPhase["s"] {
		head := byPhase["f"][i]
		require.True(t, tail.ID == head.ID && tail.start <= head.start)
		for _, end := range []traceEvent{tail, head} {
			require.True(t, slices.ContainsFunc(byTrack[end.TID], func(span traceEvent) bool { return span.start <= end.start && end.start <= span.end }))
		}
	}
}

func brief(events []traceEvent) (lines []string) {
	for _, e := range events {
		lines = append(lines, fmt.Sprintf("%s %s %d-%d", e.track, e.Name, e.start, e.end))
	}
	return lines
}

func TestChromeHoldsEveryEventAtItsNanosecond(t *testing.T) {
	for _, name := range []string{"names.dat", "clock-tai.dat", "lost-overwritten.dat", "latency-graph.dat", "empty.dat"} {
		job := jobOf(t, export.Chrome, model.Selection{}, testrecordings.Open(t, name)...)
		instants := traceEvents(t, job, builtin.All()...)["i"]
		rows := job.Whole.Rows(0, int(job.Whole.RowCount()))
		require.Len(t, instants, len(rows))
		for i, row := range rows {
			var comm, info string
			require.NoError(t, cmp.Or(json.Unmarshal(instants[i].Args["common_comm"], &comm), json.Unmarshal(instants[i].Args["common_info"], &info)))
			require.Equal(t, fmt.Sprintf("top/CPU %d events %s %d-%[3]d %s %s", row.CPU, row.Type.Name, row.Time, string([]rune(row.Comm)), string([]rune(row.Text()))),
				fmt.Sprint(brief(instants[i : i+1])[0], " ", comm, " ", info))
		}
	}
}

func TestChromeQuotesNumbersThatAFloatWouldRound(t *testing.T) {
	s := testtrace.Stream("top", []testtrace.Event{{Time: -5, Type: testtrace.Mark, Value: -3}, {Time: 7, Type: testtrace.Mark, Value: 1<<53 + 1}})
	instants := traceEvents(t, jobOf(t, export.Chrome, model.Selection{}, s))["i"]
	assert.Equal(t, []string{"top/CPU 0 events mark -5--5", "top/CPU 0 events mark 7-7"}, brief(instants))
	assert.Equal(t, `-3 "9007199254740993"`, fmt.Sprintf("%s %s", instants[0].Args["value"], instants[1].Args["value"]))
}

func TestChromeShowsWhoRan(t *testing.T) {
	const alpha, beta = testtrace.Alpha, testtrace.Beta
	s := testtrace.Stream("top", []testtrace.Event{
		{Time: 10, PID: alpha, Type: testtrace.Switch, Value: int64(beta)},
		{Time: 11, PID: alpha, Type: testtrace.Mark}, // It trails the switch.
		{Time: 1011, PID: beta, Type: testtrace.Switch},
		{Time: 2000, PID: model.Idle, Type: testtrace.Switch, Value: int64(alpha)},
		{Time: 2010, PID: alpha, Type: testtrace.Mark},
		{Time: 2500, Type: testtrace.Loss},
		{Time: 2500, PID: alpha, Type: testtrace.Mark},
		{Time: 2600, PID: alpha, Type: testtrace.Mark},
		{Time: 2700, PID: beta, Type: testtrace.Mark}, // Its switch went unrecorded.
	}, []testtrace.Event{{Time: 1, Type: testtrace.Mark}, {Time: 3000, Type: testtrace.Mark}})
	assert.Equal(t, []string{
		"top/CPU 0 alpha 1-10", "top/CPU 0 beta 10-1011", "top/CPU 0 alpha 2000-2010", "top/CPU 0 alpha 2500-2600", "top/CPU 0 beta 2700-3000",
	}, brief(traceEvents(t, jobOf(t, export.Chrome, model.Selection{}, s))["X"]))

	between := traceEvents(t, jobOf(t, export.Chrome, model.Selection{Span: &model.Span{First: 100, Last: 200}}, s))
	assert.Equal(t, []string{"top/CPU 0 beta 100-200"}, brief(between["X"]))
	assert.Empty(t, between["i"])
}

func TestChromeBorrowsTheSwitchesOfAStreamThatIsLeftOut(t *testing.T) {
	span := &model.Span{First: testtrace.At(6), Last: testtrace.At(7.5)}
	for want, streams := range map[string][]string{"irqs": {"irqs"}, "top": nil} {
		spans := traceEvents(t, jobOf(t, export.Chrome, model.Selection{Span: span, CPUs: []int{0}, Streams: streams}, testtrace.Machine()...))["X"]
		assert.Equal(t, []string{want + "/CPU 0 alpha 1006000000-1007000000"}, brief(spans))
	}
}

func TestChromeShowsWhatPluginsDraw(t *testing.T) {
	drawing := &plugins.Plugin{Name: "drawing", Trusted: true, Attach: func(s plugins.Stream) error {
		calls, crossed := s.Lane(plugins.LaneSpec{Name: "calls"}), s.Lane(plugins.LaneSpec{Name: "crossed"})
		calls.Add(plugins.Span{Start: 10, End: 50, Label: "outer"})
		calls.Add(plugins.Span{Start: 25, End: 30, Row: 1, Kind: s.Kind(plugins.Style{Name: "inner", ValueName: "depth"}), Value: 2})
		calls.Arrow(plugins.Point{Time: 5}, 26)
		calls.Arrow(plugins.Point{Time: 22}, 60)
		crossed.Add(plugins.Span{Start: 30, End: 50})
		crossed.Add(plugins.Span{Start: 40, End: 200})
		s.Lane(plugins.LaneSpec{Name: "elsewhere", Owner: plugins.OfCPU(1)}).Add(plugins.Span{Start: 30, End: 40})
		level := s.Counter(plugins.LaneSpec{Name: "level", Unit: "Hz"})
		level.Set(2, 1.5)
		level.Set(70, 3)
		return nil
	}}
	s := testtrace.Stream("top", []testtrace.Event{{Time: 1, Type: testtrace.Mark}, {Time: 300, Type: testtrace.Mark}})
	job := jobOf(t, export.Chrome, model.Selection{}, s)
	job.Limits = model.Selection{Span: &model.Span{First: 1020, Last: 1100}, CPUs: []int{0}}
	job.Selected, job.Placed = job.Whole.Shift(1000).Select(job.Limits), map[*stream.Stream]export.Placement{s: {Name: "moved", Offset: 1000}}
	events := traceEvents(t, job, drawing)
	require.Equal(t, []string{
		"moved/calls outer 1020-1050", "moved/calls inner 1025-1030", "moved/CPU 0 events to calls 1022-1022", "moved/calls arrow 1060-1060",
		"moved/crossed crossed 1030-1050", "moved/crossed (2) crossed 1040-1100",
	}, brief(events["X"]))
	assert.JSONEq(t, "2", string(events["X"][1].Args["depth"]))
	assert.Equal(t, []string{"moved/CPU 0 events to calls 1022-1022", "moved/calls to calls 1060-1060"}, brief(slices.Concat(events["s"], events["f"])))
	require.Equal(t, []string{"moved/moved level 1020-1020", "moved/moved level 1070-1070"}, brief(events["C"]))
	assert.Equal(t, "1.5 3", fmt.Sprintf("%s %s", events["C"][0].Args["Hz"], events["C"][1].Args["Hz"]))
}
