package session

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/widgets/state"
)

func TestNonsenseIsLeftOut(t *testing.T) {
	folder := newFolder(t)
	write(t, folder, "a.dat", "a")
	s, notes := mustLoad(t, write(t, folder, "s.json", `{"type": "tracefin.session", "version": 1,
		"files": [{"path": "a.dat"}], "from a later version": 1, "state": {
		"streams": [null, {"file": -1, "name": "top"}, {"file": 1, "name": "top"},
			{"name": "top", "offset": -9223372036854775808, "view": {"from": 2, "to": 1}, "lanes": [
				{"kind": "cpu", "number": 1}, {"kind": "cpu", "number": 1, "pinned": true}, {"kind": "cpu", "number": -2},
				{"kind": "cpu", "number": 70000}, {"kind": "task", "number": -1}, {"kind": "gpu"}],
				"plugins_off": ["irq", "irq"], "tools": [{"kind": "script", "event": "x.star"}]},
			{"name": "top", "hidden": true}],
		"filters": [{"expression": "cpu =="}, {}, {"expression": "cpu == 1", "stream": {"file": 9, "name": "top"}},
			{"expression": "cpu == 2", "target": "both"}],
		"marker_a": 9223372036854775807,
		"bookmarks": [{"time": -9223372036854775808}],
		"view": {"from": -9223372036854775807, "to": 9223372036854775807},
		"selected": {"stream": {"name": "top"}, "cpu": -4},
		"columns": [{"name": "cpu", "width": -5}, {"name": "cpu"}, {"name": "colour"}],
		"times": "lunar"}}`))
	assert.Equal(t, state.State{
		Streams: []state.Stream{{
			StreamID: state.StreamID{Name: "top"}, Lanes: []state.Lane{{Kind: state.CPULane, Number: 1}},
			PluginsOff: []string{"irq"}, Tools: []state.Tool{},
		}},
		Filters:   []state.Filter{{Expression: "cpu == 2"}},
		Bookmarks: []state.Bookmark{},
		Columns:   []state.Column{{Name: "cpu"}},
	}, s.State)
	assert.Equal(t, []string{"Values that tracefin cannot use were left out of: " +
		"streams, offsets, the view, lanes, plugins, filters, bookmarks, markers, the selection, columns."}, notes)
}

func TestHugeListsAndTextsAreCut(t *testing.T) {
	s := state.State{Bookmarks: make([]state.Bookmark, maxBookmarks+1)}
	s.Bookmarks[0].Name = "\x1b" + strings.Repeat("é", 5000)
	for i := range maxStreams + 1 {
		s.Streams = append(s.Streams, state.Stream{StreamID: state.StreamID{Name: strconv.Itoa(i)}})
		s.Filters = append(s.Filters, state.Filter{Expression: "cpu == 1"})
	}
	for pid := range maxLanes + 1 {
		s.Streams[0].Lanes = append(s.Streams[0].Lanes, state.Lane{Kind: state.TaskLane, Number: pid})
	}
	require.Len(t, sanitise(&s, 1), 1)
	assert.Equal(t, []int{maxStreams, maxLanes, maxFilters, maxBookmarks},
		[]int{len(s.Streams), len(s.Streams[0].Lanes), len(s.Filters), len(s.Bookmarks)})
	assert.Less(t, len(s.Bookmarks[0].Name), 2*maxName)
	assert.NotContains(t, s.Bookmarks[0].Name, "\x1b")
}
