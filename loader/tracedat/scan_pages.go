package tracedat

import (
	"bufio"
	"context"
	"fmt"
	"io"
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
	extent
	first, last uint64
	events, cpu int
	isSparse    bool
}

// add starts a run where time steps back, where the events tell of another CPU, or
// where the statistics' count is reached.
func (p *pageSplitter) add(page scannedPage) {
	start := page.offset
	splits := len(p.runs) == 0
	if !splits {
		current := &p.runs[len(p.runs)-1]
		isTold := page.cpu != noCPU && current.cpu != noCPU
		isComplete := len(p.runs) <= len(p.expected) && p.events == p.expected[len(p.runs)-1]
		switch {
		case isTold && page.cpu == current.cpu:
		case page.first < p.last || isComplete:
			splits = true
		case isTold:
			// A CPU's last page is seldom full.
			if splits = true; p.afterSparse != 0 {
				start, current.size = p.afterSparse, p.afterSparse-current.offset
			}
		}
	}
	if splits {
		p.runs, p.events, p.afterSparse = append(p.runs, run{extent{start, 0}, noCPU}), 0, 0
	}
	current := &p.runs[len(p.runs)-1]
	current.size, p.last = page.end()-current.offset, page.last
	if p.events += int64(page.events); page.cpu != noCPU {
		current.cpu, p.afterSparse = page.cpu, 0
	}
	if page.isSparse {
		p.afterSparse = page.end()
	}
}

// pageRuns finds each CPU's pages. Those that carry on from the CPU before the gap
// are added to it.
func (s *scanner) pageRuns(ctx context.Context, gap extent, before *cpuData, expected []int64) []run {
	size, p := int64(s.pageSize()), pageSplitter{expected: expected}
	at := gap.offset
	if before != nil {
		at = before.offset + (before.size-1)/size*size
		p.runs, p.expected = []run{{before.extent, before.number}}, append([]int64{-1}, expected[:min(len(expected), 1<<12)]...)
	}
	pages := bufio.NewReaderSize(io.NewSectionReader(s.file.data, at, gap.end()-at), int(min(gap.end()-at, sampleSize)))
	for data := make([]byte, min(size, gap.end()-at)); at < gap.end() && len(p.runs) <= maxLanes && ctx.Err() == nil; at += size {
		n, _ := io.ReadFull(pages, data)
		// Any bytes may pass for the start of a page, so that needs an event with a format.
		if !s.holdsEvents(data[:n], int(size)) || int64(n) < size && !s.events.knows(data, s.page.Records[0]) {
			// The start of a page, too short to tell whose, is where the cut is.
			if last := len(p.runs) - 1; s.buffer.isCut && int64(n) < size && last >= 0 && p.runs[last].end() == at {
				p.runs[last].size += int64(min(n, s.layout.DataOffset))
			}
			continue
		}
		first, last := s.page.Records[0], s.page.Records[len(s.page.Records)-1]
		p.add(scannedPage{
			extent: extent{at, int64(n)}, first: first.Time, last: last.Time, events: len(s.page.Records),
			cpu: s.events.cpuOf(data, s.page.Records), isSparse: int64(last.Offset+last.Size) < size*7/8,
		})
	}
	if before == nil {
		return p.runs
	}
	if grown := p.runs[0].size; grown > before.size {
		s.file.damage.Note(fmt.Errorf("stream %s, CPU %d: the pages at byte %d take %d bytes, not the stated %d",
			s.buffer.label(), before.number, before.offset, grown, before.size))
		before.size = grown
	}
	return p.runs[1:]
}
