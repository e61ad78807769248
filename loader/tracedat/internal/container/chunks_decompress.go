package container

import (
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
)

// decompressor decompresses one block.
type decompressor struct {
	*chunkReader
	dst   []byte
	start int
	// room is how much more the compressed bytes so far may decompress to.
	room int64
	// skip is what is left of a page that began in a chunk that is lost.
	skip  int
	fault holes
}

func (u *decompressor) blockLimit() int { return max(minBlockLimit, maxBlockPages*u.pageSize) }

func (u *decompressor) fail(offset int64, err error) {
	if u.fault.error == nil {
		u.fault.error = fmt.Errorf("the chunk at byte %d: %w", offset, err)
	}
}

// decompressAll takes as much of a piece as has been read.
func (u *decompressor) decompressAll(rest []byte, piece Extent) {
	for at := piece.Offset; at < piece.End(); {
		head, isSound := u.file.ParseChunkHead(rest)
		switch {
		case !isSound && head.Size > int64(u.blockLimit()):
			u.lose(at, limit.Over("its size", u.blockLimit(), "bytes"))
		case len(rest) >= chunkHeadSize && !isSound:
			u.lose(at, fmt.Errorf("its header is damaged, and no other lies before byte %d", piece.End()))
		case head.Length() <= int64(len(rest)) && isSound:
			if err := u.decompress(rest[ChunkSizesSize:head.Length()], head); err != nil {
				u.lose(at, err)
			}
			at, rest = at+head.Length(), rest[head.Length():]
			continue
		case piece.Size > maxChunk:
			u.lose(at, limit.Over("its block", maxChunk, "bytes"))
		case piece.End() == u.file.Data.Size():
			u.lose(at, errCutShort)
		default:
			u.lose(at, fmt.Errorf("it does not end by byte %d", piece.End()))
		}
		return
	}
}

func (u *decompressor) decompress(compressed []byte, head ChunkHead) (err error) {
	before := len(u.dst)
	if u.room += MaxChunkRatio * head.Compressed; head.Size > u.room {
		return limit.Over("its compression", MaxChunkRatio, "to 1")
	}
	if int64(before-u.start)+head.Size > int64(u.blockLimit()) {
		return limit.Over("its block", u.blockLimit(), "bytes")
	}
	u.room -= head.Size
	if u.dst, err = u.file.Codec.Decompress(u.dst, compressed, int(head.Size)); err == nil && u.skip > 0 {
		skipped := min(u.skip, len(u.dst)-before)
		u.dst, u.skip = slices.Delete(u.dst, before, before+skipped), u.skip-skipped
	}
	return err
}

// lose drops the pages that a bad chunk shares with its neighbours, so that those
// after it stay in step.
func (u *decompressor) lose(offset int64, err error) {
	u.fail(offset, err)
	begun := (len(u.dst) - u.start) % u.pageSize
	u.dst = u.dst[:len(u.dst)-begun]
	u.fault.at = append(u.fault.at, len(u.dst))
	u.skip = (u.pageSize - (begun+u.pageSize-u.skip+u.chunkSize)%u.pageSize) % u.pageSize
}
