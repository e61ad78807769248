//go:build linux && !nogui

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtar"
)

// A journey is what a new user does, from opening some files to an answer on the clipboard.
var journeys = []struct {
	name      string
	arguments []string
	take      func(*desktop) string
	// answer is a regular expression.
	answer string
}{
	{"a priority inversion", []string{"testdata/planted/inversion.plain.dat"}, func(d *desktop) string {
		d.copies("priority inversion")
		d.press("Return")
		return d.copies("Causes")
	}, `(?s)^inversion.plain.dat, Linux .*priority inversion.*preempted +backup-\d+ \(FIFO 40\)`},
	{"a task's slowest slice", []string{"testdata/planted/inversion.rt.dat"}, func(d *desktop) string {
		d.copies("finding")
		d.press("shift+l")
		d.enter("control")
		return d.copies("Causes")
	}, `(?s)in slice "request".*preempted +backup`},
	{"what got slower", []string{"testdata/diff/before.dat", "testdata/diff/slower.dat"}, func(d *desktop) string {
		d.press("ctrl+7")
		return d.copies("encode")
	}, `(?m)^encode\tslower`},
	{"the hottest function", []string{"--symbols", "programs", "programs/cc-fp.data"}, func(d *desktop) string {
		return d.copies("Hottest")
	}, `^Samples of cpu-clock: .* Hottest: geometry::Grid<long>::cell, with 60\.68 % itself`},
}

func TestJourneys(t *testing.T) {
	testdata, err := filepath.Abs("testdata")
	require.NoError(t, err)
	programs := testtar.Unpack(t, "testdata/symbols/programs.tar.zst")
	for _, screen := range []struct {
		size, theme string
		scale       int
	}{{"1366x768", "light", 1}, {"2560x1440", "dark", 2}} {
		t.Run(screen.size, func(t *testing.T) {
			d := newDesktopOf(t, screen.size, screen.scale)
			for name, folder := range map[string]string{"testdata": testdata, "programs": programs} {
				require.NoError(t, os.Symlink(folder, filepath.Join(d.home, name)))
			}
			for _, journey := range journeys {
				d.setTheme(screen.theme)
				d.launch(journey.arguments...)
				assert.Regexp(t, journey.answer, journey.take(d), journey.name)
				d.quit()
			}
		})
	}
}
