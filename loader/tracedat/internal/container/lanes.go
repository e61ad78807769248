package container

import (
	"cmp"
	"slices"
)

// Lane is one CPU of one buffer.
type Lane struct {
	*CPUData
	Buffer *Buffer
}

// End is where the lane's data ends, by what is said of it and what follows it.
func (l Lane) End() int64 { return l.Offset + int64(min(uint64(l.Size), uint64(l.Bound-l.Offset))) }

// LandmarkFrom returns the first header at or after an offset, or the end of the file.
func (f *File) LandmarkFrom(offset int64) int64 {
	if i, _ := slices.BinarySearch(f.Landmarks, offset); i < len(f.Landmarks) {
		return min(f.Landmarks[i], f.Data.Size())
	}
	return f.Data.Size()
}

// SeparateLanes gives each lane a bound, so that no byte is read for two. It returns
// those that have data in the file, in its order.
func (f *File) SeparateLanes() (kept []Lane) {
	slices.Sort(f.Landmarks)
	var all []Lane
	for i := range f.Buffers {
		for j := range f.Buffers[i].CPUs {
			if cpu := &f.Buffers[i].CPUs[j]; cpu.Apart == nil {
				all = append(all, Lane{cpu, &f.Buffers[i]})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Lane) int { return cmp.Compare(a.Offset, b.Offset) })
	for _, l := range all {
		if l.IsDisplaced = l.Offset < l.Buffer.Start || l.Offset >= f.Data.Size(); l.IsDisplaced {
			continue
		}
		if len(kept) > 0 {
			// Of two that overlap, the second is believed if it starts on a page of the first.
			before := kept[len(kept)-1]
			distance, unit := l.Offset-before.Offset, int64(f.Alignment(before.Buffer))
			if l.IsDisplaced = l.Offset < before.End() && (distance == 0 || distance%unit != 0); l.IsDisplaced {
				continue
			}
			before.Bound = min(before.Bound, l.Offset)
		}
		l.Bound, kept = f.LandmarkFrom(l.Offset), append(kept, l)
	}
	return kept
}

// Alignment is what a buffer's CPUs start on multiples of.
func (f *File) Alignment(b *Buffer) int { return max(min(f.PageSize, b.PageSize), MinPageSize) }
