package tracedat

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
)

// decoder reads numbers and strings in order. Its first error sticks, and
// after it every read gives zero, so a parser checks once at its end.
type decoder struct {
	source *io.SectionReader
	buffer *bufio.Reader
	order  binary.ByteOrder
	offset int64
	// part names what is being read, for errors.
	part string
	// origin is where in the file a copy in memory came from, or 0 for the file itself.
	origin int64
	err    error
}

func newDecoder(source *io.SectionReader, order binary.ByteOrder, offset int64, part string) *decoder {
	d := &decoder{source: source, order: order, part: part, buffer: bufio.NewReaderSize(nil, int(min(source.Size(), 16<<10)))}
	d.seek(offset)
	return d
}

func (f *File) decoderAt(offset int64, part string) *decoder {
	return newDecoder(f.data, f.order, offset, part)
}

func (f *File) decoderOf(data []byte, part string) *decoder {
	return newDecoder(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), f.order, 0, part)
}

func (d *decoder) from(origin int64) *decoder {
	d.origin = origin
	return d
}

func (d *decoder) fail(err error) {
	if d.err == nil && err != nil {
		d.err = fmt.Errorf("%s, at byte %d: %w", d.part, uint64(cmp.Or(d.origin, d.offset)), err)
	}
}

func (d *decoder) failf(format string, args ...any) {
	if d.err == nil {
		d.fail(fmt.Errorf(format, args...))
	}
}

// restart forgets the error, and goes to an offset.
func (d *decoder) restart(offset int64) {
	d.err = nil
	d.seek(offset)
}

func (d *decoder) remaining() int64 { return d.source.Size() - d.offset }

func (d *decoder) seek(offset int64) {
	if offset < 0 || offset > d.source.Size() {
		d.offset = offset
		d.failf("it lies past the end at %d: the file is cut short or damaged", d.source.Size())
		d.offset = d.source.Size()
		return
	}
	d.offset = offset
	d.buffer.Reset(io.NewSectionReader(d.source, offset, d.remaining()))
}

// has reports whether n more bytes can be read, and fails if not.
func (d *decoder) has(n int64) bool {
	if d.err == nil && (n < 0 || n > d.remaining()) {
		d.failf("it needs %d bytes where %d are left: the file is cut short or damaged", uint64(n), d.remaining())
	}
	return d.err == nil
}

func (d *decoder) fill(b []byte) {
	if !d.has(int64(len(b))) {
		return
	}
	if _, err := io.ReadFull(d.buffer, b); err != nil {
		d.fail(err)
	}
	d.offset += int64(len(b))
}

func (d *decoder) bytes(n int64) []byte { return d.bytesUpTo(n, maxSection) }

func (d *decoder) bytesUpTo(n int64, most int) []byte {
	if d.has(n) && n > int64(most) {
		d.fail(limit.Over("its size", most, "bytes"))
	}
	if d.err != nil {
		return nil
	}
	b := make([]byte, n)
	d.fill(b)
	return b
}

// later skips n bytes, and returns a function that reads them.
func (d *decoder) later(n int64, most int) func() ([]byte, error) {
	if !d.has(n) {
		return nil
	}
	offset, part := d.offset, d.part
	d.seek(offset + n)
	return func() ([]byte, error) {
		again := newDecoder(d.source, d.order, offset, part)
		data := again.bytesUpTo(n, most)
		return data, again.err
	}
}

func (d *decoder) uint8() uint8 {
	var b [1]byte
	d.fill(b[:])
	return b[0]
}

func (d *decoder) uint16() uint16 {
	var b [2]byte
	d.fill(b[:])
	return d.order.Uint16(b[:])
}

func (d *decoder) uint32() uint32 {
	var b [4]byte
	d.fill(b[:])
	return d.order.Uint32(b[:])
}

func (d *decoder) int64() int64 {
	var b [8]byte
	d.fill(b[:])
	return int64(d.order.Uint64(b[:]))
}

// count reads the number of some items, each of at least the given size.
func (d *decoder) count(itemSize int64) int {
	if n := int64(d.uint32()); d.has(n * itemSize) {
		return int(n)
	}
	return 0
}

func (d *decoder) cpuCount() int {
	n := d.uint32()
	if n > maxCPUs {
		d.fail(limit.Over(fmt.Sprintf("a count of %d", n), maxCPUs, "CPUs"))
		return 0
	}
	return int(n)
}

func (d *decoder) pageSize() int {
	size := d.uint32()
	if size < minPageSize || size > maxPageSize {
		d.failf("a page size of %d is not within the limits of %d and %d bytes", size, minPageSize, maxPageSize)
		return 0
	}
	return int(size)
}

func (d *decoder) cString() string {
	var text []byte
	for b := d.uint8(); b != 0; b = d.uint8() {
		if text = append(text, b); len(text) > maxName {
			d.failf("a name is over the limit of %d bytes", maxName)
		}
	}
	return string(text)
}

func (d *decoder) expect(label string) {
	if found := d.bytes(int64(len(label))); d.err == nil && string(found) != label {
		d.failf("found %q where %q belongs", found, label)
	}
}
