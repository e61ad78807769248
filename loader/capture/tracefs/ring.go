package tracefs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/tracefin/tracefin/loader/ringbuf"
)

// Geometry is the shape of a buffer.
type Geometry struct {
	ringbuf.Layout
	PageSize int
	// Bytes is the size of each CPU's part.
	Bytes int64
}

// Ring reads one CPU's pages, a pass at a time. A page that follows a loss says how many events went.
type Ring struct {
	*Gauge
	pipe     File
	geometry Geometry
	page     []byte
	pass     pass
	// told is the sum of the losses on the pages given out.
	told uint64
}

// OpenRing opens a CPU's part of the buffer.
func (d Dir) OpenRing(cpu int, g Geometry) (*Ring, error) {
	pipe, err := d.Open(fmt.Sprintf("per_cpu/cpu%d/trace_pipe_raw", cpu), os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	gauge, err := d.OpenGauge(cpu)
	if err != nil {
		return nil, errors.Join(err, pipe.Close())
	}
	room := g.PageSize - g.DataOffset
	// The kernel rounds the size up, to two pages at least, and keeps one more for the reader.
	pass := pass{room: room, limit: g.Bytes/int64(room) + 4}
	return &Ring{Gauge: gauge, pipe: pipe, geometry: g, page: make([]byte, g.PageSize), pass: pass}, nil
}

// Descriptor is readable once the buffer is filled to buffer_percent.
func (r *Ring) Descriptor() int { return r.pipe.Descriptor() }

// Close closes the buffer's files.
func (r *Ring) Close() error { return errors.Join(r.pipe.Close(), r.Gauge.Close()) }

// Begin starts a pass, which takes at least all that the buffer holds now.
func (r *Ring) Begin() { r.pass.begin() }

// Next hands the pass's next page to emit, perhaps as two, and without its unused
// end. It reports whether there may be more.
func (r *Ring) Next(emit func(page []byte) error) (more bool, err error) {
	n, err := r.pipe.Read(r.page)
	if errors.Is(err, io.EOF) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	length, afterLoss := r.commit()
	end := r.geometry.DataOffset + length
	if end > n {
		return false, fmt.Errorf("trace_pipe_raw gave %d bytes of a page that claims %d", n, end)
	}
	if afterLoss {
		return r.pass.took(length), r.emitAfterLoss(emit)
	}
	return r.pass.took(length), emit(r.page[:end])
}

// commit reads the word that follows the page's time.
func (r *Ring) commit() (length int, afterLoss bool) {
	word := binary.NativeEndian.Uint32(r.page[8:])
	if r.geometry.LongSize == 8 {
		word = uint32(binary.NativeEndian.Uint64(r.page[8:]))
	}
	return int(word << 2 >> 2), word>>31 != 0
}

// emitAfterLoss makes room for the count, which the kernel leaves off a full page.
// The stats supply it. They run ahead if more was lost since the page was taken;
// then the excess comes off the next loss, so that the sum is the kernel's.
func (r *Ring) emitAfterLoss(emit func([]byte) error) error {
	stats, err := r.Read()
	if err != nil {
		return err
	}
	var page ringbuf.Page
	if err := r.geometry.Decode(r.page, &page); err != nil {
		return fmt.Errorf("trace_pipe_raw: %w", err)
	}
	count := stats.Overrun - min(stats.Overrun, r.told)
	if page.LostCount > 0 {
		count = min(count, page.LostCount)
	}
	pages, fits := r.rebuild(page.Records, count)
	if !fits {
		// One event fills the page. The next loss that lacks a count takes this one's too.
		return emit(r.page)
	}
	r.told += count
	for page := range slices.Chunk(pages, r.geometry.PageSize) {
		if err := emit(page); err != nil {
			return err
		}
	}
	return nil
}

func (r *Ring) rebuild(records []ringbuf.Record, lost uint64) (pages []byte, fits bool) {
	builder := ringbuf.NewBuilder(r.geometry.Layout, r.geometry.PageSize)
	builder.MarkLost(lost)
	for _, record := range records {
		for !builder.Add(record.Time, r.page[record.Offset:][:record.Size]) {
			if builder.Empty() {
				return nil, false
			}
			pages = builder.Flush(pages)
		}
	}
	return builder.Flush(pages), true
}

// pass decides when to stop reading. Reading until the buffer is empty would never
// end where reading makes events, and would chase a busy writer a few events a page.
type pass struct {
	// room is the most that one read gives, and limit the most reads that a full buffer takes.
	room  int
	limit int64

	reads int64
	last  int
}

func (p *pass) begin() { p.reads = 0 }

// took reports whether to go on after a read. The writer leaves a page only for an
// event that does not fit, so two pages that would fit in half of one show that the reader has
// caught up. The first shows nothing, since it may be the rest of a page read before.
func (p *pass) took(length int) bool {
	p.reads++
	caughtUp := p.reads > 2 && p.last+length <= p.room/2
	p.last = length
	return !caughtUp && p.reads < p.limit
}
