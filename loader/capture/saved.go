package capture

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// savedVersion is that of a saved setup's format.
	savedVersion = 2
	savedEnding  = ".json"
	maxSavedSize = 4 << 20
)

// savedSetup holds no target, so that a file from elsewhere cannot choose the
// program that gets privileges.
type savedSetup struct {
	Version int `json:"version"`
	Setup
	// AllTasks is only in version 1, where a command limited the recording unless it was set.
	AllTasks bool `json:"all_tasks,omitempty"`
}

// Load reads a saved setup, which may be unfinished: see [Setup.Validate]. Its
// error names the file.
func Load(path string) (Setup, error) {
	file, err := os.Open(path)
	if err != nil {
		return Setup{}, err
	}
	defer func() { _ = file.Close() }() // It was only read.
	setup, err := readSetup(file)
	if err != nil {
		return Setup{}, fmt.Errorf("%s: %w", path, err)
	}
	return setup, nil
}

func readSetup(r io.Reader) (Setup, error) {
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(r, maxSavedSize), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return Setup{}, err
	}
	var head struct{ Version int }
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return Setup{}, fmt.Errorf("it is not a saved setup: %w", err)
	case head.Version < 1:
		return Setup{}, errors.New("it is not a saved setup: it has no version")
	case head.Version > savedVersion:
		return Setup{}, fmt.Errorf("it has version %d, and this tracefin knows only %d", head.Version, savedVersion)
	}
	var saved savedSetup
	decoder := json.NewDecoder(bytes.NewReader(data))
	// A misspelt key would otherwise record something else than was meant.
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&saved); err != nil {
		return Setup{}, fmt.Errorf("it is not a saved setup: %w", err)
	}
	if saved.Version == 1 {
		saved.OnlyCommand = len(saved.Command) > 0 && !saved.AllTasks
	}
	return saved.Setup, nil
}

// Save replaces a file with a setup, in one step.
func Save(path string, setup Setup) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false) // Filters are full of < and &.
	err := encoder.Encode(savedSetup{Version: savedVersion, Setup: setup})
	if err == nil {
		err = maybe.WriteFile(path, data.Bytes(), 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot save the setup as %s: %w", path, err)
	}
	return nil
}

// Shelf is a folder of setups, which go by name. The empty one keeps nothing.
type Shelf string

// UserShelf returns the current user's.
func UserShelf() Shelf {
	folder, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return Shelf(filepath.Join(folder, "tracefin", "setups"))
}

// List returns the names, sorted.
func (s Shelf) List() (names []string, err error) {
	entries, err := os.ReadDir(string(s))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if name, found := strings.CutSuffix(entry.Name(), savedEnding); found && !entry.IsDir() && isSetupName(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, err
}

// Load reads the setup of a name.
func (s Shelf) Load(name string) (Setup, error) {
	path, err := s.path(name)
	if err != nil {
		return Setup{}, err
	}
	return Load(path)
}

// Save keeps a setup, in place of any other of that name.
func (s Shelf) Save(name string, setup Setup) error {
	path, err := s.path(name)
	if err == nil {
		err = os.MkdirAll(string(s), 0o700)
	}
	if err != nil {
		return err
	}
	return Save(path, setup)
}

func (s Shelf) path(name string) (string, error) {
	if s == "" {
		return "", errors.New("there is no folder for saved setups: set HOME or XDG_CONFIG_HOME")
	}
	if !isSetupName(name) {
		return "", fmt.Errorf("%q cannot name a setup: use one line with no slash, and no dot at its start", name)
	}
	return filepath.Join(string(s), name+savedEnding), nil
}

func isSetupName(name string) bool {
	return name != "" && name[0] != '.' && !strings.ContainsAny(name, `/\`) && oneLine("name", name) == nil
}
