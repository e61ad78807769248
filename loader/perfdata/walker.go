package perfdata

import (
	"errors"
	"fmt"
	"io"
)

// part is a run of records: those of a file, or those unpacked from it.
type part struct {
	data       io.ReaderAt
	start, end int64
	// base added to an offset gives a position, which orders the records of all parts.
	base int64
	// name is for messages, and empty for the main file.
	name string
}

func (p *part) describe(offset int64) string {
	if p.name == "" {
		return fmt.Sprintf("byte %d", offset)
	}
	return fmt.Sprintf("byte %d of %s", offset, p.name)
}

// walkerSize leaves room to read ahead of a run of the largest records.
const walkerSize = convincingRun * (maxRecordSize + 1)

var errNoRecord = errors.New("it holds no record")

// walker reads the records between two offsets of a part.
type walker struct {
	order byteOrder
	data  io.ReaderAt
	// at is where the latest record starts, and offset where the next does.
	at, offset, end int64
	// window is the part of buffer that has been read and starts at offset.
	buffer, window []byte
	// latest is the window as it was at the latest record.
	latest []byte
	// err says why the records stopped before the end.
	err error
}

func (w *walker) begin(order byteOrder, data io.ReaderAt, start, end int64) {
	if w.buffer == nil {
		w.buffer = make([]byte, walkerSize)
	}
	*w = walker{order: order, data: data, offset: start, end: end, buffer: w.buffer}
}

// fill reads on, and reports whether the window then has n bytes.
func (w *walker) fill(n int) bool {
	wanted := int(min(int64(len(w.buffer)), w.end-w.offset))
	if kept := len(w.window); kept < wanted {
		copy(w.buffer, w.window)
		read, err := w.data.ReadAt(w.buffer[kept:wanted], w.offset+int64(kept))
		if w.window = w.buffer[:kept+read]; len(w.window) < min(n, wanted) {
			if w.err = err; err == nil || errors.Is(err, io.EOF) {
				w.err = errCutShort
			}
		}
	}
	return len(w.window) >= n
}

func (w *walker) skip(n int64) {
	w.offset += n
	w.window = w.window[min(n, int64(len(w.window))):]
}

// sizeOf returns the size in a header, or 0 if no record has such a header.
func (o byteOrder) sizeOf(header []byte) int {
	kind, size := recordKind(o.uint32(header)), int(o.uint16(header[6:]))
	if kind == 0 || kind > lastRecordKind || size < recordHeaderSize {
		return 0
	}
	return size
}

// next returns a record that is valid until the next call.
func (w *walker) next() (record, bool) {
	if w.at = w.offset; w.offset >= w.end {
		return record{}, false
	}
	size := 0
	if len(w.window) >= recordHeaderSize || w.fill(recordHeaderSize) {
		size = w.order.sizeOf(w.window)
	}
	if len(w.window) < size+recordHeaderSize {
		w.fill(size)
	}
	if w.latest = w.window; size == 0 || len(w.window) < size {
		return w.stop()
	}
	r := w.order.record(w.window[:size:size])
	whole := uint64(size)
	if r.kind >= recordTracingData {
		if whole += min(w.order.appendedSize(r), 1<<62); whole > uint64(w.end-w.offset) {
			return w.stop()
		}
	}
	w.skip(int64(whole))
	return r, true
}

func (w *walker) stop() (record, bool) {
	if w.err == nil {
		w.err = errNoRecord
	}
	return record{}, false
}

// appendedSize returns the length of the data that follows a record without
// counting towards its size.
func (o byteOrder) appendedSize(r record) uint64 {
	c := cursor{order: o, rest: r.body()}
	switch r.kind {
	case recordTracingData:
		return uint64(c.uint32())
	case recordAuxTrace:
		return c.uint64()
	}
	return 0
}
