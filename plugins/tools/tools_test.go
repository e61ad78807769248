package tools

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/internal/testtext"
	"github.com/tracefin/tracefin/plugins/plugintest"
	"github.com/tracefin/tracefin/stream"
)

func must(p *plugins.Plugin, err error) *plugins.Plugin {
	if err != nil {
		panic(err)
	}
	return p
}

func TestCountersFollowTheReport(t *testing.T) {
	lines := testtext.Report(t, "rt-hog")
	end := lines[len(lines)-1].Time
	var priorities []plugintest.Step
	byTask := map[string][]plugintest.Step{}
	for _, l := range lines {
		if l.Name == "sched_switch" {
			level, task := float64(testtext.Int(t, l.After("next_prio="))), l.After("next_pid=")
			priorities, byTask[task] = testtext.Hold(priorities, l.Time, level, end), testtext.Hold(byTask[task], l.Time, level, end)
		}
	}
	require.Greater(t, len(priorities), 100)
	for _, p := range []*plugins.Plugin{
		must(Plot("sched:sched_switch", "next_prio")), must(Extract("sched:sched_switch", `next_prio=(-?\d+)`)), must(Extract("sched:sched_switch", `-?\d+$`)),
	} {
		lanes := testtext.Run(t, p, "rt-hog").Lanes()
		require.Len(t, lanes, 1, p.Name)
		require.Equal(t, priorities, lanes[0].Steps, p.Name)
	}
	got := map[string][]plugintest.Step{}
	for _, lane := range testtext.Run(t, must(Extract("sched:sched_switch", `next_pid=(\d+) next_prio=(\S+)`)), "rt-hog").Lanes() {
		got[lane.Name] = lane.Steps
	}
	require.Equal(t, byTask, got)
}

func TestCountFollowsTheReport(t *testing.T) {
	for field, valueOf := range map[string]func(testtext.Line) any{
		"next_comm":  func(l testtext.Line) any { return l.After("next_comm=") },
		"cpu":        func(l testtext.Line) any { return l.CPU },
		"common_pid": func(l testtext.Line) any { return l.PID },
	} {
		want, first := testtext.Sums{}, map[string]plugins.Place{}
		for _, l := range testtext.Report(t, "rt-hog") {
			if value := fmt.Sprint(valueOf(l)); l.Name == "sched_switch" {
				if want[value] == nil {
					want[value], first[value] = []int64{0}, plugins.Place{Start: l.Time, End: l.Time, CPU: l.CPU}
				}
				want[value][0]++
			}
		}
		table := testtext.Run(t, must(Count("sched:sched_switch", field)), "rt-hog").Table("Count of sched_switch by " + field)
		require.Equal(t, want, testtext.Numbers(table))
		for _, row := range table.Rows {
			require.Equal(t, first[row.Cells[0].Text], *row.Place)
		}
	}
	table := testtext.Run(t, must(Count("syscalls:sys_enter_openat", "common_comm")), "rt-hog").Table("Count of syscalls:sys_enter_openat by common_comm")
	require.Equal(t, "actuator", table.Rows[0].Cells[0].Text)
}

func TestCountIsBounded(t *testing.T) {
	const values = 5000
	var lines []string
	for i := range values {
		lines = append(lines, fmt.Sprintf("%d 0 1 e v=%s%d", i, strings.Repeat("x", 4000), i))
	}
	table := plugintest.Run(t, must(Count("e", "v")), testtext.Stream(t, lines...)).Table("Count of e by v")
	require.Len(t, table.Rows, maxRows+1)
	require.Equal(t, []int64{values - maxRows}, testtext.Numbers(table)["(other values)"])
	require.Contains(t, table.Note, "The commonest of 5,000 values")
}

func TestMeasureFollowsTheReport(t *testing.T) {
	var (
		want    []testtext.Span
		lengths []int64
		woken   = map[string]model.Time{}
	)
	for _, l := range testtext.Report(t, "sched-v7-zstd") {
		if pid := l.After("next_pid="); l.Name == "sched_waking" {
			woken[l.After(" pid=")] = l.Time
		} else if woken[pid] != 0 {
			want, lengths = append(want, testtext.Span{Start: woken[pid], End: l.Time, Label: pid}), append(lengths, int64(l.Time-woken[pid]))
			delete(woken, pid)
		}
	}
	result := testtext.Run(t, must(Measure("sched:sched_waking", "pid", "sched:sched_switch", "next_pid")), "sched-v7-zstd")
	got := testtext.Spans(result)[plugins.Owner{}]
	for i := range got {
		got[i].Row = 0
	}
	require.Equal(t, testtext.Sorted(map[plugins.Owner][]testtext.Span{{}: want})[plugins.Owner{}], got)

	slices.Sort(lengths)
	n := len(lengths)
	const what = "from sched_waking (pid) to sched_switch (next_pid)"
	require.Equal(t, []int64{int64(n), lengths[(n-1)/2], lengths[n-1-n/100], lengths[n-1]}, testtext.Numbers(result.Table("Times " + what))["(all)"])
	rows := result.Table("Longest " + what).Rows
	require.Len(t, rows, min(n, maxRows))
	for i, row := range rows {
		require.Equal(t, lengths[n-1-i], row.Cells[0].Number)
	}
}

func TestMeasureBetweenOneTypeStopsAtLosses(t *testing.T) {
	s := testtext.Stream(t, "10 0 1 tick id=16", "20 0 1 tick id=0x10", "30 0 0 lost", "30 0 1 tick id=16", "35 1 1 tick id=2", "45 1 1 tick id=16")
	require.Equal(t, []testtext.Span{{Start: 10, End: 20, Label: "16"}, {Start: 30, End: 45, Label: "16"}},
		testtext.Spans(plugintest.Run(t, must(Measure("tick", "id", "tick", "id")), s))[plugins.Owner{}])
}

func TestAnotherCPUsGapCutsOnlySpansThatMove(t *testing.T) {
	spans := func(endCPU string) []testtext.Span {
		s := testtext.Stream(t, "5 2 1 tick id=0", "10 0 1 begin id=1", "20 2 0 lost", "20 2 1 tick id=0", "30 "+endCPU+" 1 end id=1",
			"40 0 1 begin id=2", "50 "+endCPU+" 1 end id=2")
		return testtext.Spans(plugintest.Run(t, must(Measure("begin", "id", "end", "id")), s))[plugins.Owner{}]
	}
	require.Equal(t, []testtext.Span{{Start: 10, End: 30, Label: "1"}, {Start: 40, End: 50, Label: "2"}}, spans("0"))
	require.Equal(t, []testtext.Span{{Start: 40, End: 50, Label: "2"}}, spans("1"))
}

func TestAFilterOnAnotherEventStopsNoMeasurement(t *testing.T) {
	s := testtext.Stream(t, "10 0 1 tick id=1", "20 0 1 tick id=1")
	s.Omits.Filtered = []string{"other"}
	require.Equal(t, []testtext.Span{{Start: 10, End: 20, Label: "1"}},
		testtext.Spans(plugintest.Run(t, must(Measure("tick", "id", "tick", "id")), s))[plugins.Owner{}])
}

func TestAFilterCutsTheSpansWhoseEndItMayHide(t *testing.T) {
	spans := func(omit func(*stream.Stream)) []testtext.Span {
		s := testtext.Stream(t, "10 0 1 begin id=1", "20 0 1 end id=1", "30 0 1 begin id=2", "40 0 2 end id=2")
		omit(s)
		return testtext.Spans(plugintest.Run(t, must(Measure("begin", "id", "end", "id")), s))[plugins.Owner{}]
	}
	require.Empty(t, spans(func(s *stream.Stream) { s.Omits.Filtered = []string{"test:end"} }))
	require.Equal(t, []testtext.Span{{Start: 10, End: 20, Label: "1"}}, spans(func(s *stream.Stream) { s.Omits.ByTask = true }), "one task's span is whole")
}

func TestToolsSayWhatIsWrong(t *testing.T) {
	_, err := Extract("e", "(")
	require.ErrorContains(t, err, "missing closing )")
	_, err = Plot("e", "")
	require.ErrorContains(t, err, "one word")

	view := stream.NewView([]*stream.Stream{testtext.Stream(t, "1 0 1 e v=word")}, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	results, err := engine.RunAll(t.Context(), view, []*plugins.Plugin{must(Plot("e", "v")), must(Count("absent", "v"))}, nil)
	require.NoError(t, err)
	require.ErrorContains(t, results[0].Err(), "no e has a number in a field v")
	require.True(t, results[1].Idle())
}

func TestAHugeRegularExpressionIsRefused(t *testing.T) {
	_, err := Extract("print", `.{1000}(\d+)`)
	require.NoError(t, err)
	_, err = Extract("print", strings.Repeat(`.{1000}`, 500))
	require.ErrorContains(t, err, "more than 2000 parts")
}
