package window

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/tracefin/tracefin/app/internal/cache"
	"github.com/tracefin/tracefin/app/internal/session"
	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/app/internal/symbolpaths"
	"github.com/tracefin/tracefin/loader"
)

// opening is what has been read of a request.
type opening struct {
	session.Session
	sessionFile string
	trace       *loader.Trace
	// entry is the trace's place in the cache, or nil.
	entry *cache.Entry
	notes []string
	// preview is the tab that has shown the start of it, or nil.
	preview *tab
}

// read opens files in the background, and can be cancelled if that takes a while.
// The context that it returns ends with the opening.
func (w *Window) read(paths []string, open func(context.Context) (*opening, error), opened func(*opening)) context.Context {
	w.stopOpening()
	ctx, cancel := context.WithCancel(context.Background())
	w.cancelOpen = cancel
	metered, finish := w.showOpening(ctx, paths)
	symbolPaths := w.symbolPaths()
	// Not waited for at the end: a read from a dead network share never returns.
	go func() {
		result, err := open(metered)
		if err == nil {
			result.notes = append(result.notes, symbolpaths.Search(result.trace.Streams(), symbolPaths)...)
		}
		finish()
		w.post(func() {
			if ctx.Err() != nil {
				if err == nil {
					_ = result.trace.Close() // It was only read.
				}
				return
			}
			if err == nil {
				result.preview, w.preview = w.preview, nil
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
	return ctx
}

func (w *Window) stopOpening() {
	if w.preview != nil {
		w.closeTab(w.preview)
	}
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
	opened.trace, opened.entry, err = w.config.Cache.Open(ctx, opened.Files...)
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
