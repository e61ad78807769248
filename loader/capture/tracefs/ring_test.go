package tracefs_test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/capture/tracefs"
	"github.com/tracefin/tracefin/loader/capture/tracefs/tracefstest"
	"github.com/tracefin/tracefin/loader/ringbuf"
)

// reading follows numbered events through a ring.
type reading struct {
	t                *testing.T
	writer           *tracefstest.Ring
	ring             *tracefs.Ring
	next, seen, told uint64
	pages, pieces    int
}

func newReading(t *testing.T) *reading {
	kernel := tracefstest.New()
	ring, err := tracefs.Top(kernel).OpenRing(0, tracefs.Geometry{
		Layout: tracefs.OwnLayout(), PageSize: tracefstest.PageSize, Bytes: tracefstest.RingPages * tracefstest.PageSize,
	})
	require.NoError(t, err)
	return &reading{t: t, writer: kernel.Ring(""), ring: ring}
}

func (r *reading) write(n uint64, size int) {
	r.writer.Write(append(binary.LittleEndian.AppendUint64(nil, n), make([]byte, size-8)...))
}

func (r *reading) pass() {
	r.ring.Begin()
	for more := true; more; {
		var err error
		more, err = r.ring.Next(r.take)
		require.NoError(r.t, err)
	}
}

func (r *reading) take(pages []byte) (err error) {
	r.pieces++
	for page := range slices.Chunk(pages, tracefstest.PageSize) {
		err = cmp.Or(err, r.takePage(page))
	}
	return err
}

func (r *reading) takePage(data []byte) error {
	var page ringbuf.Page
	require.NoError(r.t, tracefs.OwnLayout().Decode(data, &page))
	r.told += page.LostCount
	r.pages++
	require.NotContains(r.t, string(data), string([]byte{tracefstest.Stale, tracefstest.Stale, tracefstest.Stale}))
	for i, record := range page.Records {
		n := binary.LittleEndian.Uint64(data[record.Offset:])
		if isGap := i == 0 && page.Lost; n < r.next || n > r.next != isGap || record.Time != 10*(n+1) {
			return fmt.Errorf("got %d at time %d where %d is due; marked as a loss: %t", n, record.Time, r.next, isGap)
		}
		r.next, r.seen = n+1, r.seen+1
	}
	return nil
}

func TestEventsArriveInOrderOrAreCountedBesideAWriter(t *testing.T) {
	for seed := range uint64(12) {
		const total = 4000
		r, random := newReading(t), rand.New(rand.NewPCG(seed, 1))
		// The first kind leaves a page no room for a count.
		sizes := [][]int{{36}, {8, 36, 112, 116}, {8, 2100, 3000}}[seed%3]
		var done atomic.Bool
		r.writer.OnRead = runtime.Gosched
		go func() {
			defer done.Store(true)
			for n := range uint64(total) {
				r.write(n, sizes[random.IntN(len(sizes))])
				if random.IntN(1+int(seed)*100) == 0 {
					runtime.Gosched()
				}
			}
		}()
		for !done.Load() {
			r.pass()
		}
		r.pass()
		require.Equal(t, r.writer.Overrun(), r.told, "seed %d", seed)
		require.EqualValues(t, total, r.seen+r.told, "seed %d", seed)
	}
}

func TestLossesAddUpThoughMoreAreLostWhileOneIsCounted(t *testing.T) {
	r, n, bursts := newReading(t), uint64(0), 3
	burst := func() {
		for end := n + 2000; bursts > 0 && n < end; n++ {
			r.write(n, 36)
		}
		bursts--
	}
	burst()
	r.writer.OnRead = burst
	r.pass()
	r.pass()
	assert.Positive(t, r.told)
	assert.Equal(t, []uint64{r.writer.Overrun(), 6000}, []uint64{r.told, r.seen + r.told})
}

func TestAPassEndsThoughReadingMakesEvents(t *testing.T) {
	for each, wantPages := range map[int]int{1: 3, 102: tracefstest.RingPages + 4} {
		r, n := newReading(t), uint64(0)
		r.writer.OnRead = func() {
			for range each {
				r.write(n, 36)
				n++
			}
		}
		r.writer.OnRead()
		r.pass()
		assert.Equal(t, wantPages, r.pages)
	}
}

func TestFullPagesComeTogetherAndOthersAlone(t *testing.T) {
	for size, wantPieces := range map[int]int{1000: 2, 3000: 6} {
		r := newReading(t)
		for n := range 6 * (tracefstest.PageSize / size) {
			r.write(uint64(n), size)
		}
		r.pass()
		assert.Equal(t, []int{6, wantPieces}, []int{r.pages, r.pieces}, "events of %d bytes", size)
	}
}

func TestThePageAfterALossIsReadAlone(t *testing.T) {
	r, reads := newReading(t), 0
	for n := range uint64(2000) {
		r.write(n, 36)
	}
	r.writer.OnRead = func() { reads++ }
	r.ring.Begin()
	for want := 1; want <= 2; want++ {
		_, err := r.ring.Next(r.take)
		require.NoError(t, err)
		assert.Equal(t, want, reads)
	}
}

func TestLinesAreWhole(t *testing.T) {
	top, long := tracefs.Top(tracefstest.New()), strings.Repeat("x", 1<<20+5)
	require.NoError(t, top.Write("trace_pipe", "one\n"+long+"\ntwo\nunfinished"))
	lines, err := top.OpenLines("trace_pipe", 1<<20)
	require.NoError(t, err)
	var lengths []int
	for more := true; more; {
		more, err = lines.Next(func(text []byte) error {
			for line := range strings.Lines(string(text)) {
				lengths = append(lengths, len(line))
			}
			return nil
		})
		require.NoError(t, err)
	}
	assert.Equal(t, []int{4, 1 << 20, 7, 4}, lengths)
}

func TestNamesCannotLeaveTheirFolder(t *testing.T) {
	instance, err := tracefs.Top(tracefstest.New()).NewInstance("a")
	require.NoError(t, err)
	for _, name := range []string{"../../tracing_on", "/tracing_on", "events/../../../tracing_on"} {
		assert.ErrorIs(t, instance.Write(name, "0"), fs.ErrInvalid)
	}
}

func TestCPUMask(t *testing.T) {
	assert.Equal(t, "2,0,80000005", tracefs.CPUMask([]int{0, 2, 31, 65}))
}
