package widgets

import (
	"math/rand/v2"
	"runtime"
	"testing"
	"weak"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

func TestAStateComesBackAsItWasSaved(t *testing.T) {
	top, irqs := state.StreamID{Name: "top"}, state.StreamID{Name: "irqs"}
	saved := state.State{
		Streams: []state.Stream{{StreamID: irqs, Offset: 1000}, {StreamID: top, Lanes: []state.Lane{{Kind: state.TaskLane, Number: 10}}}},
		Filters: []state.Filter{{Expression: "irq == 31", Stream: &irqs}},
		MarkerA: new(at(3)), Bookmarks: []state.Bookmark{{Time: at(5), Name: "here"}}, View: &state.Range{From: at(10), To: at(20)},
		Selected: &state.Event{Stream: irqs, Time: at(16.501)}, Columns: []state.Column{{Name: "pid", Hidden: true}}, Times: state.SinceMarkerA,
		Panels: state.Panels{Open: "events", Beside: "findings", Divider: 0.4},
	}
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, saved, testtrace.Machine()...)
		assert.Equal(t, saved, s.v.State())
		assert.Equal(t, []string{"irqs", "irqs/CPU 0", "top", "top/alpha-10"}, s.bands())
		assert.Equal(t, at(10), s.frame().Viewport.Start)
		s.Sees("irq\n31", "111 of 116")
	})
}

// A goroutine that is left fails the test by itself. An index holds its stream.
func TestClosingGivesBackTheGoroutinesAndTheIndex(t *testing.T) {
	// This empties the pool of decoding space, to which the viewers of earlier tests may still refer.
	runtime.GC()
	runtime.GC()
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		streams := testtrace.Machine()
		held := weak.Make(streams[0])
		s := show(t, u, state.State{}, streams...)
		s.filter("cpu < 9")
		s.find("mark")
		s.Press("Escape", "T", "1")
		s.run("Split View")
		s.Hover(s.v.panes.Active.Timeline, s.on("top/CPU 1", at(30.5)))
		s.v.Close()
		s.v.Wait()
		s.Settle()
		// The tables' clean-up holds the budget, and runs some time after a collection.
		for i := 0; i < 30 && held.Value() != nil; i++ {
			runtime.GC()
		}
		assert.True(t, held.Value() == nil, "the stream is still held")
		runtime.KeepAlive(s)
	})
}

func TestClosingInTheMiddleOfAnythingIsSafe(t *testing.T) {
	for steps := range 3 {
		onMachine(t, func(t *testing.T, s *screen) {
			timeline, where := s.v.panes.Active.Timeline, s.on("top/CPU 1", at(30.5))
			timeline.Tapped(&fyne.PointEvent{Position: where})
			timeline.TappedSecondary(&fyne.PointEvent{Position: where})
			s.v.tab.Edit(func(w *workspace.Workspace) { w.Split = true })
			s.v.marks.FindLongestGap(s.v.tab.Workspace.Tasks()[0])
			for range steps {
				s.RunPosted()
			}
			s.v.Close()
			s.Settle()
			s.Drag(timeline, where, where.AddXY(50, 0))
			s.Scroll(timeline, where, 25)
			assert.False(t, s.HasDialog(), "the menu of a pane that is gone")
		})
	}
}

func TestEveryCommandCopesWithNothingToShow(t *testing.T) {
	hidden := state.State{Split: true, Free: true, Streams: []state.Stream{{StreamID: state.StreamID{Name: "top"}, Hidden: true}}}
	for _, saved := range []state.State{{}, hidden} {
		testuser.Run(t, func(t *testing.T, u *testuser.User) {
			only := testtrace.Stream("top")
			if saved.Split {
				only = testtrace.Machine()[0]
			}
			s := show(t, u, saved, only)
			assert.NotEmpty(t, s.frame().Empty)
			for _, command := range s.v.Commands() {
				s.run(command.Name)
				s.Press("Return", "Escape", "Escape")
				assert.False(t, s.HasDialog(), command.Name)
			}
			assert.Zero(t, s.listed())
		})
	}
}

func TestRandomUseLeavesTheScreenInStepWithTheState(t *testing.T) {
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, state.State{}, append(testtrace.Machine(), []*stream.Stream{testtrace.Stream("empty")}...)...)
		s.use(laneMaker(), sched.Plugin())
		random := rand.New(rand.NewPCG(1, 2))
		for range 150 {
			p, where := s.v.panes.All[random.IntN(len(s.v.panes.All))], fyne.NewPos(500*random.Float32(), 250*random.Float32())
			target := []fyne.CanvasObject{p.Timeline, p.List}[random.IntN(2)]
			switch commands := s.v.Commands(); random.IntN(6) {
			case 0:
				s.Click(target, where)
			case 1:
				s.Drag(target, where, fyne.NewPos(900*random.Float32()-200, 500*random.Float32()-100))
			case 2:
				s.RightClick(target, where)
			default:
				s.run(commands[random.IntN(len(commands))].Name)
			}
			for tries := 0; s.HasDialog(); tries++ {
				if choices := testuser.All[fyne.Tappable](u); tries < 3 {
					s.TapOn(choices[random.IntN(len(choices))])
				} else {
					s.Window.Canvas().Overlays().Top().Hide()
				}
			}
			for _, p := range s.v.panes.All {
				assert.Equal(t, p.Viewport(), p.Timeline.Frame().Viewport)
				if s.v.tab.Dock.InSight("events") {
					assert.Equal(t, p.Model.List.RowCount(), p.List.Shown().View.RowCount())
				}
			}
		}
	})
}
