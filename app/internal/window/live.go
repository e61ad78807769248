package window

import (
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"fyne.io/fyne/v2/container"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/live"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets"
	"github.com/tracefin/tracefin/widgets/prompt"
	"github.com/tracefin/tracefin/widgets/state"
)

// liveCapture is what makes a tab a Live one, until its capture has ended and been saved.
type liveCapture struct {
	*live.Capture
	setup         capture.Setup
	host, journal string
	bar           *liveBar

	isStopping, hasEnded bool
	// notesShown counts the recorder's notes that have been in the banner.
	notesShown int
	// isDone is set once the journal is no longer needed.
	isDone bool
}

func (l *liveCapture) title() string {
	if l.host == "" {
		return "Live"
	}
	return "Live on " + model.Printable(l.host)
}

// release ends the recorder. It can take a moment.
func (l *liveCapture) release(removeJournal bool) {
	_ = l.Close() // A failure to write has been shown.
	if removeJournal {
		_ = os.Remove(l.journal) // One that stays is offered for recovery.
	}
}

func (w *Window) addLiveTab(l *liveCapture) {
	t := &tab{files: []string{l.journal}, live: l}
	options := w.viewerOptions(t)
	options.Live = true
	t.viewer, _ = widgets.NewViewer([]widgets.File{{Path: l.journal, Streams: l.Streams()}}, state.State{}, options)
	l.bar = newLiveBar(l.setup.Mode == capture.Flight, liveActions{
		follow: func(on bool) { w.setFollowing(t, on) }, snapshot: l.Snapshot, stop: func() { w.stopCapture(t) },
		save: func() { w.saveCapture(t, nil) }, showMessages: func() { w.showMessages(l) },
	})
	t.content = container.NewBorder(l.bar.content, nil, nil, nil, t.viewer.Content())
	w.tabs = append(w.tabs, t)
	w.show(t)
	l.bar.show(l, t.viewer.Following())
	w.background.Go(func() { w.passRounds(t) })
}

// passRounds has one round at most waiting for the UI thread, so that a slow
// window skips some and does not fall ever further behind.
func (w *Window) passRounds(t *tab) {
	var isWaiting atomic.Bool
	for {
		select {
		case <-t.live.Changed():
			if !isWaiting.Swap(true) {
				w.post(func() {
					isWaiting.Store(false)
					w.showRound(t, false)
				})
			}
		case <-t.live.Done():
			w.post(func() { w.showRound(t, true) })
			return
		}
	}
}

func (w *Window) showRound(t *tab, isLast bool) {
	if !slices.Contains(w.tabs, t) {
		return
	}
	l := t.live
	t.viewer.Grow(l.Streams(), isLast)
	l.hasEnded = isLast
	l.bar.show(l, t.viewer.Following())
	if notes := l.Notes(); len(notes) > l.notesShown && t == w.current {
		l.notesShown = len(notes)
		w.banner.show(notes[len(notes)-1], "Show all", func() { w.showMessages(l) })
	}
	if w.updateMenus(); isLast && l.Err() != nil {
		prompt.Note(w.window, "The recording has ended early", model.Printable(l.Err().Error()), "What had arrived is shown, and can be saved.")
	}
}

func (w *Window) liveCommands(t *tab) (all []widgets.Command) {
	if l := t.live; !l.hasEnded {
		follow := command(captureMenu, "Follow the Newest Events", "Ctrl+End", func() { w.setFollowing(t, !t.viewer.Following()) })
		follow.Checked = t.viewer.Following()
		if all = append(all, divided(follow)); l.setup.Mode == capture.Flight {
			all = append(all, command(captureMenu, "Take a Snapshot", "Ctrl+Space", l.Snapshot))
		}
		all = append(all, command(captureMenu, "Stop Recording", "Ctrl+Shift+R", func() { w.stopCapture(t) }))
	}
	return append(all, command(captureMenu, "The Recorder's Messages", "", func() { w.showMessages(t.live) }))
}

func (w *Window) setFollowing(t *tab, on bool) {
	t.viewer.SetFollowing(on)
	t.viewer.Focus()
	t.live.bar.show(t.live, t.viewer.Following())
	w.updateMenus()
}

func (w *Window) stopCapture(t *tab) {
	t.live.Stop()
	t.live.isStopping = true
	t.live.bar.show(t.live, t.viewer.Following())
}

func (w *Window) showMessages(l *liveCapture) {
	var paragraphs []string
	if err := l.Err(); err != nil {
		paragraphs = append(paragraphs, model.Printable(err.Error()))
	}
	for _, note := range l.Notes() {
		paragraphs = append(paragraphs, model.Printable(note))
	}
	if output := strings.TrimRight(l.Output(), "\r\n"); output != "" {
		// A label lays out all its text, however little is in sight.
		const mostLines = 200
		lines := strings.Split(output, "\n")
		lines = lines[max(len(lines)-mostLines, 0):]
		for i, line := range lines {
			lines[i] = model.Printable(strings.TrimSuffix(line, "\r"))
		}
		paragraphs = append(paragraphs, "The command's last output:", strings.Join(lines, "\n"))
	}
	if len(paragraphs) == 0 {
		paragraphs = []string{"There are none. Warnings, and what your command prints, show here."}
	}
	prompt.Note(w.window, "The recorder's messages", paragraphs...)
}
