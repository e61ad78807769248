package widgets

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/state"
)

// gatedBlocks is more than any machine's cores can have in hand at once.
const gatedBlocks = 600

// gate holds up all blocks of a stream of marks but the first hundred, once it is shut.
type gate struct {
	stream *stream.Stream
	shut   atomic.Bool
	open   func()
}

func newGate(t *testing.T, blocks int, shut bool) *gate {
	events := make([]testtrace.Event, blocks*testtrace.BlockSize)
	for i := range events {
		events[i] = testtrace.Event{Time: at(float64(i)), PID: testtrace.Alpha, Type: testtrace.Mark, Value: int64(i)}
	}
	opened := make(chan struct{})
	g := &gate{stream: testtrace.Stream("top", events), open: sync.OnceFunc(func() { close(opened) })}
	g.shut.Store(shut)
	testtrace.Intercept(g.stream, func(block int) error {
		if block >= 100 && g.shut.Load() {
			<-opened
		}
		return nil
	})
	t.Cleanup(g.open)
	return g
}

func TestLoadingDrawsEarlyCancelsAndCarriesOn(t *testing.T) {
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		g := newGate(t, gatedBlocks, true)
		s := show(t, u, state.State{}, g.stream)
		s.Wait(time.Second)
		s.Sees("loading 17 %")
		assert.Positive(t, painted(s.v.panes.Active.Timeline, s.frame().Plot, s.frame().Palette.Tick))
		s.Click(s.v.panes.Active.List, onLine(3))
		s.Sees("value\n3")

		s.Tap("Cancel")
		g.open()
		s.Wait(time.Second)
		s.Sees("stopped at")
		assert.Less(t, s.listed(), 4800)
		s.Tap("Carry on")
		s.SeesNo(" %")
		assert.Equal(t, 4800, s.listed())
		assert.Equal(t, at(3), s.selected())
	})
}

func TestALoadThatEndsAsItIsCancelledStillAddsItsLanes(t *testing.T) {
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		g := newGate(t, 101, true)
		s := show(t, u, state.State{}, g.stream)
		s.v.ShowLanes(Lanes{Tasks: []string{"alpha"}})
		s.Wait(time.Second)
		s.Press("Escape")
		g.open()
		s.Wait(time.Second)
		assert.Equal(t, []string{"top", "top/alpha-10"}, s.bands())
	})
}

func TestASearchCountsAsItGoesAndCanBeCancelled(t *testing.T) {
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		g := newGate(t, gatedBlocks, false)
		s := show(t, u, state.State{}, g.stream)
		g.shut.Store(true)
		s.find("value=7")
		s.Wait(time.Second)
		s.Sees("searching 17 %", "1 of 111 so far")
		assert.Equal(t, at(7), s.selected())
		s.Tap("Cancel")
		s.SeesNo("so far")
		s.SeesNo("searching")
	})
}

func TestTheSearchForAGapCanBeCancelled(t *testing.T) {
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		g := newGate(t, gatedBlocks, false)
		s := show(t, u, state.State{}, g.stream)
		g.shut.Store(true)
		s.run("Find a Task's Longest Gap…")
		s.Enter("alpha")
		s.Wait(time.Second)
		s.Sees("finding the gap")
		s.Press("Escape")
		g.open()
		s.Wait(time.Second)
		s.SeesNo("gap")
		assert.Empty(t, s.markers())
	})
}

// ticker is a source of one event a nanosecond.
type ticker struct{ blocks, size int }

func (s ticker) Blocks() int { return s.blocks }

func (s ticker) Decode(block int, into *stream.Block) error {
	for row := block * s.size; row < (block+1)*s.size; row++ {
		into.Add(model.Time(row), testtrace.Mark, testtrace.Alpha, 0, 0)
	}
	return nil
}

func TestTheListReachesEveryOneOfVeryManyRows(t *testing.T) {
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		source := ticker{blocks: manyRows/16383 + 1, size: 16383}
		last := model.Time(source.blocks*source.size - 1)
		huge := testtrace.Stream("top")
		huge.CPUs = []stream.CPU{{Source: source}}
		s := show(t, u, state.State{}, huge)
		bottom := func() model.Time { return s.page().Rows[len(s.page().Rows)-1].Time }

		s.Press("End")
		assert.Equal(t, last, s.selected())
		assert.Equal(t, last, bottom())
		s.Press("Up")
		assert.Equal(t, last-1, s.selected())
		s.run("Go to a Row…")
		s.Enter("16,777,217")
		assert.Equal(t, "0.016 777 217", painter.FormatTime(model.Nanoseconds, s.selected()))

		bars := testuser.All[*kit.ScrollBar](u)
		require.Len(t, bars, 2)
		s.Drag(bars[1], fyne.NewPos(5, 1), fyne.NewPos(5, 1000))
		assert.Equal(t, last, bottom())
	})
}
