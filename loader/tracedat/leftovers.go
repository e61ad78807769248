package tracedat

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/loader/tracedat/internal/salvage"
)

// WithLeftovers returns a file of some leftovers, whose formats are f's. The symbols and
// task names are too, unless f is a recording of its own, which may be from another boot.
func (f *File) WithLeftovers(all []container.Leftover) (*File, error) {
	made := &File{File: &container.File{Metadata: f.Metadata, Data: f.Data, Order: f.Order}}
	if slices.ContainsFunc(f.Buffers, func(b container.Buffer) bool { return !b.IsLost && len(b.CPUs) > 0 }) {
		made.Kallsyms, made.Cmdlines, made.Processes, made.Mappings = nil, nil, nil, nil
	}
	all = slices.SortedFunc(slices.Values(all), func(a, b container.Leftover) int {
		return cmp.Or(cmp.Compare(a.Instance, b.Instance), cmp.Compare(a.CPU, b.CPU))
	})
	isRead := false
	for len(all) > 0 {
		b, largest := container.Buffer{Name: all[0].Instance}, all[0].Data
		for ; len(all) > 0 && all[0].Instance == b.Name; all = all[1:] {
			b.CPUs = append(b.CPUs, container.CPUData{Number: all[0].CPU, Extent: container.Extent{Offset: 0, Size: all[0].Data.Size()}, Apart: &all[0]})
			if made.CPUs = max(made.CPUs, all[0].CPU+1); all[0].Data.Size() > largest.Size() {
				largest = all[0].Data
			}
		}
		size, hasEvents := salvage.PageSizeOf(made.File, largest)
		b.PageSize, b.IsLost, isRead = size, true, isRead || hasEvents
		if err := made.AddBuffer(b); err != nil {
			return nil, err
		}
	}
	if !isRead {
		return nil, errors.New("it is from another kind of machine")
	}
	return made, nil
}

// StartsWithPage reports whether a file may be a [Leftover] of any machine.
func StartsWithPage(data *io.SectionReader) bool { return salvage.LooksLikePages(data) }
