package tracedat

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/loader/ringbuf"
)

// scanner finds the CPUs in the parts of one buffer that nothing describes.
type scanner struct {
	*streamMaker
	buffer *buffer
	found  []cpuData
	page   ringbuf.Page
	// numbering is made when there is something to number.
	numbering *numbering
}

// run is data that seems to be one CPU's.
type run struct {
	extent
	// cpu is the number that its events tell, or noCPU.
	cpu int
}

const noCPU = -1

// scan looks through a gap, which may follow one of the buffer's CPUs.
func (s *scanner) scan(ctx context.Context, gap extent, before *cpuData) {
	start, found := s.firstData(ctx, gap)
	if !found {
		return
	}
	if s.numbering == nil {
		s.numbering = s.newNumbering()
	}
	previous := noCPU
	if before != nil {
		previous = before.number
	}
	var runs []run
	if s.buffer.chunked {
		runs = s.chunkRuns(ctx, extent{start, gap.end() - start})
	} else {
		if s.buffer.isLost {
			s.buffer.pageSize = s.guessPageSize(s.file.sample(start, gap.end()))
		}
		runs = s.pageRuns(ctx, extent{start, gap.end() - start}, before, s.numbering.eventsAfter(previous))
	}
	if room := maxLanes - s.file.lanes; len(runs) > room {
		s.file.damage.Note(errTooManyLanes)
		runs = runs[:room]
	}
	s.file.lanes += len(runs)
	for i, number := range s.numbering.assign(runs, previous) {
		isCut := s.buffer.isCut && runs[i].end() == s.file.data.Size()
		s.found = append(s.found, cpuData{number: number, extent: runs[i].extent, isCut: isCut})
	}
}

// firstData skips the padding that aligns a CPU's data.
func (s *scanner) firstData(ctx context.Context, gap extent) (int64, bool) {
	f, unit := s.file, int64(s.file.alignment(s.buffer))
	var head [16]byte
	for at := (gap.offset + unit - 1) / unit * unit; at+int64(len(head)) <= gap.end() && ctx.Err() == nil; at += unit {
		if n, _ := f.data.ReadAt(head[:], at); n < len(head) {
			break
		}
		_, startsChunks := f.parseChunkHead(head[chunkCountSize:])
		// What precedes a chunk amid others is no count.
		startsChunks = startsChunks && f.order.Uint32(head[:]) < 1<<26
		if startsChunks || !s.buffer.chunked && head != [len(head)]byte{} {
			s.buffer.chunked = s.buffer.chunked || startsChunks && s.buffer.isLost
			return at, true
		}
	}
	return 0, false
}

// chunkRuns finds each CPU's count and chunks. The gap starts with the first's.
func (s *scanner) chunkRuns(ctx context.Context, gap extent) (runs []run) {
	f := s.file
	for at, found := gap.offset, true; found && len(runs) <= maxLanes; {
		walk := f.walkChunks(cpuData{extent: extent{at, 0}, bound: gap.end()})
		for walk.isSound && ctx.Err() == nil {
			walk.moveTo(walk.at + walk.head.length())
		}
		runs = append(runs, run{extent{at, walk.at - at}, noCPU})
		at, found = s.firstData(ctx, extent{walk.at, gap.end() - walk.at})
	}
	for i, r := range runs {
		sample := s.unpackStart(r.offset, gap.end())
		if i == 0 && s.buffer.isLost {
			s.buffer.pageSize = s.guessPageSize(sample)
		}
		for page := range slices.Chunk(sample, s.pageSize()) {
			if s.holdsEvents(page, s.pageSize()) && runs[i].cpu == noCPU {
				runs[i].cpu = s.events.cpuOf(page, s.page.Records)
			}
		}
	}
	return runs
}

// sampleSize holds two of the largest pages.
const sampleSize = 2 * maxPageSize

// unpackStart returns a CPU's first pages.
func (s *scanner) unpackStart(offset, end int64) (pages []byte) {
	walk := s.file.walkChunks(cpuData{extent: extent{offset, 0}, bound: end})
	for ; walk.isSound && len(pages) < sampleSize && walk.head.unpacked <= maxChunkRatio*walk.head.packed; walk.moveTo(walk.at + walk.head.length()) {
		var err error
		d := s.file.decoderAt(walk.at+chunkSizesSize, "")
		if pages, err = s.file.codec.unpack(pages, d.bytes(walk.head.packed), int(walk.head.unpacked)); err != nil {
			break
		}
	}
	return pages
}

func (f *File) sample(start, end int64) []byte {
	data := make([]byte, min(end-start, sampleSize))
	n, _ := f.data.ReadAt(data, start)
	return data[:n]
}

func (s *scanner) pageSize() int { return s.file.subBufferSize(*s.buffer) }

// holdsEvents decodes as much as is there of a page into s.page.
func (s *scanner) holdsEvents(page []byte, size int) bool {
	err := s.layout.DecodeStart(page, size, &s.page)
	return len(s.page.Records) > 0 && (err == nil || len(page) < size)
}

// guessPageSize returns the size that makes the most events of some pages, and of
// several the one that leaves the fewest pages without any. An instance's may be any
// power of two from the machine's up.
func (s *scanner) guessPageSize(sample []byte) int {
	best, mostEvents, fewestBad := s.file.PageSize, 0, 0
	for size := min(s.file.PageSize, 4096); size <= maxPageSize; size *= 2 {
		events, bad := 0, 0
		for page := range slices.Chunk(sample, size) {
			if s.holdsEvents(page, size) {
				events += len(s.page.Records)
			} else if len(page) == size {
				bad++
			}
		}
		if events > mostEvents || events == mostEvents && bad < fewestBad {
			best, mostEvents, fewestBad = size, events, bad
		}
	}
	return best
}

// adopt gives the buffer what was found, in place of what was wrongly described.
func (s *scanner) adopt() {
	b := s.buffer
	b.cpus = slices.DeleteFunc(b.cpus, func(cpu cpuData) bool { return cpu.isDisplaced && s.numbering.taken[cpu.number] })
	b.cpus, b.guessed = append(b.cpus, s.found...), s.numbering.guessed
	numbers := make([]int, len(s.found))
	for i, cpu := range s.found {
		numbers[i] = cpu.number
	}
	fault := fmt.Sprintf("stream %s: scanning from byte %d found %s", b.label(), s.found[0].offset, listCPUs(numbers))
	if len(b.guessed) > 0 {
		fault += "; the numbering of " + listCPUs(b.guessed) + " is a guess"
	}
	s.file.damage.Note(errors.New(fault))
}
