package window

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2/widget"
	"github.com/dustin/go-humanize"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/live/capturetest"
	"github.com/tracefin/tracefin/stream"
)

const monoEvents = "1,460 events"

// connect gives the window a recorder that replays mono in three rounds.
func (d *desk) connect() *capturetest.Recorder {
	d.t.Helper()
	fake, err := capturetest.New(mono, 3)
	require.NoError(d.t, err)
	d.w.recorder = fake
	return fake
}

// record starts a capture, and lets one round arrive.
func (d *desk) record() *capturetest.Recorder {
	fake := d.connect()
	d.Press("Ctrl+N", "Ctrl+Shift+R")
	fake.Round()
	d.Settle()
	return fake
}

func (d *desk) journalCount() int {
	d.Wait(time.Second)
	entries, _ := os.ReadDir(d.w.journals())
	return len(entries)
}

func eventsIn(t *testing.T, path string) int64 {
	t.Helper()
	trace, err := loader.Open(t.Context(), path)
	require.NoError(t, err)
	defer func() { assert.NoError(t, trace.Close()) }()
	count, err := stream.NewView(trace.Streams(), stream.Options{}).Count(t.Context(), nil)
	require.NoError(t, err)
	return count
}

func TestACaptureIsShownAsItArrivesAndBecomesItsSavedFile(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		fake := d.record()
		assert.Equal(t, capture.Presets()[0].Instance, fake.Setup().Instances[0])
		d.Sees("Recording", "buffer 25%", "0 lost")
		d.SeesNo(monoEvents)
		d.SeesOnlyHintedIcons()
		assert.NotContains(t, d.MenuItems(), "Export…")

		folder := t.TempDir()
		d.answer("Ctrl+S", filepath.Join(folder, "part.dat"))
		d.Sees("The recording goes on", humanize.Comma(eventsIn(t, filepath.Join(folder, "part.dat")))+" events")

		fake.Round()
		fake.Round()
		d.answer("Ctrl+L", "cpu == 0")
		d.Press("Ctrl+Shift+R")
		d.Sees("Stopped, not saved", monoEvents)
		d.answer("Ctrl+S", filepath.Join(folder, "whole.dat"))
		assert.EqualValues(t, 1460, eventsIn(t, filepath.Join(folder, "whole.dat")))
		assert.Equal(t, "whole.dat — tracefin", d.Window.Title())
		assert.Len(t, d.state().Filters, 1)
		assert.Contains(t, d.MenuItems(), "Export…")
		assert.Zero(t, d.journalCount())
	})
}

func TestClosingAnUnsavedCaptureAsksFirst(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.record()
		for _, key := range []string{"Ctrl+W", "Ctrl+Q"} {
			d.Press(key)
			d.Sees("still recording, and has not been saved")
			d.Tap("Cancel")
			d.Sees("Recording")
		}
		d.Press("Ctrl+W")
		d.Tap("Discard it")
		assert.Empty(t, d.w.tabs)
		assert.Zero(t, d.journalCount())

		d.record()
		path := filepath.Join(t.TempDir(), "kept.dat")
		d.Press("Ctrl+W")
		d.Tap("Save it…")
		d.Enter(filepath.Join(path, "no", "folder"))
		d.Sees("Cannot save")
		d.Tap("Close")
		require.Len(t, d.w.tabs, 1, "a failed save closes nothing")
		d.Press("Ctrl+W")
		d.Tap("Save it…")
		d.Enter(path)
		assert.Empty(t, d.w.tabs)
		assert.Positive(t, eventsIn(t, path))
		assert.Zero(t, d.journalCount())
	})
}

func TestACaptureOutlivesItsWindow(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		fake := d.record()
		fake.Round()
		fake.Round()
		d.restart()
		d.Sees("1 capture was left unsaved")
		d.Tap("Recover…", "Open")
		d.Sees(monoEvents)
		d.Press("Ctrl+W")
		d.choose("Recover an Unsaved Capture…")
		d.Tap("Delete…", "Delete")
		assert.Zero(t, d.journalCount())
	})
}

func TestARecorderThatFailsSaysWhyAndLosesNothing(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.connect().Refusal = errors.New("tracefs is not mounted")
		d.Press("Ctrl+N", "Ctrl+Shift+R")
		d.Sees("Cannot start recording", "tracefs is not mounted")
		d.Tap("Close")
		d.Sees("Start recording")
		assert.Zero(t, d.journalCount())

		fake := d.record()
		fake.Send(func(s capture.Sink) error { return s.Note("the buffer is \x1b[2Jsmall") })
		d.Settle()
		d.Sees("the buffer is", "Messages")
		d.SeesNo("\x1b")
		fake.Finish(errors.New("the link is down"))
		d.Settle()
		d.Sees("the link is down")
		d.Tap("Close")
		d.Sees("Ended early, not saved")
		path := filepath.Join(t.TempDir(), "rest.dat")
		d.answer("Ctrl+S", path)
		assert.Positive(t, eventsIn(t, path))
	})
}

func TestAFlightRecorderShowsItsSnapshotsAndItsSetupIsKept(t *testing.T) {
	atDesk(t, func(_ *testing.T, d *desk) {
		d.connect()
		d.Press("Ctrl+N")
		for _, list := range testuser.All[*widget.Select](d.User) {
			list.SetSelected("Flight recorder, with snapshots")
		}
		d.Press("Ctrl+Shift+R")
		d.Sees("Events show after a snapshot")
		d.Press("Ctrl+Space", "Ctrl+Space", "Ctrl+Space")
		d.Sees("3 snapshots", monoEvents)
		d.restart()
		d.Press("Ctrl+N")
		d.Sees("--mode flight")
	})
}

func TestTextShowsAsItGrows(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		fake := d.connect()
		fake.Machine.Formats, fake.Buffers = nil, []capture.Buffer{{Clock: "local", IsText: true}}
		d.Press("Ctrl+N", "Ctrl+Shift+R")
		for round := 1; round <= 2; round++ {
			line := fmt.Sprintf("  bash-7 [000] ..... %d.000001: softirq_raise: vec=1\n", round)
			fake.Send(func(s capture.Sink) error {
				return errors.Join(s.Text(0, []byte(strings.Repeat(line, 6))), s.Status(capture.Status{}))
			})
			d.Wait(5 * time.Second)
			d.Sees(fmt.Sprint(6*round, " events"))
			d.Press("Down")
			d.SeesNo("print")
			d.Sees("softirq_raise")
		}
		assert.NotNil(t, d.state().Selected)
	})
}
