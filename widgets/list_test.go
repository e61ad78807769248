package widgets

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/state"
)

func TestKeysAndTheWheelMoveThroughTheList(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.Scroll(s.v.panes.Active.List, onLine(0), -2*kit.WheelNotch)
		assert.EqualValues(t, 6, s.page().First)
		s.Press("End", "Up")
		assert.Equal(t, at(99), s.selected())
		s.Press("Home", "Next", "Prior", "Down")
		assert.Equal(t, at(0.25), s.selected())
	})
}

func TestCopyingRows(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.run("Copy the Selected Rows")
		s.Sees("Select some rows to copy")
		s.Press("Down", "Down", "Shift+Down")
		s.run("Copy the Selected Rows")
		assert.Equal(t, "1\ttop\t1\t1.000250000\t<idle>\t0\td..1\tsched_switch\tnext_pid=20\n"+
			"2\ttop\t1\t1.000500000\tbeta\t20\td..1\tmark\tvalue=0\n", s.Clipboard())

		s.Drag(s.v.panes.Active.List, onLine(4), onLine(1))
		s.listMenu(2, "Copy the selected rows")
		assert.Equal(t, 4, strings.Count(s.Clipboard(), "\n"))
	})
}

func TestColumnsResizeAndHide(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		edge := fyne.NewPos(0, onLine(-1).Y)
		for plain := s.v.panes.Active.List.Cursor(); s.v.panes.Active.List.Cursor() == plain && edge.X < 200; {
			edge.X += 4
			s.Hover(s.v.panes.Active.List, edge)
		}
		s.Drag(s.v.panes.Active.List, edge, fyne.NewPos(103, edge.Y))
		assert.Equal(t, []state.Column{{Name: painter.RowColumn, Width: 100}}, s.page().Columns)

		s.listMenu(-1, "Column PID")
		assert.Equal(t, "no such column", s.cell(0, "pid"))
		require.Len(t, s.v.State().Columns, 2)
		s.run("Columns and Times…")
		s.Enter("reset")
		assert.Equal(t, "0", s.cell(0, "pid"))
		assert.Empty(t, s.v.State().Columns)
	})
}

func TestWaysToShowTime(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.listMenu(-1, "Times from marker A")
		s.Sees("Times stay absolute until that marker is set")
		assert.Equal(t, "1.001 000 000", s.cell(3, "time"))
		s.Press("Down", "Down", "1", "Down", "2")
		assert.Equal(t, "+0.000 750 000", s.cell(3, "time"))
		s.listMenu(-1, "Times from marker B")
		assert.Equal(t, "-0.000 500 000", s.cell(0, "time"))
		s.listMenu(-1, "Times since the previous row")
		s.Scroll(s.v.panes.Active.List, onLine(0), -kit.WheelNotch)
		assert.Equal(t, "+0.000 500 000", s.cell(0, "time"), "the row before is out of sight")
		assert.Equal(t, state.SincePrevious, s.v.State().Times)
	})
}
