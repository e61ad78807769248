package window

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/stream"
)

func (d *desk) export(format, path string) {
	d.choose("Export…")
	d.Enter(format)
	d.Enter(path)
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestExportHoldsWhatIsListedBetweenTheMarkers(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		folder := t.TempDir()
		d.openFiles(copyInto(t, folder, mono))
		d.answer("Ctrl+L", "event == sched_switch && cpu == 1")
		d.choose("Export…")
		d.Sees("markers A and B would limit them")
		d.Press("Escape", "Home", "Down", "1", "Down", "Down", "Down", "2")
		d.choose("Export…")
		d.Sees("between markers A and B")
		d.Press("Return", "Return")
		cut := filepath.Join(folder, "clock-mono-export.dat")
		d.Sees("Exported " + cut + ".")

		out := filepath.Join(folder, "out")
		d.export("csv", out)
		assert.Equal(t, 4, strings.Count(textOf(t, out), ",sched,sched_switch,"))
		d.export("chrome", out)
		d.Tap("Replace it")
		assert.Equal(t, 4, strings.Count(textOf(t, out), `"ph":"i"`))
		assert.Contains(t, textOf(t, out), `"cat":"sched","ts"`)
		d.export("parquet", out+"2")
		assert.True(t, strings.HasPrefix(textOf(t, out+"2"), "PAR1"))

		d.openFiles(cut)
		d.Sees("4 events")
	})
}

func TestExportSaysWhyItCannot(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		folder := t.TempDir()
		trace := copyInto(t, folder, tiny)
		d.openFiles(trace, mono)
		d.choose("Export…")
		d.Enter("trace.dat")
		d.Sees("Cannot export", "of several")
		d.Press("Return")
		d.export("csv", filepath.Join(folder, "missing", "out.csv"))
		d.Sees("Cannot export", "no such file")
		d.Press("Return")
		d.export("csv", trace)
		d.Tap("Replace it")
		d.Sees("is a trace that is open")
		assert.Equal(t, textOf(t, tiny), textOf(t, trace))
	})
}

func TestAJobShowsItsProgressAndCanBeCancelled(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.openFiles(tiny)
		var ended error
		d.w.current.viewer.StartJob("exporting", func(ctx context.Context, progress stream.Progress) func() {
			progress(0.5)
			<-ctx.Done()
			ended = ctx.Err()
			return func() { t.Error("a cancelled job reported") }
		})
		d.Wait(time.Second)
		d.Sees("exporting")
		d.Tap("Cancel")
		d.SeesNo("exporting")
		require.ErrorIs(t, ended, context.Canceled)
	})
}
