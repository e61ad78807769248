package window

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/app/internal/cache"
	"github.com/tracefin/tracefin/app/internal/session"
	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/widgets"
)

// tab is some traces on one axis of time.
type tab struct {
	// files holds absolute paths. Each of traces holds some of them, in order.
	files  []string
	traces []*loader.Trace
	// entry is the first one's place in the cache, or nil.
	entry  *cache.Entry
	viewer *widgets.Viewer
	// content is the viewer, and above it the bar of a live capture, if the tab is one.
	content fyne.CanvasObject
	live    *liveCapture
	// isPreview is set if the tab has only the start of its file.
	isPreview bool
	// sessionFile is where the tab was last saved or opened from, or "".
	sessionFile string
	// peers holds the files to offer, which were recorded together with these.
	peers []string
	watch watch
}

func (t *tab) title() string {
	if t.live != nil {
		return t.live.title()
	}
	if t.isPreview {
		return nameOfAll(t.files) + " (preview)"
	}
	return nameOfAll(t.files)
}

func (t *tab) session() session.Session {
	return session.Session{Files: t.files, State: t.viewer.State()}
}

func (t *tab) damage() (all []error) {
	for _, trace := range t.traces {
		all = append(all, trace.Damage()...)
	}
	return all
}

// filesOf gives a trace's streams back their bare names: the viewer tells the
// files apart itself, and more may be appended.
func filesOf(trace *loader.Trace, paths []string) []widgets.File {
	files := make([]widgets.File, len(paths))
	for i, path := range paths {
		files[i] = widgets.File{Path: path, Streams: trace.StreamsOf(i)}
		for _, s := range files[i].Streams {
			if len(paths) > 1 {
				s.Name = strings.TrimPrefix(s.Name, s.File+":")
			}
		}
	}
	return files
}

// newTab returns a tab of an opened session, and notes on what does not fit.
func (w *Window) newTab(opened *opening) (*tab, []string) {
	t := &tab{files: opened.Files, traces: []*loader.Trace{opened.trace}, sessionFile: opened.sessionFile}
	options := w.viewerOptions(t)
	if t.entry = opened.entry; t.entry != nil {
		options.Cache = t.entry
	}
	var notes []string
	t.viewer, notes = widgets.NewViewer(filesOf(opened.trace, opened.Files), opened.State, options)
	t.content = t.viewer.Content()
	return t, notes
}

func (w *Window) viewerOptions(t *tab) widgets.Options {
	return widgets.Options{
		Window: w.window, Budget: w.sharedBudget(), Plugins: w.config.Plugins, Post: w.post, Damage: t.damage, Rearranged: w.updateMenus,
		AskForSymbols: w.askSymbols,
		History:       func() []string { return w.settings.Filters },
		Remember:      func(filter string) { w.changeSettings(func(s *settings.Settings) { s.AddFilter(filter) }) },
	}
}

// findPeers looks for a trace's peers, and offers them if its tab is still open.
func (w *Window) findPeers(t *tab, trace *loader.Trace) {
	go func() {
		if found := trace.FindPeers(context.Background()); len(found) > 0 {
			w.post(func() {
				t.peers = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.peers, found))))
				if t == w.current {
					w.offerPeers()
					w.updateMenus()
				}
			})
		}
	}()
}

func (w *Window) offerPeers() {
	t := w.current
	if w.cancelOpen != nil {
		return
	}
	if t == nil || len(t.peers) == 0 {
		w.banner.hide()
		return
	}
	text := filepath.Base(t.peers[0]) + " in the same folder was recorded together with this trace, as its host or guest."
	if len(t.peers) > 1 {
		text = fmt.Sprintf("%d files in the same folder were recorded together with this trace.", len(t.peers))
	}
	w.banner.show(text, "Append", w.appendPeers)
	w.banner.dismissed = func() {
		t.peers = nil
		w.updateMenus()
	}
}

func (w *Window) appendPeers() {
	if peers := w.current.peers; len(peers) > 0 {
		w.appendPaths(peers)
	}
}

func (w *Window) keepAsLast(t *tab) {
	if last := t.session(); w.config.LastSession != "" && t.live == nil && !t.isPreview && slices.ContainsFunc(t.files, func(path string) bool { return !readsOnce(path) }) {
		w.write(func() error { return session.Save(w.config.LastSession, last) }, func(err error) {
			if w.current == nil {
				w.show(nil) // The start page can offer it now.
			}
			w.mention(err)
		})
	}
}

// release returns at once. The files are closed, and the memory given back, when
// the goroutines that use them have ended.
func (w *Window) release(t *tab) {
	viewer, traces, entry, saving := t.viewer, t.traces, t.entry, w.saving
	viewer.Close()
	t.watch.stop()
	t.traces, t.entry = nil, nil
	live, isUnsaved := t.live, t.isUnsaved()
	if live != nil {
		live.Stop()
	}
	w.background.Go(func() {
		if viewer.Wait(); saving != nil {
			<-saving // A picture reads the files as it is painted.
		}
		if live != nil {
			live.release(!isUnsaved)
		}
		if entry != nil {
			entry.Close()
		}
		for _, trace := range traces {
			_ = trace.Close() // Closing a file that was only read loses nothing.
		}
	})
	go func() {
		// The first collection finds the index unused, and its blocks go after that.
		viewer.Wait()
		runtime.GC()
		time.Sleep(100 * time.Millisecond)
		debug.FreeOSMemory()
	}()
}
