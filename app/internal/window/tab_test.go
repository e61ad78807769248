package window

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/model"
)

func TestTabsHoldUnrelatedTraces(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.openFiles(tiny)
		d.openFiles(mono)
		d.Press("W", "Ctrl+Next")
		d.Sees("9 events")
		assert.Nil(t, d.state().View)
		d.Tap("clock-mono.dat")
		assert.NotNil(t, d.state().View)
		d.TapOn(d.Buttons("Close this tab")[0])
		assert.Equal(t, "clock-mono.dat — tracefin", d.Window.Title())
		assert.Len(t, d.w.tabs, 1)
		d.Press("Ctrl+W", "W", "End", "Ctrl+W")
		d.Sees("Open the sample", "Restore the last session")
	})
}

func TestClosingATabGivesBackItsTrace(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.openFiles(mono)
		held := weak.Make(d.w.current.traces[0].Streams()[0])
		d.Press("End", "T", "1")
		d.answer("Ctrl+L", "cpu == 0")
		d.Press("Ctrl+W")
		d.Wait(time.Second)
		for i := 0; i < 10 && held.Value() != nil; i++ {
			runtime.GC()
		}
		assert.True(t, held.Value() == nil, "the stream is still held")
	})
}

func TestTheCommandsOfAClosedTabDoNothing(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.openFiles(tiny)
		stale := d.MenuItems()
		d.Press("Ctrl+W")
		for _, label := range []string{"Close the Tab", "Zoom In", "Split View", "Save the Session…", "Save the Timeline as a PNG…"} {
			stale[label].Action()
			d.Settle()
			assert.False(t, d.HasDialog(), label)
		}
	})
}

func TestNothingIsShownOnceTheWindowIsClosed(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.openFiles(tiny)
		d.quit()
		d.Settle()
		assert.Equal(t, "idle-gaps.dat — tracefin", d.Window.Title())
	})
}

func TestAppendingMergesAndWarnsOfClocks(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.openFiles(tiny)
		d.Press("Home", "1")
		d.answer("Ctrl+Shift+A", mono)
		assert.Equal(t, "idle-gaps.dat and 1 more — tracefin", d.Window.Title())
		d.Sees("1,469 events", "different clocks (local, mono)", "A 102.869 642 611")
		d.Press("End", "Ctrl+C")
		assert.Contains(t, d.Clipboard(), "1468\tclock-mono.dat:top\t0\t146.942069002")
	})
}

func TestPeersFindEachOtherInEitherOrder(t *testing.T) {
	const first, last model.Time = 102869642611, 117989335802
	for opened := range 2 {
		atDesk(t, func(t *testing.T, d *desk) {
			host, guest := testtrace.WritePeers(t, tiny, t.TempDir())
			files := []string{host, guest}
			d.openFiles(files[opened])
			d.Sees(filepath.Base(files[1-opened]) + " in the same folder")
			assert.Contains(t, d.MenuItems(), "Append the Traces Recorded with This One")
			d.answer("Ctrl+L", "pid > 0")
			d.Press("Ctrl+P")
			d.w.appendPeers()
			d.Settle()
			assert.False(t, d.HasDialog(), "the palette of the tab that was replaced")

			d.Sees("18 events", "pid > 0")
			d.SeesNo("in the same folder")
			d.Press("Home")
			assert.Equal(t, testtrace.HostTime(first), d.state().Selected.Time)
			d.Press("End")
			assert.Equal(t, testtrace.GuestTime(last), d.state().Selected.Time)
			assert.Equal(t, 1-opened, d.state().Selected.Stream.File)
		})
	}
}

func TestTheOfferOfAPeerIsTakenOrDismissed(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		host, guest := testtrace.WritePeers(t, tiny, t.TempDir())
		d.openFiles(host)
		d.answer("Ctrl+Shift+A", host)
		d.Tap("Append")
		assert.Equal(t, []string{host, host, guest}, d.w.current.files)

		d.Press("Ctrl+W")
		d.openFiles(host)
		d.TapOn(d.Buttons("Dismiss")[0])
		d.SeesNo("in the same folder")
		assert.NotContains(t, d.MenuItems(), "Append the Traces Recorded with This One")

		elsewhere := filepath.Join(t.TempDir(), "guest.dat")
		require.NoError(t, os.Rename(guest, elsewhere))
		d.answer("Ctrl+Shift+A", elsewhere)
		d.Press("End")
		assert.Equal(t, testtrace.GuestTime(117989335802), d.state().Selected.Time)
		assert.Equal(t, []string{host, elsewhere}, d.w.current.files)
	})
}
