// Package wire is what a recorder and its receiver say to each other, and what a
// journal holds. Start with [Encoder] and [Decoder].
//
// Each direction is [Magic], a 16-bit version, and frames. A frame is a byte of
// kind, a 32-bit size and a payload. Numbers are little-endian. The receiver
// sends a [Request], and then orders. The recorder answers with a catalog or
// with the calls of a [capture.Sink], and last with an end.
package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Magic starts each direction. No text holds it.
const Magic = "\x89tracefin capture\n"

// Version is that of the frames. A new kind of frame needs a new one, and so does a new
// meaning: since version 2 a command limits no recording, and a buffer has its scope.
// Since version 3 a frame can hold several pages.
const Version = 3

type kind byte

// The kinds of frame. Zero is none, since that is what a crash leaves in a file.
const (
	kindBegin    kind = 'B' // JSON: a beginning
	kindPage     kind = 'P' // 16 bits each of buffer and CPU, and the pages
	kindText     kind = 'X' // 16 bits of buffer, and the lines
	kindTable    kind = 'T' // the table's name, a zero, and its contents
	kindStatus   kind = 'S' // JSON
	kindNote     kind = 'N' // text
	kindOutput   kind = 'O' // bytes
	kindCatalog  kind = 'C' // JSON
	kindEnd      kind = 'E' // what went wrong, or nothing
	kindRequest  kind = 'R' // JSON
	kindSnapshot kind = 's' // nothing
	kindStop     kind = 'q' // nothing
)

const (
	headerSize = 5
	laneSize   = 4
	// PageOverhead is how much of a frame comes before its pages.
	PageOverhead = headerSize + laneSize

	minPageSize = 64
	maxPageSize = 1 << 20
	maxMessage  = 64 << 10
	maxJSON     = 16 << 20
	maxBulk     = 256 << 20
)

// limit returns the largest payload of a kind, or -1 if there is no such kind.
func (k kind) limit() int64 {
	switch k {
	case kindPage:
		return laneSize + maxPageSize
	case kindText, kindTable, kindOutput:
		return maxBulk
	case kindBegin, kindCatalog, kindRequest:
		return maxJSON
	case kindStatus, kindNote, kindEnd:
		return maxMessage
	case kindSnapshot, kindStop:
		return 0
	default:
		return -1
	}
}

// The ways in which the frames can run out before an end.
var (
	ErrUnfinished = errors.New("it stops before the recording's end")
	ErrCut        = errors.New("it is cut short")
)

// VersionError is the version of frames that cannot be read.
type VersionError int

func (v VersionError) Error() string {
	return fmt.Sprintf("it has version %d of the capture format, and this tracefin knows only %d", int(v), Version)
}

func appendGreeting(dst []byte) []byte {
	return binary.LittleEndian.AppendUint16(append(dst, Magic...), Version)
}

func appendHeader(dst []byte, k kind, size int) []byte {
	return binary.LittleEndian.AppendUint32(append(dst, byte(k)), uint32(size))
}

// CutPages returns the pages in the first of some frames, and those that follow it.
func CutPages(frames []byte) (pages, rest []byte, ok bool) {
	if len(frames) < PageOverhead || kind(frames[0]) != kindPage {
		return nil, nil, false
	}
	end := headerSize + int64(binary.LittleEndian.Uint32(frames[1:]))
	if end < PageOverhead || end > int64(len(frames)) {
		return nil, nil, false
	}
	return frames[PageOverhead:end], frames[end:], true
}

// frameReader reads one direction.
type frameReader struct {
	input *bufio.Reader
	// offset is where the latest whole frame ends.
	offset  int64
	payload []byte
	banner  []byte
	// version is the other side's. An older one is read only if isStored is set.
	version  int
	isStored bool
}

// maxBanner bounds what a login may print before the recorder starts.
const maxBanner = 1 << 20

// greet reads past the magic and the version.
func (r *frameReader) greet() error {
	for len(r.banner) < len(Magic) || string(r.banner[len(r.banner)-len(Magic):]) != Magic {
		next, err := r.input.ReadByte()
		if err != nil {
			return cutIfEnded(err)
		}
		if r.banner = append(r.banner, next); len(r.banner) > maxBanner {
			return errors.New("it is not a capture")
		}
	}
	var version uint16
	r.offset, r.banner = int64(len(r.banner)+binary.Size(version)), nil
	if err := binary.Read(r.input, binary.LittleEndian, &version); err != nil {
		return cutIfEnded(err)
	}
	if r.version = int(version); version != Version && (!r.isStored || version < 1 || version > Version) {
		return VersionError(version)
	}
	return nil
}

// next returns a frame, whose payload holds until the next call.
func (r *frameReader) next() (kind, []byte, error) {
	header, err := r.input.Peek(headerSize)
	if len(header) == 0 && errors.Is(err, io.EOF) {
		return 0, nil, ErrUnfinished
	} else if err != nil {
		return 0, nil, cutIfEnded(err)
	}
	k, size := kind(header[0]), int64(binary.LittleEndian.Uint32(header[1:]))
	if size > k.limit() {
		return 0, nil, fmt.Errorf("there is no frame at byte %d", r.offset)
	}
	_, _ = r.input.Discard(headerSize) // It has been peeked at.
	if size <= int64(r.input.Size()) {
		// Pages are passed on from where they were read, with no copy.
		payload, err := r.input.Peek(int(size))
		if err != nil {
			return 0, nil, cutIfEnded(err)
		}
		_, _ = r.input.Discard(len(payload))
		r.offset += headerSize + size
		return k, payload, nil
	}
	// Room is made only as the payload proves to need it.
	for r.payload = r.payload[:0]; len(r.payload) < int(size); {
		have := len(r.payload)
		more := min(int(size)-have, max(have, maxMessage))
		r.payload = slices.Grow(r.payload, more)[:have+more]
		if _, err := io.ReadFull(r.input, r.payload[have:]); err != nil {
			return 0, nil, cutIfEnded(err)
		}
	}
	r.offset += headerSize + size
	return k, r.payload, nil
}

func cutIfEnded(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrCut
	}
	return err
}
