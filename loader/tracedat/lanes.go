package tracedat

import (
	"cmp"
	"context"
	"slices"
)

// lane is one CPU of one buffer.
type lane struct {
	*cpuData
	buffer *buffer
}

// end is where the lane's data ends, by what is said of it and what follows it.
func (l lane) end() int64 { return l.offset + int64(min(uint64(l.size), uint64(l.bound-l.offset))) }

// landmarkFrom returns the first header at or after an offset, or the end of the file.
func (f *File) landmarkFrom(offset int64) int64 {
	if i, _ := slices.BinarySearch(f.landmarks, offset); i < len(f.landmarks) {
		return min(f.landmarks[i], f.data.Size())
	}
	return f.data.Size()
}

// separateLanes gives each lane a bound, so that no byte is read for two. It returns
// those that have data in the file, in its order.
func (f *File) separateLanes() (kept []lane) {
	slices.Sort(f.landmarks)
	var all []lane
	for i := range f.buffers {
		for j := range f.buffers[i].cpus {
			if cpu := &f.buffers[i].cpus[j]; cpu.apart == nil {
				all = append(all, lane{cpu, &f.buffers[i]})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b lane) int { return cmp.Compare(a.offset, b.offset) })
	for _, l := range all {
		if l.isDisplaced = l.offset < l.buffer.start || l.offset >= f.data.Size(); l.isDisplaced {
			continue
		}
		if len(kept) > 0 {
			// Of two that overlap, the second is believed if it starts on a page of the first.
			before := kept[len(kept)-1]
			distance, unit := l.offset-before.offset, int64(f.alignment(before.buffer))
			if l.isDisplaced = l.offset < before.end() && (distance == 0 || distance%unit != 0); l.isDisplaced {
				continue
			}
			before.bound = min(before.bound, l.offset)
		}
		l.bound, kept = f.landmarkFrom(l.offset), append(kept, l)
	}
	return kept
}

// alignment is what a buffer's CPUs start on multiples of.
func (f *File) alignment(b *buffer) int { return max(min(f.PageSize, b.pageSize), minPageSize) }

// claimData makes sure that each buffer's data belongs to one lane, and scans for
// lanes in any that none has. In an intact file that is only padding.
func (m *streamMaker) claimData(ctx context.Context) {
	f := m.file
	lanes := f.separateLanes()
	var scans []*scanner
	for i := range f.buffers {
		b := &f.buffers[i]
		if b.start == 0 || b.text != nil {
			continue
		}
		s := &scanner{streamMaker: m, buffer: b}
		at, end := b.start, f.landmarkFrom(b.start)
		first, _ := slices.BinarySearchFunc(lanes, at, func(l lane, at int64) int { return cmp.Compare(l.offset, at) })
		var before *cpuData
		for _, l := range lanes[first:] {
			if l.offset >= end {
				break
			}
			s.scan(ctx, extent{at, l.offset - at}, before)
			if at, before = l.end(), nil; l.buffer == b {
				before = l.cpuData
			}
		}
		if s.scan(ctx, extent{at, end - at}, before); len(s.found) > 0 {
			scans = append(scans, s)
		}
	}
	for _, s := range scans {
		s.adopt()
	}
	f.buffers = slices.DeleteFunc(f.buffers, func(b buffer) bool { return b.isLost && b.text == nil && len(b.cpus) == 0 })
	if len(scans) > 0 {
		f.separateLanes()
	}
}
