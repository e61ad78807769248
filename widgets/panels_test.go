package widgets

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/widgets/internal/eventlist"
	"github.com/tracefin/tracefin/widgets/internal/panels/analyses"
	"github.com/tracefin/tracefin/widgets/internal/panels/events"
	"github.com/tracefin/tracefin/widgets/internal/timeline"
	"github.com/tracefin/tracefin/widgets/state"
)

func TestPanelsAreTabsThatPairUpAndMaximiseAndAreKept(t *testing.T) {
	var saved state.State
	onMachine(t, func(t *testing.T, s *screen) {
		s.use(tabler(nil, "First", "Second"))
		s.run("Show a Table…")
		s.Enter("Second top")
		assert.Empty(t, testuser.All[*eventlist.Widget](s.User))
		s.Tap("Side by side", "With Events")
		assert.Len(t, testuser.All[*eventlist.Widget](s.User), 1)
		s.run("Maximise the Panel")
		assert.Empty(t, testuser.All[*timeline.Widget](s.User))
		saved = s.v.State()
	})
	saved.Panels.States["later"] = json.RawMessage(`7`)
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, saved, testtrace.Machine()...)
		s.use(tabler(nil, "First", "Second"))
		assert.Contains(t, s.reports().Table.Text(), "Second of top")
		assert.Equal(t, saved.Panels, s.v.State().Panels)
		assert.True(t, saved.Panels.Maximised)
	})
}

func TestASearchBringsUpTheEventsThatItCounts(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.Tap("Analyses")
		s.find("value=7")
		assert.True(t, s.v.tab.Dock.InSight(events.Name))
	})
}

func TestBackUndoesALink(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.use(tabler(map[string]model.Time{"top": 1e6}, sched.WorstTable))
		whole := s.v.panes.Active.Viewport()
		s.Press("Shift+Y")
		framed, markers := s.v.panes.Active.Viewport(), s.markers()
		require.Len(t, markers, 2)
		s.Tap("Events")
		s.run("Back")
		assert.Equal(t, whole, s.v.panes.Active.Viewport())
		assert.Empty(t, s.markers())
		assert.True(t, s.v.tab.Dock.InSight(analyses.Name))
		s.run("Forward")
		assert.Equal(t, framed, s.v.panes.Active.Viewport())
		assert.Equal(t, markers, s.markers())
	})
}
