package widgets

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/state"
)

func (s *screen) graphed() (events int) {
	for _, group := range s.frame().Groups {
		events += int(group.View.Totals().Events)
	}
	return events
}

func TestTheFilterBoxCompletesAndRemembers(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.Press("/")
		s.Type("val")
		s.Sees("value")
		s.Press("Tab")
		s.Enter("> 6")
		assert.Equal(t, []state.Filter{{Expression: "value > 6"}}, s.v.State().Filters)
		assert.Equal(t, "value=7", s.cell(0, "info"))
		s.Sees("3 of 116 events")

		s.Press("BackSpace", "/")
		assert.Equal(t, 116, s.listed())
		s.Sees("value > 6\n", "earlier")
		s.Press("Down", "Return", "Return")
		assert.Equal(t, 3, s.listed())

		s.Press("Shift+BackSpace", "/")
		s.Type("event == irq_")
		s.Press("Tab", "Return")
		assert.Equal(t, 10, s.listed())
	})
}

func TestAWrongFilterIsPointedAt(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.filter("cpu == 1 && && irq")
		s.Sees("^", "column 13")
		assert.Equal(t, 12, s.v.filters.Box.Entry.CursorColumn)
		assert.Empty(t, s.v.State().Filters)

		s.v.filters.Box.Entry.SelectAll()
		s.Enter("colour == 1")
		s.Sees(`No event has a field "colour"`)
		assert.Zero(t, s.listed())
	})
}

func TestChipsChangeWhereAFilterApplies(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.filter("cpu == 1")
		assert.Equal(t, []int{12, 12}, []int{s.graphed(), s.listed()})
		s.Tap("cpu == 1", "Apply to the graph only")
		assert.Equal(t, []int{12, 116}, []int{s.graphed(), s.listed()})
		s.Tap("cpu == 1  (graph)", "Apply to the list only")
		assert.Equal(t, []int{116, 12}, []int{s.graphed(), s.listed()})
		s.Tap("cpu == 1  (list)", "Apply to top only")
		assert.Equal(t, 22, s.listed())

		s.Tap("cpu == 1  (top, list)", "Edit")
		s.Press("BackSpace")
		s.Enter("0")
		assert.Equal(t, []state.Filter{{Expression: "cpu == 0", Target: state.List, Stream: &state.StreamID{Name: "top"}}}, s.v.State().Filters)

		s.filter("irq == 30")
		s.TapOn(s.Buttons("Remove this filter")[0])
		assert.Equal(t, []state.Filter{{Expression: "irq == 30"}}, s.v.State().Filters)
		s.Tap("Clear filters")
		assert.Equal(t, 116, s.listed())
	})
}

func TestAFilterThatChangesWhileItIsEditedIsStillReplaced(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.filter("cpu == 1")
		s.run("Change a Filter…")
		s.Enter("")
		s.Enter("Edit")
		s.v.Focus()
		s.Tap("Events…", "Cancel")
		s.run("Change a Filter…")
		s.Enter("")
		s.Enter("list only")
		s.filter("0")
		assert.Equal(t, []state.Filter{{Expression: "cpu == 10", Target: state.List}}, s.v.State().Filters)
	})
}

func TestPickersFilterByEventTaskAndCPU(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.Tap("Events…")
		s.Enter("mark")
		s.SeesNo("sched_switch")
		s.Enter("irq")
		s.Tap("Show only these")
		assert.Equal(t, 20, s.listed())

		s.Tap("Tasks…")
		s.Type("bet")
		s.Press("Shift+Return")
		assert.Equal(t, 10, s.listed())
		s.Sees("hide beta-20")

		s.Tap("Clear filters", "CPUs…", "CPU 1")
		s.Press("Ctrl+Return")
		assert.Equal(t, 12, s.listed())
	})
}

func TestPickingATaskLeavesItsNamesakeOnAnotherMachine(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.v.Append(File{Path: "b.dat", Streams: testtrace.Machine()})
		s.Tap("Tasks…", "alpha-10", "Hide these")
		assert.Equal(t, 2*116-57, s.listed())
		s.Tap("Clear filters", "Tasks…", "alpha-10", "Show only these")
		assert.Equal(t, 116+57, s.listed())
	})
}

func TestOnlyThisAndHideThis(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.Press("O")
		s.Sees("Click an event in the timeline or the list first")
		s.goTo("1.0305")
		for key, rows := range map[string]int{"O": 10, "H": 106, "Shift+O": 11, "Shift+H": 105} {
			s.Press(key)
			assert.Equal(t, rows, s.listed(), key)
			s.Press("BackSpace")
		}
		row, count := s.v.panes.Active.List.Selection()
		require.EqualValues(t, 1, count, "the selection outlasts the filters")
		s.listMenu(int(row-s.page().First), "Hide CPU 1")
		assert.Equal(t, 104, s.listed())
		s.timelineMenu(s.on("irqs/CPU 0", at(16.5)), "Show only irq_entry")
		assert.Equal(t, 10, s.listed())
	})
}

func TestHidingSwitchesLeavesTheBars(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.filter("cpu < 9")
		bars := func() int {
			return painted(s.v.panes.Active.Timeline, s.frame().Visible(s.frame().Bands[1]), painter.TaskColor(testtrace.Alpha))
		}
		before := bars()
		require.Positive(t, before)
		s.filter("event != sched_switch")
		assert.Equal(t, 20, s.graphed())
		assert.Equal(t, before, bars())
	})
}
