package widgets

import (
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/builtin/syscalls"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

func TestThreadsFoldUnderTheirProcessAndCanBeFoundPinnedAndMoved(t *testing.T) {
	streams := testrecordings.Open(t, inversion)
	// The recording does not tell of processes.
	for _, pid := range []model.PID{357, 358, 360} {
		streams[0].Tasks.SetProcess(pid, 357, model.MinTime)
	}
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, state.State{}, streams...)
		s.use(sched.Plugin(), syscalls.Plugin())
		assert.Equal(t, []string{"top", "top/CPU 0", "top/CPU 1", "top/indexer-357", "top/backup-361", "top/journal-363"}, s.bands()[:6])
		assert.NotContains(t, s.bands(), "top/encoder-358")
		assert.Positive(t, painted(s.v.panes.Active.Timeline, s.frame().Visible(s.frame().Bands[3]), painter.TaskColor(357)))

		s.timelineMenu(s.on("top/journal-363", duringInversion), "Move this lane up")
		assert.Equal(t, []string{"top/indexer-357", "top/journal-363", "top/backup-361"}, s.bands()[3:6])
		s.timelineMenu(s.on("top/backup-361", duringInversion), "Pin this lane to the top")
		assert.Equal(t, "top/backup-361", s.bands()[0])

		s.Click(s.v.panes.Active.Timeline, fyne.NewPos(30, s.on("top/CPU 0", duringInversion).Y))
		assert.Equal(t, []string{"top/CPU 0", "top/run queue", "top/CPU 1"}, s.bands()[2:5])

		s.Press("L")
		s.Enter("encoder")
		assert.True(t, slices.ContainsFunc(s.frame().BandsInSight(), func(band painter.Band) bool { return nameOf(band) == "top/encoder-358" }))
	})
}

func TestTheTaskPickerAddsNoBlankLaneUnasked(t *testing.T) {
	onRecording(t, "instances-v7-zstd.dat", func(t *testing.T, s *screen) {
		assert.Less(t, slices.Index(s.bands(), "calls"), slices.IndexFunc(s.frame().Bands, func(b painter.Band) bool { return b.Lane != nil && b.Lane.OfProcess }))
		tasks := s.v.tab.Workspace.Tasks()
		assert.Equal(t, s.v.tab.Workspace.TaskHome(tasks[0].Entry).Busiest()[0].Threads[0].PID, tasks[0].PID)
		for _, typed := range []string{"filer", workspace.TaskLabel(tasks[len(tasks)-1].Entry.Source, tasks[len(tasks)-1].PID)} {
			s.run("Task Lanes…")
			s.Type(typed)
			s.Tap("Show these lanes")
		}
		var added int
		for _, group := range s.frame().Groups {
			for _, lane := range group.Lanes {
				if lane.Kind == state.TaskLane {
					added++
					assert.Positive(t, lane.Task.Totals().Events, lane.Label)
				}
			}
		}
		assert.Equal(t, 1, added)
	})
}

func TestFilesThatDoNotOverlapOfferToBeAligned(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.v.Append(File{Path: "b.dat", Streams: []*stream.Stream{testtrace.Stream("top", []testtrace.Event{
			{Time: 500 * second, PID: testtrace.Alpha, Type: testtrace.Mark}, {Time: 500*second + 5e7, PID: testtrace.Alpha, Type: testtrace.Mark},
		})}})
		s.Settle()
		assert.Less(t, s.frame().Viewport.Length, second)
		s.Tap("Align their starts")
		s.SeesNo("do not overlap")
		assert.Less(t, s.v.panes.Active.Limits().Length, second)
		assert.Zero(t, s.v.State().Streams[1].Offset, "the streams of one file stay together")
	})
}
