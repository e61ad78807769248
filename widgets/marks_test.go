package widgets

import (
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/state"
)

func (s *screen) markers() (times []model.Time) {
	for _, marker := range []*model.Time{s.frame().A, s.frame().B} {
		if marker != nil {
			times = append(times, *marker)
		}
	}
	return times
}

func TestMarkersSnapDragAndTellTheirDifference(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.timelineMenu(s.on("top/CPU 1", at(20.5)).AddXY(3, 0), "Put marker A here")
		s.goTo("1.0305")
		s.Press("M")
		assert.Equal(t, []model.Time{at(20.5), at(30.5)}, s.markers())
		s.Sees("Δ 0.010 000 000")

		s.Drag(s.v.panes.Active.Timeline, s.onRuler(at(30.5)), s.onRuler(at(40.5)).AddXY(3, 0))
		assert.Equal(t, []model.Time{at(20.5), at(40.5)}, s.markers())
		s.Drag(s.v.panes.Active.Timeline, s.onRuler(at(20.5)), s.onRuler(at(43)))
		assert.InDelta(t, float64(at(43)), float64(s.markers()[0]), 2e5, "far from any event it stays where it is put")

		s.Press("F")
		assert.InDelta(t, 3e6, float64(s.frame().Viewport.Length), 5e5)
		s.Press("Shift+M")
		assert.Empty(t, s.markers())
	})
}

func TestDraggingARangeTotalsIt(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.Holding(fyne.KeyModifierShift, func() {
			s.Drag(s.v.panes.Active.Timeline, s.on("top/CPU 1", at(20.5)), s.on("top/CPU 1", at(10.5)).AddXY(-2, 0))
		})
		assert.Equal(t, []model.Time{at(10.5), at(20.5)}, s.markers())
		s.Sees("Between the markers: 10 ms", "13 events", "alpha-10\n5 ms · 50 %", "CPU 1\n10 ms · 100 %", "10\nsched_switch", "1\nirq_entry")
		s.Drag(s.v.panes.Active.Timeline, s.onRuler(at(39)), s.onRuler(at(46)))
		s.Sees("Between the markers: 7 ms")
	})
}

func TestTotalsDoNotOutlastTheirMarkers(t *testing.T) {
	onMachine(t, func(_ *testing.T, s *screen) {
		s.Press("Home", "1", "End", "2")
		s.run("Totals between the Markers")
		s.Press("Shift+M")
		s.SeesNo("Between the markers")
	})
}

func TestBookmarks(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.goTo("1.0465")
		s.Press("B", "BackSpace", "Return")
		s.Sees("give it a name")
		s.Type("stall")
		s.Window.Canvas().FocusNext()
		s.Enter("alpha is back")
		assert.Equal(t, []state.Bookmark{{Time: at(46.5), Name: "stall", Note: "alpha is back"}}, s.frame().Bookmarks)
		s.Sees("stall  ·  1.046 500 000", "alpha is back")

		s.Press("Home", "Shift+B")
		s.Enter("stall")
		assert.Equal(t, at(46.5), s.selected())
		s.Tap("Marks")
		s.TapOn(s.Buttons("Change or remove this mark")[0])
		s.Tap("Edit…")
		s.Enter("hitch")
		assert.Equal(t, []state.Bookmark{{Time: at(46.5), Name: "hitch", Note: "alpha is back"}}, s.v.State().Bookmarks)
		s.run("Edit or Remove a Mark…")
		s.Tap("hitch", "Remove")
		assert.Empty(t, s.v.State().Bookmarks)
	})
}

func TestTheLongestGap(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.filter("event == mark")
		s.run("Find a Task's Longest Gap…")
		s.Enter("alpha")
		assert.Equal(t, []model.Time{at(39), at(46)}, s.markers())
		s.Sees("The longest gap of alpha-10 is 7 ms")
		assert.Contains(t, s.v.State().Streams[0].Lanes, state.Lane{Kind: state.TaskLane, Number: int(testtrace.Alpha)})
		s.timelineMenu(s.on("top/CPU 1", at(43)), "Find the longest gap of beta-20")
		s.Sees("beta-20 is not seen running twice")
	})
}
