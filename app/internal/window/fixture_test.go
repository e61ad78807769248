package window

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/internal/session"
	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/loader/live/capturetest"
	"github.com/tracefin/tracefin/widgets/state"
)

const (
	testdata = "../../../testdata/"
	// tiny has 9 events on the local clock, and mono 1,460 on another.
	tiny = testdata + "idle-gaps.dat"
	mono = testdata + "clock-mono.dat"
)

// desk is a user with a home folder and a window.
type desk struct {
	*testuser.User
	t    *testing.T
	w    *Window
	quit func()
}

func atDesk(t *testing.T, run func(*testing.T, *desk)) {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"} {
		t.Setenv(name, home)
	}
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "")
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		d := &desk{User: u, t: t, quit: func() {}}
		d.restart()
		run(t, d)
	})
}

// restart ends the program, if it runs, and starts it again.
func (d *desk) restart() {
	d.quit()
	w := New(d.App, Config{Settings: settings.UserFile(), LastSession: session.LastPath(), Post: d.Post})
	w.recorder = &capturetest.Recorder{Refusal: errors.New("no test records its own machine")}
	d.w, d.quit = w, sync.OnceFunc(func() {
		w.Shutdown()
		w.window.Close()
	})
	d.t.Cleanup(d.quit)
	d.Settle()
}

func (d *desk) open(request Request) {
	d.w.Open(request)
	d.Settle()
}

// openFiles also brings up the events, which most tests work in.
func (d *desk) openFiles(paths ...string) {
	if d.open(Request{Files: paths}); !d.HasDialog() {
		d.Press("Ctrl+2")
	}
}

// choose clicks an item of the menu bar.
func (d *desk) choose(label string) {
	d.t.Helper()
	require.Contains(d.t, d.MenuItems(), label)
	d.MenuItems()[label].Action()
	d.Settle()
}

// answer presses a key that asks something, and answers.
func (d *desk) answer(key, text string) {
	d.Press(key)
	d.Enter(text)
}

func (d *desk) state() state.State {
	d.t.Helper()
	require.NotNil(d.t, d.w.current, d.Text())
	return d.w.current.viewer.State()
}

func copyInto(t *testing.T, folder, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return writeFile(t, filepath.Join(folder, filepath.Base(path)), data)
}

func writeFile(t *testing.T, path string, data []byte) string {
	t.Helper()
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}
