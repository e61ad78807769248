package cli

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	progressInterval = 100 * time.Millisecond
	// progressDelay keeps a bar from flashing up for a job that is soon over.
	progressDelay = 400 * time.Millisecond
	progressSteps = 1000
)

// progress is a bar on standard error. The zero value shows nothing.
type progress struct {
	bar   *progressbar.ProgressBar
	start time.Time
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (s *session) startProgress(doing string) progress {
	if !isTerminal(s.Stderr) {
		return progress{}
	}
	return progress{start: time.Now(), bar: progressbar.NewOptions(progressSteps,
		progressbar.OptionSetWriter(s.Stderr), progressbar.OptionSetDescription(doing),
		progressbar.OptionThrottle(progressInterval), progressbar.OptionClearOnFinish())}
}

// A bar that cannot be drawn is no reason to stop the work, so its errors are dropped.
func (p progress) set(done float64) {
	if p.bar != nil && time.Since(p.start) > progressDelay {
		_ = p.bar.Set(int(done * progressSteps))
	}
}

func (p progress) finish() {
	if p.bar != nil && p.bar.IsStarted() {
		_ = p.bar.Finish()
	}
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
