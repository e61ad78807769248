//go:build linux

package recorder

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/tracefs"
)

const (
	// namesEvery is how often task names are looked for. The kernel remembers only the last hundred or so.
	namesEvery = 400 * time.Millisecond
	// tgidsEvery is longer, since the kernel forgets none, and goes through every possible pid to list them.
	tgidsEvery = 5 * time.Second
)

// ftrace is the source that reads tracefs.
type ftrace struct {
	top    tracefs.Dir
	all    []*buffer
	known  formatSet
	bytes  int64
	flight bool

	status       capture.Status
	names, tgids taskTable
}

// taskTable is one of tracefs's files with a line for each task, as it was last read.
type taskTable struct {
	lines map[string]bool
	at    time.Time
	// events is how many the status had then.
	events uint64
}

func (f *ftrace) buffers() (list []capture.Buffer) {
	for _, b := range f.all {
		list = append(list, b.Buffer)
	}
	return list
}

func (f *ftrace) formats() []capture.Format { return f.known.list }

func (f *ftrace) needsSymbols() bool { return f.known.symbolic }

func (f *ftrace) bufferBytes() int64 { return f.bytes }

func (f *ftrace) readers() (list []*reader) {
	for _, b := range f.all {
		list = append(list, b.readers...)
	}
	return list
}

func (f *ftrace) descriptors() (fds []int) {
	for _, r := range f.readers() {
		fds = append(fds, r.Descriptor())
	}
	return fds
}

func (f *ftrace) start() error {
	err := f.turn("1")
	for _, b := range f.all {
		// The tracer has measured since it was chosen. A worst case from then has no events, and hides any lesser one.
		if b.isLatency {
			err = errors.Join(err, b.dir().Write("tracing_max_latency", "0"))
		}
	}
	return err
}

func (f *ftrace) halt() error { return f.turn("0") }

func (f *ftrace) turn(on string) (err error) {
	for _, b := range f.all {
		err = errors.Join(err, b.dir().Write("tracing_on", on))
	}
	return err
}

func (f *ftrace) relieve(sink capture.Sink, ready []int) error {
	all := f.readers()
	var due []*reader
	for _, i := range ready {
		due = append(due, all[i])
	}
	return f.read(sink, due)
}

func (f *ftrace) read(sink capture.Sink, readers []*reader) error {
	fill, err := readInTurn(sink, readers)
	f.status.Fill = max(f.status.Fill, fill)
	return err
}

func (f *ftrace) snapshot(sink capture.Sink) error {
	if err := f.read(sink, f.readers()); err != nil {
		return err
	}
	return f.sendTasks(sink)
}

func (f *ftrace) round(sink capture.Sink) (capture.Status, error) {
	if !f.flight {
		if err := f.read(sink, f.readers()); err != nil {
			return capture.Status{}, err
		}
	}
	status, _, err := f.count()
	isDue := func(t *taskTable, every time.Duration) bool {
		return err == nil && !f.flight && (t.lines == nil || status.Events != t.events) && time.Since(t.at) >= every
	}
	if isDue(&f.names, namesEvery) {
		err = f.send(sink, capture.Cmdlines, &f.names)
	}
	if isDue(&f.tgids, tgidsEvery) {
		err = f.send(sink, capture.TGIDs, &f.tgids)
	}
	return status, err
}

func (f *ftrace) finish(sink capture.Sink) (status capture.Status, err error) {
	if err = f.halt(); err != nil {
		return status, err
	}
	if err = f.read(sink, f.readers()); err != nil {
		return status, err
	}
	for _, b := range f.all {
		if b.isLatency {
			if err = b.sendLatency(sink); err != nil {
				return status, err
			}
		}
	}
	status, stats, err := f.count()
	if err != nil {
		return status, err
	}
	if err = sink.Table(capture.CPUStats, f.spell(stats)); err != nil {
		return status, err
	}
	return status, f.sendTasks(sink)
}

// count sums the kernel's stats, which it also returns, by buffer and CPU.
func (f *ftrace) count() (status capture.Status, all [][]tracefs.Stats, err error) {
	status.Fill = f.status.Fill
	all = make([][]tracefs.Stats, len(f.all))
	for i, b := range f.all {
		for _, gauge := range b.gauges {
			stats, err := gauge.Read()
			if err != nil {
				return status, nil, err
			}
			all[i] = append(all[i], stats)
			status.Events += stats.Written()
			status.Lost += stats.Lost()
			if stats.Entries > 0 {
				status.Fill = max(status.Fill, min(1, float64(stats.Bytes)/float64(b.bytes)))
			}
		}
	}
	f.status = capture.Status{Events: status.Events}
	return status, all, nil
}

// spell writes the stats as the [capture.CPUStats] table has them.
func (f *ftrace) spell(stats [][]tracefs.Stats) (unnamed []byte) {
	var named []byte
	for i, b := range f.all {
		text := &unnamed
		if b.Name != "" {
			text = &named
			named = fmt.Appendf(named, "Buffer: %s\n", b.Name)
		}
		for j, s := range stats[i] {
			*text = fmt.Appendf(*text, "CPU: %d\n%s", b.CPUs[j], s.Text)
		}
	}
	return append(unnamed, named...)
}

func (f *ftrace) sendTasks(sink capture.Sink) error {
	if err := f.send(sink, capture.Cmdlines, &f.names); err != nil {
		return err
	}
	return f.send(sink, capture.TGIDs, &f.tgids)
}

// send sends the lines that are new in the tracefs file of a table's name.
func (f *ftrace) send(sink capture.Sink, table capture.Table, last *taskTable) error {
	// Without it, the events still tell much of it.
	text, _ := f.top.ReadFile(string(table))
	var fresh []byte
	lines := map[string]bool{}
	for line := range bytes.Lines(text) {
		if lines[string(line)] = true; !last.lines[string(line)] {
			fresh = append(fresh, line...)
		}
	}
	if *last = (taskTable{lines, time.Now(), f.status.Events}); len(fresh) == 0 {
		return nil
	}
	return sink.Table(table, fresh)
}

func (f *ftrace) close() (err error) {
	for _, b := range slices.Backward(f.all) {
		err = errors.Join(err, b.closeReaders(), b.release())
	}
	return err
}
