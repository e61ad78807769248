package session

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/state"
)

// sharkFolder puts a KernelShark session and some traces in a new folder, and
// returns the session's path.
func sharkFolder(t *testing.T, name string, traces ...string) string {
	t.Helper()
	folder := newFolder(t)
	for _, trace := range traces {
		write(t, folder, trace, read(t, filepath.Join("testdata", trace)))
	}
	return write(t, folder, "s.json", read(t, "testdata/kernelshark-"+name+".json"))
}

func lanesOf(kind state.LaneKind, numbers ...int) []state.Lane {
	lanes := []state.Lane{}
	for _, number := range numbers {
		lanes = append(lanes, state.Lane{Kind: kind, Number: number})
	}
	return lanes
}

// The markers' times and the count of rows in these tests are those that KernelShark shows.

func TestSharkAppendedFiles(t *testing.T) {
	path := sharkFolder(t, "appended", "instances-v7-zstd.dat", "sched-v7-zstd.dat")
	assert.True(t, Is(path))
	s, notes := mustLoad(t, path)
	require.Len(t, s.Files, 2)
	require.Len(t, notes, 2)
	assert.Contains(t, notes[1], s.Files[1]+" opens in its place")

	first, second := state.StreamID{Name: "top"}, state.StreamID{File: 1, Name: "top"}
	cpus := func() []state.Lane { return lanesOf(state.CPULane, 0, 1, 2, 3) }
	assert.Equal(t, state.State{
		Streams: []state.Stream{
			{StreamID: first, Offset: 1500250, Lanes: append(lanesOf(state.CPULane, 0, 2, 3), lanesOf(state.TaskLane, 484, 503)...)},
			{StreamID: state.StreamID{Name: "calls"}, Lanes: append(cpus(), lanesOf(state.TaskLane, 484, 489)...)},
			{StreamID: state.StreamID{Name: "empty"}, Lanes: []state.Lane{}},
			{StreamID: state.StreamID{Name: "irqs"}, Lanes: cpus()},
			{StreamID: second, Lanes: append(cpus(), lanesOf(state.TaskLane, 120)...)},
		},
		Filters: []state.Filter{
			{
				Expression: `event == "sched:sched_switch" && ` +
					`(((next_prio < 120) && (prev_comm != "sh")) || (next_comm ~ "[hH][aA][cC][kK]*"))`,
				Label: "Only some sched_switch", Stream: &first,
			},
			{Expression: `!(event == "timer:hrtimer_init")`, Label: "Hide hrtimer_init", Stream: &second},
			{Expression: "!(cpu == 2)", Label: "Hide CPU 2", Stream: &second},
		},
		MarkerA: new(model.Time(15326520239)),
		MarkerB: new(model.Time(43136005969)),
		View:    &state.Range{From: 43087767747, To: 43137695427},
	}, s.State)
}

func TestSharkListFiltersAndMarkersAfterLosses(t *testing.T) {
	s, _ := mustLoad(t, sharkFolder(t, "list-filters", "lost-overwritten.dat"))
	top := &state.StreamID{Name: "top"}
	assert.Equal(t, []state.Filter{
		{Expression: `event == "sched:sched_stat_runtime"`, Label: "Only sched_stat_runtime", Target: state.List, Stream: top},
		{Expression: "common_pid == 1094", Label: "Only task 1094", Target: state.List, Stream: top},
		{Expression: "cpu == 3", Label: "Only CPU 3", Target: state.List, Stream: top},
	}, s.State.Filters)
	require.NotNil(t, s.State.MarkerA)
	require.NotNil(t, s.State.MarkerB)
	assert.Equal(t, "94.403922", string(model.Nanoseconds.Append(nil, *s.State.MarkerA, 6)))
	assert.Equal(t, model.Time(224841), *s.State.MarkerB-*s.State.MarkerA)
}

func TestSharkGraphFilter(t *testing.T) {
	s, _ := mustLoad(t, sharkFolder(t, "graph-filter", "sched-v7-zstd.dat"))
	assert.Equal(t, lanesOf(state.TaskLane, 120, 355, 356), s.State.Streams[0].Lanes)
	require.Len(t, s.State.Filters, 1)
	assert.Equal(t, state.Graph, s.State.Filters[0].Target)
	assert.Equal(t, `event == "sched:sched_switch" && ((prev_state & 1) && (!(next_pid == 0)))`, s.State.Filters[0].Expression)
	assert.Nil(t, s.State.MarkerA)
}

func TestSharkAdvancedFilterPicksTheSameRows(t *testing.T) {
	s, _ := mustLoad(t, sharkFolder(t, "regex-filter", "sched-v7-zstd.dat"))
	require.Len(t, s.State.Filters, 1)
	filter, err := model.ParseFilter(s.State.Filters[0].Expression)
	require.NoError(t, err)
	trace, err := loader.Open(t.Context(), s.Files...)
	require.NoError(t, err)
	defer func() { assert.NoError(t, trace.Close()) }()
	view := stream.NewView(trace.Streams(), stream.Options{})
	require.NoError(t, view.Index(t.Context()))

	passed := 0
	for _, row := range view.Rows(0, int(view.RowCount())) {
		if filter.Bind("top", row.CPU, row.Type).Passes(&row.Event, row.Comm) {
			passed++
		}
	}
	assert.Equal(t, 14, passed)
}

func TestSharkMarkersNeedEveryTrace(t *testing.T) {
	s, notes := mustLoad(t, sharkFolder(t, "appended", "sched-v7-zstd.dat"))
	require.Len(t, s.State.Streams, 1)
	assert.Equal(t, state.StreamID{Name: "top"}, s.State.Streams[0].StreamID)
	assert.Nil(t, s.State.MarkerA)
	assert.Contains(t, strings.Join(notes, " "), "the rows cannot be counted without every trace")
}

func TestSharkNotesWhatHasNoCounterpart(t *testing.T) {
	folder := filepath.Dir(sharkFolder(t, "appended", "lost-overwritten.dat"))
	s, notes := mustLoad(t, write(t, folder, "s.json", `{"type": "kshark.config.session", "data streams": [
		{"data": {"file": "lost-overwritten.dat", "name": "top buffer"}, "calib. array": [1, 2],
			"filters": {"adv event filter": [{"name": "a/b", "condition": "x =~ \"[ab]\""}]}},
		{"data": {"file": "lost-overwritten.dat", "name": "top buffer"}, "filters": {"filter mask": 0, "hide task filter": [1]}}],
		"ComboPlots": [[]], "User Plugins": {"obj. files": [{}]},
		"Markers": {"markA": {"isSet": true, "row": 9223372036854775807}}}`))
	assert.Len(t, s.Files, 2)
	require.Len(t, s.State.Filters, 1)
	assert.Equal(t, `event == "a:b"`, s.State.Filters[0].Expression)
	for _, want := range []string{"calibration", "every a/b is shown", "neither the graph", "combo plots", "plugins", "no row 9223"} {
		assert.Contains(t, strings.Join(notes, " "), want)
	}
}

func TestSharkImportCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := Load(ctx, sharkFolder(t, "list-filters", "lost-overwritten.dat"))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestSharkConditions(t *testing.T) {
	for condition, want := range map[string]string{
		`(cpu == 1) && (CPU != -2)`: `(fields.cpu == 1) && (cpu != -2)`,
		`COMM == "cpu a-b\c"`:       `common_comm == "cpu a-b\\c"`,
		`name !~ "^1.2$"`:           `name !~ "1?2"`,
		`name =~ ".*/0"`:            `name ~ "*/0*"`,
		`name =~ "a*"`:              "",
		`prio + 1 > 2`:              "",
		`prev_pid == next_pid`:      "",
	} {
		expression, ok := sharkCondition{Text: condition}.translate()
		if assert.Equal(t, want != "", ok, condition) && ok {
			assert.Equal(t, want, expression)
		}
	}
}
