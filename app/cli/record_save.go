package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/tracefin/tracefin/app/internal/atomicfile"
	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/live"
)

// reserveJournal makes an empty file beside the output, and so learns before
// anything is recorded whether that can be written.
func reserveJournal(out string) (path string, err error) {
	if info, err := os.Stat(out); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("cannot write %s: it is not a plain file", out)
	} else if err == nil {
		if err := touch(out, os.O_WRONLY); err != nil {
			return "", fmt.Errorf("cannot write %s: %w", out, err)
		}
	}
	// An older journal may be all that is left of another recording.
	path = out + ".journal"
	for n := 2; ; n++ {
		if err = touch(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL); !errors.Is(err, fs.ErrExist) {
			break
		}
		path = fmt.Sprintf("%s.%d.journal", out, n)
	}
	if err != nil {
		return "", fmt.Errorf("cannot write %s: %w", out, err)
	}
	return path, nil
}

// touch opens a file and closes it. Its error is the bare cause.
func touch(path string, flags int) error {
	file, err := os.OpenFile(path, flags, 0o666)
	if err != nil {
		return errors.Unwrap(err)
	}
	return file.Close()
}

// keepRecording saves a capture that has ended. After any failure the output is
// left as it was, and the journal stays. awaitReaders returns once nothing else reads the journal.
func (s *session) keepRecording(ctx context.Context, c *live.Capture, journal, out string, awaitReaders func()) error {
	err := c.Err()
	if err != nil && c.Status() == (capture.Status{}) {
		// Tracing never came on, so there is nothing to keep.
		return errors.Join(err, c.Close(), os.Remove(journal))
	} else if err == nil {
		err = atomicfile.Stream(out, 0o666, func(w atomicfile.Writer) error { return c.Save(ctx, w) })
	}
	if awaitReaders(); err != nil {
		return explained{err, []string{
			fmt.Sprintf("%s is not written. What was recorded is in %s, which every command opens. To convert it:", out, journal),
			fmt.Sprintf("tracefin export --format dat -o %s -- %s", capture.Quote(out), capture.Quote(journal)),
		}}
	}
	s.warn(out + ": " + c.Status().Summary())
	return errors.Join(c.Close(), os.Remove(journal))
}

// unusedOutput returns a name that no file has, since nobody has asked for one to be replaced.
func unusedOutput() string {
	out := "trace.dat"
	for n := 2; ; n++ {
		if _, err := os.Lstat(out); err != nil {
			return out
		}
		out = fmt.Sprintf("trace.%d.dat", n)
	}
}
