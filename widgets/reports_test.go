package widgets

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/plugins/script"
	"github.com/tracefin/tracefin/widgets/internal/panels/analyses"
	"github.com/tracefin/tracefin/widgets/state"
)

func (s *screen) reports() *analyses.Panel { return panelOf[*analyses.Panel](s.v, analyses.Name) }

// onTool runs a test on the Analyses panel of a session that has a tool.
func onTool(t *testing.T, tool state.Tool, run func(*testing.T, *screen)) {
	t.Helper()
	saved := state.State{Panels: state.Panels{Open: analyses.Name}, Streams: []state.Stream{{StreamID: state.StreamID{Name: "top"}, Tools: []state.Tool{tool}}}}
	testuser.Run(t, func(t *testing.T, u *testuser.User) { run(t, show(t, u, saved, testtrace.Machine()...)) })
}

func TestACountIsOfTheListedEvents(t *testing.T) {
	onTool(t, state.Tool{Kind: state.CountTool, Event: "test:mark", Field: "common_comm"}, func(t *testing.T, s *screen) {
		assert.Regexp(t, `beta +10 +100.0 %`, s.reports().Table.Text())
		s.Sees("Covers the whole trace.")
		s.filter("value > 2")
		assert.Regexp(t, `beta +7 +100.0 %`, s.reports().Table.Text())
		s.mark(at(0), at(50))
		assert.Regexp(t, `beta +2 +100.0 %`, s.reports().Table.Text())
		s.Sees("The plugin saw only the events from 1.000000000 to 1.050000000 where (value > 2).")
		s.Tap("Whole trace")
		assert.Regexp(t, `beta +10 +100.0 %`, s.reports().Table.Text())
		s.Sees("Covers the whole trace.")
	})
}

func TestAMeasurementIsNeverPairedAmongFilteredEvents(t *testing.T) {
	onTool(t, state.Tool{Kind: state.MeasureTool, Event: "test:mark", Field: "cpu", EndEvent: "test:mark", EndField: "cpu"}, func(t *testing.T, s *screen) {
		spans := func() int { return strings.Count(s.reports().Table.Text(), "10 ms") }
		s.filter("value != 5")
		assert.Equal(t, 9, spans())
		s.Sees("The filter value != 5 does not apply, as a measurement has no column value.")
		s.mark(at(15), at(35))
		assert.Equal(t, 3, spans())
		s.reports().Table.Open(0, 0)
		s.Settle()
		s.filter("common_comm == beta")
		assert.Equal(t, 3, spans(), "the jump's markers do not count")
		s.filter("common_pid != 20")
		assert.Zero(t, spans())
	})
}

func TestTheWakeupsKeepToTheFiltersAndToTheUsersMarkers(t *testing.T) {
	streams := testrecordings.Open(t, "planted/inversion.plain.dat")
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, state.State{}, streams...)
		s.use(sched.Plugin())
		s.Tap("Why late?")
		whole := s.reports().Table.Text()
		worst, _ := s.v.tab.Workspace.Marked()
		require.Contains(t, whole, "backup")
		s.Sees("Covers the whole trace.")

		s.mark(worst.Last+1, s.v.tab.Workspace.Merged.Whole.Extent().Last)
		s.Tap("Why late?")
		later, _ := s.v.tab.Workspace.Marked()
		assert.Greater(t, later.Last, worst.Last)
		s.Sees("Covers the whole of each row that overlaps the time from ")

		s.Press("Shift+M")
		assert.Equal(t, whole, s.reports().Table.Text())
		s.filter("common_comm != backup")
		assert.NotContains(t, s.reports().Table.Text(), "backup")
		assert.Contains(t, s.reports().Table.Text(), "control")
		s.Sees("Covers the whole trace; where common_comm != backup.")
	})
}

func TestAScriptsReportsKeepToTheScopeOrSayThatTheyDoNot(t *testing.T) {
	const source = `
def scanned():
    rows = []
    stream.scan("cpu_slice", rows.append, where = {"pid": 10})
    return grid(["slices"], [[len(rows)]])

def replayed():
    events = []
    stream.replay("mark", lambda e: events.append(1))
    return grid(["marks"], [[len(events)]])

if stream.has("mark"):
    table("Scanned", scanned)
    table("Replayed", replayed)
    table("Fixed", lambda: grid(["fixed"], [[7]]))
`
	path := filepath.Join(t.TempDir(), "three.star")
	require.NoError(t, os.WriteFile(path, []byte(source), 0o600))
	onMachine(t, func(t *testing.T, s *screen) {
		s.use(script.Load(path))
		s.mark(at(9.5), at(21.5))
		for title, want := range map[string][2]string{
			"Scanned": {`slices\s+6\n`, "each row that overlaps"}, "Replayed": {`marks\s+2\n`, "saw only the events from"}, "Fixed": {`fixed\s+7\n`, "takes no notice"},
		} {
			s.run("Show a Table…")
			s.Enter(title)
			assert.Regexp(t, want[0], s.reports().Table.Text())
			s.Sees(want[1])
		}
	})
}
