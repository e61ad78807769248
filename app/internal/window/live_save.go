package window

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/tracefin/tracefin/app/internal/atomicfile"
	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/widgets/prompt"
)

// lastEvents is how long a save waits for a recorder that was told to stop.
const lastEvents = 10 * time.Second

// saveCapture writes what has arrived. A capture that has ended gives way to the
// saved file. With then, it is stopped first, and then is called instead.
func (w *Window) saveCapture(t *tab, then func()) {
	l := t.live
	w.chooseOutput("Save the capture", filepath.Join(w.folder(), time.Now().Format("trace-2006-01-02-150405.dat")), func(path string) {
		if !slices.Contains(w.tabs, t) {
			return
		}
		if then != nil {
			w.stopCapture(t)
		}
		isWhole := l.hasEnded || l.isStopping
		w.banner.show("Saving "+path+"…", "", nil)
		w.write(func() error {
			if atomicfile.IsOneOf(path, t.files) {
				return fmt.Errorf("%s is what is being recorded into", path)
			}
			if isWhole {
				select {
				case <-l.Done():
				case <-time.After(lastEvents):
				}
			}
			return atomicfile.Stream(path, 0o666, func(file atomicfile.Writer) error { return l.Save(context.Background(), file) })
		}, func(err error) {
			if w.offerPeers(); err != nil {
				w.reportSaved(err, "")
				return
			}
			w.changeSettings(func(s *settings.Settings) { s.AddRecent(path) })
			switch l.isDone = isWhole; {
			case !slices.Contains(w.tabs, t):
			case then != nil:
				then()
			case isWhole:
				w.showSavedCapture(t, path)
			default:
				w.reportSaved(nil, "Saved what has arrived so far as "+path+". The recording goes on.")
			}
		})
	})
}

// showSavedCapture keeps the arrangement. The file can be exported, appended to
// and named in a session, as a capture cannot.
func (w *Window) showSavedCapture(t *tab, path string) {
	w.read([]string{path}, func(ctx context.Context) (*opening, error) { return w.readRequest(ctx, Request{Files: []string{path}}) }, func(opened *opening) {
		if slices.Contains(w.tabs, t) {
			opened.State = t.viewer.State()
		}
		w.addTab(opened, t)
		w.reportSaved(nil, "Saved "+path+".")
	})
}

func (t *tab) isUnsaved() bool { return t.live != nil && !t.live.isDone }

// askToClose closes a tab, unless it holds a capture that the user then wants to keep open.
func (w *Window) askToClose(t *tab, closed func()) {
	closeTab := func() {
		w.closeTab(t)
		closed()
	}
	if !t.isUnsaved() {
		closeTab()
		return
	}
	question := "This capture has not been saved."
	if w.show(t); !t.live.hasEnded {
		question = "This capture is still recording, and has not been saved."
	}
	prompt.Choose(w.window, "Close the capture?", question, prompt.Choice{Label: "Discard it", Run: func() {
		t.live.isDone = true
		closeTab()
	}}, prompt.Choice{Label: "Save it…", Run: func() { w.saveCapture(t, closeTab) }})
}

// askToQuit closes the window once no capture is unsaved.
func (w *Window) askToQuit() {
	if i := slices.IndexFunc(w.tabs, (*tab).isUnsaved); i < 0 {
		w.window.Close()
	} else if !w.hasDialog() || w.current != w.tabs[i] {
		w.askToClose(w.tabs[i], w.askToQuit)
	}
}
