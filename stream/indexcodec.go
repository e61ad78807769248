package stream

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/tracefin/tracefin/model"
)

// A saved index is frames of whole records. A frame starts with its length and its
// checksum, as four little-endian bytes each.
const (
	frameHeadSize = 8
	frameSize     = 256 << 10
)

var (
	errBadIndex = errors.New("the saved index is damaged, or is of another trace")
	castagnoli  = crc32.MakeTable(crc32.Castagnoli)
)

// indexEncoder keeps its first error, and writes no more after it.
type indexEncoder struct {
	w     io.Writer
	frame []byte
	err   error
}

func (e *indexEncoder) int(n int)          { e.int64(int64(n)) }
func (e *indexEncoder) int64(n int64)      { e.frame = binary.AppendVarint(e.frame, n) }
func (e *indexEncoder) time(t model.Time)  { e.int64(int64(t)) }
func (e *indexEncoder) pid(pid model.PID)  { e.int64(int64(pid)) }
func (e *indexEncoder) span(s model.Span)  { e.time(s.First); e.time(s.Last) }
func (e *indexEncoder) string(text string) { e.int(len(text)); e.frame = append(e.frame, text...) }

func (e *indexEncoder) bool(set bool) {
	if set {
		e.int(1)
	} else {
		e.int(0)
	}
}

// record starts one.
func (e *indexEncoder) record() {
	if len(e.frame) >= frameSize {
		e.flush()
	}
}

func (e *indexEncoder) flush() {
	head := binary.LittleEndian.AppendUint32(nil, uint32(len(e.frame)))
	head = binary.LittleEndian.AppendUint32(head, crc32.Checksum(e.frame, castagnoli))
	for _, data := range [][]byte{head, e.frame} {
		if e.err == nil {
			_, e.err = e.w.Write(data)
		}
	}
	e.frame = e.frame[:0]
}

// indexDecoder keeps its first error, and returns zeros after it.
type indexDecoder struct {
	r      io.Reader
	buffer bytes.Buffer
	rest   []byte
	err    error
}

// check fails the decoder unless something holds.
func (d *indexDecoder) check(holds bool) {
	if !holds && d.err == nil {
		d.err, d.rest = errBadIndex, nil
	}
}

// record starts one, and reports whether all is well so far.
func (d *indexDecoder) record() bool {
	if d.err != nil || len(d.rest) > 0 {
		return d.err == nil
	}
	var head [frameHeadSize]byte
	d.buffer.Reset()
	if _, d.err = io.ReadFull(d.r, head[:]); d.err == nil {
		// The buffer grows with the bytes that are there, whatever the length claims.
		_, d.err = io.CopyN(&d.buffer, d.r, int64(binary.LittleEndian.Uint32(head[:])))
	}
	if errors.Is(d.err, io.EOF) || errors.Is(d.err, io.ErrUnexpectedEOF) {
		d.err = errBadIndex
	}
	if d.err == nil {
		d.rest = d.buffer.Bytes()
		d.check(crc32.Checksum(d.rest, castagnoli) == binary.LittleEndian.Uint32(head[4:]))
	}
	return d.err == nil
}

func (d *indexDecoder) int64() int64 {
	n, size := binary.Varint(d.rest)
	if size <= 0 {
		d.check(false)
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

// upTo returns a number from 0 to a limit.
func (d *indexDecoder) upTo(limit int) int {
	n := d.int64()
	if n < 0 || n > int64(limit) {
		d.check(false)
		return 0
	}
	return int(n)
}

// count returns the number of some things of the record, of at least size bytes each.
func (d *indexDecoder) count(size int) int { return d.upTo(len(d.rest) / size) }

func (d *indexDecoder) bytes(n int) []byte {
	if n > len(d.rest) {
		d.check(false)
		return nil
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *indexDecoder) time() model.Time { return model.Time(d.int64()) }
func (d *indexDecoder) pid() model.PID   { return model.PID(d.int64()) }
func (d *indexDecoder) bool() bool       { return d.upTo(1) == 1 }
func (d *indexDecoder) string() string   { return string(d.bytes(d.count(1))) }
func (d *indexDecoder) span() model.Span { return model.Span{First: d.time(), Last: d.time()} }

// keys returns a span that is [model.NoTime] or lies within the bounds of keys.
func (d *indexDecoder) keys() model.Span {
	span := d.span()
	d.check(span == model.NoTime() || !span.Empty() && span.First >= minKey && span.Last <= maxKey)
	return span
}
