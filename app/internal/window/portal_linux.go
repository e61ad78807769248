package window

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver"
	"github.com/rymdport/portal"
	"github.com/rymdport/portal/filechooser"
)

// portalParent names a window so that the desktop keeps its dialog above it.
func portalParent(window fyne.Window) (handle string) {
	if native, ok := window.(driver.NativeWindow); ok {
		native.RunNative(func(context any) {
			if x11, ok := context.(driver.X11WindowContext); ok {
				handle = portal.FormatX11WindowHandle(x11.WindowHandle)
			}
		})
	}
	return handle
}

// chooseWithPortal returns no paths if the user cancels, and an error if the
// desktop has no dialog to offer.
func chooseWithPortal(parent, folder string) ([]string, error) {
	// With no session bus, the library would start one.
	if _, err := os.Stat(filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), "bus")); err != nil && os.Getenv("DBUS_SESSION_BUS_ADDRESS") == "" {
		return nil, errors.New("there is no session bus")
	}
	chosen, err := filechooser.OpenFile(parent, chooseTitle, &filechooser.OpenFileOptions{Multiple: true, CurrentFolder: folder})
	paths := make([]string, len(chosen))
	for i, uri := range chosen {
		paths[i] = strings.TrimPrefix(uri, "file://")
		// The library unescapes the URI as a query, which turns a plus into a space.
		if _, err := os.Stat(paths[i]); err != nil {
			paths[i] = strings.ReplaceAll(paths[i], " ", "+")
		}
	}
	return paths, err
}
