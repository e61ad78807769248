package tracefstest

import (
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/tracefin/tracefin/loader/capture/tracefs"
	"github.com/tracefin/tracefin/loader/ringbuf"
)

// PageSize is that of every [Ring].
const PageSize = 4096

// Stale is what a page holds after its events.
const Stale = 0xee

// Ring is one CPU's buffer. When it is full it overwrites its oldest page, as the kernel's does.
type Ring struct {
	// OnRead is called after each page is taken.
	OnRead func()

	mu       sync.Mutex
	capacity int
	pages    []*page
	now      uint64
	// missed counts those overwritten since the last read.
	entries, read, overrun, missed uint64
}

type page struct {
	times    []uint64
	payloads [][]byte
	builder  *ringbuf.Builder
}

// Write adds an event.
func (r *Ring) Write(payload []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.now += 10
	if len(r.pages) == 0 || !r.pages[len(r.pages)-1].builder.Add(r.now, payload) {
		if len(r.pages) >= r.capacity {
			n := uint64(len(r.pages[0].times))
			r.pages, r.entries, r.overrun, r.missed = r.pages[1:], r.entries-n, r.overrun+n, r.missed+n
		}
		fresh := &page{builder: ringbuf.NewBuilder(tracefs.OwnLayout(), PageSize)}
		fresh.builder.Add(r.now, payload)
		r.pages = append(r.pages, fresh)
	}
	last := r.pages[len(r.pages)-1]
	last.times, last.payloads = append(last.times, r.now), append(last.payloads, payload)
	r.entries++
}

// Overrun counts the events that were overwritten.
func (r *Ring) Overrun() uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.overrun
}

// Read takes the oldest page. It has a count of the events lost before it only if there is room.
func (r *Ring) Read(p []byte) (int, error) {
	if r.OnRead != nil {
		defer r.OnRead()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.pages) == 0 {
		return 0, io.EOF
	}
	taken, missed := r.pages[0], r.missed
	n := uint64(len(taken.times))
	r.pages, r.entries, r.read, r.missed = r.pages[1:], r.entries-n, r.read+n, 0
	if missed == 0 {
		n := copy(p, taken.builder.Flush(nil))
		// No more than the committed bytes can be relied on.
		for i := tracefs.OwnLayout().DataOffset + committed(p); i < n; i++ {
			p[i] = Stale
		}
		return n, nil
	}
	data, fits := taken.afterLoss(missed)
	if !fits {
		data, _ = taken.afterLoss(0)
	}
	return copy(p, data), nil
}

func committed(page []byte) int {
	if tracefs.OwnLayout().LongSize == 8 {
		return int(binary.NativeEndian.Uint64(page[8:]))
	}
	return int(binary.NativeEndian.Uint32(page[8:]))
}

func (p *page) afterLoss(count uint64) (data []byte, fits bool) {
	builder := ringbuf.NewBuilder(tracefs.OwnLayout(), PageSize)
	builder.MarkLost(count)
	for i, payload := range p.payloads {
		if !builder.Add(p.times[i], payload) {
			return nil, false
		}
	}
	return builder.Flush(nil), true
}

func (r *Ring) stats() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return fmt.Sprintf("entries: %d\noverrun: %d\ncommit overrun: 0\nbytes: %d\nread events: %d\n", r.entries, r.overrun, len(r.pages)*PageSize, r.read)
}
