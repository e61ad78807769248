package cli

import (
	"errors"
	"fmt"

	"github.com/tracefin/tracefin/app/internal/atomicfile"
)

// checkOutput refuses an output that is missing or would replace an input.
func checkOutput(path string, inputs []string) error {
	if path == "" {
		return errors.New("name the output with -o")
	}
	if atomicfile.IsOneOf(path, inputs) {
		return fmt.Errorf("-o %s would replace the trace itself", path)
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
	return atomicfile.Write(path, data, 0o666)
}
