package perfring

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// rig joins a writer to a collector through one lane.
type rig struct {
	*writer
	converter
	t    *testing.T
	lane *lane
	sink *collector
}

func newRig(t *testing.T, w *writer, longSize int) *rig {
	return &rig{
		writer: w, t: t, converter: converter{clock: newClockEvent(nil), names: newNames(fstest.MapFS{})},
		lane: &lane{ring: w.ring, controls: w, pager: newPager(0, 0, pageLayout(longSize), testPageSize)},
		sink: &collector{layout: pageLayout(longSize), pageSize: testPageSize},
	}
}

func (r *rig) read() {
	if r.backward {
		batches, err := snapshot([]*lane{r.lane})
		require.NoError(r.t, err)
		require.NoError(r.t, r.convert(r.sink, r.lane, batches[0]))
		return
	}
	b, err := r.lane.drain(nil)
	require.NoError(r.t, err)
	require.NoError(r.t, r.convert(r.sink, r.lane, b))
}

func (r *rig) stop() tally {
	r.read()
	require.NoError(r.t, r.finish(r.sink, r.lane))
	return tallyRows(r.t, r.sink.rows, numberOf)
}

func (r *rig) writeNumbers(from, to uint64) {
	for n := from; n < to; n++ {
		r.write(numberedRecord(n, 20))
	}
}

func TestEveryEventArrivesOnceOrIsCountedInItsPlace(t *testing.T) {
	const total = 3000
	for _, backward := range []bool{false, true} {
		var sum tally
		for seed := range uint64(24) {
			t.Run(fmt.Sprintf("backward %v seed %d", backward, seed), func(t *testing.T) {
				random := rand.New(rand.NewPCG(seed, 1))
				head := []uint64{0, 1<<32 - 8*random.Uint64N(4000), 1<<32 + 8*random.Uint64N(4000)}[seed%3]
				r := newRig(t, newWriter(4096<<random.IntN(4), backward, head), 4<<random.IntN(2))
				burst, done := 1+random.IntN(400), make(chan struct{})
				go func() {
					defer close(done)
					for n := range uint64(total) {
						r.write(numberedRecord(n, 20+8*random.IntN(30)))
						if random.IntN(burst) == 0 {
							runtime.Gosched()
						}
					}
				}()
				for running := true; running; runtime.Gosched() {
					select {
					case <-done:
						running = false
					default:
						r.read()
					}
				}
				got := r.stop()
				assert.Equal(t, tally{arrived: got.arrived, lost: total - got.arrived}, got)
				assert.Equal(t, got.lost, r.lane.ledger.lost())
				assert.EqualValues(t, total, r.lane.ledger.events())
				for _, row := range r.sink.rows {
					if row.payload != nil {
						n := numberOf(row.payload)
						require.Equal(t, numbered(n, len(row.payload)), row.payload)
						require.Equal(t, 1000+n, row.time)
					}
				}
				sum.arrived, sum.lost = sum.arrived+got.arrived, sum.lost+got.lost
			})
		}
		assert.NotZero(t, sum.arrived)
		assert.NotZero(t, sum.lost)
	}
}

func TestLossAtTheVeryEnd(t *testing.T) {
	for name, c := range map[string]struct {
		kernel counts
		want   tally
	}{
		"the kernel counts drops": {counts{hasDropped: true}, tally{arrived: 73, lost: 127}},
		"it counts only hits":     {counts{allHits: true}, tally{arrived: 73, lost: 127}},
		"it counts neither":       {counts{}, tally{arrived: 73, uncounted: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, newWriter(4096, false, 0), 8)
			r.counted = c.kernel
			r.writeNumbers(0, 200)
			r.read()
			assert.Equal(t, c.want, r.stop())
			assert.EqualValues(t, 1072, r.sink.rows[73].time)
		})
	}
}

func TestLossIsCountedBeforeItsRecordComes(t *testing.T) {
	r := newRig(t, newWriter(4096, false, 0), 8)
	r.writeNumbers(0, 200)
	r.read()
	assert.EqualValues(t, 127, r.lane.ledger.lost())
	r.writeNumbers(200, 201)
	assert.Equal(t, tally{arrived: 74, lost: 127}, r.stop())
	assert.EqualValues(t, 127, r.lane.ledger.lost())
}

func TestSnapshots(t *testing.T) {
	for name, c := range map[string]struct {
		kernel counts
		after  uint64
		want   tally
	}{
		"nothing new":          {counts{allHits: true, hasDropped: true}, 0, tally{arrived: 10, lost: 5}},
		"a few new":            {counts{allHits: true, hasDropped: true}, 3, tally{arrived: 13, lost: 5}},
		"more than fit":        {counts{allHits: true, hasDropped: true}, 1000, tally{arrived: 64, lost: 951}},
		"more, with no counts": {counts{}, 1000, tally{arrived: 64, uncounted: 1, misplaced: 54}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, newWriter(4096, true, 0), 8)
			r.counted = c.kernel
			r.writeNumbers(0, 10)
			r.read()
			require.NoError(t, r.pause(true))
			r.writeNumbers(10, 15)
			require.NoError(t, r.pause(false))
			r.writeNumbers(15, 15+c.after)
			r.read()
			assert.Equal(t, c.want, r.stop())
		})
	}
}

func TestBackwardHeadThatGoesAllTheWayRound(t *testing.T) {
	r := newWriter(4096, true, 0).ring
	for range 4 {
		r.head.Store(r.head.Load() - 1<<30)
		r.watchBackward()
	}
	records, overwritten := r.readBackward(nil)
	assert.Len(t, records, 3072)
	assert.True(t, overwritten)
}

func TestBrokenRecordCostsTheRestOfItsRound(t *testing.T) {
	for _, size := range []uint16{0, 4, 57, 4000} {
		r := newRig(t, newWriter(4096, false, 0), 8)
		r.writeNumbers(0, 5)
		native.PutUint16(r.ring.data[2*len(numberedRecord(0, 20))+6:], size)
		r.read()
		r.writeNumbers(5, 8)
		assert.Equal(t, tally{arrived: 5, uncounted: 1, misplaced: 3}, r.stop())
		assert.Equal(t, []string{"perf's ring on CPU 0 held a broken record: what could not be read is shown as a loss"}, r.notes.all)
	}
}

func TestOverrunSkipsToTheHead(t *testing.T) {
	r := newRig(t, newWriter(4096, false, 0), 8)
	r.writeNumbers(0, 5)
	r.head += 8192
	r.ring.head.Store(uint32(r.head))
	r.read()
	r.writeNumbers(5, 8)
	assert.Equal(t, tally{arrived: 3, uncounted: 1, misplaced: 3}, r.stop())
}
