// Package window is tracefin's main window: its tabs, its menus, its start
// page, and the opening and saving of traces and sessions. Start with [New].
package window

import (
	"context"
	"sync"
	"sync/atomic"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/tracefin/tracefin/app/internal/cache"
	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/internal/budget"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/prompt"
)

const programName = "tracefin"

// Config is what a window starts with.
type Config struct {
	Settings settings.File
	// LastSession is where the last session is kept, or "" for nowhere.
	LastSession string
	// Memory overrides the setting, unless it is zero.
	Memory budget.Bytes
	// Symbols holds the paths to look for symbols in, before those of the settings.
	Symbols []string
	// Plugins holds those that each tab starts with.
	Plugins []*plugins.Plugin
	// Cache is where traces are opened through. The zero Folder keeps nothing.
	Cache cache.Folder
	// Post runs a function on the UI thread.
	Post func(func())
}

// Window is the main window. Its methods belong on the UI thread.
type Window struct {
	config   Config
	app      fyne.App
	window   fyne.Window
	settings settings.Settings

	tabs []*tab
	// current is nil while the start page or the capture's form shows.
	current *tab
	capturing
	// budget is shared by the tabs. It is nil until a trace is opened.
	budget *stream.View

	root, tabBar, body *fyne.Container
	tabScroll          *container.Scroll
	banner             *banner
	// menuState tells whether the menus need making anew.
	menuState string
	// cancelOpen is set while files are being opened.
	cancelOpen context.CancelFunc
	// preview is the tab that shows their start meanwhile, or nil.
	preview *tab

	// saving is closed when the latest write in the background is done.
	saving chan struct{}
	// background counts the goroutines that must end before the program does.
	background sync.WaitGroup
	closed     atomic.Bool
}

// New returns a window that shows the start page.
func New(app fyne.App, config Config) *Window {
	w := &Window{
		config: config, app: app, window: app.NewWindow(programName),
		tabBar: container.NewHBox(), body: container.NewStack(),
	}
	var err error
	w.settings, err = config.Settings.Load()
	app.Settings().SetTheme(newTheme(w.settings.Theme))
	w.banner = newBanner(func() { w.root.Refresh() })
	w.tabScroll = container.NewHScroll(w.tabBar)
	w.root = container.NewBorder(container.NewVBox(w.tabScroll, w.banner.content), nil, nil, nil, w.body)
	w.window.SetContent(prompt.WithHints(w.root))
	w.window.SetPadded(false)
	w.window.SetMaster()
	w.window.SetCloseIntercept(w.askToQuit)
	w.window.SetOnClosed(func() { w.closed.Store(true) })
	w.window.SetOnDropped(func(_ fyne.Position, items []fyne.URI) { w.openDropped(items) })
	w.window.Canvas().SetOnTypedRune(func(key rune) {
		if w.current != nil && !w.hasDialog() {
			w.current.viewer.TypedRune(key)
		}
	})
	w.window.Canvas().SetOnTypedKey(func(event *fyne.KeyEvent) {
		// A click on a dialog's background leaves nothing in it with the keyboard.
		if dialog := w.window.Canvas().Overlays().Top(); dialog != nil && event.Name == fyne.KeyEscape {
			dialog.Hide()
		} else if w.current != nil && dialog == nil {
			w.current.viewer.TypedKey(event)
		}
	})
	w.window.Resize(w.keptSize())
	w.show(nil)
	w.offerJournals()
	w.mention(err)
	return w
}

// Show puts the window on the screen.
func (w *Window) Show() { w.window.Show() }

// SetPlugins gives every tab other plugins. It may be called from any goroutine.
func (w *Window) SetPlugins(list []*plugins.Plugin) {
	w.post(func() {
		w.config.Plugins = list
		for _, t := range w.tabs {
			t.viewer.SetPlugins(list)
		}
	})
}

// Shutdown keeps the current tab as the last session, stops the work in the
// background, and waits for it.
func (w *Window) Shutdown() {
	w.closed.Store(true)
	if w.cancelOpen != nil {
		w.cancelOpen()
	}
	if w.dropForm(); w.current != nil {
		w.keepAsLast(w.current)
	}
	for _, t := range w.tabs {
		w.release(t)
	}
	w.tabs, w.current = nil, nil
	w.keepSize()
	w.background.Wait()
}

// post runs a function on the UI thread while there is one. After that the
// toolkit would run it on the caller's goroutine, against a window that is gone.
func (w *Window) post(f func()) {
	w.config.Post(func() {
		if !w.closed.Load() {
			f()
		}
	})
}

func (w *Window) hasDialog() bool { return w.window.Canvas().Overlays().Top() != nil }

// write saves something in the background, after what was asked for before it,
// and reports the result on the UI thread.
func (w *Window) write(save func() error, done func(error)) {
	before, finished := w.saving, make(chan struct{})
	w.saving = finished
	w.background.Go(func() {
		defer close(finished)
		if before != nil {
			<-before
		}
		err := save()
		w.post(func() { done(err) })
	})
}

// mention shows an error that the user did not cause and need not act on.
func (w *Window) mention(err error) {
	if err != nil {
		w.banner.show(err.Error(), "", nil)
	}
}

func (w *Window) showError(title string, err error) {
	prompt.Note(w.window, title, err.Error())
}
