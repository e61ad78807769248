package generate

import (
	"io"

	"github.com/tracefin/tracefin/loader/ringbuf"
)

// tile writes the copies of one lane. tasks is nil to keep the source's.
func (s *Source) tile(w io.Writer, l lane, copies int64, tasks *population) error {
	data := make([]byte, s.pageSize)
	var rebuilt []byte
	builder := ringbuf.NewBuilder(s.layout, s.pageSize)
	for n := range copies {
		delay := l.delay + uint64(n)*s.period
		for _, page := range l.cpu.pages {
			clear(data[copy(data, page.data):])
			if tasks != nil {
				tasks.rewrite(data, page, n, l.replica, len(s.cpus))
			}
			s.order.PutUint64(data, page.Time+delay)
			moved := data
			if page.pinned {
				rebuilt = rebuild(rebuilt[:0], builder, page, data, delay)
				moved = rebuilt
			}
			if _, err := w.Write(moved); err != nil {
				return err
			}
		}
	}
	return nil
}

// rebuild encodes a page's events again at later times, with their payloads from data.
func rebuild(dst []byte, builder *ringbuf.Builder, page *sourcePage, data []byte, delay uint64) []byte {
	if page.Lost {
		builder.MarkLost(page.LostCount)
	}
	for _, record := range page.Records {
		if !builder.Add(record.Time+delay, payload(data, record)) {
			dst = builder.Flush(dst)
			builder.Add(record.Time+delay, payload(data, record))
		}
	}
	return builder.Flush(dst)
}
