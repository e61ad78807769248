package workspace

import (
	"slices"

	"github.com/tracefin/tracefin/model"
)

// Apart returns the times of the first shown file, and whether there are others and none overlaps it.
func (w *Workspace) Apart() (first model.Span, apart bool) {
	var files []int
	spans := map[int]model.Span{}
	for _, e := range w.Shown() {
		if extent := w.Whole(e).Extent(); !extent.Empty() {
			if known, seen := spans[e.File]; seen {
				extent = extent.Union(known)
			} else {
				files = append(files, e.File)
			}
			spans[e.File] = extent
		}
	}
	if len(files) < 2 {
		return first, false
	}
	first = spans[files[0]]
	return first, !slices.ContainsFunc(files[1:], func(file int) bool { return spans[file].Overlaps(first) })
}

// AlignFiles moves each shown file, with all its streams, so that it starts when the top one does.
func (w *Workspace) AlignFiles() {
	starts, top := map[int]model.Time{}, model.MaxTime
	for _, e := range w.Shown() {
		if extent := w.Whole(e).Extent(); !extent.Empty() {
			if start, seen := starts[e.File]; !seen || extent.First < start {
				starts[e.File] = extent.First
			}
		}
	}
	for _, e := range w.Shown() {
		if start, has := starts[e.File]; has && top == model.MaxTime {
			top = start
		}
	}
	for _, e := range w.Entries {
		if start, has := starts[e.File]; has {
			w.SetOffset(e, e.Offset.Add(top.Add(-start)))
		}
	}
	w.view = nil
}
