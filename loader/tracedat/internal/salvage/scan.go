package salvage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
)

// scanner finds the CPUs in the parts of one buffer that nothing describes.
type scanner struct {
	*scanning
	buffer *container.Buffer
	found  []container.CPUData
	page   ringbuf.Page
	// numbering is made when there is something to number.
	numbering *numbering
}

// run is data that seems to be one CPU's.
type run struct {
	container.Extent
	// cpu is the number that its events tell, or NoCPU.
	cpu int
}

// NoCPU stands for a number that the events do not tell.
const NoCPU = -1

// scan looks through a gap, which may follow one of the buffer's CPUs.
func (s *scanner) scan(ctx context.Context, gap container.Extent, before *container.CPUData) {
	start, found := s.firstData(ctx, gap)
	if !found {
		return
	}
	if s.numbering == nil {
		s.numbering = s.newNumbering()
	}
	previous := NoCPU
	if before != nil {
		previous = before.Number
	}
	var runs []run
	if s.buffer.Chunked {
		runs = s.chunkRuns(ctx, container.Extent{Offset: start, Size: gap.End() - start})
	} else {
		if s.buffer.IsLost {
			s.buffer.PageSize = s.guessPageSize(sample(s.file.Data, start, gap.End()))
		}
		runs = s.pageRuns(ctx, container.Extent{Offset: start, Size: gap.End() - start}, before, s.numbering.eventsAfter(previous))
	}
	if room := container.MaxLanes - s.file.Lanes; len(runs) > room {
		s.file.Faults.Note(container.ErrTooManyLanes)
		runs = runs[:room]
	}
	s.file.Lanes += len(runs)
	for i, number := range s.numbering.assign(runs, previous) {
		isCut := s.buffer.IsCut && runs[i].End() == s.file.Data.Size()
		s.found = append(s.found, container.CPUData{Number: number, Extent: runs[i].Extent, IsCut: isCut})
	}
}

// firstData skips the padding that aligns a CPU's data.
func (s *scanner) firstData(ctx context.Context, gap container.Extent) (int64, bool) {
	f, unit := s.file, int64(s.file.Alignment(s.buffer))
	var head [16]byte
	for at := (gap.Offset + unit - 1) / unit * unit; at+int64(len(head)) <= gap.End() && ctx.Err() == nil; at += unit {
		if n, _ := f.Data.ReadAt(head[:], at); n < len(head) {
			break
		}
		_, startsChunks := f.ParseChunkHead(head[container.ChunkCountSize:])
		// What precedes a chunk amid others is no count.
		startsChunks = startsChunks && f.Order.Uint32(head[:]) < 1<<26
		if startsChunks || !s.buffer.Chunked && head != [len(head)]byte{} {
			s.buffer.Chunked = s.buffer.Chunked || startsChunks && s.buffer.IsLost
			return at, true
		}
	}
	return 0, false
}

// chunkRuns finds each CPU's count and chunks. The gap starts with the first's.
func (s *scanner) chunkRuns(ctx context.Context, gap container.Extent) (runs []run) {
	f := s.file
	for at, found := gap.Offset, true; found && len(runs) <= container.MaxLanes; {
		walk := f.WalkChunks(container.CPUData{Extent: container.Extent{Offset: at, Size: 0}, Bound: gap.End()})
		for walk.IsSound && ctx.Err() == nil {
			walk.MoveTo(walk.At + walk.Head.Length())
		}
		runs = append(runs, run{container.Extent{Offset: at, Size: walk.At - at}, NoCPU})
		at, found = s.firstData(ctx, container.Extent{Offset: walk.At, Size: gap.End() - walk.At})
	}
	for i, r := range runs {
		sample := s.decompressStart(r.Offset, gap.End())
		if i == 0 && s.buffer.IsLost {
			s.buffer.PageSize = s.guessPageSize(sample)
		}
		for page := range slices.Chunk(sample, s.pageSize()) {
			if s.holdsEvents(page, s.pageSize()) && runs[i].cpu == NoCPU {
				runs[i].cpu = s.events.CPUOf(page, s.page.Records)
			}
		}
	}
	return runs
}

// sampleSize holds two of the largest pages.
const sampleSize = 2 * container.MaxPageSize

// decompressStart returns a CPU's first pages.
func (s *scanner) decompressStart(offset, end int64) (pages []byte) {
	walk := s.file.WalkChunks(container.CPUData{Extent: container.Extent{Offset: offset, Size: 0}, Bound: end})
	for ; walk.IsSound && len(pages) < sampleSize && walk.Head.Size <= container.MaxChunkRatio*walk.Head.Compressed; walk.MoveTo(walk.At + walk.Head.Length()) {
		var err error
		d := s.file.DecoderAt(walk.At+container.ChunkSizesSize, "")
		if pages, err = s.file.Codec.Decompress(pages, d.Bytes(walk.Head.Compressed), int(walk.Head.Size)); err != nil {
			break
		}
	}
	return pages
}

func sample(data *io.SectionReader, start, end int64) []byte {
	pages := make([]byte, min(end-start, sampleSize))
	n, _ := data.ReadAt(pages, start)
	return pages[:n]
}

func (s *scanner) pageSize() int { return s.file.SubBufferSize(*s.buffer) }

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
	for size := min(s.file.PageSize, 4096); size <= container.MaxPageSize; size *= 2 {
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
	b.CPUs = slices.DeleteFunc(b.CPUs, func(cpu container.CPUData) bool { return cpu.IsDisplaced && s.numbering.taken[cpu.Number] })
	b.CPUs, b.Guessed = append(b.CPUs, s.found...), s.numbering.guessed
	numbers := make([]int, len(s.found))
	for i, cpu := range s.found {
		numbers[i] = cpu.Number
	}
	fault := fmt.Sprintf("stream %s: scanning from byte %d found %s", b.Label(), s.found[0].Offset, ListCPUs(numbers))
	if len(b.Guessed) > 0 {
		fault += "; the numbering of " + ListCPUs(b.Guessed) + " is a guess"
	}
	s.file.Faults.Note(errors.New(fault))
}
