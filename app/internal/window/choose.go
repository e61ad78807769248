package window

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"
	"fyne.io/fyne/v2/storage"

	"github.com/tracefin/tracefin/widgets/prompt"
)

func (w *Window) chooseTraces() { w.chooseInputs("Open a trace or a session", w.openPaths) }

func (w *Window) folder() string {
	if len(w.settings.Recent) > 0 {
		return filepath.Dir(w.settings.Recent[0])
	}
	return absolute(".")
}

// askDesktop runs one of the desktop's own dialogs, or else the fallback.
func (w *Window) askDesktop(ask func(parent string) ([]string, error), chosen func([]string), fallback func()) {
	parent := portalParent(w.window)
	go func() {
		paths, err := ask(parent)
		w.post(func() {
			if err != nil {
				fallback()
			} else if len(paths) > 0 {
				chosen(paths)
			}
		})
	}()
}

func (w *Window) chooseInputs(title string, chosen func(paths []string)) {
	folder := w.folder()
	w.askDesktop(func(parent string) ([]string, error) { return openWithPortal(parent, title, folder) }, chosen, func() {
		chooser := dialog.NewFileOpen(func(file fyne.URIReadCloser, err error) {
			if err != nil {
				w.showError("Cannot open the file", err)
			} else if file != nil {
				_ = file.Close() // Only its path is wanted.
				chosen([]string{file.URI().Path()})
			}
		}, w.window)
		w.showChooser(chooser, title, folder)
	})
}

// chooseTraceFolder is for CTF, whose traces are folders.
func (w *Window) chooseTraceFolder() {
	w.showChooser(dialog.NewFolderOpen(func(folder fyne.ListableURI, err error) {
		if err != nil {
			w.showError("Cannot open the folder", err)
		} else if folder != nil {
			w.openPaths([]string{folder.Path()})
		}
	}, w.window), "Open a CTF trace's folder", w.folder())
}

func (w *Window) showChooser(chooser *dialog.FileDialog, title, folder string) {
	if location, err := storage.ListerForURI(storage.NewFileURI(folder)); err == nil {
		chooser.SetLocation(location)
	}
	chooser.SetTitleText(title)
	chooser.SetView(dialog.ListView)
	chooser.Show()
	chooser.Resize(w.window.Canvas().Size().Min(fyne.NewSize(900, 600)))
}

// chooseOutput falls back on a typed path, since the toolkit's dialog empties
// the chosen file before anything is written to it.
func (w *Window) chooseOutput(title, suggested string, chosen func(path string)) {
	w.askDesktop(func(parent string) ([]string, error) { return saveWithPortal(parent, title, suggested) },
		func(paths []string) { chosen(paths[0]) },
		func() {
			w.askPath(title, "Save", suggested, func(path string) {
				if _, err := os.Lstat(path); err != nil {
					chosen(path)
					return
				}
				prompt.Confirm(w.window, title, shortName(path)+" exists already.", "Replace it", func() { chosen(path) })
			})
		})
}

// askPath asks for a path to be typed, which the toolkit's dialog has no place for.
func (w *Window) askPath(title, action, initial string, chosen func(path string)) {
	prompt.Ask(w.window, prompt.Question{
		Title: title, Action: action, Lines: []prompt.Line{{Label: "File", Initial: initial}},
		Answer: func(texts []string) error {
			path := strings.TrimSpace(texts[0])
			if path == "" {
				return errors.New("type a path")
			}
			if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
				path = filepath.Join(home, path[2:])
			}
			chosen(absolute(path))
			return nil
		},
	})
}
