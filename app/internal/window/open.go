package window

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"github.com/dustin/go-humanize/english"

	"github.com/tracefin/tracefin/app/internal/atomicfile"
	"github.com/tracefin/tracefin/app/internal/session"
	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/assets"
	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/widgets"
	"github.com/tracefin/tracefin/widgets/prompt"
)

// Request is what to open in a new tab.
type Request struct {
	// Session is a session file, or "". Files are merged with its traces. A
	// session among them stands for Session.
	Session string
	Files   []string
	Lanes   widgets.Lanes
}

// Open shows a request in a new tab. If it cannot be read, it says why and what
// was open stays open.
func (w *Window) Open(request Request) { w.openBy(request, w.readRequest, previewSize) }

func (w *Window) openBy(request Request, read func(context.Context, Request) (*opening, error), previewSize int64) {
	named := slices.DeleteFunc(slices.Concat([]string{request.Session}, request.Files), func(path string) bool { return path == "" })
	if len(named) == 0 {
		return
	}
	reading := w.read(named, func(ctx context.Context) (*opening, error) { return read(ctx, request) }, func(opened *opening) {
		for _, path := range named {
			// The settings are JSON, which holds only valid text.
			if path != w.config.LastSession && !readsOnce(path) && utf8.ValidString(absolute(path)) {
				w.changeSettings(func(s *settings.Settings) { s.AddRecent(absolute(path)) })
			}
		}
		opened.keepPlaceInPreview()
		w.addTab(opened, opened.preview).viewer.ShowLanes(request.Lanes)
	})
	if request.Session == "" && len(named) == 1 {
		w.startPreview(reading, named[0], previewSize)
	}
}

func (w *Window) openPaths(paths []string) { w.Open(Request{Files: paths}) }

func (w *Window) openDropped(items []fyne.URI) {
	var paths []string
	for _, item := range items {
		paths = append(paths, item.Path())
	}
	w.openPaths(paths)
}

func (w *Window) hasLastSession() bool {
	_, err := os.Stat(w.config.LastSession)
	return err == nil
}

func (w *Window) restoreLast() { w.Open(Request{Session: w.config.LastSession}) }

// openSample puts the sample in the user's cache, so that a session can name it.
func (w *Window) openSample() {
	const name = "sample.dat"
	w.read([]string{name}, func(ctx context.Context) (*opening, error) {
		path, sample := filepath.Join(cacheFolder(), name), assets.Sample()
		if there, err := os.ReadFile(path); err != nil || !bytes.Equal(there, sample) {
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), atomicfile.Write(path, sample, 0o600)); err != nil {
				return nil, err
			}
		}
		return w.readRequest(ctx, Request{Files: []string{path}})
	}, func(opened *opening) { w.addTab(opened, nil) })
}

// appendPaths merges more files into the current tab.
func (w *Window) appendPaths(paths []string) { w.appendThen(paths, func(*widgets.Viewer) {}) }

func (w *Window) appendThen(paths []string, appended func(*widgets.Viewer)) {
	t := w.current
	traces, current := t.traces, t.session()
	w.read(paths, func(ctx context.Context) (*opening, error) {
		opened := &opening{Session: session.Session{Files: absolutes(paths)}}
		var err error
		if opened.trace, err = loader.Open(ctx, opened.Files...); err != nil || !slices.ContainsFunc(traces, opened.trace.HasPeerIn) {
			return opened, err
		}
		if slices.ContainsFunc(slices.Concat(current.Files, opened.Files), readsOnce) {
			return opened, nil
		}
		// A host and its guest share a clock only if they are opened together.
		_ = opened.trace.Close()
		opened.Files = slices.Concat(current.Files, opened.Files)
		opened.trace, err = loader.Open(ctx, opened.Files...)
		return opened, err
	}, func(opened *opening) {
		switch {
		case !slices.Contains(w.tabs, t):
			w.addTab(opened, nil)
		case len(opened.Files) > len(paths):
			opened.State, opened.sessionFile = t.viewer.State(), t.sessionFile
			w.addTab(opened, t)
		default:
			t.files, t.traces = slices.Concat(t.files, opened.Files), append(t.traces, opened.trace)
			for _, file := range filesOf(opened.trace, opened.Files) {
				t.viewer.Append(file)
			}
			w.show(t)
			w.watchFiles(t, opened.Files)
			w.findPeers(t, opened.trace)
			w.showNotes(opened)
			appended(t.viewer)
		}
	})
}

// showNotes puts the start of the loader's notes in the banner, and offers the whole.
func (w *Window) showNotes(opened *opening) {
	notes := opened.trace.Notes()
	if len(notes) == 0 {
		return
	}
	first := notes[0]
	for _, path := range opened.Files {
		if rest, ok := strings.CutPrefix(first, path+": "); ok {
			first = filepath.Base(path) + ": " + rest
			break
		}
	}
	w.banner.show(first, "Show "+english.Plural(len(notes), "note", "notes"), func() { prompt.Note(w.window, "Notes on the trace", notes...) })
}
