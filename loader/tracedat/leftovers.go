package tracedat

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/tracefin/tracefin/loader/ringbuf"
)

// Leftover is a file of one CPU's pages, which trace-cmd record keeps until it has
// written the trace.dat.
type Leftover struct {
	// Name is for messages. Instance is empty for the top buffer.
	Name, Instance string
	CPU            int
	Data           *io.SectionReader
}

// StartsWithPage reports whether a file may be a [Leftover] of any machine.
func StartsWithPage(data *io.SectionReader) bool {
	start := (&File{data: data}).sample(0, min(data.Size(), maxPageSize))
	var page ringbuf.Page
	for _, bigEndian := range []bool{false, true} {
		for _, longSize := range []int{8, 4} {
			layout := ringbuf.Layout{BigEndian: bigEndian, LongSize: longSize, DataOffset: 8 + longSize}
			if _ = layout.DecodeStart(start, maxPageSize, &page); len(page.Records) > 0 {
				return true
			}
		}
	}
	return false
}

// WithLeftovers returns a file of some leftovers, whose formats and symbols are f's.
// The task names are too, unless f is a recording of its own.
func (f *File) WithLeftovers(all []Leftover) (*File, error) {
	made := &File{Metadata: f.Metadata, data: f.data, order: f.order}
	if slices.ContainsFunc(f.buffers, func(b buffer) bool { return !b.isLost && len(b.cpus) > 0 }) {
		made.Cmdlines = nil
	}
	all = slices.SortedFunc(slices.Values(all), func(a, b Leftover) int {
		return cmp.Or(cmp.Compare(a.Instance, b.Instance), cmp.Compare(a.CPU, b.CPU))
	})
	layout, _ := f.PageLayout()
	s, isRead := &scanner{streamMaker: &streamMaker{file: made, layout: layout}}, false
	for len(all) > 0 {
		b, largest := buffer{name: all[0].Instance}, all[0].Data
		for ; len(all) > 0 && all[0].Instance == b.name; all = all[1:] {
			b.cpus = append(b.cpus, cpuData{number: all[0].CPU, extent: extent{0, all[0].Data.Size()}, apart: &all[0]})
			if made.CPUs = max(made.CPUs, all[0].CPU+1); all[0].Data.Size() > largest.Size() {
				largest = all[0].Data
			}
		}
		sample := (&File{data: largest}).sample(0, largest.Size())
		b.pageSize, b.isLost = s.guessPageSize(sample), true
		for page := range slices.Chunk(sample, b.pageSize) {
			isRead = isRead || s.holdsEvents(page, b.pageSize)
		}
		if err := made.addBuffer(b); err != nil {
			return nil, err
		}
	}
	if !isRead {
		return nil, errors.New("it is from another kind of machine")
	}
	return made, nil
}
