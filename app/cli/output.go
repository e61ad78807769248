package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
)

// checkOutput refuses an output that is missing or would replace an input.
func checkOutput(path string, inputs []string) error {
	if path == "" {
		return errors.New("name the output with -o")
	}
	if output, err := os.Stat(path); err == nil {
		for _, name := range inputs {
			if input, err := os.Stat(name); err == nil && os.SameFile(input, output) {
				return fmt.Errorf("-o %s would replace the trace itself", path)
			}
		}
	}
	return nil
}

// writeOutput replaces a file in one step, so that a failure leaves the old one.
func (s *session) writeOutput(path string, data []byte) error {
	if path == "-" {
		if isTerminal(s.Stdout) {
			return usageError{errors.New("a picture cannot be written to a terminal: name a file with -o")}
		}
		return s.write(data)
	}
	write, target := maybe.WriteFile, path
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		// Renaming over a device or a pipe would put a file in its place.
		write = os.WriteFile
	} else if linked, err := filepath.EvalSymlinks(path); err == nil {
		target = linked
	}
	err := write(target, data, 0o666)
	if pathError := (*os.PathError)(nil); errors.As(err, &pathError) {
		err = pathError.Err // Its path is the temporary file's.
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
