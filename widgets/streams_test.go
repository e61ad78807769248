package widgets

import (
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/state"
)

func TestTheStreamsPanel(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.Tap("Streams")
		s.Sees("top\n106 events", "irqs\n10 events", "mono")
		s.TapOn(s.Buttons("Move this stream down")[0])
		assert.Equal(t, []string{"irqs", "irqs/CPU 0", "top", "top/CPU 0", "top/CPU 1"}, s.bands())
		s.TapOn(s.Buttons("Shift, fold")[1])
		s.Tap("Collapse")
		assert.Equal(t, []string{"irqs", "irqs/CPU 0", "top"}, s.bands())
		s.Click(s.v.panes.Active.Timeline, fyne.NewPos(10, s.on("top", at(0)).Y))
		assert.False(t, s.v.State().Streams[1].Collapsed)

		s.TapOn(testuser.All[*widget.Check](s.User)[1])
		assert.Equal(t, []string{"irqs", "irqs/CPU 0"}, s.bands())
		assert.Equal(t, 10, s.listed())
		s.TapOn(testuser.All[*widget.Check](s.User)[0])
		assert.Contains(t, s.frame().Empty, "Every stream is hidden")
		s.TapOn(testuser.All[*widget.Check](s.User)[1])
		assert.Equal(t, 106, s.listed())
	})
}

func TestTheSplitViewLinkedAndFree(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.Tap("Streams", "Split view")
		require.Len(t, s.v.panes.All, 2)
		top, irqs := s.v.panes.All[0], s.v.panes.All[1]
		assert.EqualValues(t, 10, irqs.List.Shown().View.RowCount())
		s.Click(irqs.List, onLine(8))
		s.Press("W", "W")
		linked := irqs.Timeline.Frame().Viewport
		assert.Equal(t, linked, top.Timeline.Frame().Viewport)
		assert.Equal(t, at(86.5), top.Timeline.Frame().Selected.Time)
		page := top.List.Shown()
		assert.True(t, model.Span{First: page.Rows[0].Time, Last: page.Rows[len(page.Rows)-1].Time}.Contains(at(86.5)))

		s.Tap("Linked")
		s.Wait(time.Second)
		s.Click(irqs.List, onLine(1))
		s.Press("W")
		assert.Equal(t, linked, top.Timeline.Frame().Viewport)
		assert.True(t, irqs.Timeline.Frame().Viewport.Span().Contains(at(16.5)))
		assert.Equal(t, page.First, top.List.Shown().First)
		assert.Nil(t, top.Timeline.Frame().Selected)

		s.Tap("Split view")
		assert.Equal(t, 116, s.listed())
	})
}

func TestAFreePaneGoesBackThroughItsOwnViews(t *testing.T) {
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, state.State{Split: true, Free: true}, testtrace.Machine()...)
		s.Press("W")
		s.Wait(time.Second)
		s.Press("W", "F6")
		require.Same(t, s.v.panes.All[1], s.v.panes.Active)
		s.run("Back")
		assert.Nil(t, s.v.State().Streams[1].View)
	})
}

func TestASplitViewCopiesTheHitInAnotherPane(t *testing.T) {
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, state.State{Split: true}, testtrace.Machine()...)
		s.find("irq=31")
		s.run("Copy the Selected Rows")
		assert.True(t, strings.HasSuffix(s.Clipboard(), "\tirq=31\n"), s.Clipboard())
	})
}

func TestTheThreeWaysToShift(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		offset := func() model.Time { return s.v.State().Streams[1].Offset }
		s.run("Arrange or Shift a Stream…")
		s.Tap("irqs", "Shift in time…")
		s.Enter("soon")
		s.Sees("type seconds")
		s.Press("Ctrl+A")
		s.Enter("-7 ms")
		assert.EqualValues(t, -7e6, offset())
		assert.Equal(t, "0.999 500 000", s.cell(0, "time"))

		s.run("Align the Starts")
		assert.EqualValues(t, -6.5e6, offset())
		s.timelineMenu(s.on("irqs", at(5)), "Undo the shift")
		assert.Zero(t, offset())

		s.goTo("1.0305")
		s.Press("1")
		s.timelineMenu(s.on("irqs/CPU 0", at(26.5)), "This happened at the selected event: shift irqs")
		assert.EqualValues(t, 4e6, offset())
		s.goTo("1.0006")
		s.Click(s.v.panes.Active.Timeline, s.on("irqs/CPU 0", at(10.5)))
		s.Press(".")
		s.Enter("happened at marker A")
		assert.EqualValues(t, 24e6, offset())
		assert.Equal(t, at(30.5), s.selected())
	})
}

func TestDifferentClocksAreWarnedOfWhileBothShow(t *testing.T) {
	onMachine(t, func(_ *testing.T, s *screen) {
		s.SeesNo("different clocks")
		other := testtrace.Machine()[1:]
		other[0].Clock = "boot"
		s.v.Append(File{Path: "b.dat", Streams: other})
		s.Settle()
		s.Sees("different clocks (mono, boot)")
		s.Press("O")
		s.Sees("different clocks", "Click an event in the timeline or the list first")
		s.timelineMenu(s.on("b.dat:irqs", at(5)), "Hide")
		s.SeesNo("different clocks")
	})
}
