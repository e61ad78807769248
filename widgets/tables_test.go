package widgets

import (
	"bytes"
	"image"
	"path/filepath"
	"runtime/debug"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/builtin"
	"github.com/tracefin/tracefin/plugins/findings"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panels/findingspanel"
	"github.com/tracefin/tracefin/widgets/internal/reportview"
	"github.com/tracefin/tracefin/widgets/state"
)

func (s *screen) overview() string {
	return panelOf[*findingspanel.Panel](s.v, findingspanel.Name).Overview.Text()
}

func (s *screen) findings() *reportview.Widget {
	return panelOf[*findingspanel.Panel](s.v, findingspanel.Name).Findings
}

func TestTheLoadFillsTheTablesWithNoSecondPass(t *testing.T) {
	streams := testrecordings.Open(t, "rt-hog.dat")
	var decoded, blocks atomic.Int64
	for _, s := range streams {
		testtrace.Intercept(s, func(int) error {
			if bytes.Contains(debug.Stack(), []byte("stream.(*Scan[...]).read(")) {
				decoded.Add(1)
			}
			return nil
		})
		for _, cpu := range s.CPUs {
			blocks.Add(int64(cpu.Source.Blocks()))
		}
	}
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, state.State{Panels: state.Panels{Open: findingspanel.Name}}, streams...)
		assert.Regexp(t, `planted-hog-\d+ +[\d.]+ m?s`, s.overview())
		assert.Equal(t, blocks.Load(), decoded.Load())
		s.use(builtin.All()...)
		assert.Equal(t, blocks.Load(), decoded.Load(), "the plugins draw the tables that are there")
	})
}

func TestTablesThatAreStillFillingSaySo(t *testing.T) {
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		g := newGate(t, gatedBlocks, true)
		s := show(t, u, state.State{}, g.stream)
		s.Wait(2 * time.Second)
		assert.Contains(t, s.findings().Text(), "still being analysed")
		g.open()
		s.Wait(time.Second)
		assert.Contains(t, s.findings().Text(), findings.Healthy)
	})
}

func TestNoBarCrossesAContradiction(t *testing.T) {
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		// The switch from alpha to beta is missing.
		s := show(t, u, state.State{}, testtrace.Stream("top", []testtrace.Event{
			{Time: at(0), PID: model.Idle, Type: testtrace.Switch, Value: int64(testtrace.Alpha)},
			{Time: at(50), PID: testtrace.Beta, Type: testtrace.Switch, Value: int64(testtrace.Alpha)},
			{Time: at(100), PID: testtrace.Alpha, Type: testtrace.Switch, Value: int64(model.Idle)},
		}))
		lane := s.frame().Visible(s.frame().Bands[1])
		bars := func(from, to float64) int {
			box := image.Rect(s.frame().X(at(from)), lane.Min.Y, s.frame().X(at(to)), lane.Max.Y)
			return painted(s.v.panes.Active.Timeline, box, painter.TaskColor(testtrace.Alpha)) + painted(s.v.panes.Active.Timeline, box, painter.TaskColor(testtrace.Beta))
		}
		assert.Zero(t, bars(1, 49))
		assert.Positive(t, bars(51, 99))
		s.Hover(s.v.panes.Active.Timeline, s.on("top/CPU 0", at(25)))
		s.Sees("The trace does not tell who ran here", "The events on both sides disagree")
	})
}

func TestAFullDiskIsAClearErrorAndLeavesTheEvents(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "gone"))
	var switches []testtrace.Event
	for i := range 60_000 {
		switches = append(switches, testtrace.Event{Time: model.Time(i * i), PID: model.PID(10 + i%2), Type: testtrace.Switch, Value: int64(11 - i%2)})
	}
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := showWith(t, u, state.State{}, Options{Budget: stream.NewView(nil, stream.Options{Memory: 4 << 20})}, testtrace.Stream("top", switches))
		s.use(builtin.All()...)
		s.Sees("The analysis has stopped, so there are no tables or findings")
		s.SeesNo("plugins stopped")
		assert.Contains(t, s.findings().Text(), "The analysis has stopped")
		assert.Equal(t, len(switches), s.listed())
	})
}

func TestACaptureExtendsItsTablesAndSaysSo(t *testing.T) {
	whileLive(t, func(t *testing.T, w *watching) {
		var scanned atomic.Int64
		source := w.source.Source
		counted := &stream.Stream{CPUs: []stream.CPU{{Source: source}}}
		testtrace.Intercept(counted, func(int) error {
			if bytes.Contains(debug.Stack(), []byte("stream.(*Scan[...]).read(")) {
				scanned.Add(1)
			}
			return nil
		})
		w.source.Source = counted.CPUs[0].Source
		w.use(builtin.All()...)
		for _, seconds := range []int64{80, 160, 240} {
			w.Wait(time.Second)
			w.arrive(seconds, false)
			assert.Equal(t, seconds/testtrace.BlockSize, scanned.Load())
			assert.Contains(t, w.findings().Text(), "So far")
		}
		w.arrive(400, true)
		assert.Equal(t, int64(400/testtrace.BlockSize), scanned.Load())
		assert.NotContains(t, w.findings().Text(), "So far")
	})
}
