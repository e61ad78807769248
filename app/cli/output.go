package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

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

// writeOutput calls a function that writes a file, or standard output for "-", and
// keeps a signal from ending the program halfway.
func writeOutput(ctx context.Context, path string, write func(context.Context) error) error {
	if path == "-" {
		// Unlike lines of text, half a file is of no use, so a closed pipe is an error to tell of.
		closed := make(chan os.Signal, 1)
		signal.Notify(closed, syscall.SIGPIPE)
		defer signal.Stop(closed)
		return write(ctx)
	}
	// The first signal lets the unfinished file be removed, and a second one kills.
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // As it is under nohup.
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, signals...)
	defer stop()
	context.AfterFunc(ctx, stop)
	err := write(ctx)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("interrupted: %s is not written", path)
	}
	return err
}

func (s *session) write(data []byte) error {
	_, err := s.Write(data)
	return err
}

// outputError is a failure to write to standard output.
type outputError struct{ error }

// Write writes to standard output, and says so in an error.
func (s *session) Write(data []byte) (int, error) {
	n, err := s.Stdout.Write(data)
	if err != nil {
		// A file's error would name /dev/stdout, whatever that leads to.
		return n, outputError{fmt.Errorf("cannot write the output: %w", cmp.Or(errors.Unwrap(err), err))}
	}
	return n, nil
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// isFile reports whether w is neither a terminal nor a pipe.
func isFile(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok || isTerminal(w) {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0
}
