package tracedat

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// pageSource is the [stream.Source] of one CPU's ring-buffer pages.
type pageSource struct {
	reader   container.BlockReader
	layout   ringbuf.Layout
	pageSize int
	clock    container.Clock
	events   *eventTable
	renames  renames
	// isWrapped, if set, reports whether the buffer's start was overwritten with no mark on a page.
	isWrapped func() bool
	// end reports why the last events are missing, if they are. That can turn out late in a
	// capture, when the blocks may no longer change, so the gap has a block of its own.
	end func() (model.GapReason, bool)
}

type pageScratch struct {
	compressed []byte
	page       ringbuf.Page
	withRoles  []uint32
}

var pageScratchPool = sync.Pool{New: func() any { return new(pageScratch) }}

var (
	errBlankPage     = errors.New("it is blank")
	errTimeAstray    = errors.New("its time is far beyond that of the pages around it")
	errTooManyEvents = limit.Over("its block", container.EventGrace, "tiny events")
)

func (s *pageSource) Blocks() int {
	if _, isMissing := s.end(); isMissing {
		return s.reader.Blocks() + 1
	}
	return s.reader.Blocks()
}

func (s *pageSource) Decode(block int, into *stream.Block) error {
	if block == s.reader.Blocks() {
		reason, _ := s.end()
		into.AddGap(reason)
		return nil
	}
	if block == 0 && s.isWrapped != nil && s.isWrapped() {
		into.AddGap(model.GapWrapped)
	}
	scratch, _ := pageScratchPool.Get().(*pageScratch)
	defer pageScratchPool.Put(scratch)
	var fault error
	into.Data, fault = s.reader.Read(block, into.Data, &scratch.compressed)
	missing := container.HolesOf(fault, len(into.Data))
	fail := func(start int, err error) {
		if into.AddHole(); fault == nil {
			fault = fmt.Errorf("the page %s: %w", s.reader.Describe(block, start), err)
		}
	}
	page, fill := &scratch.page, filler{eventTable: s.events, into: into, clock: &s.clock, withRoles: &scratch.withRoles}
	for start, events := 0, 0; start < len(into.Data); start += s.pageSize {
		end := min(start+s.pageSize, len(into.Data))
		for ; len(missing) > 0 && missing[0] <= start; missing = missing[1:] {
			into.AddHole()
		}
		err := s.layout.DecodeStart(into.Data[start:end], s.pageSize, page)
		if events += len(page.Records); events > max(container.EventGrace, end/container.LeastEventSize) {
			fail(start, errTooManyEvents)
			break
		}
		before := page.Time
		switch {
		case len(page.Records) > 0:
			if before = page.Records[0].Time; s.isAstray(block, into.Data, start, page.Records[len(page.Records)-1].Time) {
				fail(start, errTimeAstray)
				continue
			}
		case err != nil || page.Time != 0 || page.Lost:
		case end == len(into.Data) && block == s.reader.Blocks()-1:
			// It may be a recorder's padding, and so is no damage.
			into.AddGap(model.GapCutShort)
		default:
			// A crash leaves zeros where a file had grown and was not yet written.
			fail(start, errBlankPage)
		}
		if page.Lost {
			into.AddLoss(s.clock.Time(before), page.LostCount)
		}
		s.renames.report(&fill, start, page.Records)
		if fill.addPage(start, page.Records); err != nil {
			fail(start, err)
		}
	}
	if len(missing) > 0 {
		into.AddHole()
	}
	fill.nameLatestStarted()
	return fault
}

// isAstray reports whether a page ends long after the next begins, while its
// neighbours agree. A lane's rows never go back in time, so one such page would drag
// all the rest along with it.
func (s *pageSource) isAstray(block int, data []byte, start int, last uint64) bool {
	const farAhead = 1 << 34 // 17 s
	isFarPast := func(other uint64) bool { return other != 0 && last > other && last-other > farAhead }
	// Only a page that stands out within its block is worth reading another for.
	near := start + s.pageSize
	if near >= len(data) {
		near = max(start-s.pageSize, 0)
	}
	if !isFarPast(s.layout.Time(data[near:])) {
		return false
	}
	next := s.timeAt(block, data, start+s.pageSize)
	if !isFarPast(next) {
		return false
	}
	if previous := s.timeAt(block, data, start-s.pageSize); previous != 0 {
		return previous <= next
	}
	return isFarPast(s.timeAt(block, data, start+2*s.pageSize))
}

// timeAt returns the time of a page that may lie just outside a block's data, or 0.
func (s *pageSource) timeAt(block int, data []byte, start int) uint64 {
	var compressed []byte
	switch {
	case start < 0 && block > 0:
		data, _ = s.reader.Read(block-1, nil, &compressed)
		start += len(data)
	case start >= len(data) && block+1 < s.reader.Blocks():
		start -= len(data)
		data, _ = s.reader.Read(block+1, nil, &compressed)
	}
	if start < 0 || start >= len(data) {
		return 0
	}
	return s.layout.Time(data[start:])
}

// marksNoLoss reports whether no page tells of a loss. A buffer that was read while
// it was written can lose events anywhere. Only its first blocks are searched, since
// this delays the first picture.
func (s *pageSource) marksNoLoss() bool {
	const mostBlocks = 64
	var pages, compressed []byte
	var page ringbuf.Page
	for block := range min(s.reader.Blocks(), mostBlocks) {
		pages, _ = s.reader.Read(block, pages[:0], &compressed) // Decode reports the damage.
		for data := range slices.Chunk(pages, s.pageSize) {
			if _ = s.layout.DecodeStart(data, s.pageSize, &page); page.Lost {
				return false
			}
		}
	}
	return true
}
