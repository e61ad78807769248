package window

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAChangeToAnOpenFileIsTold(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		path := copyInto(t, t.TempDir(), tiny)
		d.openFiles(path)
		d.Wait(2 * watchInterval)
		d.SeesNo("idle-gaps.dat has")
		after := func(err error, told string) {
			require.NoError(t, err)
			d.Wait(watchInterval)
			d.Sees("idle-gaps.dat " + told)
		}
		after(os.Chtimes(path, time.Time{}, time.Unix(1, 0)), "has changed")
		after(os.Truncate(path, 1<<20), "has grown")
		after(os.Truncate(path, 100), "has shrunk")
		d.Press("End", "W", "W")
		after(os.Remove(path), "has been removed")

		d.openFiles(tiny)
		d.SeesNo("removed")
		d.Press("Ctrl+W")
		d.Sees("removed")
		d.TapOn(d.Buttons("Dismiss")[0])
		d.Wait(2 * watchInterval)
		d.SeesNo("removed")
	})
}

func TestANewRecordingReloadsUnderTheSameFilters(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		path := copyInto(t, t.TempDir(), tiny)
		d.openFiles(path)
		d.Press("End", "1", "W")
		d.answer("Ctrl+L", "cpu == 1")
		require.NoError(t, os.Rename(copyInto(t, t.TempDir(), mono), path))
		d.Wait(watchInterval)
		d.Sees("has been replaced")
		d.Tap("Reload")
		d.Wait(2 * watchInterval)
		d.Sees(" of 1,460 events", "cpu == 1")
		d.SeesNo("replaced")
		assert.Len(t, d.w.tabs, 1)
		assert.Nil(t, d.state().View)
		assert.Nil(t, d.state().MarkerA)
	})
}
