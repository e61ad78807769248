package window

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"
	"weak"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/plugins/builtin"
	"github.com/tracefin/tracefin/stream"
)

var (
	soakFor  = flag.Duration("soak", 0, "how long TestSoak goes on")
	soakSeed = flag.Uint64("seed", 1, "the seed of TestSoak's actions")
)

// soaker is a user who acts at random, and half of the time without waiting.
type soaker struct {
	*desk
	*rand.Rand
	files []string
	// streams holds all that have been open.
	streams map[weak.Pointer[stream.Stream]]bool
}

func pick[Item any](s *soaker, items ...Item) Item { return items[s.IntN(len(items))] }

func (s *soaker) act() {
	if s.HasDialog() {
		s.Press("Escape")
	}
	t := s.w.current
	if t == nil {
		s.Drop(pick(s, s.files...))
		return
	}
	for _, trace := range t.traces {
		for _, one := range trace.Streams() {
			s.streams[weak.Make(one)] = true
		}
	}
	t.viewer.Focus()
	pick(s,
		func() { s.Drop(pick(s, s.files...)) },
		func() { s.w.appendPaths([]string{pick(s, s.files...)}) },
		func() { s.Press(pick(s, "W", "W", "S", "A", "D", "0", "F"), pick(s, "W", "End", "Home", "Next")) },
		func() {
			target := pick(s, testuser.All[fyne.Scrollable](s.User)...)
			s.Scroll(target, fyne.NewPos(200+400*s.Float32(), 90), 500*s.Float32()-150)
		},
		func() {
			s.answer("Ctrl+L", pick(s, "cpu == 1", "event ~ sched*", "common_pid > 100", "next_prio < 120"))
		},
		func() { s.answer("Ctrl+F", pick(s, "sh", "pid=1", "nowhere")) },
		func() { s.Press("Down", pick(s, "N", "T", "M", "H", "BackSpace", "Shift+Y", "Ctrl+D", "Ctrl+J")) },
		func() {
			s.w.stopOpening()
			s.Press("Escape")
		},
		func() { s.Press(pick(s, "Ctrl+W", "Ctrl+W", "Ctrl+Next", "Ctrl+F5")) },
	)()
}

// rest closes every tab, and returns what is left once the toolkit's caches have expired.
func (s *soaker) rest() (heap uint64, goroutines int) {
	for s.Settle(); s.w.current != nil; s.Settle() {
		s.w.closeTab(s.w.current)
	}
	for range 2 {
		s.Wait(2 * time.Minute)
		s.Window.Canvas().Capture()
		runtime.GC()
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.HeapAlloc, runtime.NumGoroutine()
}

func (s *soaker) keptStreams() (kept int) {
	for one := range s.streams {
		if one.Value() != nil {
			kept++
		}
	}
	return kept
}

func TestSoak(t *testing.T) {
	const actionsInARound, leastRounds, slack = 20, 2, 6 << 20
	torn, err := os.ReadFile(testdata + "sched-v7-zstd.dat")
	require.NoError(t, err)
	clear(torn[len(torn)*3/4:][:64])
	files := []string{
		tiny, mono, testdata + "instances-v7-zstd.dat", testdata + "lost-overwritten.dat", testdata + "perf/switches.data.zst",
		testdata + "text/mixed-report.txt.zst", writeFile(t, filepath.Join(t.TempDir(), "torn.dat"), torn),
	}
	// The desk has a clock of its own, so the real one is set out here.
	var over atomic.Bool
	defer time.AfterFunc(*soakFor, func() { over.Store(true) }).Stop()
	atDesk(t, func(t *testing.T, d *desk) {
		s := &soaker{d, rand.New(rand.NewPCG(*soakSeed, 0)), files, map[weak.Pointer[stream.Stream]]bool{}}
		d.w.SetPlugins(builtin.All())
		_, idle := s.rest()
		var heaps []uint64
		for len(heaps) < leastRounds || !over.Load() {
			for range actionsInARound {
				if s.IntN(2) == 0 {
					s.InAHurry(s.act)
				} else {
					s.act()
				}
			}
			heap, goroutines := s.rest()
			heaps = append(heaps, heap)
			t.Logf("round %d: %d streams so far, %.1f MiB, %d goroutines", len(heaps), len(s.streams), float64(heap)/(1<<20), goroutines)
			require.LessOrEqual(t, goroutines, idle)
			require.Zero(t, s.keptStreams(), "streams outlive their tabs")
		}
		half := len(heaps) / 2
		assert.Less(t, slices.Min(heaps[len(heaps)-max(half/2, 1):]), slices.Max(heaps[:max(half/2, 1)])+slack, "memory grows")
	})
}
