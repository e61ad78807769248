package widgets

import (
	"image"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/state"
)

func TestEachStreamHasItsLanesAndItsColour(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		assert.Equal(t, []string{"top", "top/CPU 0", "top/CPU 1", "irqs", "irqs/CPU 0"}, s.bands())
		assert.Positive(t, painted(s.v.panes.Active.Timeline, s.frame().Visible(s.frame().Bands[2]), painter.TaskColor(testtrace.Beta)))
		for number := range 2 {
			assert.Positive(t, painted(s.v.panes.Active.Timeline, image.Rect(0, 0, 3, 700), painter.StreamColor(number)))
		}
		s.goTo("1.0065")
		for number := range 2 {
			assert.Positive(t, painted(s.v.panes.Active.List, image.Rect(0, 0, 3, 700), painter.StreamColor(number)))
		}
		s.Sees("116 events")
	})
}

func TestTheWheelZoomsAtThePointerDownToNanoseconds(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		whole, pointer := s.frame().Viewport, s.on("top/CPU 1", at(30.5))
		s.Scroll(s.v.panes.Active.Timeline, pointer, 4*kit.WheelNotch)
		assert.Less(t, s.frame().Viewport.Length, whole.Length/3)
		assert.InDelta(t, pointer.X, s.frame().X(at(30.5)), 4)
		s.Scroll(s.v.panes.Active.Timeline, pointer, 100*kit.WheelNotch)
		assert.EqualValues(t, 10, s.frame().Viewport.Length)
		s.Scroll(s.v.panes.Active.Timeline, pointer, -100*kit.WheelNotch)
		assert.Equal(t, whole, s.frame().Viewport)
		assert.Nil(t, s.v.State().View)
	})
}

func TestDragsPanAndZoomAndTheOverviewSteers(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		timeline := s.v.panes.Active.Timeline
		s.Holding(fyne.KeyModifierShortcutDefault, func() { s.Drag(timeline, s.on("top/CPU 0", at(40)), s.on("top/CPU 0", at(20))) })
		require.NotNil(t, s.v.State().View)
		assert.InDelta(t, float64(at(20)), float64(s.v.State().View.From), 2e5)
		assert.InDelta(t, float64(at(40)), float64(s.v.State().View.To), 2e5)

		to := s.on("top/CPU 0", at(25))
		s.Drag(timeline, s.on("top/CPU 0", at(35)), to)
		assert.InDelta(t, to.X, s.frame().X(at(35)), 2)

		strip := s.frame().Strip
		middle := fyne.NewPos(float32(strip.Min.X+strip.Dx()/2), 5)
		s.Click(timeline, middle)
		assert.InDelta(t, float64(at(49.6)), float64(s.frame().Viewport.At(0.5)), 5e5)
		s.Drag(timeline, middle, middle.AddXY(2000, 0))
		assert.True(t, s.frame().Viewport.Span().Contains(at(99.25)))
	})
}

func TestKeysMoveTheViewAndGoBackAndForward(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		views := []painter.Viewport{s.frame().Viewport}
		for _, key := range []string{"W", "+", "D", "A", "S", "-"} {
			s.Wait(time.Second)
			s.Press(key)
			views = append(views, s.frame().Viewport)
		}
		assert.InDelta(t, float64(views[0].Length/4), float64(views[2].Length), 1)
		assert.Greater(t, views[3].Start, views[2].Start)
		assert.Equal(t, views[2], views[4])
		assert.Equal(t, 2*views[4].Length, views[5].Length)
		for i := len(views) - 2; i >= 0; i-- {
			s.run("Back")
			assert.Equal(t, views[i], s.frame().Viewport)
		}
		s.run("Forward")
		assert.Equal(t, views[1], s.frame().Viewport)

		s.Press("W", "W", "D")
		s.run("Back")
		assert.Equal(t, views[1], s.frame().Viewport, "keys in quick succession are one step")
		s.Press("F6", "Right")
		assert.Greater(t, s.frame().Viewport.Start, views[1].Start)
		s.Press("0")
		assert.Equal(t, views[0], s.frame().Viewport)
	})
}

func TestHoverSaysWhatIsThere(t *testing.T) {
	onMachine(t, func(_ *testing.T, s *screen) {
		s.Hover(s.v.panes.Active.Timeline, s.on("top/CPU 1", at(30.5)))
		s.Sees("beta (pid 20)", "mark: value=3")
		s.Hover(s.v.panes.Active.Timeline, s.on("top/CPU 0", at(43)))
		s.Sees("Idle")
		s.Hover(s.v.panes.Active.Timeline, s.onRuler(at(43)))
		s.SeesNo("Idle")
	})
}

func TestTheTimelineAndTheListSelectInEachOther(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.Click(s.v.panes.Active.Timeline, s.on("irqs/CPU 0", at(77)))
		assert.Equal(t, &state.Event{Stream: state.StreamID{Name: "irqs"}, Time: at(76.5)}, s.v.State().Selected)
		row, _ := s.v.panes.Active.List.Selection()
		assert.Equal(t, "irq=31", s.cell(int(row-s.page().First), "info"))
		s.Sees("irq:irq_entry", "alpha (pid 10)", "irq\n31")

		s.Press("W", "W", "W", "F6", "Home")
		s.Click(s.v.panes.Active.List, onLine(2))
		assert.Equal(t, at(0.5), s.frame().Selected.Time)
		assert.True(t, s.frame().Viewport.Span().Contains(at(0.5)))
	})
}

func TestGoingToARowOrATime(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.run("Go to a Row…")
		s.Enter("116")
		s.Sees("rows run from 0 to 115")
		s.Press("BackSpace")
		s.Enter("5")
		assert.Equal(t, at(99.25), s.selected())

		s.goTo("1.040 6")
		assert.Equal(t, at(46), s.selected())
		s.goTo("+500us")
		assert.Equal(t, at(46.5), s.selected())
		s.goTo("7")
		s.Sees("the trace does not reach that time")
		s.Press("Escape")
		assert.False(t, s.HasDialog())
	})
}

func TestALossIsARow(t *testing.T) {
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, state.State{}, testtrace.Stream("top", []testtrace.Event{
			{Time: at(0), Type: testtrace.Mark}, {Time: at(9), Type: testtrace.Loss, Value: 7}, {Time: at(9), Type: testtrace.Mark},
		}))
		assert.Equal(t, "7 events lost", s.cell(1, "info"))
		s.Hover(s.v.panes.Active.Timeline, s.on("top/CPU 0", at(5)))
		s.Sees("Events were lost here")
		s.Tap("Streams")
		s.Sees("2 events · 7 lost")
	})
}
