package tracedat

import (
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
)

// unpacker unpacks one block.
type unpacker struct {
	*chunkReader
	dst   []byte
	start int
	// room is how much more the packed bytes so far may unpack to.
	room int64
	// skip is what is left of a page that began in a chunk that is lost.
	skip  int
	fault holes
}

func (u *unpacker) blockLimit() int { return max(minBlockLimit, maxBlockPages*u.pageSize) }

func (u *unpacker) fail(offset int64, err error) {
	if u.fault.error == nil {
		u.fault.error = fmt.Errorf("the chunk at byte %d: %w", offset, err)
	}
}

// unpackAll takes as much of a piece as has been read.
func (u *unpacker) unpackAll(rest []byte, piece extent) {
	for at := piece.offset; at < piece.end(); {
		head, isSound := u.file.parseChunkHead(rest)
		switch {
		case !isSound && head.unpacked > int64(u.blockLimit()):
			u.lose(at, limit.Over("its size", u.blockLimit(), "bytes"))
		case len(rest) >= chunkHeadSize && !isSound:
			u.lose(at, fmt.Errorf("its header is damaged, and no other lies before byte %d", piece.end()))
		case head.length() <= int64(len(rest)) && isSound:
			if err := u.unpack(rest[chunkSizesSize:head.length()], head); err != nil {
				u.lose(at, err)
			}
			at, rest = at+head.length(), rest[head.length():]
			continue
		case piece.size > maxChunk:
			u.lose(at, limit.Over("its block", maxChunk, "bytes"))
		case piece.end() == u.file.data.Size():
			u.lose(at, errCutShort)
		default:
			u.lose(at, fmt.Errorf("it does not end by byte %d", piece.end()))
		}
		return
	}
}

func (u *unpacker) unpack(packed []byte, head chunkHead) (err error) {
	before := len(u.dst)
	if u.room += maxChunkRatio * head.packed; head.unpacked > u.room {
		return limit.Over("its compression", maxChunkRatio, "to 1")
	}
	if int64(before-u.start)+head.unpacked > int64(u.blockLimit()) {
		return limit.Over("its block", u.blockLimit(), "bytes")
	}
	u.room -= head.unpacked
	if u.dst, err = u.file.codec.unpack(u.dst, packed, int(head.unpacked)); err == nil && u.skip > 0 {
		skipped := min(u.skip, len(u.dst)-before)
		u.dst, u.skip = slices.Delete(u.dst, before, before+skipped), u.skip-skipped
	}
	return err
}

// lose drops the pages that a bad chunk shares with its neighbours, so that those
// after it stay in step.
func (u *unpacker) lose(offset int64, err error) {
	u.fail(offset, err)
	begun := (len(u.dst) - u.start) % u.pageSize
	u.dst = u.dst[:len(u.dst)-begun]
	u.fault.at = append(u.fault.at, len(u.dst))
	u.skip = (u.pageSize - (begun+u.pageSize-u.skip+u.chunkSize)%u.pageSize) % u.pageSize
}
