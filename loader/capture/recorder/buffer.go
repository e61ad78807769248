//go:build linux

package recorder

import (
	"errors"
	"slices"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/tracefs"
)

// buffer is one of ftrace's, with its open files.
type buffer struct {
	capture.Buffer
	lease
	position int
	// bytes is the size of each CPU's part.
	bytes int64
	// A latency tracer's buffer is not read until the end, and has neither readers nor gauges.
	isLatency bool
	readers   []*reader
	gauges    []*tracefs.Gauge
}

// pipe is a [tracefs.Ring] or [tracefs.Lines].
type pipe interface {
	Begin()
	Next(emit func([]byte) error) (more bool, err error)
	Descriptor() int
	Close() error
}

// reader is one CPU's pages, or the text of all.
type reader struct {
	pipe
	buffer *buffer
	cpu    int
	// taken counts the bytes of this pass.
	taken int64
}

// readInTurn makes a pass over each reader. It returns how full the fullest one's pages were.
func readInTurn(sink capture.Sink, readers []*reader) (fill float64, err error) {
	for _, r := range readers {
		r.Begin()
		r.taken = 0
	}
	for len(readers) > 0 && err == nil {
		readers = slices.DeleteFunc(readers, func(r *reader) bool {
			var more bool
			if err == nil {
				more, err = r.Next(r.emitter(sink))
			}
			if !r.buffer.IsText {
				fill = max(fill, min(1, float64(r.taken)/float64(r.buffer.bytes)))
			}
			return !more
		})
	}
	return fill, err
}

func (r *reader) emitter(sink capture.Sink) func([]byte) error {
	return func(data []byte) error {
		if r.taken += int64(len(data)); r.buffer.IsText {
			return sink.Text(r.buffer.position, data)
		}
		return sink.Pages(r.buffer.position, r.cpu, data)
	}
}

// sendLatency sends the worst stretch that a latency tracer saw.
func (b *buffer) sendLatency(sink capture.Sink) error {
	if worst, _ := b.dir().Read("tracing_max_latency"); worst == "0" {
		if err := sink.Note("the latency tracer measured nothing: wakeup_rt and wakeup_dl wait for a task of their class"); err != nil {
			return err
		}
	}
	lines, err := b.dir().OpenLines("trace", b.bytes*int64(len(b.CPUs)))
	if err != nil {
		return err
	}
	lines.Begin()
	for more := true; more && err == nil; {
		more, err = lines.Next(func(text []byte) error { return sink.Text(b.position, text) })
	}
	return errors.Join(err, lines.Close())
}

func (b *buffer) closeReaders() (err error) {
	for _, r := range b.readers {
		err = errors.Join(err, r.Close())
	}
	for _, gauge := range b.gauges {
		err = errors.Join(err, gauge.Close())
	}
	b.readers, b.gauges = nil, nil
	return err
}
