package widgets

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// tabler offers tables whose one row is a wait of the length given for the stream, if any.
func tabler(waits map[string]model.Time, titles ...string) *plugins.Plugin {
	return &plugins.Plugin{Name: "tabler", Trusted: true, Attach: func(s plugins.Stream) error {
		for _, title := range titles {
			table := plugins.Table{Columns: []string{title + " of " + s.Name()}}
			if wait, has := waits[s.Name()]; has {
				table.Rows = []plugins.Row{{
					Place: &plugins.Place{Start: at(10), End: at(10) + wait},
					Open:  func(context.Context) (plugins.Answer, error) { return plugins.Answer{Text: "late in " + s.Name()}, nil },
				}}
			}
			s.Table(title, func(context.Context) (plugins.Table, error) { return table, nil })
		}
		return nil
	}}
}

func (s *screen) hideStream(position int) {
	s.v.tab.Edit(func(w *workspace.Workspace) { w.Entries[position].Hidden = true })
	s.Settle()
}

func TestWhyLateTakesTheWorstOfAllStreamsAndGoesWithItsStream(t *testing.T) {
	for _, waits := range []map[string]model.Time{{"irqs": 5e6}, {"top": 1e6, "irqs": 5e6}} {
		onMachine(t, func(t *testing.T, s *screen) {
			s.use(tabler(waits, sched.WorstTable))
			s.Tap("Why late?")
			assert.Equal(t, "late in irqs\n", s.reports().Answer.Text())
			s.hideStream(1)
			assert.False(t, s.reports().Answer.Visible())
		})
	}
}

func TestTheChosenTableOutlastsAChangeOfStreamsAndAReload(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.use(tabler(nil, "First", "Second"))
		s.run("Show a Table…")
		s.Enter("Second top")
		s.hideStream(1)
		assert.Contains(t, s.reports().Table.Text(), "Second of top")
		s.use(tabler(nil, "First", "Other", "Second"))
		assert.Contains(t, s.reports().Table.Text(), "Second of top")
		s.Click(s.reports().Chooser, fyne.NewPos(20, 50))
		assert.Contains(t, s.reports().Table.Text(), "Other of top")
	})
}

// stalling runs until it is cancelled or its channel is closed.
func stalling(release chan struct{}) *plugins.Plugin {
	return onMarks("stalling", func(s plugins.Stream) {
		s.OnEnd(func(ctx context.Context, _ model.Time) {
			select {
			case <-ctx.Done():
			case <-release:
			}
		})
	})
}

func TestACancelledAnalysisSaysSoAndForgetsWhatWaitedForIt(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		release := make(chan struct{})
		s.use(stalling(release), laneMaker(), tabler(nil, "First"))
		s.run("Show a Table…")
		s.Wait(time.Second)
		s.Tap("Cancel")
		s.Sees("analysis stopped at")
		close(release)
		s.Tap("Carry on")
		assert.Contains(t, s.bands(), "top/work")
		s.SeesNo("stopped at")
		s.SeesNo("Show a table")
	})
}

func TestWishesDuringAnAnalysisNeitherRestartItNorReplaceEachOther(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		var runs atomic.Int64
		release := make(chan struct{})
		s.use(stalling(release), onMarks("runs", func(plugins.Stream) { runs.Add(1) }), tabler(map[string]model.Time{"top": 1e6}, sched.WorstTable))
		s.Tap("Why late?")
		s.run("Carry On with a Cancelled Job")
		close(release)
		s.Settle()
		assert.Equal(t, int64(1), runs.Load())
		assert.Equal(t, "late in top\n", s.reports().Answer.Text())
	})
}

func TestAmongManyLanesAHiddenOneIsNotReplacedAndANewPlotShows(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		s.use(onMarks("many", func(s plugins.Stream) {
			level := 0.0
			s.On("*", func(e *plugins.Event) {
				level++
				for i := range 14 {
					s.Counter(plugins.LaneSpec{Name: fmt.Sprint("level ", i)}).Set(e.Time, level)
				}
			})
		}))
		levels := func() int {
			return len(slices.DeleteFunc(s.bands(), func(name string) bool { return !strings.HasPrefix(name, "top/level") }))
		}
		assert.Equal(t, 12, levels())
		s.timelineMenu(s.on("top/level 0", at(54)), "Hide this lane")
		assert.Equal(t, 11, levels())

		before := len(s.bands())
		s.goTo("1.0105")
		s.Press("P")
		s.Enter("plot")
		s.Enter("value")
		assert.Len(t, s.bands(), before+1)
	})
}
