// Package symbolpaths tells streams where the user keeps symbols.
package symbolpaths

import (
	"errors"
	"slices"

	"github.com/tracefin/tracefin/loader/symbols"
	"github.com/tracefin/tracefin/stream"
)

// Check returns why some paths cannot be searched, or nil.
func Check(paths []string) error {
	var faults []error
	for _, path := range paths {
		faults = append(faults, symbols.Check(path))
	}
	return errors.Join(faults...)
}

// Search gives some streams those paths that can be used, before anything is analysed. It returns
// a sentence for each of the others, since a saved path may be gone.
func Search(streams []*stream.Stream, paths []string) (notes []string) {
	streams = slices.DeleteFunc(slices.Clone(streams), func(s *stream.Stream) bool { return s.Symbols == nil })
	if len(streams) == 0 {
		return nil
	}
	passedOver := func(err error) bool {
		if err != nil {
			notes = append(notes, "A path for symbols is passed over: "+err.Error()+".")
		}
		return err != nil
	}
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return passedOver(symbols.Check(path)) })
	for _, s := range streams {
		passedOver(s.Symbols.Search(paths))
	}
	return notes
}
