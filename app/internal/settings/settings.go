// Package settings keeps the user's choices between runs.
package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tracefin/tracefin/app/internal/atomicfile"
	"github.com/tracefin/tracefin/internal/budget"
	"github.com/tracefin/tracefin/loader/capture"
)

// version is that of the file's format.
const version = 1

const (
	maxRecent  = 8
	maxFilters = 20
)

// Theme is the choice of colours.
type Theme string

// The themes.
const (
	System Theme = ""
	Light  Theme = "light"
	Dark   Theme = "dark"
)

// Settings is the contents of the settings file.
type Settings struct {
	Version int          `json:"version"`
	Memory  budget.Bytes `json:"memory,omitempty"`
	// CacheSize bounds the disk cache.
	CacheSize budget.Bytes `json:"cache_size,omitempty"`
	Theme     Theme        `json:"theme,omitempty"`
	// Recent holds absolute paths, the latest first.
	Recent []string `json:"recent,omitempty"`
	// Filters holds those typed before, the latest first.
	Filters []string `json:"filters,omitempty"`
	// Symbols holds the absolute paths to search for symbols in.
	Symbols []string `json:"symbols,omitempty"`
	// Width and Height are the window's, in points.
	Width  int `json:"width,omitempty"`
	Height int `json:"height,omitempty"`
	// Capture is the one that was started last.
	Capture *Capture `json:"capture,omitempty"`
}

// Capture is what was recorded, and where.
type Capture struct {
	Setup  capture.Setup  `json:"setup"`
	Target capture.Target `json:"target"`
}

// AddRecent moves a file to the top of the recent ones.
func (s *Settings) AddRecent(path string) { s.Recent = toFront(s.Recent, path, maxRecent) }

// RemoveRecent forgets a file.
func (s *Settings) RemoveRecent(path string) { s.Recent = without(s.Recent, path) }

// AddFilter moves a filter to the top of the history.
func (s *Settings) AddFilter(filter string) { s.Filters = toFront(s.Filters, filter, maxFilters) }

func without(list []string, item string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(known string) bool { return known == item })
}

func toFront(list []string, item string, most int) []string {
	list = without(list, item)
	return slices.Insert(list[:min(len(list), most-1)], 0, item)
}

// File is the path of a settings file. The empty one holds the defaults and
// keeps nothing.
type File string

// UserFile returns the current user's settings file.
func UserFile() File { return File(UserPath("settings.json")) }

// UserPath returns the place of a name in the current user's configuration, or ""
// if the user has no home folder.
func UserPath(name string) string {
	folder, err := os.UserConfigDir()
	if err != nil {
		// It refuses a relative $XDG_CONFIG_HOME, which the XDG specification says to ignore.
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		folder = filepath.Join(home, ".config")
	}
	return filepath.Join(folder, "tracefin", name)
}

// Load returns the defaults if there is no file, and beside any error.
func (f File) Load() (Settings, error) {
	data, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return Settings{Version: version}, nil
	}
	loaded := Settings{Version: version}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err == nil && len(bytes.TrimSpace(data)) > 0 {
		err = json.Unmarshal(data, &loaded)
	}
	if err == nil && loaded.Version > version {
		err = fmt.Errorf("it has version %d, and this tracefin knows only %d", loaded.Version, version)
	}
	if err != nil {
		return Settings{Version: version}, fmt.Errorf("the settings in %s are ignored: %w", f, err)
	}
	return loaded, nil
}

// Change applies a change to what the file holds now, which another window may
// have written. A file that cannot be read is left as it is.
func (f File) Change(change func(*Settings)) error {
	current, err := f.Load()
	if err != nil || f == "" {
		return err
	}
	change(&current)
	data, err := json.MarshalIndent(current, "", "  ")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(string(f)), 0o700)
	}
	if err == nil {
		err = atomicfile.Write(string(f), append(data, '\n'), 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot save the settings: %w", err)
	}
	return nil
}
