package tracedat

import "fmt"

const (
	chunkCountSize = 4
	// chunkSizesSize covers a chunk's two sizes: packed, then unpacked.
	chunkSizesSize = 8
	// chunkHeadSize is what a chunk is recognised by.
	chunkHeadSize = chunkSizesSize + signatureSize
)

type chunkHead struct {
	packed, unpacked int64
}

func (h chunkHead) length() int64 { return chunkSizesSize + h.packed }

// packedBound is more than data of some size can take, however badly it compresses.
func packedBound(unpacked int64) int64 { return unpacked + unpacked/8 + 256 }

// parseChunkHead reports false for bytes that start no chunk.
func (f *File) parseChunkHead(found []byte) (chunkHead, bool) {
	if len(found) < chunkHeadSize || f.codec == nil {
		return chunkHead{}, false
	}
	h := chunkHead{int64(f.order.Uint32(found)), int64(f.order.Uint32(found[4:]))}
	return h, h.packed >= signatureSize && h.packed <= packedBound(h.unpacked) && h.unpacked <= maxChunk &&
		f.codec.starts(found[chunkSizesSize:chunkHeadSize])
}

func (f *File) chunkAt(offset int64) (chunkHead, bool) {
	var found [chunkHeadSize]byte
	n, _ := f.data.ReadAt(found[:], offset)
	return f.parseChunkHead(found[:n])
}

// chunkWalk steps through one CPU's chunks, and finds its way back after damage.
type chunkWalk struct {
	file *File
	// statedEnd is where the file says that the chunks end. trace-cmd leaves their count
	// out of that. They cannot pass end.
	statedEnd, end int64

	at      int64
	head    chunkHead
	isSound bool
}

func (f *File) walkChunks(data cpuData) chunkWalk {
	w := chunkWalk{file: f, end: f.boundOf(data)}
	w.statedEnd = data.offset + int64(min(uint64(data.size), uint64(f.data.Size())))
	w.moveTo(min(data.offset+chunkCountSize, w.end))
	return w
}

func (w *chunkWalk) moveTo(offset int64) {
	if w.at, w.head, w.isSound = offset, (chunkHead{}), false; offset+chunkHeadSize <= w.end {
		w.head, w.isSound = w.file.chunkAt(offset)
	}
}

// hasMore tells a damaged chunk from the padding after the last.
func (w *chunkWalk) hasMore() bool { return w.isSound || w.at < min(w.statedEnd, w.end) }

// step moves to the next chunk, and reports whether this one's size led there.
func (w *chunkWalk) step() bool {
	at, head, isSound := w.at, w.head, w.isSound
	next := at + head.length()
	if isSound = isSound && next <= w.end; isSound {
		if w.moveTo(next); w.isSound || next >= w.statedEnd && next <= w.statedEnd+chunkCountSize {
			return true
		}
	}
	found, _ := w.file.search(at+1, w.end, chunkHeadSize, func(found []byte, _ int64) bool {
		_, isSound := w.file.parseChunkHead(found)
		return isSound
	})
	// Either this size is wrong or the next header is.
	if isSound && next <= found && w.unpacks(at, head) {
		return true
	}
	w.moveTo(found)
	return false
}

func (w *chunkWalk) unpacks(at int64, head chunkHead) bool {
	packed := make([]byte, head.packed)
	if n, _ := w.file.data.ReadAt(packed, at+chunkSizesSize); n < len(packed) || head.unpacked > maxChunkRatio*head.packed {
		return false
	}
	_, err := w.file.codec.unpack(nil, packed, int(head.unpacked))
	return err == nil
}

// endFault says why a walk has ended too soon.
func (w *chunkWalk) endFault(unlessCut error) error {
	if w.at == w.file.data.Size() {
		unlessCut = errCutShort
	}
	return fmt.Errorf("the chunks up to byte %d: %w", w.at, unlessCut)
}
