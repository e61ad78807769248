package session

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/state"
)

func newFolder(t *testing.T) string {
	t.Helper()
	folder, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	return folder
}

func write(t *testing.T, folder, name, contents string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(contents), 0o600))
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	contents, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(contents)
}

func mustLoad(t *testing.T, path string) (Session, []string) {
	t.Helper()
	s, notes, err := Load(t.Context(), path)
	require.NoError(t, err)
	return s, notes
}

// fullSession makes the traces of testdata/version-1.json, and returns what it holds.
func fullSession(t *testing.T, folder string) Session {
	t.Helper()
	top, irqs, guest := state.StreamID{Name: "top"}, state.StreamID{File: 1, Name: "irqs"}, state.StreamID{File: 1, Name: "top"}
	return Session{
		Files: []string{write(t, folder, "host.dat", "host"), write(t, folder, "guests/guest.dat", "guest")},
		State: state.State{
			Streams: []state.Stream{
				{
					StreamID: irqs, Offset: -1500250, Hidden: true, Collapsed: true, View: &state.Range{From: 10, To: 20},
					Lanes: []state.Lane{{Kind: state.TaskLane, Number: 812, Pinned: true}, {Kind: state.CPULane}},
				},
				{StreamID: top, Lanes: []state.Lane{}},
				{
					StreamID: guest, PluginsOff: []string{"irq"}, ShownLanes: []string{"markers/slices/task 812"}, HiddenLanes: []string{"power/frequency/*"},
					Tools: []state.Tool{
						{Kind: state.MeasureTool, Event: "a:b", Field: "x", EndEvent: "a:c", EndField: "y"},
						{Kind: state.ExtractTool, Event: "ftrace:print", Pattern: `n=(\d+)`},
					},
				},
			},
			Filters: []state.Filter{
				{Expression: "cpu < 2 && common_pid != 0", Label: "Busy", Target: state.Graph, Stream: &irqs},
				{Expression: "cpu == 1", Target: state.List, Stream: &top},
				{Expression: "event ~ sched_*"},
			},
			MarkerA:   new(model.Time(1798196464123456789)),
			MarkerB:   new(model.Time(0)),
			Bookmarks: []state.Bookmark{{Time: 15, Name: "Stall", Note: "412 µs\nagain"}},
			View:      &state.Range{From: 5, To: 1798196464123456791},
			Selected:  &state.Event{Stream: guest, CPU: 3, Time: 17},
			Split:     true,
			Free:      true,
			Columns:   []state.Column{{Name: "flags", Width: 80, Hidden: true}},
			Times:     state.SincePrevious,
		},
	}
}

func TestWithoutRenumbers(t *testing.T) {
	folder := newFolder(t)
	full := fullSession(t, folder)

	less := full.Without(0)
	assert.Equal(t, full.Files[1:], less.Files)
	require.Len(t, less.State.Streams, 2)
	assert.Equal(t, state.StreamID{Name: "irqs"}, less.State.Streams[0].StreamID)
	require.Len(t, less.State.Filters, 2)
	assert.Equal(t, &state.StreamID{Name: "irqs"}, less.State.Filters[0].Stream)
	assert.Equal(t, state.StreamID{Name: "top"}, less.State.Selected.Stream)

	assert.Nil(t, full.Without(1).State.Selected)
	assert.Equal(t, full, full.Without(2))
	assert.Equal(t, fullSession(t, folder), full, "the original is left alone")
}

func TestLastPath(t *testing.T) {
	folder := newFolder(t)
	t.Setenv("XDG_STATE_HOME", filepath.Join(folder, "state"))
	require.NoError(t, Save(LastPath(), fullSession(t, folder)))
	assert.FileExists(t, filepath.Join(folder, "state/tracefin/last-session.json"))

	t.Setenv("XDG_STATE_HOME", "relative")
	t.Setenv("HOME", "/home/user")
	assert.Equal(t, "/home/user/.local/state/tracefin/last-session.json", LastPath())
	t.Setenv("HOME", "")
	assert.Empty(t, LastPath())
}
