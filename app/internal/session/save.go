package session

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/tracefin/tracefin/app/internal/atomicfile"
	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/internal/regularfile"
)

// Save writes a session file atomically, with the traces' paths relative to it.
// It refuses to replace one of the traces.
func Save(path string, s Session) error {
	if err := save(path, s); err != nil {
		return fmt.Errorf("cannot save the session as %s: %w", path, cause(err))
	}
	return nil
}

func save(path string, s Session) error {
	switch {
	case path == "":
		return errors.New("the file has no name")
	case len(s.Files) == 0:
		return errors.New("no trace file is open")
	case atomicfile.IsOneOf(path, s.Files):
		return errors.New("that would replace one of its traces")
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return regularfile.ErrSpecial
	}
	mode := fs.FileMode(0o666)
	if path == LastPath() {
		mode = 0o600
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
	}
	at, err := placeOf(path)
	if err != nil {
		return err
	}
	text, err := encode(at, s)
	if err != nil {
		return err
	}
	return errors.Unwrap(atomicfile.Write(at.file, text, mode)) // Save names the file.
}

func encode(at place, s Session) ([]byte, error) {
	saved := document{header: header{documentType, version}, State: s.State}
	for _, trace := range s.Files {
		to := reference{Path: filepath.ToSlash(at.relative(trace))}
		if !utf8.ValidString(to.Path) {
			to.PathBytes = []byte(to.Path)
		}
		// A trace that is gone does not stop the arrangement from being kept.
		to.fingerprint, _ = fingerprintOf(trace)
		saved.Files = append(saved.Files, to)
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	// Filters are full of &, < and >.
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(saved); err != nil {
		return nil, err
	}
	safe := escape.Marshalled(nil, text.Bytes())
	if len(safe) > maxFileSize {
		return nil, errTooLarge
	}
	return safe, checkShape(safe)
}
