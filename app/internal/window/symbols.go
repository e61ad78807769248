package window

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/app/internal/symbolpaths"
	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/prompt"
)

func (w *Window) symbolPaths() []string { return slices.Concat(w.config.Symbols, w.settings.Symbols) }

// askSymbols asks where symbols are, and lists the files that lack them.
func (w *Window) askSymbols(missing []string) {
	const maxListed, maxLength = 10, 90
	var label strings.Builder
	if len(missing) > 0 {
		label.WriteString("No symbols were found for\n")
		for _, path := range missing[:min(len(missing), maxListed)] {
			letters := []rune(model.Printable(path))
			label.WriteString("    " + string(letters[max(len(letters)-maxLength, 0):]) + "\n")
		}
		if len(missing) > maxListed {
			fmt.Fprintf(&label, "    and %d more\n", len(missing)-maxListed)
		}
	}
	fmt.Fprintf(&label, "Sysroots, folders or files to look in, separated by \"%c\"", os.PathListSeparator)
	prompt.Ask(w.window, prompt.Question{
		Title: "Symbols", Action: "Save",
		Lines: []prompt.Line{{Label: label.String(), Initial: strings.Join(w.settings.Symbols, string(os.PathListSeparator)), Hint: "Such as ~/board/sysroot or build/vmlinux"}},
		Answer: func(texts []string) error {
			w.checkSymbols(typedPaths(texts[0]))
			return nil
		},
	})
}

func typedPaths(list string) (paths []string) {
	for _, path := range filepath.SplitList(list) {
		path = strings.TrimSpace(path)
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
			path = filepath.Join(home, path[2:])
		}
		if path != "" {
			paths = append(paths, absolute(path))
		}
	}
	return paths
}

// checkSymbols keeps some paths if they can be used, and applies them to the tab in front.
func (w *Window) checkSymbols(paths []string) {
	go func() {
		err := symbolpaths.Check(paths)
		w.post(func() {
			if err != nil {
				w.showError("Cannot look for symbols there", err)
				return
			}
			if w.changeSettings(func(s *settings.Settings) { s.Symbols = paths }); w.current != nil {
				w.renameFrames(w.current)
			}
		})
	}()
}

// renameFrames opens a tab's files again, since unwinding and the names of calls depend on the symbols.
func (w *Window) renameFrames(t *tab) {
	if !slices.ContainsFunc(t.traces, func(trace *loader.Trace) bool {
		return slices.ContainsFunc(trace.Streams(), func(s *stream.Stream) bool { return s.Symbols != nil })
	}) {
		return
	}
	if slices.ContainsFunc(t.files, readsOnce) {
		w.showError("The symbols are saved for the next trace", errors.New("what came through a pipe cannot be read again"))
		return
	}
	files := t.files
	w.read(files, func(ctx context.Context) (*opening, error) { return w.readRequest(ctx, Request{Files: files}) }, func(opened *opening) {
		if !slices.Contains(w.tabs, t) {
			w.addTab(opened, nil)
			return
		}
		opened.State, opened.sessionFile = t.viewer.State(), t.sessionFile
		w.addTab(opened, t)
	})
}
