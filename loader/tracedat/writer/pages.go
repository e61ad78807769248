package writer

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
)

const chunksPerWorker = 8

// pageWriter takes one CPU's pages, and compresses them on all cores if the file
// is compressed.
type pageWriter struct {
	ctx      context.Context
	out      *output
	pageSize int
	// isText is set for a latency buffer, which starts where its section does and
	// has any length.
	isText bool

	// start is where the data lies, once there is any.
	start    int64
	received int64
	// ring holds the chunk being filled and those being compressed. Chunk n has
	// slot n modulo the length.
	ring            []pendingChunk
	started, stored int
	// filled feeds the workers. They outlive a chunk, since a new goroutine would grow its stack for each.
	filled chan *pendingChunk
}

type pendingChunk struct {
	pages, compressed []byte
	compressing       sync.WaitGroup
}

// writeAll returns where the pages went. The extent is empty if there were none.
func (p *pageWriter) writeAll(source func(io.Writer) error) (container.Extent, error) {
	if p.isText {
		p.begin()
	}
	err := source(p)
	if p.ring != nil {
		if len(p.filling().pages) > 0 {
			p.startCompressing()
		}
		close(p.filled)
		for p.stored < p.started {
			p.storeOldest()
		}
		p.out.patch(p.start, p.out.newEncoder().uint32(p.stored))
	}
	if err = cmp.Or(err, p.out.err); err != nil || p.received == 0 {
		return container.Extent{}, err
	}
	if !p.isText && p.received%int64(p.pageSize) != 0 {
		return container.Extent{}, fmt.Errorf("%d bytes are not whole pages of %d", p.received, p.pageSize)
	}
	return container.Extent{Offset: p.start, Size: p.out.offset - p.start}, nil
}

func (p *pageWriter) Write(data []byte) (int, error) {
	if err := cmp.Or(p.ctx.Err(), p.out.err); err != nil || len(data) == 0 {
		return 0, err
	}
	if p.received == 0 && !p.isText {
		// Other readers map the pages into memory.
		p.out.align(p.pageSize)
		p.begin()
	}
	p.received += int64(len(data))
	if p.ring == nil {
		p.out.write(data)
		return len(data), p.out.err
	}
	for rest, size := data, container.ChunkPages*p.pageSize; len(rest) > 0; {
		chunk := p.filling()
		chunk.pages = slices.Grow(chunk.pages, size-len(chunk.pages))
		n := min(len(rest), size-len(chunk.pages))
		if chunk.pages, rest = append(chunk.pages, rest[:n]...), rest[n:]; len(chunk.pages) == size {
			p.startCompressing()
		}
	}
	return len(data), p.out.err
}

func (p *pageWriter) begin() {
	p.start = p.out.offset
	if p.out.compressor != nil {
		p.ring = make([]pendingChunk, chunksPerWorker*runtime.GOMAXPROCS(0))
		p.filled = make(chan *pendingChunk, len(p.ring))
		p.out.write(p.out.newEncoder().uint32(0).data) // The count of chunks.
	}
}

func (p *pageWriter) filling() *pendingChunk { return &p.ring[p.started%len(p.ring)] }

func (p *pageWriter) startCompressing() {
	chunk := p.filling()
	chunk.compressing.Add(1)
	p.filled <- chunk
	if p.started < len(p.ring)/chunksPerWorker {
		go p.compress()
	}
	if p.started++; p.started-p.stored == len(p.ring) {
		p.storeOldest()
	}
}

func (p *pageWriter) compress() {
	for chunk := range p.filled {
		chunk.compressed = p.out.appendChunk(chunk.compressed[:0], chunk.pages)
		chunk.compressing.Done()
	}
}

func (p *pageWriter) storeOldest() {
	chunk := &p.ring[p.stored%len(p.ring)]
	chunk.compressing.Wait()
	p.out.write(chunk.compressed)
	chunk.pages = chunk.pages[:0]
	p.stored++
}
