package window

import (
	"os"
	"path/filepath"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/storage"
)

const chooseTitle = "Open a trace"

// chooseFile asks with the desktop's own dialog, or else the toolkit's.
func (w *Window) chooseFile() {
	folder, _ := os.Getwd()
	if len(w.settings.Recent) > 0 {
		folder = filepath.Dir(w.settings.Recent[0])
	}
	parent := portalParent(w.window)
	go func() {
		paths, err := chooseWithPortal(parent, folder)
		w.config.Post(func() {
			if err != nil {
				w.chooseWithToolkit(folder)
			} else if len(paths) > 0 {
				w.Open(paths...)
			}
		})
	}()
}

func (w *Window) chooseWithToolkit(folder string) {
	chooser := dialog.NewFileOpen(func(file fyne.URIReadCloser, err error) {
		if err != nil {
			w.showError("Cannot open the trace", err)
		} else if file != nil {
			_ = file.Close() // Only its path is wanted.
			w.Open(file.URI().Path())
		}
	}, w.window)
	if location, err := storage.ListerForURI(storage.NewFileURI(folder)); err == nil {
		chooser.SetLocation(location)
	}
	chooser.SetTitleText(chooseTitle)
	chooser.SetView(dialog.ListView)
	chooser.Show()
	chooser.Resize(w.window.Canvas().Size().Min(fyne.NewSize(900, 600)))
}
