package widgets

import (
	"sync/atomic"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/state"
)

const second model.Time = 1e9

// filling is a source of which only so many blocks have arrived.
type filling struct {
	stream.Source
	arrived atomic.Int64
}

func (f *filling) Blocks() int { return int(f.arrived.Load()) }

// watching is a viewer of one mark a second, whose value is its second.
type watching struct {
	*screen
	source  *filling
	streams []*stream.Stream
}

func whileLive(t *testing.T, run func(*testing.T, *watching)) {
	t.Helper()
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		var events []testtrace.Event
		for i := range int64(400) {
			events = append(events, testtrace.Event{Time: model.Time(i+1) * second, PID: testtrace.Alpha, Type: testtrace.Mark, Value: i + 1})
		}
		s := testtrace.Stream("top", events)
		source := &filling{Source: s.CPUs[0].Source}
		s.CPUs[0].Source = source
		run(t, &watching{showWith(t, u, state.State{}, Options{Live: true}, s), source, []*stream.Stream{s}})
	})
}

// arrive lets the events up to a second come.
func (w *watching) arrive(seconds int64, isLast bool) {
	w.source.arrived.Store(seconds / testtrace.BlockSize)
	w.v.Grow(w.streams, isLast)
	w.Settle()
}

func (w *watching) inSight() model.Span { return w.v.panes.Active.Viewport().Span() }

func (w *watching) lastListed() model.Time { return w.page().Rows[len(w.page().Rows)-1].Time }

func TestALiveViewerFollowsUntilTheUserGoesBack(t *testing.T) {
	for name, goBack := range map[string]func(*watching){
		"pan":    func(w *watching) { w.Press("A") },
		"scroll": func(w *watching) { w.Scroll(w.v.panes.Active.List, fyne.NewPos(50, 50), 100) },
		"select": func(w *watching) { w.Click(w.v.panes.Active.List, onLine(0)) },
	} {
		t.Run(name, func(t *testing.T) {
			whileLive(t, func(t *testing.T, w *watching) {
				for _, seconds := range []int64{80, 160} {
					w.arrive(seconds, false)
					now := model.Time(seconds) * second
					assert.True(t, w.inSight().Contains(now) && w.inSight().Contains(now-4*second) && !w.inSight().Contains(now-6*second), w.inSight())
					assert.Equal(t, now, w.lastListed())
				}
				goBack(w)
				sight, top := w.inSight(), w.page().First
				w.arrive(240, false)
				assert.False(t, w.v.Following())
				assert.Equal(t, sight, w.inSight())
				assert.Equal(t, top, w.page().First)
				assert.Equal(t, 240, w.listed(), "recording goes on")

				w.v.SetFollowing(true)
				w.arrive(320, false)
				assert.True(t, w.inSight().Contains(320*second))
				assert.Equal(t, 320*second, w.lastListed())

				w.arrive(400, true)
				assert.True(t, w.inSight().Contains(second) && w.inSight().Contains(400*second), "the end shows the whole")
			})
		})
	}
}

func TestFiltersSearchesAndPluginsKeepUp(t *testing.T) {
	whileLive(t, func(t *testing.T, w *watching) {
		w.v.SetPlugins([]*plugins.Plugin{{Name: "values", Trusted: true, Attach: func(s plugins.Stream) error {
			counter := s.Counter(plugins.LaneSpec{Name: "value"})
			s.On("mark", func(e *plugins.Event) { counter.Set(e.Time, float64(e.Time)) })
			s.Decorate("mark", func(*plugins.Event) plugins.Decoration { return plugins.Decoration{} })
			return nil
		}}})
		steps := func() int {
			require.Len(t, w.v.tab.Workspace.Results(), 1)
			require.Len(t, w.v.tab.Workspace.Results()[0].Lanes, 1)
			return w.v.tab.Workspace.Results()[0].Lanes[0].Len()
		}
		w.Settle()
		w.filter("value > 50")
		w.v.search.Find(workspace.Search{Text: "=30"}, false)
		w.arrive(80, false)
		assert.Equal(t, 30, w.listed())
		assert.Equal(t, 80, steps())

		search := w.v.tab.Workspace.Stages()[len(w.v.tab.Workspace.Stages())-1]
		w.Wait(time.Second)
		w.arrive(320, false)
		assert.Equal(t, 270, w.listed())
		assert.Equal(t, 320, steps())
		assert.EqualValues(t, 10, w.v.tab.Workspace.Hits.RowCount())
		assert.EqualValues(t, 10, search.View.RowCount(), "a plugin's new run does not restart the search")

		w.arrive(400, true)
		assert.Equal(t, 400, steps(), "the last run waits for no rest")
	})
}
