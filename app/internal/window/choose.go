package window

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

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
		w.chooseInput(title, func(path string) { chosen([]string{path}) })
	})
}

func (w *Window) chooseInput(title string, chosen func(path string)) {
	folder := strings.TrimSuffix(w.folder(), string(filepath.Separator)) + string(filepath.Separator)
	prompt.ChooseFile(w.window, prompt.FileChooser{Title: title, Action: "Open", Initial: folder, Folders: true, Chosen: chosen})
}

// chooseTraceFolder is for CTF, whose traces are folders.
func (w *Window) chooseTraceFolder() {
	w.chooseInput("Open a CTF trace's folder", func(path string) { w.openPaths([]string{path}) })
}

func (w *Window) chooseOutput(title, suggested string, chosen func(path string)) {
	w.askDesktop(func(parent string) ([]string, error) { return saveWithPortal(parent, title, suggested) },
		func(paths []string) { chosen(paths[0]) },
		func() {
			prompt.ChooseFile(w.window, prompt.FileChooser{Title: title, Action: "Save", Initial: suggested, Chosen: func(path string) {
				if _, err := os.Lstat(path); err != nil {
					chosen(path)
					return
				}
				prompt.Confirm(w.window, title, shortName(path)+" exists already.", "Replace it", func() { chosen(path) })
			}})
		})
}

// askPath asks for a path to be typed, where a relative one starts from the working folder.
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
