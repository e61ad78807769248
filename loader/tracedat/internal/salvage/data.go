// Package salvage finds what a damaged trace.dat no longer describes: formats,
// tables, sections, buffers and CPUs. Reading calls it where a header fails.
package salvage

import (
	"cmp"
	"context"
	"slices"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
)

// ClaimData makes sure that each buffer's data belongs to one lane, and scans for
// lanes in any that none has. In an intact file that is only padding.
func ClaimData(ctx context.Context, f *container.File, events Events) {
	m := &scanning{file: f, events: events, stats: f.StatsByBuffer()}
	m.layout, _ = f.PageLayout()
	lanes := f.SeparateLanes()
	var scans []*scanner
	for i := range f.Buffers {
		b := &f.Buffers[i]
		if b.Start == 0 || b.Text != nil {
			continue
		}
		s := &scanner{scanning: m, buffer: b}
		at, end := b.Start, f.LandmarkFrom(b.Start)
		first, _ := slices.BinarySearchFunc(lanes, at, func(l container.Lane, at int64) int { return cmp.Compare(l.Offset, at) })
		var before *container.CPUData
		for _, l := range lanes[first:] {
			if l.Offset >= end {
				break
			}
			s.scan(ctx, container.Extent{Offset: at, Size: l.Offset - at}, before)
			if at, before = l.End(), nil; l.Buffer == b {
				before = l.CPUData
			}
		}
		if s.scan(ctx, container.Extent{Offset: at, Size: end - at}, before); len(s.found) > 0 {
			scans = append(scans, s)
		}
	}
	for _, s := range scans {
		s.adopt()
	}
	f.Buffers = slices.DeleteFunc(f.Buffers, func(b container.Buffer) bool { return b.IsLost && b.Text == nil && len(b.CPUs) == 0 })
	if len(scans) > 0 {
		f.SeparateLanes()
	}
}

// Events is what scanning needs to know of the file's event formats.
type Events interface {
	// CPUOf returns the CPU that a page's events say they are on, or [NoCPU].
	CPUOf(page []byte, records []ringbuf.Record) int
	// Knows reports whether a record has a format.
	Knows(page []byte, record ringbuf.Record) bool
}

// scanning is what the scanners of one file share.
type scanning struct {
	file   *container.File
	layout ringbuf.Layout
	events Events
	stats  map[string]container.BufferStats
}
