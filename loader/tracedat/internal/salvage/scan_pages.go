package salvage

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
)

// pageSplitter cuts plain pages, in which nothing marks where one CPU's end, into runs.
type pageSplitter struct {
	runs []run
	// expected holds the events of each coming CPU, if the statistics tell.
	expected []int64

	events int64
	// last is the time of the run's latest event.
	last uint64
	// afterSparse is the end of the latest page that was not full, since one that told its CPU.
	afterSparse int64
}

// scannedPage is what the splitter needs of a page with events.
type scannedPage struct {
	container.Extent
	first, last uint64
	events, cpu int
	isSparse    bool
}

// add starts a run where time steps back, where the events tell of another CPU, or
// where the statistics' count is reached.
func (p *pageSplitter) add(page scannedPage) {
	start := page.Offset
	splits := len(p.runs) == 0
	if !splits {
		current := &p.runs[len(p.runs)-1]
		isTold := page.cpu != NoCPU && current.cpu != NoCPU
		isComplete := len(p.runs) <= len(p.expected) && p.events == p.expected[len(p.runs)-1]
		switch {
		case isTold && page.cpu == current.cpu:
		case page.first < p.last || isComplete:
			splits = true
		case isTold:
			// A CPU's last page is seldom full.
			if splits = true; p.afterSparse != 0 {
				start, current.Size = p.afterSparse, p.afterSparse-current.Offset
			}
		}
	}
	if splits {
		p.runs, p.events, p.afterSparse = append(p.runs, run{container.Extent{Offset: start, Size: 0}, NoCPU}), 0, 0
	}
	current := &p.runs[len(p.runs)-1]
	current.Size, p.last = page.End()-current.Offset, page.last
	if p.events += int64(page.events); page.cpu != NoCPU {
		current.cpu, p.afterSparse = page.cpu, 0
	}
	if page.isSparse {
		p.afterSparse = page.End()
	}
}

// pageRuns finds each CPU's pages. Those that carry on from the CPU before the gap
// are added to it.
func (s *scanner) pageRuns(ctx context.Context, gap container.Extent, before *container.CPUData, expected []int64) []run {
	size, p := int64(s.pageSize()), pageSplitter{expected: expected}
	at := gap.Offset
	if before != nil {
		at = before.Offset + (before.Size-1)/size*size
		p.runs, p.expected = []run{{before.Extent, before.Number}}, append([]int64{-1}, expected[:min(len(expected), 1<<12)]...)
	}
	pages := bufio.NewReaderSize(io.NewSectionReader(s.file.Data, at, gap.End()-at), int(min(gap.End()-at, sampleSize)))
	for data := make([]byte, min(size, gap.End()-at)); at < gap.End() && len(p.runs) <= container.MaxLanes && ctx.Err() == nil; at += size {
		n, _ := io.ReadFull(pages, data)
		// Any bytes may pass for the start of a page, so that needs an event with a format.
		if !s.holdsEvents(data[:n], int(size)) || int64(n) < size && !s.events.Knows(data, s.page.Records[0]) {
			// The start of a page, too short to tell whose, is where the cut is.
			if last := len(p.runs) - 1; s.buffer.IsCut && int64(n) < size && last >= 0 && p.runs[last].End() == at {
				p.runs[last].Size += int64(min(n, s.layout.DataOffset))
			}
			continue
		}
		first, last := s.page.Records[0], s.page.Records[len(s.page.Records)-1]
		p.add(scannedPage{
			Extent: container.Extent{Offset: at, Size: int64(n)}, first: first.Time, last: last.Time, events: len(s.page.Records),
			cpu: s.events.CPUOf(data, s.page.Records), isSparse: int64(last.Offset+last.Size) < size*7/8,
		})
	}
	if before == nil {
		return p.runs
	}
	if grown := p.runs[0].Size; grown > before.Size {
		s.file.Faults.Note(fmt.Errorf("stream %s, CPU %d: the pages at byte %d take %d bytes, not the stated %d",
			s.buffer.Label(), before.Number, before.Offset, grown, before.Size))
		before.Size = grown
	}
	return p.runs[1:]
}
