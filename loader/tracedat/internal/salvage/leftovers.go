package salvage

import (
	"io"
	"slices"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
)

// LooksLikePages reports whether a file starts with a page of any machine.
func LooksLikePages(data *io.SectionReader) bool {
	start := sample(data, 0, min(data.Size(), container.MaxPageSize))
	var page ringbuf.Page
	for _, bigEndian := range []bool{false, true} {
		for _, longSize := range []int{8, 4} {
			layout := ringbuf.Layout{BigEndian: bigEndian, LongSize: longSize, DataOffset: 8 + longSize}
			if _ = layout.DecodeStart(start, container.MaxPageSize, &page); len(page.Records) > 0 {
				return true
			}
		}
	}
	return false
}

// PageSizeOf guesses the size of a file's pages, and reports whether they hold events of f's machine.
func PageSizeOf(f *container.File, data *io.SectionReader) (size int, hasEvents bool) {
	s := &scanner{scanning: &scanning{file: f}}
	s.layout, _ = f.PageLayout()
	pages := sample(data, 0, data.Size())
	size = s.guessPageSize(pages)
	for page := range slices.Chunk(pages, size) {
		hasEvents = hasEvents || s.holdsEvents(page, size)
	}
	return size, hasEvents
}
