//go:build !nogui

package app

import (
	"context"
	"fmt"
	"sync"

	"fyne.io/fyne/v2"
	fyneapp "fyne.io/fyne/v2/app"

	"github.com/tracefin/tracefin/app/cli"
	"github.com/tracefin/tracefin/app/internal/display"
	"github.com/tracefin/tracefin/app/internal/quietstart"
	"github.com/tracefin/tracefin/app/internal/release"
	"github.com/tracefin/tracefin/app/internal/session"
	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/app/internal/window"
	"github.com/tracefin/tracefin/internal/budget"
	"github.com/tracefin/tracefin/widgets"
)

func init() { quietstart.End() }

// metadata repeats FyneApp.toml, which a plain `go build` does not read.
func metadata() fyne.AppMetadata {
	return fyne.AppMetadata{
		ID: release.ID, Name: release.Name, Version: release.Version, Build: 1,
		Icon: window.Icon(), Migrations: map[string]bool{"fyneDo": true},
	}
}

func windowRunner() func(cli.WindowRequest) error { return runWindow }

func runWindow(request cli.WindowRequest) error {
	if err := display.Open(release.Name); err != nil {
		return fmt.Errorf("%w; subcommands such as info, report and render need no display", err)
	}
	fyneapp.SetMetadata(metadata())
	application := fyneapp.NewWithID(release.ID)
	dropStopHook(application)
	// Once a signal has ended its loop, the toolkit runs what is posted on the caller's goroutine.
	var posted sync.Mutex
	post := func(f func()) {
		fyne.Do(func() {
			if posted.TryLock() {
				defer posted.Unlock()
				f()
			}
		})
	}
	main := window.New(application, window.Config{
		Settings: settings.UserFile(), LastSession: session.LastPath(), Memory: budget.Bytes(request.Memory), Post: post,
		Plugins: request.Plugins, Cache: request.Cache, Symbols: request.Symbols,
	})
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go request.WatchPlugins(ctx, main.SetPlugins)
	go main.KeepAlive(ctx)
	if request.Last {
		request.Session = session.LastPath()
	}
	main.Open(window.Request{
		Session: request.Session, Files: request.Files,
		Lanes: widgets.Lanes{CPUs: request.CPUs, PIDs: request.PIDs, Tasks: request.Tasks},
	})
	main.Show()
	application.Run()
	posted.Lock()
	defer posted.Unlock()
	main.Shutdown()
	return nil
}

// stopHooked is the toolkit's lifecycle, which has a hook to flush preferences as it stops.
type stopHooked interface{ SetOnStoppedHookExecuted(func()) }

// dropStopHook keeps Fyne 2.7 from hanging at the end. It queues that hook for a
// loop that it is closing, and waits for ever if the hook comes a moment too late.
// tracefin keeps its settings itself.
func dropStopHook(application fyne.App) {
	if lifecycle, ok := application.Lifecycle().(stopHooked); ok {
		lifecycle.SetOnStoppedHookExecuted(nil)
	}
}
