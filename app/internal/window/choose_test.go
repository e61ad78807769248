package window

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheFileDialogTakesATypedPathAndShowsFoldersSizesAndDates(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		folder := t.TempDir()
		require.NoError(t, os.Mkdir(filepath.Join(folder, "inner"), 0o700))
		copyInto(t, filepath.Join(folder, "inner"), mono)
		notes := writeFile(t, filepath.Join(folder, "notes.txt"), make([]byte, 12_000))
		require.NoError(t, os.Chtimes(notes, time.Time{}, time.Date(2021, 3, 4, 5, 6, 0, 0, time.Local)))
		d.Press("Ctrl+O")
		d.Type(folder + "/")
		d.Sees("inner", "notes.txt", "12 kB   2021-03-04 05:06")
		d.Type("in")
		d.SeesNo("notes.txt")
		d.Press("Tab")
		d.Enter("clock-mono.dat")
		d.Sees("1,460 events")
	})
}

func TestEscapeClosesADialogAfterAClickOnItsBackground(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.openFiles(tiny)
		for _, key := range []string{"Ctrl+O", "Ctrl+S", "Ctrl+G", "Ctrl+E"} {
			d.Press(key)
			require.True(t, d.HasDialog(), key)
			d.Window.Canvas().Unfocus()
			d.Press("Escape")
			assert.False(t, d.HasDialog(), key)
		}
	})
}
