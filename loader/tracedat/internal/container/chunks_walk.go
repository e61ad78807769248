package container

import "fmt"

// The sizes of what leads compressed data.
const (
	ChunkCountSize = 4
	// ChunkSizesSize covers a chunk's two sizes: compressed, then decompressed.
	ChunkSizesSize = 8
	// chunkHeadSize is what a chunk is recognised by.
	chunkHeadSize = ChunkSizesSize + signatureSize
)

// ChunkHead is a chunk's two sizes: compressed, and decompressed.
type ChunkHead struct {
	Compressed, Size int64
}

// Length includes the two sizes.
func (h ChunkHead) Length() int64 { return ChunkSizesSize + h.Compressed }

// compressedBound is more than data of some size can take, however badly it compresses.
func compressedBound(decompressed int64) int64 { return decompressed + decompressed/8 + 256 }

// ParseChunkHead reports false for bytes that start no chunk.
func (f *File) ParseChunkHead(found []byte) (ChunkHead, bool) {
	if len(found) < chunkHeadSize || f.Codec == nil {
		return ChunkHead{}, false
	}
	h := ChunkHead{int64(f.Order.Uint32(found)), int64(f.Order.Uint32(found[4:]))}
	return h, h.Compressed >= signatureSize && h.Compressed <= compressedBound(h.Size) && h.Size <= maxChunk &&
		f.Codec.starts(found[ChunkSizesSize:chunkHeadSize])
}

// ChunkAt is [File.ParseChunkHead] for the bytes at an offset.
func (f *File) ChunkAt(offset int64) (ChunkHead, bool) {
	var found [chunkHeadSize]byte
	n, _ := f.Data.ReadAt(found[:], offset)
	return f.ParseChunkHead(found[:n])
}

// ChunkWalk steps through one CPU's chunks, and finds its way back after damage.
type ChunkWalk struct {
	file *File
	// statedEnd is where the file says that the chunks end. trace-cmd leaves their count
	// out of that. They cannot pass end.
	statedEnd, end int64

	At      int64
	Head    ChunkHead
	IsSound bool
}

// WalkChunks returns a walk that stands at a CPU's first chunk.
func (f *File) WalkChunks(data CPUData) ChunkWalk {
	w := ChunkWalk{file: f, end: f.boundOf(data)}
	w.statedEnd = data.Offset + int64(min(uint64(data.Size), uint64(f.Data.Size())))
	w.MoveTo(min(data.Offset+ChunkCountSize, w.end))
	return w
}

// MoveTo reads the header of the chunk at an offset.
func (w *ChunkWalk) MoveTo(offset int64) {
	if w.At, w.Head, w.IsSound = offset, (ChunkHead{}), false; offset+chunkHeadSize <= w.end {
		w.Head, w.IsSound = w.file.ChunkAt(offset)
	}
}

// hasMore tells a damaged chunk from the padding after the last.
func (w *ChunkWalk) hasMore() bool { return w.IsSound || w.At < min(w.statedEnd, w.end) }

// step moves to the next chunk, and reports whether this one's size led there.
func (w *ChunkWalk) step() bool {
	at, head, isSound := w.At, w.Head, w.IsSound
	next := at + head.Length()
	if isSound = isSound && next <= w.end; isSound {
		if w.MoveTo(next); w.IsSound || next >= w.statedEnd && next <= w.statedEnd+ChunkCountSize {
			return true
		}
	}
	found, _ := w.file.Search(at+1, w.end, chunkHeadSize, func(found []byte, _ int64) bool {
		_, isSound := w.file.ParseChunkHead(found)
		return isSound
	})
	// Either this size is wrong or the next header is.
	if isSound && next <= found && w.decompresses(at, head) {
		return true
	}
	w.MoveTo(found)
	return false
}

func (w *ChunkWalk) decompresses(at int64, head ChunkHead) bool {
	compressed := make([]byte, head.Compressed)
	if n, _ := w.file.Data.ReadAt(compressed, at+ChunkSizesSize); n < len(compressed) || head.Size > MaxChunkRatio*head.Compressed {
		return false
	}
	_, err := w.file.Codec.Decompress(nil, compressed, int(head.Size))
	return err == nil
}

// endFault says why a walk has ended too soon.
func (w *ChunkWalk) endFault(unlessCut error) error {
	if w.At == w.file.Data.Size() {
		unlessCut = errCutShort
	}
	return fmt.Errorf("the chunks up to byte %d: %w", w.At, unlessCut)
}
