package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tracefin/tracefin/app/internal/cache"
	"github.com/tracefin/tracefin/app/internal/settings"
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
	saved := s.settings()
	options := stream.Options{Memory: cmp.Or(s.memory, saved.Memory).Apply()}
	trace, entry, err := s.open(ctx, s.cacheFolder(saved), files)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, trace.Close()) }()
	defer entry.Close()
	told := trace.Notes()
	for _, note := range told {
		s.warn(note)
	}
	if err := s.searchSymbols(trace.Streams(), saved); err != nil {
		return err
	}
	view := stream.NewView(trace.Streams(), options)
	analysis := s.analysisOf(view)
	// Cached tables need the index, and it costs least in the same pass.
	analysis.Cache, analysis.Index = entry, entry.IsActive()
	err = use(trace, view)
	// The answer is out, and after a mistyped name the next try is quick.
	if entry.Save(ctx, view, analysis); err != nil {
		return err
	}
	s.warnOfSymbols(trace.Streams())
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
func (s *session) open(ctx context.Context, folder cache.Folder, files []string) (*loader.Trace, *cache.Entry, error) {
	metered, meter := readmeter.With(ctx)
	progress := s.startProgress("reading")
	defer progress.finish()
	var (
		trace *loader.Trace
		entry *cache.Entry
	)
	done := make(chan error)
	go func() {
		var err error
		trace, entry, err = folder.Open(metered, files...)
		done <- err
	}()
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			return trace, entry, err
		case <-ticker.C:
			if share, known := meter.Share(); known {
				progress.set(share)
			}
		}
	}
}

// settings returns the user's, or the defaults and a warning.
func (s *session) settings() settings.Settings {
	saved, err := settings.UserFile().Load()
	if err != nil && s.memory == 0 {
		s.warn(err.Error())
	}
	return saved
}

func (s *session) cacheFolder(saved settings.Settings) cache.Folder {
	if s.noCache {
		return cache.Folder{}
	}
	return cache.UserFolder(int64(saved.CacheSize))
}

func (s *session) warnOfClocks(view *stream.View) {
	if warning := describe.ClockWarning(view.Streams()); warning != "" {
		s.warn(warning)
	}
}
