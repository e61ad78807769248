//go:build linux && !nogui

package main

import (
	"bytes"
	"flag"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/assets"
)

var screenshots = flag.String("screenshots", "", "the `folder` in which TestScreenshots saves the manual's pictures")

func TestScreenshots(t *testing.T) {
	if *screenshots == "" {
		t.Skip("make screenshots runs this")
	}
	d := newDesktop(t)
	require.NoError(t, os.WriteFile(filepath.Join(d.home, "sample.dat"), assets.Sample(), 0o600))
	recording, err := os.ReadFile("testdata/manual/player.dat")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(d.home, "player.dat"), recording, 0o600))
	open := func(theme, name string) {
		d.setTheme(theme)
		d.launch(name)
		d.xdotool("mousemove 1399 0")
		d.press("ctrl+shift+f")
	}

	open("light", "sample.dat")
	d.copies("priority inversion")
	d.press("Return")
	d.copies("Causes")
	d.saveScreen("screenshot.png")
	d.quit()

	open("dark", "player.dat")
	d.findBars()
	d.press("shift+y")
	d.copies("Click one to see why")
	d.press("ctrl+j", "ctrl+d")
	d.copies("sched_switch")
	d.press("Down", "Up") // A copy that came too early has left a notice, which a selection clears.
	d.saveScreen("split-view.png")
	d.quit()
}

// saveScreen waits until the picture is at rest.
func (d *desktop) saveScreen(name string) {
	var lines [][]byte
	d.until("the picture is at rest", func() bool {
		d.copy()
		before := d.screen()
		time.Sleep(3 * time.Second)
		lines = d.screen()
		return slices.EqualFunc(before, lines, bytes.Equal)
	})
	img := image.NewRGBA(image.Rect(0, 0, len(lines[0])/4, len(lines)))
	for y, line := range lines {
		for x := range img.Rect.Dx() {
			img.SetRGBA(x, y, color.RGBA{R: line[4*x+2], G: line[4*x+1], B: line[4*x], A: 0xff})
		}
	}
	var encoded bytes.Buffer
	require.NoError(d.t, (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&encoded, img))
	require.NoError(d.t, os.WriteFile(filepath.Join(*screenshots, name), encoded.Bytes(), 0o666))
}
