// Package quickzstd compresses ring-buffer pages as zstd (RFC 8878), at a level that is
// faster than any the library has. It leaves literals as they are, and codes matches with
// the format's predefined tables, so it gathers no statistics. Start with [Append].
package quickzstd

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"
)

const (
	// blockSize lets a position be 16 bits. No match reaches into an earlier block.
	blockSize = 1<<16 - 1
	hashBits  = 12
	minMatch  = 4

	rawBlock, compressedBlock = 0, 2
	// A frame starts with the magic, and says that it is one segment with a size of 4 bytes.
	frameStart = "\x28\xb5\x2f\xfd\xa0"
)

var little = binary.LittleEndian

// sequence is some literals and then a match. Its offset is as coded: 1 for the
// last one again, and otherwise 3 more than the distance.
type sequence struct{ literals, match, offset uint32 }

type scratch struct {
	seen      [1 << hashBits]uint16
	sequences [blockSize / minMatch]sequence
	// literals has room to be written a word at a time.
	literals [blockSize + 8]byte
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Append appends data, which is less than 4 GiB, as one frame. It is safe for concurrent use.
func Append(dst, data []byte) []byte {
	s, _ := scratches.Get().(*scratch)
	defer scratches.Put(s)
	dst = little.AppendUint32(append(dst, frameStart...), uint32(len(data)))
	for last := 0; last == 0; {
		block := data[:min(len(data), blockSize)]
		if data = data[len(block):]; len(data) == 0 {
			last = 1
		}
		start, kind := len(dst)+3, compressedBlock
		dst = append(dst, 0, 0, 0)
		sequences, literals := s.match(block)
		if len(sequences) > 0 {
			const rawWithLongSize = 3 << 2
			dst = appendSequences(append(append24(dst, len(literals)<<4|rawWithLongSize), literals...), sequences)
		}
		if len(sequences) == 0 || len(dst)-start >= len(block) {
			dst, kind = append(dst[:start], block...), rawBlock
		}
		append24(dst[:start-3], (len(dst)-start)<<3|kind<<1|last)
	}
	return dst
}

func append24(dst []byte, n int) []byte { return append(dst, byte(n), byte(n>>8), byte(n>>16)) }

func word(block []byte, at int) uint64 { return little.Uint64(block[at : at+8]) }

// hash is of a word's first six bytes.
func hash(word uint64) uint64 { return word << 16 * 0x9e3779b97f4a7c15 >> (64 - hashBits) }

// match splits a block. A record is mostly like an earlier one but for a few fields, so
// the last distance is tried first.
func (s *scratch) match(block []byte) ([]sequence, []byte) {
	clear(s.seen[:])
	var count, literals, done, distance int
	end := len(block) - 8
	for at := 1; at < end; {
		here := word(block, at)
		slot := &s.seen[hash(here)]
		from, offset := int(*slot), 1
		*slot = uint16(at)
		switch {
		case distance > 0 && uint32(word(block, at-distance)>>8) == uint32(here>>8):
			// It starts a byte on, since after no literals a 1 would mean another offset.
			at++
		case uint32(word(block, from)) == uint32(here):
			for distance = at - from; at > done && at > distance && block[at-1] == block[at-1-distance]; {
				at--
			}
			offset = distance + 3
		default:
			at += 1 + (at-done)>>3
			continue
		}
		if little.PutUint64(s.literals[literals:], word(block, done)); at-done > 8 {
			copy(s.literals[literals:], block[done:at])
		}
		stop := at + minMatch
		for ; stop <= end; stop += 8 {
			if differs := word(block, stop) ^ word(block, stop-distance); differs != 0 {
				stop += bits.TrailingZeros64(differs) >> 3
				break
			}
		}
		s.sequences[count] = sequence{uint32(at - done), uint32(stop - at), uint32(offset)}
		count, literals, done, at = count+1, literals+at-done, stop, stop
	}
	literals += copy(s.literals[literals:], block[done:])
	return s.sequences[:count], s.literals[:literals]
}

// appendSequences appends a block's second section, which is read from its end.
func appendSequences(dst []byte, sequences []sequence) []byte {
	const predefined, mostBytes = 0, 9
	if n := len(sequences); n < 128 {
		dst = append(dst, byte(n), predefined)
	} else {
		dst = append(dst, byte(128+n>>8), byte(n), predefined)
	}
	room := slices.Grow(dst, mostBytes*len(sequences)+16)
	room = room[:cap(room)]
	w, t := bitWriter{at: len(dst)}, tables()
	var literals, match, offset step
	for i := len(sequences) - 1; i >= 0; i-- {
		s := sequences[i]
		l, m, o := t.literalCodes[uint16(s.literals)], t.matchCodes[uint16(s.match)], uint8(bits.Len32(s.offset|1)-1)
		literals, match, offset = t.literals.before(l.symbol, literals), t.matches.before(m.symbol, match), t.offsets.before(o, offset)
		// No state follows the last sequence's.
		if i < len(sequences)-1 {
			w = w.add(uint32(offset.bits), offset.count).add(uint32(match.bits), match.count).add(uint32(literals.bits), literals.count)
		}
		w = w.add(uint32(l.extra), l.count).flush(room).add(uint32(m.extra), m.count).add(s.offset-1<<(o&31), o).flush(room)
	}
	w = w.add(uint32(match.state), lengthAccuracy).add(uint32(offset.state), offsetAccuracy).add(uint32(literals.state), lengthAccuracy)
	// A one marks the end, and zeros fill its byte.
	return room[:w.add(1, 8).flush(room).at]
}

// bitWriter is passed by value, so that it stays in registers.
type bitWriter struct {
	pending uint64
	count   uint8
	at      int
}

func (w bitWriter) add(value uint32, count uint8) bitWriter {
	return bitWriter{w.pending | uint64(value)<<(w.count&63), w.count + count, w.at}
}

// flush writes the whole bytes.
func (w bitWriter) flush(room []byte) bitWriter {
	little.PutUint64(room[w.at:w.at+8], w.pending)
	return bitWriter{w.pending >> (w.count & 56), w.count & 7, w.at + int(w.count>>3)}
}
