package container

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
	// chunkSize is what every chunk but the last decompresses to.
	chunkSize, pageSize int

	mu   sync.Mutex
	walk ChunkWalk
	// starts holds the offset of each block found, and then where the next lies.
	starts []int64
	// breaks holds, by block, the offsets within it at which reading starts afresh.
	breaks map[int][]int64
	// short is the block in which the chunks ran out before their count did, or -1.
	short int
}

// newChunkReader groups chunks into blocks of about blockSize, made of whole pages.
// It returns a reader of what is intact beside any error.
func (f *File) newChunkReader(data CPUData, blockSize, pageSize int) (c *chunkReader, fault error) {
	walk := f.WalkChunks(data)
	c = &chunkReader{file: f, pageSize: pageSize, walk: walk, starts: []int64{walk.At}, perBlock: 1, short: -1}
	var word [ChunkCountSize]byte
	if n, err := f.Data.ReadAt(word[:], data.Offset); n < len(word) {
		return c, fmt.Errorf("the chunks at byte %d: %w", uint64(data.Offset), ShortRead(err))
	}
	// Damage to the first chunk must not set the size of every block.
	c.chunkSize = int(walk.Head.Size)
	count := int64(f.Order.Uint32(word[:]))
	if second := walk; count > 1 && (!walk.IsSound || c.chunkSize%min(f.PageSize, pageSize) != 0) {
		second.step()
		c.chunkSize = int(second.Head.Size)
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
	c.count, c.perBlock = int(count), max(blockSize/max(c.chunkSize, MinPageSize), 1)
	for count > 1 && c.perBlock*c.chunkSize%pageSize != 0 && c.perBlock*c.chunkSize < maxChunk/2 {
		c.perBlock++
	}
	return c, fault
}

// suits reports whether a count of chunks is believable for some data. If not, they are counted.
func (c *chunkReader) suits(count int64, data CPUData) bool {
	const leastUsual, quicklyCounted = 64, 64 << 20
	if count == 0 || data.Size < 0 || data.Size > c.walk.end-data.Offset {
		return false
	}
	average := data.Size / count
	isUnlikeFirst := data.Size < quicklyCounted && average > 4*c.walk.Head.Length()
	return average >= leastUsual && average <= compressedBound(int64(c.chunkSize)) && !isUnlikeFirst
}

func (c *chunkReader) Blocks() int { return (c.count + c.perBlock - 1) / c.perBlock }

// locate returns where a block's chunks lie: in one piece, unless some are damaged.
func (c *chunkReader) locate(block int, room []Extent) (pieces []Extent, err error) {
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
		room, at = append(room, Extent{at, next - at}), next
	}
	if block == c.short {
		err = c.walk.endFault(fmt.Errorf("there are fewer than the stated %d", c.count))
	}
	return append(room, Extent{at, c.starts[block+1] - at}), err
}

// hop finds the end of one more block. The last takes any chunks beyond the count.
func (c *chunkReader) hop() {
	block := len(c.starts) - 1
	for chunk := block * c.perBlock; chunk < min((block+1)*c.perBlock, c.count) || chunk >= c.count && block == c.Blocks()-1 && c.walk.IsSound; chunk++ {
		if c.walk.At >= c.walk.end {
			// A hole can stand for many chunks, and has been reported.
			if c.short < 0 && c.breaks == nil {
				c.short = block
			}
			break
		}
		if at := c.walk.At; !c.walk.step() {
			if c.breaks == nil {
				c.breaks = map[int][]int64{}
			}
			c.breaks[block] = append(c.breaks[block], at, c.walk.At)
		}
	}
	c.starts = append(c.starts, c.walk.At)
}

// read appends a block's chunks to dst, decompressed. One bad chunk costs only itself.
func (c *chunkReader) Read(block int, dst []byte, compressed *[]byte) ([]byte, error) {
	var room [1]Extent
	pieces, short := c.locate(block, room[:0])
	u := decompressor{chunkReader: c, dst: dst, start: len(dst), room: int64(c.pageSize)}
	for _, piece := range pieces {
		if size := int(min(piece.Size, maxChunk)); size > 0 {
			*compressed = slices.Grow((*compressed)[:0], size)[:size]
			n, err := c.file.Data.ReadAt(*compressed, piece.Offset)
			if n < size {
				u.fail(piece.Offset+int64(n), ShortRead(err))
			}
			u.decompressAll((*compressed)[:n], piece)
		}
	}
	if u.fault.error == nil {
		return u.dst, short
	}
	return u.dst, withHoleAtEnd(new(u.fault), short, len(u.dst))
}

func (c *chunkReader) Describe(block, offset int) string {
	pieces, _ := c.locate(block, nil)
	return fmt.Sprintf("%d bytes into the chunks at byte %d", offset, pieces[0].Offset)
}
