package tracedat

import (
	"errors"
	"fmt"
	"slices"
	"sync"
)

// chunkHeaderSize covers a chunk's two sizes: packed, then unpacked.
const chunkHeaderSize = 8

// chunkReader reads compressed data: a count, then that many chunks. There is
// no table of them, so they are found by hopping from one to the next, only as
// far as has been asked for.
type chunkReader struct {
	file     *File
	count    int
	perBlock int

	mu sync.Mutex
	// starts holds the offset of each block found, and then where the next lies.
	starts []int64
	// broken says why no more blocks can be found.
	broken error
}

// newChunkReader groups chunks into blocks of about blockSize, made of whole pages.
func (f *File) newChunkReader(offset int64, blockSize, pageSize int) (*chunkReader, error) {
	var head [4 + chunkHeaderSize]byte
	n, err := f.data.ReadAt(head[:], offset)
	if n < 4 {
		return nil, fmt.Errorf("the chunks at byte %d: %w", uint64(offset), shortRead(err))
	}
	// A count that the rest of the file cannot hold is cut, to fail where it ends.
	count := min(int64(f.order.Uint32(head[:])), (f.data.Size()-offset)/chunkHeaderSize+1)
	chunkSize := max(int(min(f.order.Uint32(head[8:]), maxChunk)), 1)
	perBlock := max(blockSize/max(chunkSize, minPageSize), 1)
	for count > 1 && perBlock*chunkSize%pageSize != 0 && perBlock*chunkSize < maxPageSize {
		perBlock++
	}
	return &chunkReader{file: f, count: int(count), perBlock: perBlock, starts: []int64{offset + 4}}, nil
}

func (c *chunkReader) blocks() int { return (c.count + c.perBlock - 1) / c.perBlock }

// locate returns where a block lies. It is empty if an earlier one is broken.
func (c *chunkReader) locate(block int) (found extent, err error) {
	for done := false; !done; {
		// Letting go between hops lets a nearer block be read during a long search.
		c.mu.Lock()
		for hops := 0; hops < 16 && len(c.starts) < block+2 && c.broken == nil; hops++ {
			c.hop()
		}
		if done = len(c.starts) >= block+2 || c.broken != nil; len(c.starts) >= block+2 {
			found = extent{c.starts[block], c.starts[block+1] - c.starts[block]}
		}
		if len(c.starts) <= block+2 {
			err = c.broken
		}
		c.mu.Unlock()
	}
	return found, err
}

// hop finds the end of one more block.
func (c *chunkReader) hop() {
	block := len(c.starts) - 1
	at := c.starts[block]
	for chunk := block * c.perBlock; chunk < min((block+1)*c.perBlock, c.count); chunk++ {
		var head [chunkHeaderSize]byte
		n, err := c.file.data.ReadAt(head[:], at)
		packed := int64(c.file.order.Uint32(head[:]))
		next := at + chunkHeaderSize + packed
		if n == len(head) && (packed == 0 || packed > maxChunk) {
			c.broken = fmt.Errorf("the chunk at byte %d claims %d bytes, and those after it cannot be found", at, packed)
			break
		}
		if n < len(head) || next > c.file.data.Size() {
			c.broken = fmt.Errorf("the chunk at byte %d: %w", at, shortRead(err))
			break
		}
		at = next
	}
	c.starts = append(c.starts, at)
}

// read appends a block's chunks to dst, unpacked. One bad chunk costs only itself.
func (c *chunkReader) read(block int, dst []byte, packed *[]byte) ([]byte, error) {
	where, fault := c.locate(block)
	*packed = slices.Grow((*packed)[:0], int(min(where.size, maxChunk)))[:min(where.size, maxChunk)]
	n, err := c.file.data.ReadAt(*packed, where.offset)
	if n < len(*packed) {
		fault = fmt.Errorf("the chunks at byte %d: %w", where.offset, shortRead(err))
	}
	start := len(dst)
	for rest := (*packed)[:n]; len(rest) >= chunkHeaderSize; {
		size, unpacked := uint64(c.file.order.Uint32(rest)), uint64(c.file.order.Uint32(rest[4:]))
		if size > uint64(len(rest)-chunkHeaderSize) {
			break
		}
		if unpacked > uint64(maxChunk-(len(dst)-start)) {
			err = fmt.Errorf("its %d bytes are over the limit of %d", unpacked, maxChunk)
		} else {
			dst, err = c.file.codec.unpack(dst, rest[chunkHeaderSize:][:size], int(unpacked))
		}
		if err != nil && fault == nil {
			fault = fmt.Errorf("the chunk at byte %d: %w", where.offset+int64(n-len(rest)), err)
		}
		rest = rest[chunkHeaderSize+size:]
	}
	return dst, fault
}

func (c *chunkReader) describe(block, offset int) string {
	where, _ := c.locate(block)
	return fmt.Sprintf("%d bytes into the chunks at byte %d", offset, where.offset)
}

var errCutShort = errors.New("the file is cut short")
