package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/app/internal/symbolpaths"
	"github.com/tracefin/tracefin/stream"
)

// checkSymbols refuses a path of --symbols that cannot be used, whatever the trace.
func (s *session) checkSymbols() error {
	for _, path := range s.symbols {
		if err := symbolpaths.Check([]string{path}); err != nil {
			return usageError{fmt.Errorf("--symbols: %w", err)}
		}
	}
	return nil
}

// searchSymbols gives some streams the paths of the flag, and then those of the settings.
func (s *session) searchSymbols(streams []*stream.Stream, saved settings.Settings) error {
	if err := s.checkSymbols(); err != nil {
		return err
	}
	for _, note := range symbolpaths.Search(streams, slices.Concat(s.symbols, saved.Symbols)) {
		s.warn(note)
	}
	return nil
}

// warnOfSymbols names the files whose symbols were wanted and not found.
func (s *session) warnOfSymbols(streams []*stream.Stream) {
	const maxNamed = 20
	var missing []string
	for _, one := range streams {
		if one.Symbols != nil {
			missing = append(missing, one.Symbols.Missing()...)
		}
	}
	slices.Sort(missing)
	if missing = slices.Compact(missing); len(missing) > maxNamed {
		missing = append(missing[:maxNamed], fmt.Sprintf("and %d more", len(missing)-maxNamed))
	}
	if len(missing) > 0 {
		s.warn("no symbols for " + strings.Join(missing, ", ") + "; give a sysroot, a folder or a file with --symbols")
	}
}
