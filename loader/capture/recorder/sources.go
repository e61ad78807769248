//go:build linux

package recorder

import (
	"errors"
	"slices"

	"github.com/tracefin/tracefin/loader/capture"
)

// sources is several as one. The first records the setup's instances, and each other adds a buffer after those.
type sources []source

// shifted is the sink of a source whose buffers follow others.
type shifted struct {
	capture.Sink
	by int
}

func (s shifted) Pages(buffer, cpu int, pages []byte) error {
	return s.Sink.Pages(buffer+s.by, cpu, pages)
}

func (s shifted) Text(buffer int, lines []byte) error { return s.Sink.Text(buffer+s.by, lines) }

// Table leaves out the statistics, which would replace the first source's.
func (s shifted) Table(table capture.Table, contents []byte) error {
	if table == capture.CPUStats {
		return nil
	}
	return s.Sink.Table(table, contents)
}

// each sums the statuses of one call on every source.
func (all sources) each(sink capture.Sink, call func(source, capture.Sink) (capture.Status, error)) (sum capture.Status, err error) {
	to, position := sink, 0
	for _, s := range all {
		status, err := call(s, to)
		if err != nil {
			return sum, err
		}
		sum.Events, sum.Lost, sum.Fill = sum.Events+status.Events, sum.Lost+status.Lost, max(sum.Fill, status.Fill)
		position += len(s.buffers())
		to = shifted{sink, position}
	}
	return sum, nil
}

func (all sources) buffers() (list []capture.Buffer) {
	for _, s := range all {
		list = append(list, s.buffers()...)
	}
	return list
}

func (all sources) formats() (list []capture.Format) {
	seen := map[capture.Format]bool{}
	for _, s := range all {
		for _, format := range s.formats() {
			if !seen[format] {
				list, seen[format] = append(list, format), true
			}
		}
	}
	return list
}

func (all sources) needsSymbols() bool { return slices.ContainsFunc(all, source.needsSymbols) }

func (all sources) bufferBytes() int64 { return all[0].bufferBytes() }

func (all sources) descriptors() (fds []int) {
	for _, s := range all {
		fds = append(fds, s.descriptors()...)
	}
	return fds
}

func (all sources) relieve(sink capture.Sink, ready []int) error {
	first := 0
	_, err := all.each(sink, func(s source, sink capture.Sink) (_ capture.Status, err error) {
		var own []int
		end := first + len(s.descriptors())
		for ; len(ready) > 0 && ready[0] < end; ready = ready[1:] {
			own = append(own, ready[0]-first)
		}
		if first = end; own != nil {
			err = s.relieve(sink, own)
		}
		return capture.Status{}, err
	})
	return err
}

func (all sources) round(sink capture.Sink) (capture.Status, error) {
	return all.each(sink, source.round)
}

func (all sources) snapshot(sink capture.Sink) error {
	_, err := all.each(sink, func(s source, sink capture.Sink) (capture.Status, error) { return capture.Status{}, s.snapshot(sink) })
	return err
}

func (all sources) finish(sink capture.Sink) (capture.Status, error) {
	// Each halts as it finishes, but the others would run on meanwhile.
	if err := all.halt(); err != nil {
		return capture.Status{}, err
	}
	return all.each(sink, source.finish)
}

// Starting and closing go backwards, so that the others do not show in the first one's events.

func (all sources) start() error { return all.backward(source.start) }

func (all sources) close() error { return all.backward(source.close) }

func (all sources) backward(call func(source) error) (err error) {
	for _, s := range slices.Backward(all) {
		err = errors.Join(err, call(s))
	}
	return err
}

func (all sources) halt() (err error) {
	for _, s := range all {
		err = errors.Join(err, s.halt())
	}
	return err
}
