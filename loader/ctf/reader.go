package ctf

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/loader/ctf/record"
	"github.com/tracefin/tracefin/loader/ctf/schema"
)

const (
	// headerWindow is what is read at first to find a packet's header.
	headerWindow = 512
	maxHeader    = 1 << 20
	maxRecord    = 64 << 20
)

// reader reads the packets of one file, through a buffer.
type reader struct {
	*record.Cursor
	file     *os.File
	contents *io.SectionReader
	// buffer holds the file from start on. ahead is the least that one read fetches.
	buffer       *[]byte
	start, ahead int64
	overdrafts   int
}

// packet is a header with where it lies.
type packet struct {
	record.Header
	// offset and size are in bytes, and content is in bits.
	offset, size int64
	content      uint64
	// cut is set if the file ends within the packet, and unfinished if
	// the tracer never completed the header.
	cut, unfinished bool
	// tried is the size of the window that its header was last sought in.
	tried int64
}

var bufferPool = sync.Pool{New: func() any { return new([]byte) }}

func (f *dataFile) open(ahead int64) (*reader, error) {
	file, err := f.watch.Reopen()
	if err != nil {
		return nil, err
	}
	buffer, _ := bufferPool.Get().(*[]byte)
	*buffer = (*buffer)[:0]
	return &reader{Cursor: f.layout.NewCursor(), file: file, contents: f.watch.Contents(file), buffer: buffer, ahead: ahead}, nil
}

func (r *reader) close() {
	bufferPool.Put(r.buffer)
	_ = r.file.Close()
}

// bytes returns at least size bytes from an offset, unless the file ends first.
func (r *reader) bytes(offset, size int64) ([]byte, error) {
	if offset >= r.start && offset+size <= r.start+int64(len(*r.buffer)) {
		return (*r.buffer)[offset-r.start:], nil
	}
	length := int(max(size, r.ahead))
	into := slices.Grow((*r.buffer)[:0], length)[:length]
	n, err := r.contents.ReadAt(into, offset)
	if *r.buffer, r.start = into[:n], offset; errors.Is(err, io.EOF) || int64(n) >= size && n > 0 {
		err = nil
	}
	return *r.buffer, err
}

// show gives the cursor at least size more bytes of a packet, and reports
// whether there are others after those.
func (r *reader) show(p *packet, size int64) (more bool, err error) {
	from := int64(r.Position / 8)
	left := int64((p.content+7)/8) - from
	window, err := r.bytes(p.offset+from, min(size, left))
	r.Show(window, uint64(from), p.content)
	return int64(len(window)) >= size && int64(len(window)) < left, err
}

// packetAt reads the header of a packet that lies before end. An unfinished
// packet reaches to end, whatever its header says.
func (r *reader) packetAt(offset, end int64, unfinished bool) (p packet, err error) {
	p = packet{offset: offset, size: end - offset, content: 8 * uint64(end-offset), unfinished: unfinished}
	for size := int64(headerWindow); ; size *= 2 {
		var more bool
		r.Position, p.tried = 0, size
		if more, err = r.show(&p, size); err == nil {
			p.Header, err = r.Packet()
		}
		if !more || !errors.Is(err, record.ErrShort) {
			break
		}
		if size == maxHeader {
			err = fmt.Errorf("its header is over the limit of %d MiB", maxHeader>>20)
			break
		}
	}
	if errors.Is(err, record.ErrShort) {
		err = errors.New("its header is cut short")
	}
	if err == nil && !unfinished {
		err = p.takeSizes(r.Position)
	}
	if err == nil {
		_, err = r.show(&p, 0)
	}
	if err != nil {
		err = fmt.Errorf("the packet at byte %d: %w", offset, err)
	}
	return p, err
}

func (p *packet) takeSizes(headerBits uint64) error {
	total, content := p.Value(schema.PacketBits), p.Value(schema.ContentBits)
	switch hasTotal, hasContent := p.Has(schema.PacketBits), p.Has(schema.ContentBits); {
	case !hasTotal && !hasContent:
		return nil
	case !hasTotal:
		total = (content + 7) &^ 7
	case !hasContent:
		content = total
	}
	if total%8 != 0 || content > total || content < headerBits {
		return fmt.Errorf("it cannot hold %d bits in %d", content, total)
	}
	p.cut, p.size, p.content = total > p.content, min(p.size, int64(total/8)), min(p.content, content)
	return nil
}

// isSpent reports whether so many records were bombs that no more are tried.
func (r *reader) isSpent() bool { return r.overdrafts >= 8 }

// event reads the record at the cursor, widening the window if need be.
func (r *reader) event(p *packet) (*record.Event, error) {
	if r.isSpent() {
		return nil, record.ErrExpands
	}
	event, err := r.Event()
	for size, more := int64(4<<10), true; err != nil && more && errors.Is(err, record.ErrShort); size *= 2 {
		if size > maxRecord {
			err = fmt.Errorf("it is over the limit of %d MiB", maxRecord>>20)
		} else if more, err = r.show(p, size); err == nil {
			event, err = r.Event()
		}
	}
	if err != nil {
		if r.Overdrawn() {
			r.overdrafts++
		}
		err = fmt.Errorf("the record at byte %d: %w", p.offset+int64(r.Position/8), err)
	}
	return event, err
}
