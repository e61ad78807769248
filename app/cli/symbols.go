package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/loader/symbols"
	"github.com/tracefin/tracefin/stream"
)

// checkSymbols refuses a path of --symbols that cannot be used, whatever the trace.
func (s *session) checkSymbols() error {
	for _, path := range s.symbols {
		if err := symbols.Check(path); err != nil {
			return usageError{fmt.Errorf("--symbols: %w", err)}
		}
	}
	return nil
}

// searchSymbols gives some streams the paths of the flag, and then those of the settings.
func (s *session) searchSymbols(streams []*stream.Stream, saved settings.Settings) error {
	streams = slices.DeleteFunc(slices.Clone(streams), func(one *stream.Stream) bool { return one.Symbols == nil })
	if err := s.checkSymbols(); err != nil || len(streams) == 0 {
		return err
	}
	paths := slices.Clone(s.symbols)
	for _, path := range saved.Symbols {
		if err := symbols.Check(path); err != nil {
			s.warn("a symbol path in the settings is passed over: " + err.Error())
		} else {
			paths = append(paths, path)
		}
	}
	for _, one := range streams {
		if err := one.Symbols.Search(paths); err != nil {
			return err
		}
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
