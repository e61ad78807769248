package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/internal/budget"
	"github.com/tracefin/tracefin/internal/readmeter"
	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
)

// withView opens the files for use, and afterwards names whatever damage was met.
func (s *session) withView(ctx context.Context, files []string, use func(*stream.View) error) error {
	return s.withTrace(ctx, files, func(_ *loader.Trace, view *stream.View) error { return use(view) })
}

// withTrace is withView for a use that needs the files themselves.
func (s *session) withTrace(ctx context.Context, files []string, use func(*loader.Trace, *stream.View) error) (err error) {
	options := stream.Options{Memory: s.budget().Apply()}
	trace, err := s.open(ctx, files)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, trace.Close()) }()
	told := trace.Notes()
	for _, note := range told {
		s.warn(note)
	}
	view := stream.NewView(trace.Streams(), options)
	if err := use(trace, view); err != nil {
		return err
	}
	for _, note := range trace.Notes() { // A file may have been replaced meanwhile.
		if !slices.Contains(told, note) {
			s.warn(note)
		}
	}
	damage := slices.Concat(trace.Damage(), view.Damage())
	for _, fault := range damage {
		s.warn(fault.Error())
	}
	if len(damage) > 0 {
		return errDamaged
	}
	return nil
}

// open opens files, showing how far it is.
func (s *session) open(ctx context.Context, files []string) (*loader.Trace, error) {
	metered, meter := readmeter.With(ctx)
	progress := s.startProgress("reading")
	defer progress.finish()
	var trace *loader.Trace
	done := make(chan error)
	go func() {
		var err error
		trace, err = loader.Open(metered, files...)
		done <- err
	}()
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			return trace, err
		case <-ticker.C:
			if share, known := meter.Share(); known {
				progress.set(share)
			}
		}
	}
}

// budget returns the flag's value, or else the user's setting.
func (s *session) budget() budget.Bytes {
	if s.memory != 0 {
		return s.memory
	}
	saved, err := settings.UserFile().Load()
	if err != nil {
		s.warn(err.Error())
	}
	return saved.Memory
}

func (s *session) warnOfClocks(view *stream.View) {
	if warning := describe.ClockWarning(view.Streams()); warning != "" {
		s.warn(warning)
	}
}
