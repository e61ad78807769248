// Package window is tracefin's main window: its menus, its start page, and the
// opening and closing of traces. Start with [New].
package window

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/tracefin/tracefin/app/internal/budget"
	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/assets"
	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
)

const programName = "tracefin"

// Config is what a window starts with.
type Config struct {
	Settings settings.File
	// Memory overrides the setting, unless it is zero.
	Memory budget.Bytes
	// Post runs a function on the UI thread.
	Post func(func())
}

// Window is the main window. Its methods belong on the UI thread.
type Window struct {
	config   Config
	app      fyne.App
	window   fyne.Window
	settings settings.Settings

	// body holds the start page or the open trace.
	body   *fyne.Container
	status *statusBar
	// document is nil while the start page shows.
	document *document
	// cancelOpen is set while a file's headers are being read.
	cancelOpen context.CancelFunc

	// saving holds the change of settings that is being written.
	saving chan struct{}
	// background counts the goroutines that must end before the program does.
	background sync.WaitGroup
}

// New returns a window that shows the start page.
func New(app fyne.App, config Config) *Window {
	w := &Window{config: config, app: app, window: app.NewWindow(programName), body: container.NewStack()}
	var err error
	w.settings, err = config.Settings.Load()
	app.Settings().SetTheme(newTheme(w.settings.Theme))
	w.status = newStatusBar(w)
	w.window.SetContent(container.NewBorder(nil, w.status.content, nil, nil, w.body))
	w.window.SetPadded(false)
	w.window.SetMaster()
	w.window.SetOnDropped(func(_ fyne.Position, items []fyne.URI) { w.openDropped(items) })
	w.window.Resize(fyne.NewSize(1320, 720))
	w.show(nil)
	if err != nil {
		w.status.setNotice(err.Error())
	}
	return w
}

// Show puts the window on the screen.
func (w *Window) Show() { w.window.Show() }

// Shutdown stops the work in the background, and waits for it.
func (w *Window) Shutdown() {
	w.stopOpening()
	if w.document != nil {
		w.document.close()
		w.document = nil
	}
	w.background.Wait()
}

// Open shows some files, merged. If they cannot be read, it says why and what
// was open stays open.
func (w *Window) Open(paths ...string) {
	title := filepath.Base(paths[0])
	if len(paths) > 1 {
		title = fmt.Sprintf("%s and %d more", title, len(paths)-1)
	}
	w.open(title, paths, func(ctx context.Context) (*loader.Trace, error) { return loader.Open(ctx, paths...) })
}

func (w *Window) openSample() {
	const title = "sample.dat"
	w.open(title, nil, func(ctx context.Context) (*loader.Trace, error) { return loader.OpenBytes(ctx, title, assets.Sample()) })
}

func (w *Window) openDropped(items []fyne.URI) {
	var paths []string
	for _, item := range items {
		paths = append(paths, item.Path())
	}
	if len(paths) > 0 {
		w.Open(paths...)
	}
}

func (w *Window) open(title string, paths []string, read func(context.Context) (*loader.Trace, error)) {
	w.stopOpening()
	ctx, cancel := context.WithCancel(context.Background())
	w.cancelOpen = cancel
	w.status.showOpening(title)
	options := w.memory().Apply()
	// Not waited for at the end: a read from a dead network share never returns.
	go func() {
		trace, err := read(ctx)
		var opened *document
		if err == nil {
			opened = newDocument(w, title, trace, options)
		}
		w.config.Post(func() {
			switch {
			case ctx.Err() == nil:
				w.stopOpening()
				w.finishOpening(opened, paths, err)
			case opened != nil:
				opened.close()
			}
		})
	}()
}

func (w *Window) finishOpening(opened *document, paths []string, err error) {
	if err != nil {
		w.status.update()
		w.showError("Cannot open the trace", err)
		if len(paths) == 1 && errors.Is(err, fs.ErrNotExist) {
			w.changeSettings(func(s *settings.Settings) { s.RemoveRecent(absolute(paths[0])) })
		}
		return
	}
	for _, path := range paths {
		w.changeSettings(func(s *settings.Settings) { s.AddRecent(absolute(path)) })
	}
	w.show(opened)
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

func (w *Window) stopOpening() {
	if w.cancelOpen != nil {
		w.cancelOpen()
		w.cancelOpen = nil
	}
}

// cancel stops whichever job the status bar shows.
func (w *Window) cancel() {
	if w.cancelOpen == nil && w.document != nil {
		w.document.stopIndexing()
	}
	w.stopOpening()
	w.status.update()
}

// show replaces the open trace. For nil it shows the start page.
func (w *Window) show(next *document) {
	if w.document != nil {
		w.window.Canvas().Unfocus()
		w.document.close()
	}
	if w.document = next; next == nil {
		w.window.SetTitle(programName)
		w.body.Objects = []fyne.CanvasObject{w.startPage()}
		w.body.Refresh()
	} else {
		w.window.SetTitle(model.Printable(next.title) + " — " + programName)
		w.body.Objects = []fyne.CanvasObject{next.start()}
		w.body.Refresh()
		next.viewer.Focus(w.window.Canvas())
	}
	w.window.SetMainMenu(w.mainMenu())
	w.status.update()
}

func (w *Window) memory() budget.Bytes { return cmp.Or(w.config.Memory, w.settings.Memory) }

// changeSettings takes effect at once, and is saved in the background, in order.
func (w *Window) changeSettings(change func(*settings.Settings)) {
	change(&w.settings)
	before, done := w.saving, make(chan struct{})
	w.saving = done
	w.background.Go(func() {
		defer close(done)
		if before != nil {
			<-before
		}
		if err := w.config.Settings.Change(change); err != nil {
			w.config.Post(func() { w.status.setNotice(err.Error()) })
		}
	})
	if w.document == nil {
		w.show(nil)
	} else {
		w.window.SetMainMenu(w.mainMenu())
	}
}
