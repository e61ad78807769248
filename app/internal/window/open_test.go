package window

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/readmeter"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets"
	"github.com/tracefin/tracefin/widgets/state"
)

func TestTheStartPageOffersTheSampleAndRecentFiles(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.SeesNo("Recent files")
		d.Tap("Open the sample")
		assert.Equal(t, "sample.dat — tracefin", d.Window.Title())
		d.Sees("2,417 events")

		trace := copyInto(t, t.TempDir(), tiny)
		d.openFiles(trace)
		d.restart()
		d.Tap(recentLabel(trace))
		d.Sees("9 events")

		d.Press("Ctrl+W")
		require.NoError(t, os.Remove(trace))
		d.answer("Ctrl+R", "idle")
		d.Sees(trace + ": no such file")
		d.Press("Return")
		d.SeesNo("Recent files")
	})
}

func TestOpeningByDialogDropAndPath(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		folder := t.TempDir()
		d.Drop(copyInto(t, folder, tiny))
		d.Sees("9 events")
		copyInto(t, folder, mono)
		d.Press("Ctrl+O")
		d.Tap("clock-mono.dat", "Open")
		d.Sees("1,460 events")
		d.answer("Ctrl+Shift+O", testdata+"empty.dat")
		assert.Equal(t, "empty.dat — tracefin", d.Window.Title())
		d.Sees("o events")
	})
}

func TestABadFileIsNamedAndWhatWasOpenStays(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		bad := writeFile(t, filepath.Join(t.TempDir(), "bad.dat"), []byte("hello"))
		d.openFiles(tiny)
		for _, attempt := range []func(){func() { d.Drop(bad) }, func() { d.Drop(mono, bad) }, func() { d.answer("Ctrl+Shift+A", bad) }} {
			attempt()
			d.Sees(bad + ": it is text with no ftrace events")
			d.SeesNo("clock-mono.dat")
			d.Press("Escape")
			d.Sees("9 events")
		}
		assert.Len(t, d.w.tabs, 1)
	})
}

func TestASlowOpeningCanBeCancelled(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.w.read([]string{tiny}, func(ctx context.Context) (*opening, error) {
			_, _ = readmeter.Watch(ctx, io.NewSectionReader(strings.NewReader("12345"), 0, 5)).Read(make([]byte, 2))
			<-ctx.Done()
			return d.w.readRequest(context.Background(), Request{Files: []string{tiny}})
		}, func(*opening) { t.Error("it opened all the same") })
		d.Wait(time.Second)
		d.Sees("Opening idle-gaps.dat… 1 s", "40%")
		d.Tap("Cancel")
		d.SeesNo("Opening")
	})
}

func TestATraceThatOpensLateTakesAwayTheDialogOfTheTabBefore(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.openFiles(tiny)
		d.Press("Ctrl+G")
		d.Drop(mono)
		assert.False(t, d.HasDialog())
		d.Press("Ctrl+2", "End")
		assert.NotNil(t, d.state().Selected)
	})
}

func TestDamageIsShown(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		cut := copyInto(t, t.TempDir(), tiny)
		require.NoError(t, os.Truncate(cut, 32768-4096))
		d.openFiles(cut)
		d.Tap("Damaged in 1 place")
		d.Sees("cannot be read", "CPU 2")
	})
}

func TestALatencyTraceShowsItsHeader(t *testing.T) {
	atDesk(t, func(_ *testing.T, d *desk) {
		d.openFiles(testdata + "latency-v7-zstd.dat")
		d.Sees("tracer\nwakeup_rt", "latency\n", "task\n")
	})
}

func TestTheCommandLineChoosesLanes(t *testing.T) {
	cpu := func(n int) state.Lane { return state.Lane{Kind: state.CPULane, Number: n} }
	task := func(n int) state.Lane { return state.Lane{Kind: state.TaskLane, Number: n} }
	atDesk(t, func(t *testing.T, d *desk) {
		lanes := func(asked widgets.Lanes) []state.Lane {
			d.open(Request{Files: []string{mono}, Lanes: asked})
			return d.state().Streams[0].Lanes
		}
		assert.Equal(t, []state.Lane{cpu(1), cpu(3)}, lanes(widgets.Lanes{CPUs: []int{1, 3}}))
		assert.Equal(t, []state.Lane{task(1521)}, lanes(widgets.Lanes{PIDs: []model.PID{1521}}))
		assert.Equal(t, []state.Lane{cpu(0), task(39)}, lanes(widgets.Lanes{CPUs: []int{0}, Tasks: []string{"kworker/3:1"}}))
	})
}
