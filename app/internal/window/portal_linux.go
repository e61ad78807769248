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

// errNoPortal is for a desktop with no session bus, where the library would start one.
var errNoPortal = errors.New("there is no session bus")

func hasSessionBus() bool {
	_, err := os.Stat(filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), "bus"))
	return err == nil || os.Getenv("DBUS_SESSION_BUS_ADDRESS") != ""
}

// openWithPortal returns no paths if the user cancels, and an error if the
// desktop has no dialog to offer.
func openWithPortal(parent, title, folder string) ([]string, error) {
	if !hasSessionBus() {
		return nil, errNoPortal
	}
	chosen, err := filechooser.OpenFile(parent, title, &filechooser.OpenFileOptions{Multiple: true, CurrentFolder: folder})
	for i, uri := range chosen {
		chosen[i] = existingPath(strings.TrimPrefix(uri, "file://"))
	}
	return chosen, err
}

// saveWithPortal is openWithPortal for one file to write.
func saveWithPortal(parent, title, suggested string) ([]string, error) {
	if !hasSessionBus() {
		return nil, errNoPortal
	}
	chosen, err := filechooser.SaveFile(parent, title, &filechooser.SaveFileOptions{
		CurrentFolder: filepath.Dir(suggested), CurrentName: filepath.Base(suggested),
	})
	for i, uri := range chosen {
		folder, name := filepath.Split(strings.TrimPrefix(uri, "file://"))
		chosen[i] = filepath.Join(existingPath(folder), name)
	}
	return chosen, err
}

// existingPath undoes a fault of the library, which unescapes a URI as if it
// were a query and so turns a plus into a space.
func existingPath(path string) string {
	if _, err := os.Stat(path); err != nil {
		return strings.ReplaceAll(path, " ", "+")
	}
	return path
}
