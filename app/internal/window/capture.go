package window

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/tracefin/tracefin/app/internal/captureform"
	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/live"
	"github.com/tracefin/tracefin/widgets"
)

const (
	captureMenu = "Capture"
	formTitle   = "New capture"
	// journalEnding is that of the files which captures are written to as they arrive.
	journalEnding = ".journal"
)

// capturing is the window's part in setting up a capture.
type capturing struct {
	// form is the page that shows while no tab does, if it is open.
	form *captureform.Form
	// recorder, if set, takes the place of every launcher.
	recorder capture.Recorder
}

func (w *Window) captureCommands() []widgets.Command {
	all := []widgets.Command{command(captureMenu, "New Capture…", "Ctrl+N", w.showForm)}
	if t := w.current; t == nil && w.form != nil {
		all = append(all, command(captureMenu, "Start Recording", "Ctrl+Shift+R", w.form.Start), command(captureMenu, "Close the Page", "Ctrl+W", w.closeForm))
	} else if t != nil && t.live != nil {
		all = append(all, w.liveCommands(t)...)
	}
	return append(all, divided(command(captureMenu, "Recover an Unsaved Capture…", "", w.pickJournal)))
}

func (w *Window) showForm() {
	if w.form == nil {
		last := settings.Capture{Setup: capture.Setup{Instances: []capture.Instance{capture.Presets()[0].Instance}}, Target: usualTarget()}
		if w.settings.Capture != nil {
			last = *w.settings.Capture
		}
		w.form = captureform.New(captureform.Config{
			Window: w.window, Post: w.post, Shelf: capture.UserShelf(), Start: w.startCapture,
			Describe: func(ctx context.Context, target capture.Target) (capture.Catalog, error) {
				target.Recorder = w.recorder
				return live.Describe(ctx, target)
			},
		}, last.Setup, last.Target)
	}
	w.show(nil)
}

func (w *Window) dropForm() {
	if w.form != nil {
		w.form.Close()
		w.form = nil
	}
}

func (w *Window) closeForm() {
	w.stopOpening()
	next := w.current
	if w.dropForm(); next == nil && len(w.tabs) > 0 {
		next = w.tabs[len(w.tabs)-1]
	}
	w.show(next)
}

// journals returns the folder of the captures that are not yet saved, or "". It
// is not the temporary folder, which is often memory and ends with a crash.
func (w *Window) journals() string {
	if w.config.LastSession == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(w.config.LastSession), "captures")
}

func newJournal(folder string) (path string, err error) {
	if folder == "" {
		return "", errors.New("there is no folder to record into: set HOME or XDG_STATE_HOME")
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(folder, time.Now().Format("2006-01-02-150405-*")+journalEnding)
	if err != nil {
		return "", err
	}
	return file.Name(), file.Close()
}

// startCapture can be cancelled like the opening of a file: a launcher may wait for a password.
func (w *Window) startCapture(setup capture.Setup, target capture.Target) {
	w.stopOpening()
	ctx, cancel := context.WithCancel(context.Background())
	w.cancelOpen = cancel
	w.banner.show("Starting the recorder…", "Cancel", w.stopOpening)
	last := &settings.Capture{Setup: setup, Target: target}
	w.changeSettings(func(s *settings.Settings) { s.Capture = last })
	target.Recorder = w.recorder
	folder := w.journals()
	w.background.Go(func() {
		l := &liveCapture{setup: setup, host: target.Host}
		var err error
		if l.journal, err = newJournal(folder); err == nil {
			l.Capture, err = live.Start(ctx, setup, target, l.journal)
		}
		// Cancelling from here on ends the recorder, even if the window never runs what is posted.
		keep := context.AfterFunc(ctx, func() {
			if err == nil {
				l.release(true)
			}
		})
		w.post(func() {
			if !keep() {
				return
			}
			if w.stopOpening(); err != nil {
				w.showError("Cannot start recording", err)
			} else {
				w.dropForm()
				w.addLiveTab(l)
			}
		})
	})
}
