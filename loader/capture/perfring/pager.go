package perfring

import (
	"bytes"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/ringbuf"
)

// pager packs one CPU's events and losses into pages.
type pager struct {
	buffer, cpu int
	builder     *ringbuf.Builder
	// maxPayload is the largest event that fits a page along with a count of losses.
	maxPayload int
	page       []byte

	// A loss waits for the next event, because trace-cmd shows it only on a page that has one.
	lost      uint64
	uncounted bool
}

func newPager(buffer, cpu int, layout ringbuf.Layout, pageSize int) *pager {
	const longEntryHeader = 8
	return &pager{
		buffer: buffer, cpu: cpu, builder: ringbuf.NewBuilder(layout, pageSize),
		maxPayload: pageSize - layout.DataOffset - layout.LongSize - longEntryHeader,
	}
}

// add takes a payload of at most maxPayload bytes.
func (p *pager) add(sink capture.Sink, time uint64, payload []byte) error {
	if !p.hasLoss() && p.builder.Add(time, payload) {
		return nil
	}
	if err := p.flush(sink); err != nil {
		return err
	}
	p.markLoss()
	p.builder.Add(time, payload)
	return nil
}

// flush sends the page in hand, however little it holds.
func (p *pager) flush(sink capture.Sink) error {
	if p.builder.Empty() {
		return nil
	}
	p.page = p.builder.Flush(p.page[:0])
	return p.send(sink)
}

// finish sends a loss that no event followed, as an empty page of the given time.
func (p *pager) finish(sink capture.Sink, time uint64) error {
	if err := p.flush(sink); err != nil || !p.hasLoss() {
		return err
	}
	p.markLoss()
	p.page = p.builder.Flush(p.page[:0])
	native.PutUint64(p.page, time)
	return p.send(sink)
}

func (p *pager) hasLoss() bool { return p.lost > 0 || p.uncounted }

func (p *pager) markLoss() {
	switch {
	case p.uncounted:
		p.builder.MarkLost(0)
	case p.lost > 0:
		p.builder.MarkLost(p.lost)
	}
	p.lost, p.uncounted = 0, false
}

func (p *pager) send(sink capture.Sink) error {
	return sink.Pages(p.buffer, p.cpu, bytes.TrimRight(p.page, "\x00"))
}
