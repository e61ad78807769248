package window

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/internal/session"
	"github.com/tracefin/tracefin/widgets/state"
)

func TestASessionOpensInAMovedFolderAndWithoutAMissingTrace(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		folder, moved := t.TempDir(), filepath.Join(t.TempDir(), "moved")
		d.openFiles(copyInto(t, folder, tiny), copyInto(t, folder, mono))
		d.choose("Align the Starts")
		d.answer("Ctrl+L", "cpu != 1")
		d.Press("End", "1", "T", "W", "Ctrl+D")
		d.answer("B", "look here")
		saved := d.state()
		d.Press("Ctrl+S", "Return")
		d.Sees("Saved " + filepath.Join(folder, "idle-gaps.tracefin.json"))
		d.Press("Ctrl+S", "Return")
		d.Tap("Replace it")

		d.restart()
		require.NoError(t, os.Rename(folder, moved))
		d.Drop(filepath.Join(moved, "idle-gaps.tracefin.json"))
		assert.False(t, d.HasDialog(), d.Text())
		assert.Equal(t, saved, d.state())

		for _, spoil := range []func(string) error{func(path string) error { return os.Truncate(path, 5) }, os.Remove} {
			require.NoError(t, spoil(filepath.Join(moved, "idle-gaps.dat")))
			d.open(Request{Session: filepath.Join(moved, "idle-gaps.tracefin.json")})
			d.Sees("with some differences", "idle-gaps.dat")
			d.Press("Return")
			assert.Equal(t, "clock-mono.dat — tracefin", d.Window.Title())
			assert.Equal(t, saved.Streams[1].Offset, d.state().Streams[0].Offset)
		}
	})
}

func TestTheLastSessionIsRestoredOnRequest(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.open(Request{Session: session.LastPath()})
		d.Sees("there is no last session")
		d.Press("Return")
		d.openFiles(tiny)
		d.Press("End", "W")
		d.answer("Ctrl+L", "cpu == 2")
		saved := d.state()
		d.restart()
		d.Tap("Restore the last session")
		assert.Equal(t, saved, d.state())
		d.Press("BackSpace", "Ctrl+L")
		d.Sees("cpu == 2\n", "earlier")
	})
}

func TestAKernelSharkSessionImports(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		const recorded = "../session/testdata/"
		folder := t.TempDir()
		copyInto(t, folder, recorded+"instances-v7-zstd.dat")
		copyInto(t, folder, recorded+"sched-v7-zstd.dat")
		d.openFiles(copyInto(t, folder, recorded+"kernelshark-appended.json"))
		d.Sees("opens in its place")
		d.Press("Return")
		d.Sees("5 streams")
		top := d.state().Streams[0]
		assert.EqualValues(t, 1500250, top.Offset)
		assert.Contains(t, top.Lanes, state.Lane{Kind: state.TaskLane, Number: 484})
		assert.NotEmpty(t, d.state().Filters)
	})
}

func TestSavingTheViewAsAPicture(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		folder := t.TempDir()
		d.openFiles(copyInto(t, folder, tiny))
		save := func(name string) []byte {
			d.answer("Ctrl+Shift+S", filepath.Join(folder, name))
			data, err := os.ReadFile(filepath.Join(folder, name))
			require.NoError(t, err)
			return data
		}
		whole := save("whole.png")
		img, err := png.Decode(bytes.NewReader(whole))
		require.NoError(t, err)
		assert.Greater(t, img.Bounds().Dx(), 1000)
		d.Press("W")
		assert.False(t, bytes.Equal(whole, save("zoomed.png")))
	})
}

func TestSavingSaysWhyItFailsAndSparesTheTrace(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		trace := copyInto(t, t.TempDir(), tiny)
		d.openFiles(trace)
		for _, key := range []string{"Ctrl+S", "Ctrl+Shift+S"} {
			d.answer(key, trace)
			d.Tap("Replace it")
			d.Sees("Cannot save", trace)
			d.Press("Escape")
		}
		info, err := os.Stat(trace)
		require.NoError(t, err)
		assert.EqualValues(t, 32768, info.Size())
	})
}
