//go:build linux && !nogui

package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A journey is what a new user does, from opening some files to an answer on the clipboard.
var journeys = []struct {
	name  string
	files []string
	take  func(*desktop) string
	// answer is a regular expression.
	answer string
}{
	{"a priority inversion", []string{"planted/inversion.plain.dat"}, func(d *desktop) string {
		d.copies("priority inversion")
		d.press("Return")
		return d.copies("Causes")
	}, `(?s)^inversion.plain.dat, Linux .*priority inversion.*preempted +backup-\d+ \(FIFO 40\)`},
	{"a task's slowest slice", []string{"planted/inversion.rt.dat"}, func(d *desktop) string {
		d.copies("finding")
		d.press("shift+l")
		d.enter("control")
		return d.copies("Causes")
	}, `(?s)in slice "request".*preempted +backup`},
	{"what got slower", []string{"diff/before.dat", "diff/slower.dat"}, func(d *desktop) string {
		d.press("ctrl+7")
		return d.copies("encode")
	}, `(?m)^encode\tslower`},
}

func TestJourneys(t *testing.T) {
	for _, screen := range []struct {
		size, theme string
		scale       int
	}{{"1366x768", "light", 1}, {"2560x1440", "dark", 2}} {
		t.Run(screen.size, func(t *testing.T) {
			d := newDesktopOf(t, screen.size, screen.scale)
			for _, journey := range journeys {
				var paths []string
				for _, file := range journey.files {
					path, err := filepath.Abs(filepath.Join("testdata", file))
					require.NoError(t, err)
					paths = append(paths, path)
				}
				d.setTheme(screen.theme)
				d.launch(paths...)
				assert.Regexp(t, journey.answer, journey.take(d), journey.name)
				d.quit()
			}
		})
	}
}
