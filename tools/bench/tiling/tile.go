package tiling

import (
	"errors"
	"io"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// Tile writes copies of a trace, each later than the one before, until there are at least
// size bytes. The trace must have ftrace events, and no compressed packets or clocks of a
// sequence's own.
func Tile(w io.Writer, trace []byte, size int64) (copies int, err error) {
	s := shifter{first: math.MaxUint64}
	if s.append(nil, trace, traceShape, false); s.bad || s.last == 0 {
		return 0, errors.Join(errWire, errors.New("or it has no ftrace events"))
	}
	const pause = 1000
	period := s.last - s.first + pause
	var out []byte
	for written := int64(0); written < size; copies++ {
		s.offset = uint64(copies) * period
		out = s.append(out[:0], trace, traceShape, false)
		if _, err := w.Write(out); err != nil {
			return copies, err
		}
		written += int64(len(out))
	}
	return copies, nil
}

// shifter copies messages with their times moved, and notes those of the ftrace events.
type shifter struct {
	offset, first, last uint64
	bad                 bool
}

func (s *shifter) note(time uint64) { s.first, s.last = min(s.first, time), max(s.last, time) }

func (s *shifter) append(dst, data []byte, of *shape, inBundle bool) []byte {
	if of.deltas {
		return s.appendDeltas(dst, data)
	}
	if of.packed || of == flat {
		return append(dst, data...)
	}
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			s.bad = true
			break
		}
		_, _, tagSize := protowire.ConsumeTag(data)
		switch inner := of.of(number); {
		case kind == protowire.VarintType && number == of.time:
			time, _ := protowire.ConsumeVarint(data[tagSize:])
			if dst = protowire.AppendVarint(append(dst, data[:tagSize]...), time+s.offset); inBundle {
				s.note(time)
			}
		case kind == protowire.BytesType && inner != nil && inner != flat:
			// Like Perfetto, leave four bytes for the length.
			value, _ := protowire.ConsumeBytes(data[tagSize:])
			start := len(dst) + tagSize + 4
			dst = s.append(append(append(dst, data[:tagSize]...), 0, 0, 0, 0), value, inner, inBundle || inner == bundleShape)
			n := len(dst) - start
			copy(dst[start-4:], []byte{byte(n) | 0x80, byte(n>>7) | 0x80, byte(n>>14) | 0x80, byte(n >> 21)})
		default:
			dst = append(dst, data[:size]...)
		}
		data = data[size:]
	}
	return dst
}

func (s *shifter) appendDeltas(dst, data []byte) []byte {
	for time, isFirst := uint64(0), true; len(data) > 0; isFirst = false {
		delta, n := protowire.ConsumeVarint(data)
		if n < 0 {
			s.bad = true
			break
		}
		time, data = time+delta, data[n:]
		if s.note(time); isFirst {
			delta += s.offset
		}
		dst = protowire.AppendVarint(dst, delta)
	}
	return dst
}
