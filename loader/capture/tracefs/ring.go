package tracefs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/tracefin/tracefin/loader/capture"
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
	// room takes one call's pages, and pages is the same cut up.
	room  []byte
	pages [][]byte
	pass  pass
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
	data := g.PageSize - g.DataOffset
	// The kernel rounds the size up, to two pages at least, and keeps one more for the reader.
	pass := pass{room: data, limit: g.Bytes/int64(data) + 4}
	room := make([]byte, max(capture.MaxRun/g.PageSize, 1)*g.PageSize)
	return &Ring{Gauge: gauge, pipe: pipe, geometry: g, room: room, pages: slices.Collect(slices.Chunk(room, g.PageSize)), pass: pass}, nil
}

// Descriptor is readable once the buffer is filled to buffer_percent.
func (r *Ring) Descriptor() int { return r.pipe.Descriptor() }

// Close closes the buffer's files.
func (r *Ring) Close() error { return errors.Join(r.pipe.Close(), r.Gauge.Close()) }

// Begin starts a pass, which takes at least all that the buffer holds now.
func (r *Ring) Begin() { r.pass.begin() }

// Next hands the pass's next pages to emit, as [capture.Sink.Pages] takes them. One that
// follows a loss may become two. It reports whether there may be more.
func (r *Ring) Next(emit func(pages []byte) error) (more bool, err error) {
	n, err := r.pipe.ReadPages(r.pages[:min(r.pass.wanted(), int64(len(r.pages)))])
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	// Full pages go out together. start is the first that has not gone.
	more, size, start := true, r.geometry.PageSize, 0
	for at := 0; at < n && err == nil; at += size {
		page := r.room[at : at+size]
		length, afterLoss := r.commit(page)
		end := r.geometry.DataOffset + length
		if given := min(n-at, size); end > given {
			return false, fmt.Errorf("trace_pipe_raw gave %d bytes of a page that claims %d", given, end)
		}
		more = r.pass.took(length, afterLoss) && more
		switch {
		case afterLoss:
			if start < at {
				err = emit(r.room[start:at])
			}
			if start = at + size; err == nil {
				err = r.emitAfterLoss(page, emit)
			}
		case at+size < n && end >= size-size/8:
			clear(page[end:])
		default:
			err, start = emit(r.room[start:at+end]), at+size
		}
	}
	return more && err == nil, err
}

// commit reads the word that follows a page's time.
func (r *Ring) commit(page []byte) (length int, afterLoss bool) {
	word := binary.NativeEndian.Uint32(page[8:])
	if r.geometry.LongSize == 8 {
		word = uint32(binary.NativeEndian.Uint64(page[8:]))
	}
	return int(word << 2 >> 2), word>>31 != 0
}

// emitAfterLoss makes room for the count, which the kernel leaves off a full page.
// The stats supply it. They run ahead if more was lost since the page was taken;
// then the excess comes off the next loss, so that the sum is the kernel's.
func (r *Ring) emitAfterLoss(raw []byte, emit func([]byte) error) error {
	stats, err := r.Read()
	if err != nil {
		return err
	}
	var page ringbuf.Page
	if err := r.geometry.Decode(raw, &page); err != nil {
		return fmt.Errorf("trace_pipe_raw: %w", err)
	}
	count := stats.Overrun - min(stats.Overrun, r.told)
	if page.LostCount > 0 {
		count = min(count, page.LostCount)
	}
	pages, fits := r.rebuild(raw, page.Records, count)
	if !fits {
		// One event fills the page. The next loss that lacks a count takes this one's too.
		return emit(raw)
	}
	r.told += count
	for page := range slices.Chunk(pages, r.geometry.PageSize) {
		if err := emit(page); err != nil {
			return err
		}
	}
	return nil
}

func (r *Ring) rebuild(raw []byte, records []ringbuf.Record, lost uint64) (pages []byte, fits bool) {
	builder := ringbuf.NewBuilder(r.geometry.Layout, r.geometry.PageSize)
	builder.MarkLost(lost)
	for _, record := range records {
		for !builder.Add(record.Time, raw[record.Offset:][:record.Size]) {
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
	// isBacklog is set if the latest page was over half full and followed no loss.
	isBacklog bool
}

func (p *pass) begin() { p.reads, p.isBacklog = 0, false }

// wanted returns the most pages to ask for. Around a loss they come one at a time, since
// the stats cannot tell apart the losses of pages that were taken together.
func (p *pass) wanted() int64 {
	if !p.isBacklog {
		return 1
	}
	return max(1, p.limit-p.reads)
}

// took reports whether to go on after a page. The writer leaves a page only for an
// event that does not fit, so two pages that would fit in half of one show that the reader has
// caught up. The first shows nothing, since it may be the rest of a page read before.
func (p *pass) took(length int, afterLoss bool) bool {
	p.reads++
	p.isBacklog = !afterLoss && length > p.room/2
	caughtUp := p.reads > 2 && p.last+length <= p.room/2
	p.last = length
	return !caughtUp && p.reads < p.limit
}
