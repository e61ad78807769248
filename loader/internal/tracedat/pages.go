package tracedat

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/internal/ringbuf"
	"github.com/tracefin/tracefin/stream"
)

// blockReader yields one CPU's pages, a block of them at a time.
type blockReader interface {
	blocks() int
	// read appends what is intact of a block to dst. packed is scratch space.
	read(block int, dst []byte, packed *[]byte) ([]byte, error)
	// describe says where in the file an offset into a block lies.
	describe(block, offset int) string
}

// plainReader reads pages that are not compressed.
type plainReader struct {
	data      *io.SectionReader
	pages     extent
	blockSize int64
}

// newPlainReader reads as much of an extent as the file holds, and reports if
// that is not all.
func (f *File) newPlainReader(pages extent, blockSize int) (*plainReader, error) {
	r := &plainReader{data: f.data, blockSize: int64(blockSize)}
	if pages.offset >= 0 && pages.offset < f.data.Size() {
		r.pages = extent{pages.offset, int64(min(uint64(pages.size), uint64(f.data.Size()-pages.offset)))}
	}
	if r.pages != pages {
		return r, fmt.Errorf("only %d of its %d bytes are there: %w", r.pages.size, uint64(pages.size), errCutShort)
	}
	return r, nil
}

func (r *plainReader) blocks() int { return int((r.pages.size + r.blockSize - 1) / r.blockSize) }

func (r *plainReader) read(block int, dst []byte, _ *[]byte) ([]byte, error) {
	skipped := int64(block) * r.blockSize
	size := int(min(r.blockSize, r.pages.size-skipped))
	dst = slices.Grow(dst, size)
	n, err := r.data.ReadAt(dst[len(dst):len(dst)+size], r.pages.offset+skipped)
	if n < size {
		return dst[:len(dst)+n], fmt.Errorf("the data %s: %w", r.describe(block, n), shortRead(err))
	}
	return dst[:len(dst)+n], nil
}

func (r *plainReader) describe(block, offset int) string {
	return fmt.Sprintf("at byte %d", r.pages.offset+int64(block)*r.blockSize+int64(offset))
}

// shortRead returns the cause of a read that gave too little.
func shortRead(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return errCutShort
	}
	return err
}

// pageSource is the [stream.Source] of one CPU's ring-buffer pages.
type pageSource struct {
	reader   blockReader
	layout   ringbuf.Layout
	pageSize int
	clock    clock
	events   *eventTable
}

type pageScratch struct {
	packed []byte
	page   ringbuf.Page
}

var pageScratchPool = sync.Pool{New: func() any { return new(pageScratch) }}

func (s *pageSource) Blocks() int { return s.reader.blocks() }

func (s *pageSource) Decode(block int, into *stream.Block) error {
	scratch, _ := pageScratchPool.Get().(*pageScratch)
	defer pageScratchPool.Put(scratch)
	var fault error
	into.Data, fault = s.reader.read(block, into.Data, &scratch.packed)
	page, fill := &scratch.page, filler{eventTable: s.events, into: into, clock: &s.clock}
	for start := 0; start < len(into.Data); start += s.pageSize {
		err := s.layout.Decode(into.Data[start:min(start+s.pageSize, len(into.Data))], page)
		if err != nil && fault == nil {
			fault = fmt.Errorf("the page %s: %w", s.reader.describe(block, start), err)
		}
		if page.Lost {
			before := page.Time
			if len(page.Records) > 0 {
				before = page.Records[0].Time
			}
			into.AddLoss(s.clock.time(before), page.LostCount)
		}
		fill.addPage(start, page.Records)
	}
	fill.nameLatestStarted()
	return fault
}
