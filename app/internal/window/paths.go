package window

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
)

func cacheFolder() string {
	folder, err := os.UserCacheDir()
	if err != nil {
		folder = os.TempDir()
	}
	return filepath.Join(folder, programName)
}

// readsOnce is true of standard input and of a pipe, which cannot be opened again.
func readsOnce(path string) bool {
	info, err := os.Stat(path)
	return path == loader.StandardInput || err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

func absolutes(paths []string) []string {
	whole := make([]string, len(paths))
	for i, path := range paths {
		if whole[i] = path; path != loader.StandardInput {
			whole[i] = absolute(path)
		}
	}
	return whole
}

// recentLabel puts a file's name first, and keeps the end of a long folder.
func recentLabel(path string) string { return shortName(path) + "  —  " + tail(filepath.Dir(path)) }

// shortName returns a file's printable name, or the end of a long one.
func shortName(path string) string { return tail(filepath.Base(path)) }

func nameOfAll(paths []string) string {
	title := shortName(paths[0])
	if len(paths) > 1 {
		return fmt.Sprintf("%s and %d more", title, len(paths)-1)
	}
	return title
}

func tail(text string) string {
	const longest = 44
	if runes := []rune(model.Printable(text)); len(runes) > longest {
		return "…" + string(runes[len(runes)-longest:])
	}
	return model.Printable(text)
}
