package cut

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// laneCut writes one CPU's part of a cut.
type laneCut struct {
	*cutter
	stream   *stream.Stream
	buffer   container.Buffer
	cpu      container.CPUData
	pageSize int
	to       io.Writer
	// pageTime is how the last page written starts.
	pageTime []byte

	builder *ringbuf.Builder
	page    []byte
	// last is the time of the latest row. afterLoss is set if that was a loss,
	// which the builder holds for its next page.
	last      uint64
	afterLoss bool
}

func (l *laneCut) write(ctx context.Context) (err error) {
	if l.verbatim {
		err = l.copy()
	} else {
		err = l.rebuild(ctx)
	}
	if l.buffer.Name != "" || l.largestPage%l.pageSize != 0 || l.machine.PageSize%l.pageSize != 0 {
		return err
	}
	// trace-cmd puts an instance's decompressed pages after one page and the top buffer's,
	// and refuses them unless they start on a multiple of their size.
	for err == nil && l.pageTime != nil && (int64(l.machine.PageSize)+l.written)%int64(l.largestPage) != 0 {
		err = l.writePages(append(l.pageTime, make([]byte, l.pageSize-len(l.pageTime))...))
	}
	return err
}

func (l *laneCut) writePages(pages []byte) error {
	if len(pages) > 0 {
		l.pageTime = append(l.pageTime[:0], pages[len(pages)-l.pageSize:][:8]...)
	}
	n, err := l.to.Write(pages)
	l.written += int64(n)
	return err
}

func (l *laneCut) report(share float64) {
	l.cutter.report(surveyShare + (1-surveyShare)*(float64(l.done)+share*float64(l.cpu.Size))/float64(max(l.total, 1)))
}

func (l *laneCut) reader() container.BlockReader {
	return l.file.NewBlockReader(l.cpu, l.buffer.Chunked, container.UsualBlockSize, l.pageSize)
}

// copy writes the pages as they are.
func (l *laneCut) copy() (err error) {
	reader := l.reader()
	var pages, compressed []byte
	for block := 0; err == nil && block < reader.Blocks(); block++ {
		if pages, err = reader.Read(block, pages[:0], &compressed); err == nil {
			// Some recorders leave off the unused end of the last page.
			pages = append(pages, make([]byte, (l.pageSize-len(pages)%l.pageSize)%l.pageSize)...)
			err = l.writePages(pages)
		}
		l.report(float64(block) / float64(reader.Blocks()))
	}
	return err
}

// rebuild writes the kept events into new pages, with their times as recorded.
func (l *laneCut) rebuild(ctx context.Context) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	layout := l.layout
	l.builder = ringbuf.NewBuilder(layout, l.pageSize)
	times := &rawTimes{reader: l.reader(), layout: layout, pageSize: l.pageSize, clock: l.file.Clocks.ClockOf(l.buffer.Clock, l.cpu.Number)}

	lane := l.Kept.Only(l.stream).Select(model.Selection{CPUs: []int{l.cpu.Number}})
	_ = lane.Visit(ctx, func(_ *stream.Stream, t *model.EventType) stream.Visitor {
		scrubber := sync.OnceValue(func() *scrubber { return newScrubber(t, func() bool { return len(l.file.Damage()) == 0 }) })
		return func(row *stream.Row) {
			recorded := row.Recorded().Time
			raw, err := times.of(recorded)
			switch {
			case err != nil:
			case row.IsLoss():
				err = l.addLoss(raw, row.Field("count").Uint())
			case l.refs == nil:
				err = l.add(raw, row.Payload)
			default:
				err = l.add(raw, scrubber().scrub(row.Payload))
			}
			if err != nil {
				fail(err)
			}
		}
	}, l.report)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return l.flush()
}

func (l *laneCut) addLoss(time, count uint64) error {
	err := l.flush()
	l.builder.MarkLost(count)
	l.last, l.afterLoss = time, true
	return err
}

func (l *laneCut) add(time uint64, payload []byte) error {
	// A loss has the time of its page's first event. A step back in time could be
	// told within a page, but not to older readers.
	startsPage := time < l.last || l.afterLoss && time != l.last
	if startsPage || !l.builder.Add(time, payload) {
		if err := l.flush(); err != nil {
			return err
		}
		if !l.builder.Add(time, payload) {
			return fmt.Errorf("an event of %d bytes does not fit in a page", len(payload))
		}
	}
	l.last, l.afterLoss = time, false
	return nil
}

// flush writes the page being built, which may hold a loss and no event.
func (l *laneCut) flush() error {
	if l.builder.Empty() && !l.afterLoss {
		return nil
	}
	if l.page = l.builder.Flush(l.page[:0]); l.afterLoss {
		l.file.Order.PutUint64(l.page, l.last)
	}
	l.afterLoss = false
	return l.writePages(l.page)
}
