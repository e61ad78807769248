package widgets

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/state"
)

func TestLanesAreAddedMovedPinnedAndRemoved(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.timelineMenu(s.on("top/CPU 1", at(45)), "Add a lane for beta-20")
		s.goTo("1.0065")
		s.Press("T")
		assert.Equal(t, []string{"top", "top/CPU 0", "top/CPU 1", "top/beta-20", "top/alpha-10", "irqs", "irqs/CPU 0"}, s.bands())
		assert.Positive(t, painted(s.v.panes.Active.Timeline, s.frame().Visible(s.frame().Bands[3]), painter.TaskColor(3)))
		s.Hover(s.v.panes.Active.Timeline, s.on("top/beta-20", at(45)))
		s.Sees("Running on CPU 1")

		s.timelineMenu(s.on("top/beta-20", at(45)), "Move this lane up")
		s.timelineMenu(s.on("top/alpha-10", at(45)), "Pin this lane to the top")
		s.run("Pin, Move or Remove a Lane…")
		s.Tap("CPU 0 of top", "Remove this lane")
		assert.Equal(t, []string{"top/alpha-10", "top", "top/beta-20", "top/CPU 1", "irqs", "irqs/CPU 0"}, s.bands())
		s.timelineMenu(s.on("top", at(45)), "Reset its lanes")
		assert.Equal(t, []string{"top", "top/CPU 0", "top/CPU 1", "irqs", "irqs/CPU 0"}, s.bands())
	})
}

func TestALaneMovesPastAPinnedOne(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.timelineMenu(s.on("top/CPU 1", at(45)), "Add a lane for beta-20")
		s.timelineMenu(s.on("top/CPU 1", at(45)), "Pin this lane to the top")
		s.timelineMenu(s.on("top/beta-20", at(45)), "Move this lane up")
		assert.Equal(t, []string{"top/CPU 1", "top", "top/beta-20", "top/CPU 0"}, s.bands()[:4])
	})
}

func TestTheLanePickers(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		pick := func(text string, keys ...string) {
			s.run("Task Lanes…")
			s.Type(text)
			s.Press(keys...)
		}
		pick("beta", "Ctrl+Return")
		assert.Contains(t, s.bands(), "top/beta-20")
		pick("beta", "Return", "Ctrl+Return")
		assert.NotContains(t, s.bands(), "top/beta-20")
		pick("beta", "Return", "Ctrl+Return")
		pick("alpha", "Ctrl+Return")
		s.run("CPU Lanes…")
		s.Tap("None", "Show these lanes")
		assert.Equal(t, []string{"top", "top/beta-20", "top/alpha-10", "irqs"}, s.bands())
	})
}

func TestAskingForLanesThatTheTraceLacks(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.v.ShowLanes(Lanes{Tasks: []string{"gamma"}})
		s.Sees("The trace has none of the tasks asked for")
		s.v.ShowLanes(Lanes{CPUs: []int{7}})
		s.Settle()
		s.Sees("The trace has none of the CPUs asked for")
		assert.Contains(t, s.bands(), "top/CPU 0")
		assert.NotContains(t, s.v.State().Streams[0].Lanes, state.Lane{Kind: state.TaskLane, Number: int(testtrace.Alpha)})
	})
}
