// Package testuser works a Fyne window in tests as a person would. Start with [Run].
//
// A test runs in a [synctest] bubble and is its own UI thread. Each action
// returns once all the work that it caused is done or blocked, time passes only
// in [User.Wait], and a goroutine that outlives the test fails it.
package testuser

import (
	"math"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"
)

// User is one person at one window.
type User struct {
	App fyne.App
	// Window is the one that App made last.
	Window fyne.Window

	t       *testing.T
	held    fyne.KeyModifier
	hurried bool
	dropped func(fyne.Position, []fyne.URI)

	mu     sync.Mutex
	posted []func()
}

// toolkit is shared by the tests, since each new one parses the fonts again.
var toolkit = test.NewApp()

// Run runs a test. The toolkit is global, so such tests cannot be parallel.
func Run(t *testing.T, run func(*testing.T, *User)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		u := &User{t: t}
		u.App = app{toolkit, u}
		fyne.SetCurrentApp(u.App)
		toolkit.Clipboard().SetContent("")
		t.Cleanup(func() {
			time.Sleep(time.Second) // Time stops with the test, and a sleeper would pass for a leak.
			for len(toolkit.Driver().AllWindows()) > 1 {
				toolkit.Driver().AllWindows()[1].Close()
			}
		})
		run(t, u)
	})
}

// Post queues a function for the test's goroutine.
func (u *User) Post(f func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.posted = append(u.posted, f)
}

// Settle draws, and runs what is posted, until nothing more happens.
func (u *User) Settle() {
	for {
		for _, raster := range within[*canvas.Raster](u.Window.Content()) {
			size := raster.Size()
			raster.Generator(int(math.Ceil(float64(size.Width))), int(math.Ceil(float64(size.Height))))
		}
		if !u.RunPosted() || u.hurried {
			return
		}
	}
}

// RunPosted is one step of Settle. It reports whether anything had been posted.
func (u *User) RunPosted() bool {
	if !u.hurried {
		synctest.Wait()
	}
	u.mu.Lock()
	posted := u.posted
	u.posted = nil
	u.mu.Unlock()
	for _, f := range posted {
		f()
	}
	return len(posted) > 0
}

// InAHurry does something without waiting for the work that each action causes.
func (u *User) InAHurry(do func()) {
	u.hurried = true
	do()
	u.hurried = false
}

// Wait lets the test's clock run on, which takes no real time.
func (u *User) Wait(d time.Duration) {
	time.Sleep(d)
	u.Settle()
}

// Clipboard returns what was copied last.
func (u *User) Clipboard() string { return u.App.Clipboard().Content() }

// app, driver and window add what the toolkit's test doubles lack: a UI thread,
// modifier keys and drops.
type app struct {
	fyne.App
	user *User
}

func (a app) Driver() fyne.Driver { return driver{a.App.Driver(), a.user} }

func (a app) NewWindow(title string) fyne.Window {
	a.user.Window = window{a.App.NewWindow(title), a.user}
	return a.user.Window
}

type driver struct {
	fyne.Driver
	user *User
}

func (d driver) DoFromGoroutine(f func(), _ bool)      { d.user.Post(f) }
func (d driver) CurrentKeyModifiers() fyne.KeyModifier { return d.user.held }
func (d driver) CreateSplashWindow() fyne.Window       { return d.CreateWindow("") }

type window struct {
	fyne.Window
	user *User
}

func (w window) SetOnDropped(dropped func(fyne.Position, []fyne.URI)) { w.user.dropped = dropped }
