package cli

import (
	"context"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/tracefin/tracefin/stream"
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

// index indexes a view, showing how far it is.
func (s *session) index(ctx context.Context, view *stream.View) error {
	progress := s.startProgress("indexing")
	defer progress.finish()
	done := make(chan error)
	go func() {
		if analysis := s.analysis[view]; analysis != nil && analysis.Cache != nil {
			analysis.Cache.RestoreIndex(ctx, view)
		}
		done <- view.Index(ctx)
	}()
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			return err
		case <-ticker.C:
			progress.set(view.Progress())
		}
	}
}
