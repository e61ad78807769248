package window

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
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
	"github.com/tracefin/tracefin/model"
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

// opening is what has been read of a request.
type opening struct {
	session.Session
	sessionFile string
	trace       *loader.Trace
	notes       []string
}

// Open shows a request in a new tab. If it cannot be read, it says why and what
// was open stays open.
func (w *Window) Open(request Request) {
	named := slices.DeleteFunc(slices.Concat([]string{request.Session}, request.Files), func(path string) bool { return path == "" })
	if len(named) == 0 {
		return
	}
	w.read(named, func(ctx context.Context) (*opening, error) { return w.readRequest(ctx, request) }, func(opened *opening) {
		for _, path := range named {
			// The settings are JSON, which holds only valid text.
			if path != w.config.LastSession && !readsOnce(path) && utf8.ValidString(absolute(path)) {
				w.changeSettings(func(s *settings.Settings) { s.AddRecent(absolute(path)) })
			}
		}
		w.addTab(opened, nil).viewer.ShowLanes(request.Lanes)
	})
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

func cacheFolder() string {
	folder, err := os.UserCacheDir()
	if err != nil {
		folder = os.TempDir()
	}
	return filepath.Join(folder, programName)
}

// appendPaths merges more files into the current tab.
func (w *Window) appendPaths(paths []string) {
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
		}
	})
}

// read opens files in the background, and can be cancelled if that takes a while.
func (w *Window) read(paths []string, open func(context.Context) (*opening, error), opened func(*opening)) {
	w.stopOpening()
	ctx, cancel := context.WithCancel(context.Background())
	w.cancelOpen = cancel
	metered, finish := w.showOpening(ctx, paths)
	// Not waited for at the end: a read from a dead network share never returns.
	go func() {
		result, err := open(metered)
		finish()
		w.post(func() {
			if ctx.Err() != nil {
				if err == nil {
					_ = result.trace.Close() // It was only read.
				}
				return
			}
			if w.stopOpening(); err == nil {
				opened(result)
				return
			}
			if len(paths) == 1 && errors.Is(err, fs.ErrNotExist) {
				w.changeSettings(func(s *settings.Settings) { s.RemoveRecent(absolute(paths[0])) })
			}
			if w.current == nil {
				w.show(nil)
			}
			if len(paths) > 1 {
				w.showError("Cannot open the files", err)
			} else {
				w.showError("Cannot open "+shortName(paths[0]), err)
			}
		})
	}()
}

func (w *Window) stopOpening() {
	if w.cancelOpen != nil {
		w.cancelOpen()
		w.cancelOpen = nil
		w.showStanding()
	}
}

// readRequest runs off the UI thread.
func (w *Window) readRequest(ctx context.Context, request Request) (opened *opening, err error) {
	opened = &opening{}
	if i := slices.IndexFunc(request.Files, func(path string) bool { return !readsOnce(path) && session.Is(path) }); i >= 0 && request.Session == "" {
		request.Session, request.Files = request.Files[i], slices.Delete(slices.Clone(request.Files), i, i+1)
	}
	if request.Session != "" {
		if opened.Session, opened.notes, err = session.Load(ctx, request.Session); err != nil {
			if request.Session == w.config.LastSession && errors.Is(err, fs.ErrNotExist) && !w.hasLastSession() {
				err = errors.New("there is no last session: one is kept whenever a trace is closed")
			}
			return nil, err
		}
		if request.Session != w.config.LastSession {
			opened.sessionFile = absolute(request.Session)
		}
		opened.dropUnreadable(ctx)
	}
	opened.Files = append(opened.Files, absolutes(request.Files)...)
	opened.trace, err = loader.Open(ctx, opened.Files...)
	return opened, err
}

// dropUnreadable leaves out a session's traces that no longer open, but for a last one.
func (o *opening) dropUnreadable(ctx context.Context) {
	for i := len(o.Files) - 1; i >= 0 && len(o.Files) > 1; i-- {
		if trace, err := loader.Open(ctx, o.Files[i]); err == nil {
			_ = trace.Close() // It was only read.
		} else {
			o.Session, o.notes = o.Without(i), append(o.notes, fmt.Sprintf("A trace is left out: %v.", err))
		}
	}
}

// addTab shows an opened session, in place of a tab if that is not nil.
func (w *Window) addTab(opened *opening, replaced *tab) *tab {
	t, notes := w.newTab(opened)
	if at := slices.Index(w.tabs, replaced); at >= 0 {
		w.tabs[at] = t
		defer w.release(replaced)
	} else {
		w.tabs = append(w.tabs, t)
	}
	w.show(t)
	w.watchFiles(t, opened.Files)
	w.findPeers(t, opened.trace)
	w.showNotes(opened)
	if notes = slices.Concat(opened.notes, notes); len(notes) > 0 {
		for i := range notes {
			notes[i] = model.Printable(notes[i])
		}
		prompt.Note(w.window, "The session is open, with some differences", notes...)
	}
	return t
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
	for i := range notes {
		notes[i] = model.Printable(notes[i])
	}
	w.banner.show(first, "Show "+english.Plural(len(notes), "note", "notes"), func() { prompt.Note(w.window, "Notes on the trace", notes...) })
}

// readsOnce is true of standard input and of a pipe, which cannot be opened again.
func readsOnce(path string) bool {
	info, err := os.Stat(path)
	return path == loader.StandardInput || err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

func absolutes(paths []string) []string {
	whole := make([]string, len(paths))
	for i, path := range paths {
		if whole[i] = path; path != loader.StandardInput {
			whole[i] = absolute(path)
		}
	}
	return whole
}
