package window

import (
	"path/filepath"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/app/internal/release"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/script"
)

func TestAboutHasTheVersionAndTheKeys(t *testing.T) {
	atDesk(t, func(_ *testing.T, d *desk) {
		d.openFiles(tiny)
		d.SeesOnlyHintedIcons()
		d.choose("About, and the Keys")
		d.Sees("tracefin "+release.Version, "Ctrl+O\nOpen", "Shift+Y\nWhy Was the Worst Wake-up Late?")
	})
}

func TestTheHelpsScriptWorks(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.w.SetPlugins([]*plugins.Plugin{script.Load(writeFile(t, filepath.Join(t.TempDir(), "realtime.star"), []byte(exampleScript)))})
		d.openFiles(testdata + "rt.dat")
		d.answer("Ctrl+L", "next_prio < 100")
		d.Press("Home")
		d.Sees("From plugins\nreal time")
	})
}

func TestTheWindowKeepsItsSize(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		size := fyne.NewSize(900, 500)
		d.Window.Resize(size)
		d.restart()
		assert.Equal(t, size, d.Window.Canvas().Size())
	})
}
