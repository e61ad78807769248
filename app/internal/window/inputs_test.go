package window

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const oneLineOfText = "            bash-12      [001] d..2.     5.000001: cpu_idle: state=1 cpu_id=1\n"

func TestTheNotesOnATextAreShown(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.Drop(writeFile(t, filepath.Join(t.TempDir(), "pasted"), []byte("My trace\n"+oneLineOfText)))
		d.Sees("1 event", "pasted: 1 line was not understood")
		d.Tap("Show 1 note")
		d.Sees("Notes on the trace", `line 1 "My trace"`)
	})
}

func TestStandardInputOpensAndIsNotRecent(t *testing.T) {
	input, err := os.Open(writeFile(t, filepath.Join(t.TempDir(), "input"), []byte(oneLineOfText)))
	require.NoError(t, err)
	defer func(old *os.File) { os.Stdin, _ = old, input.Close() }(os.Stdin)
	os.Stdin = input
	atDesk(t, func(t *testing.T, d *desk) {
		d.openFiles("-")
		d.Sees("1 event")
		assert.Empty(t, d.w.settings.Recent)
		d.Press("Ctrl+W")
		d.choose("Restore the Last Session")
		d.Sees("there is no last session")
	})
}

func TestAFolderCanBeChosen(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		folder := t.TempDir()
		d.openFiles(copyInto(t, folder, tiny))
		d.Press("Ctrl+W")
		d.Tap("Open a folder…", "Open")
		d.Sees(folder + ": it is a folder with no CTF trace in it")
	})
}
