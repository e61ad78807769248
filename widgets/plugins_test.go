package widgets

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/widgets/state"
)

var testGreen = color.RGBA{R: 0x44, G: 0xff, B: 0x55, A: 0xff}

func (s *screen) use(list ...*plugins.Plugin) {
	s.v.SetPlugins(list)
	s.Settle()
}

func onMarks(name string, attach func(plugins.Stream)) *plugins.Plugin {
	return &plugins.Plugin{Name: name, Trusted: true, Attach: func(s plugins.Stream) error {
		if s.Has("mark") {
			attach(s)
		}
		return nil
	}}
}

// laneMaker gives each mark a span of 4 ms on its CPU, and plots its value.
func laneMaker() *plugins.Plugin {
	return onMarks("maker", func(s plugins.Stream) {
		green := s.Kind(plugins.Style{Color: testGreen})
		s.On("mark", func(e *plugins.Event) {
			value := e.Field("value").Int()
			s.Lane(plugins.LaneSpec{Name: "work", Owner: plugins.OfCPU(e.CPU)}).Add(
				plugins.Span{Start: e.Time, End: e.Time + 4e6, Kind: green, Label: fmt.Sprint("job ", value)})
			s.Lane(plugins.LaneSpec{Name: "own", Owner: plugins.OfTask(e.PID)}).Add(plugins.Span{Start: e.Time, End: e.Time, Kind: green})
			s.Counter(plugins.LaneSpec{Name: "level", Unit: "jobs"}).Set(e.Time, float64(value))
		})
	})
}

func (s *screen) green(band string) int {
	box := s.frame().Visible(s.frame().Bands[slices.Index(s.bands(), band)])
	return painted(s.v.panes.Active.Timeline, box, testGreen)
}

func TestPluginLanesShowUnderTheirOwnersAndCanBeHidden(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.use(laneMaker())
		assert.Equal(t, []string{"top", "top/CPU 0", "top/CPU 1", "top/work", "top/level", "irqs", "irqs/CPU 0"}, s.bands())
		assert.Greater(t, s.green("top/work"), 2000)
		s.Hover(s.v.panes.Active.Timeline, s.on("top/work", at(32)))
		s.Sees("job 3  ·  4 ms", "1.030 500 000 to 1.034 500 000")
		s.Hover(s.v.panes.Active.Timeline, s.on("top/level", at(75)))
		s.Sees("7 jobs")
		s.Click(s.v.panes.Active.Timeline, s.on("top/work", at(54)))
		assert.Equal(t, at(50.5), s.selected(), "a click on a span selects the event that began it")

		s.Press("T")
		assert.Equal(t, []string{"top/beta-20", "top/own"}, s.bands()[4:6])
		s.timelineMenu(s.on("top/work", at(54)), `Hide every "work" lane`)
		s.timelineMenu(s.on("top/level", at(54)), "Hide this lane")
		assert.NotContains(t, s.bands(), "top/work")
		assert.Equal(t, []string{"maker/work/*", "maker/level"}, s.v.State().Streams[0].HiddenLanes)
		s.run("Plugin Lanes…")
		s.Tap("All", "Show these lanes")
		assert.Subset(t, s.bands(), []string{"top/work", "top/level"})
	})
}

func TestDecorationsShowAndAreFilteredAndSearched(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		var decorated atomic.Int64
		s.filter("square >= 49")
		s.use(onMarks("squares", func(s plugins.Stream) {
			s.Derive("mark", "square", func(e *plugins.Event) model.Value {
				return model.IntValue(e.Field("value").Int() * e.Field("value").Int())
			})
			s.Decorate("mark", func(e *plugins.Event) plugins.Decoration {
				if e.Time == at(0.5) {
					decorated.Add(1)
				}
				return plugins.Decoration{Text: "job " + e.Field("value").String(), Notes: []string{"a note"}}
			})
		}))
		assert.Equal(t, 3, s.listed(), "a filter that was waiting for the field is run again")
		assert.Equal(t, "job 7  [square=49]  [a note]", s.cell(0, "info"))
		assert.Zero(t, decorated.Load(), "a row that is not shown is not decorated")
		s.run("Find…")
		s.Enter("square=64")
		assert.Equal(t, at(80.5), s.selected())
		s.Sees("From plugins", "a note")
		s.use()
		assert.Zero(t, s.listed())
	})
}

func TestTheManagerSwitchesAPluginForOneStream(t *testing.T) {
	counter := &plugins.Plugin{Name: "every", Attach: func(s plugins.Stream) error {
		s.On("*", func(e *plugins.Event) { s.Counter(plugins.LaneSpec{Name: "pid"}).Set(e.Time, float64(e.PID)) })
		return nil
	}}
	var saved state.State
	onMachine(t, func(t *testing.T, s *screen) {
		s.use(counter)
		assert.Subset(t, s.bands(), []string{"top/pid", "irqs/pid"})
		s.run("Plugins…")
		s.Enter("irqs every")
		s.Tap("Use these")
		assert.NotContains(t, s.bands(), "irqs/pid")
		saved = s.v.State()
	})
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, saved, testtrace.Machine()...)
		s.use(counter)
		assert.Contains(t, s.bands(), "top/pid")
		assert.NotContains(t, s.bands(), "irqs/pid")
	})
}

func TestAFailingPluginIsSwitchedOffAndTheTraceStaysOpen(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.use(laneMaker(), onMarks("late", func(s plugins.Stream) {
			s.Decorate("mark", func(*plugins.Event) plugins.Decoration { panic(errors.New("no such luck")) })
		}))
		s.Wait(2 * time.Second)
		s.Sees("plugin late is switched off", "plugins_test.go:", "no such luck", "1 plugin stopped")
		assert.Equal(t, "value=0", s.cell(2, "info"))
		assert.Contains(t, s.bands(), "top/work")
		s.use(onMarks("late", func(plugins.Stream) {}))
		s.SeesNo("switched off")
	})
}

func TestFoldedEventsLeaveTheListUntilTheirChipIsRemoved(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.use(onMarks("marks", func(s plugins.Stream) { s.Fold("mark") }))
		assert.Equal(t, 106, s.listed())
		s.Sees("marks folded into their events")
		s.TapOn(s.Buttons("Remove this filter")[0])
		assert.Equal(t, 116, s.listed())
	})
}

func TestATablesRowsSortAndJumpInAShiftedStream(t *testing.T) {
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, state.State{Streams: []state.Stream{{StreamID: state.StreamID{Name: "top"}, Offset: 1e6}}}, testtrace.Machine()...)
		s.run("Analyses Panel")
		assert.Contains(t, s.reports().Table.Text(), "No plugin has a table")
		s.use(onMarks("lister", func(s plugins.Stream) {
			table := plugins.Table{Columns: []string{"At"}}
			s.On("mark", func(e *plugins.Event) {
				text := "about " + e.Field("value").String()
				table.Rows = append(table.Rows, plugins.Row{
					Cells: []plugins.Cell{plugins.Time(e.Time)}, Place: &plugins.Place{Start: e.Time - 1e6, End: e.Time, CPU: e.CPU, PID: e.PID},
					Open: func(context.Context) (plugins.Answer, error) { return plugins.Answer{Text: text}, nil },
				})
			})
			s.Table("Marks", func(context.Context) (plugins.Table, error) { return table, nil })
		}))
		s.Click(s.reports().Table, onLine(-1))
		s.Click(s.reports().Table, onLine(0))
		assert.Equal(t, []model.Time{at(90.5), at(91.5)}, s.markers())
		s.Press("Down")
		assert.Equal(t, at(81.5), s.selected())
		assert.Equal(t, "about 8\n", s.reports().Answer.Text())
		assert.Contains(t, s.bands(), "top/beta-20")
		s.run("Copy the Selected Rows")
		assert.Equal(t, []string{"At", "1.091500000", "1.081500000"}, strings.Fields(s.Clipboard())[:3])
		s.Tap("Events")
		assert.False(t, s.v.tab.Dock.InSight("analyses"))
	})
}

func TestToolsNeedNoCodeAndAreKept(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		use := func(answers ...string) {
			s.Press("P")
			for _, answer := range answers {
				s.Enter(answer)
			}
		}
		s.goTo("1.0105")
		before := len(s.bands())
		use("plot", "value")
		s.Hover(s.v.panes.Active.Timeline, s.on(s.bands()[3], at(45)))
		s.Sees("4\n")
		use("text", `value=(\d`)
		s.Sees("missing closing )")
		s.Press("End")
		s.Enter(")")
		assert.Len(t, s.bands(), before+2)
		use("count", "common_comm")
		s.Sees("by common_comm", "10 rows in 1 group")
		use("measure", "cpu", "sched_switch", "cpu")
		assert.Regexp(t, `8.75 ms|98.75 ms`, s.reports().Table.Text())
		assert.Len(t, s.v.State().Streams[0].Tools, 3)
		s.timelineMenu(s.on(s.bands()[3], at(45)), "Remove this lane")
		assert.Len(t, s.v.State().Streams[0].Tools, 2)
	})
}

func TestWhyLateNamesTheHogInOneClick(t *testing.T) {
	streams := testrecordings.Open(t, "rt-hog.dat")
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, state.State{}, streams...)
		s.use(sched.Plugin())
		s.Tap("Why late?")
		assert.Regexp(t, `waited .* planted-hog-\d+ held CPU 1`, s.reports().Answer.Text())
		s.Press("Down", "Down")
		require.Contains(t, s.reports().Answer.Text(), "actuator-")
		lane := s.bands()[slices.IndexFunc(s.bands(), func(name string) bool { return strings.HasPrefix(name, "top/actuator") })]
		wait := s.markers()
		within := s.on(lane, (wait[0]+wait[1])/2)
		s.Hover(s.v.panes.Active.Timeline, within)
		s.Sees("runnable  ·  " + model.Nanoseconds.FormatDuration(wait[1]-wait[0]))

		s.Press("Shift+M")
		s.timelineMenu(within.Add(fyne.NewPos(9, 0)), "Why?")
		assert.Equal(t, wait, s.markers())
		s.timelineMenu(s.on(lane, (wait[0]+wait[1])/2), "Go to the waker")
		assert.Equal(t, []string{"smoother", "sched_waking"}, []string{s.v.tab.Workspace.Selected.Comm, s.v.tab.Workspace.Selected.Type.Name})
	})
}
