package tracedat

import (
	"fmt"
	"slices"
	"sync"
)

// chunkReader reads compressed data: a count, then that many chunks. There is
// no table of them, so they are found by hopping from one to the next, only as
// far as has been asked for.
type chunkReader struct {
	file            *File
	count, perBlock int
	// chunkSize is what every chunk but the last unpacks to.
	chunkSize, pageSize int

	mu   sync.Mutex
	walk chunkWalk
	// starts holds the offset of each block found, and then where the next lies.
	starts []int64
	// breaks holds, by block, the offsets within it at which reading starts afresh.
	breaks map[int][]int64
	// short is the block in which the chunks ran out before their count did, or -1.
	short int
}

// newChunkReader groups chunks into blocks of about blockSize, made of whole pages.
// It returns a reader of what is intact beside any error.
func (f *File) newChunkReader(data cpuData, blockSize, pageSize int) (c *chunkReader, fault error) {
	walk := f.walkChunks(data)
	c = &chunkReader{file: f, pageSize: pageSize, walk: walk, starts: []int64{walk.at}, perBlock: 1, short: -1}
	var word [chunkCountSize]byte
	if n, err := f.data.ReadAt(word[:], data.offset); n < len(word) {
		return c, fmt.Errorf("the chunks at byte %d: %w", uint64(data.offset), shortRead(err))
	}
	// Damage to the first chunk must not set the size of every block.
	c.chunkSize = int(walk.head.unpacked)
	count := int64(f.order.Uint32(word[:]))
	if second := walk; count > 1 && (!walk.isSound || c.chunkSize%min(f.PageSize, pageSize) != 0) {
		second.step()
		c.chunkSize = int(second.head.unpacked)
	}
	if c.chunkSize <= 0 || c.chunkSize > maxChunk {
		c.chunkSize = ChunkPages * pageSize
	}

	if !c.suits(count, data) {
		stated := count
		for count = 0; walk.hasMore(); count++ {
			walk.step()
		}
		if count != stated {
			fault = walk.endFault(fmt.Errorf("there are %d and not the stated %d", count, stated))
		}
	}
	c.count, c.perBlock = int(count), max(blockSize/max(c.chunkSize, minPageSize), 1)
	for count > 1 && c.perBlock*c.chunkSize%pageSize != 0 && c.perBlock*c.chunkSize < maxChunk/2 {
		c.perBlock++
	}
	return c, fault
}

// suits reports whether a count of chunks is believable for some data. If not, they are counted.
func (c *chunkReader) suits(count int64, data cpuData) bool {
	const leastUsual, quicklyCounted = 64, 64 << 20
	if count == 0 || data.size < 0 || data.size > c.walk.end-data.offset {
		return false
	}
	average := data.size / count
	isUnlikeFirst := data.size < quicklyCounted && average > 4*c.walk.head.length()
	return average >= leastUsual && average <= packedBound(int64(c.chunkSize)) && !isUnlikeFirst
}

func (c *chunkReader) blocks() int { return (c.count + c.perBlock - 1) / c.perBlock }

// locate returns where a block's chunks lie: in one piece, unless some are damaged.
func (c *chunkReader) locate(block int, room []extent) (pieces []extent, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for hops := 1; len(c.starts) < block+2; hops++ {
		if c.hop(); hops%16 == 0 {
			// Letting go between hops lets a nearer block be read during a long search.
			c.mu.Unlock()
			c.mu.Lock() //nolint:staticcheck // The pause is the purpose.
		}
	}
	at := c.starts[block]
	for _, next := range c.breaks[block] {
		room, at = append(room, extent{at, next - at}), next
	}
	if block == c.short {
		err = c.walk.endFault(fmt.Errorf("there are fewer than the stated %d", c.count))
	}
	return append(room, extent{at, c.starts[block+1] - at}), err
}

// hop finds the end of one more block. The last takes any chunks beyond the count.
func (c *chunkReader) hop() {
	block := len(c.starts) - 1
	for chunk := block * c.perBlock; chunk < min((block+1)*c.perBlock, c.count) || chunk >= c.count && block == c.blocks()-1 && c.walk.isSound; chunk++ {
		if c.walk.at >= c.walk.end {
			// A hole can stand for many chunks, and has been reported.
			if c.short < 0 && c.breaks == nil {
				c.short = block
			}
			break
		}
		if at := c.walk.at; !c.walk.step() {
			if c.breaks == nil {
				c.breaks = map[int][]int64{}
			}
			c.breaks[block] = append(c.breaks[block], at, c.walk.at)
		}
	}
	c.starts = append(c.starts, c.walk.at)
}

// read appends a block's chunks to dst, unpacked. One bad chunk costs only itself.
func (c *chunkReader) read(block int, dst []byte, packed *[]byte) ([]byte, error) {
	var room [1]extent
	pieces, short := c.locate(block, room[:0])
	u := unpacker{chunkReader: c, dst: dst, start: len(dst), room: int64(c.pageSize)}
	for _, piece := range pieces {
		if size := int(min(piece.size, maxChunk)); size > 0 {
			*packed = slices.Grow((*packed)[:0], size)[:size]
			n, err := c.file.data.ReadAt(*packed, piece.offset)
			if n < size {
				u.fail(piece.offset+int64(n), shortRead(err))
			}
			u.unpackAll((*packed)[:n], piece)
		}
	}
	if u.fault.error == nil {
		return u.dst, short
	}
	return u.dst, withHoleAtEnd(new(u.fault), short, len(u.dst))
}

func (c *chunkReader) describe(block, offset int) string {
	pieces, _ := c.locate(block, nil)
	return fmt.Sprintf("%d bytes into the chunks at byte %d", offset, pieces[0].offset)
}
