package container

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
)

// Decoder reads numbers and strings in order. Its first error sticks, and
// after it every read gives zero, so a parser checks once at its end.
type Decoder struct {
	source *io.SectionReader
	buffer *bufio.Reader
	Order  binary.ByteOrder
	Offset int64
	// Part names what is being read, for errors.
	Part string
	// origin is where in the file a copy in memory came from, or 0 for the file itself.
	origin int64
	Err    error
}

func newDecoder(source *io.SectionReader, order binary.ByteOrder, offset int64, part string) *Decoder {
	d := &Decoder{source: source, Order: order, Part: part, buffer: bufio.NewReaderSize(nil, int(min(source.Size(), 16<<10)))}
	d.seek(offset)
	return d
}

// DecoderAt returns a decoder of the file from an offset. Its errors name the part.
func (f *File) DecoderAt(offset int64, part string) *Decoder {
	return newDecoder(f.Data, f.Order, offset, part)
}

// DecoderOf returns a decoder of bytes in the file's byte order.
func (f *File) DecoderOf(data []byte, part string) *Decoder {
	return newDecoder(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), f.Order, 0, part)
}

// From makes errors name the offset that the bytes were copied from.
func (d *Decoder) From(origin int64) *Decoder {
	d.origin = origin
	return d
}

// Fail keeps err, if it is the first.
func (d *Decoder) Fail(err error) {
	if d.Err == nil && err != nil {
		d.Err = fmt.Errorf("%s, at byte %d: %w", d.Part, uint64(cmp.Or(d.origin, d.Offset)), err)
	}
}

// Failf is [Decoder.Fail] for a formatted message.
func (d *Decoder) Failf(format string, args ...any) {
	if d.Err == nil {
		d.Fail(fmt.Errorf(format, args...))
	}
}

// Restart forgets the error, and goes to an offset.
func (d *Decoder) Restart(offset int64) {
	d.Err = nil
	d.seek(offset)
}

// Remaining returns how many bytes are left.
func (d *Decoder) Remaining() int64 { return d.source.Size() - d.Offset }

func (d *Decoder) seek(offset int64) {
	if offset < 0 || offset > d.source.Size() {
		d.Offset = offset
		d.Failf("it lies past the end at %d: the file is cut short or damaged", d.source.Size())
		d.Offset = d.source.Size()
		return
	}
	d.Offset = offset
	d.buffer.Reset(io.NewSectionReader(d.source, offset, d.Remaining()))
}

// Has reports whether n more bytes can be read, and fails if not.
func (d *Decoder) Has(n int64) bool {
	if d.Err == nil && (n < 0 || n > d.Remaining()) {
		d.Failf("it needs %d bytes where %d are left: the file is cut short or damaged", uint64(n), d.Remaining())
	}
	return d.Err == nil
}

func (d *Decoder) fill(b []byte) {
	if !d.Has(int64(len(b))) {
		return
	}
	if _, err := io.ReadFull(d.buffer, b); err != nil {
		d.Fail(err)
	}
	d.Offset += int64(len(b))
}

// Bytes reads n bytes, up to [MaxSection].
func (d *Decoder) Bytes(n int64) []byte { return d.BytesUpTo(n, MaxSection) }

// BytesUpTo reads n bytes, and fails if that is over a limit.
func (d *Decoder) BytesUpTo(n int64, most int) []byte {
	if d.Has(n) && n > int64(most) {
		d.Fail(limit.Over("its size", most, "bytes"))
	}
	if d.Err != nil {
		return nil
	}
	b := make([]byte, n)
	d.fill(b)
	return b
}

// Later skips n bytes, and returns a function that reads them.
func (d *Decoder) Later(n int64, most int) func() ([]byte, error) {
	if !d.Has(n) {
		return nil
	}
	offset, part := d.Offset, d.Part
	d.seek(offset + n)
	return func() ([]byte, error) {
		again := newDecoder(d.source, d.Order, offset, part)
		data := again.BytesUpTo(n, most)
		return data, again.Err
	}
}

// Uint8 reads one byte.
func (d *Decoder) Uint8() uint8 {
	var b [1]byte
	d.fill(b[:])
	return b[0]
}

// Uint16 reads two bytes.
func (d *Decoder) Uint16() uint16 {
	var b [2]byte
	d.fill(b[:])
	return d.Order.Uint16(b[:])
}

// Uint32 reads four bytes.
func (d *Decoder) Uint32() uint32 {
	var b [4]byte
	d.fill(b[:])
	return d.Order.Uint32(b[:])
}

// Int64 reads eight bytes.
func (d *Decoder) Int64() int64 {
	var b [8]byte
	d.fill(b[:])
	return int64(d.Order.Uint64(b[:]))
}

// Count reads the number of some items, each of at least the given size.
func (d *Decoder) Count(itemSize int64) int {
	if n := int64(d.Uint32()); d.Has(n * itemSize) {
		return int(n)
	}
	return 0
}

// CPUCount reads a count or a number of a CPU, up to [MaxCPUs].
func (d *Decoder) CPUCount() int {
	n := d.Uint32()
	if n > MaxCPUs {
		d.Fail(limit.Over(fmt.Sprintf("a count of %d", n), MaxCPUs, "CPUs"))
		return 0
	}
	return int(n)
}

// PageSize reads one, and fails if no kernel has it.
func (d *Decoder) PageSize() int {
	size := d.Uint32()
	if size < MinPageSize || size > MaxPageSize {
		d.Failf("a page size of %d is not within the limits of %d and %d bytes", size, MinPageSize, MaxPageSize)
		return 0
	}
	return int(size)
}

// CString reads up to and past a zero byte.
func (d *Decoder) CString() string {
	var text []byte
	for b := d.Uint8(); b != 0; b = d.Uint8() {
		if text = append(text, b); len(text) > MaxName {
			d.Failf("a name is over the limit of %d bytes", MaxName)
		}
	}
	return string(text)
}

// Expect fails unless a label comes next.
func (d *Decoder) Expect(label string) {
	if found := d.Bytes(int64(len(label))); d.Err == nil && string(found) != label {
		d.Failf("found %q where %q belongs", found, label)
	}
}
