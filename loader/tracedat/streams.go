package tracedat

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/dustin/go-humanize/english"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// topName is what the buffer with no name is called.
const topName = "top"

// A block is about 2,500 events: large enough for its summary to be cheap, and
// small enough that one from each lane can be decoded within a frame. A file
// with many lanes gets smaller ones for that reason.
const (
	usualBlockSize = 160 << 10
	smallBlockSize = 40 << 10
	manyLanes      = 48
)

// Streams returns the top buffer and then each instance. It reads the latency
// buffers, which are text, in full, and scans any data that lacks a description.
func (f *File) Streams(ctx context.Context) ([]*stream.Stream, error) {
	maker := f.newStreamMaker()
	if maker.claimData(ctx); f.lanes > manyLanes {
		maker.blockSize = smallBlockSize
	}
	buffers := f.buffersByStream()
	streams, taken := make([]*stream.Stream, 0, len(buffers)), map[string]int{}
	for _, b := range buffers {
		name := b.label()
		if taken[name]++; taken[name] > 1 {
			name = fmt.Sprintf("%s#%d", name, taken[name])
		}
		var made *stream.Stream
		if b.text != nil {
			made = maker.latencyStream(ctx, b, name)
		} else {
			made = maker.pageStream(b)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		made.Name, made.Details = name, append(made.Details, maker.details()...)
		streams = append(streams, made)
	}
	return streams, nil
}

// buffersByStream returns the top buffer, which may be empty, and then the instances.
func (f *File) buffersByStream() []buffer {
	buffers := slices.Clone(f.buffers)
	if !slices.ContainsFunc(buffers, func(b buffer) bool { return b.name == "" }) {
		buffers = append(buffers, buffer{})
	}
	slices.SortStableFunc(buffers, func(a, b buffer) int { return cmp.Compare(min(len(a.name), 1), min(len(b.name), 1)) })
	return buffers
}

// streamMaker holds what the streams of one file share.
type streamMaker struct {
	file       *File
	layout     ringbuf.Layout
	blockSize  int
	events     *eventTable
	savedNames map[model.PID]string
	// tasks is by clock, since a name is learned for a time.
	tasks map[string]*stream.Tasks
	// stats is by buffer, and only scanning needs it.
	stats    func() map[string]bufferStats
	textRead textTally
}

func (f *File) newStreamMaker() *streamMaker {
	m := &streamMaker{file: f, blockSize: usualBlockSize, savedNames: parseCmdlines(f.Cmdlines), tasks: map[string]*stream.Tasks{}}
	m.layout, _ = f.PageLayout()
	m.events = f.newEventTable(m.layout.LongSize)
	m.stats = sync.OnceValue(func() map[string]bufferStats {
		byName := map[string]bufferStats{}
		for _, stats := range parseStats(f.stats) {
			byName[stats.name] = stats
		}
		return byName
	})
	return m
}

// maxClocks is several times what the kernel has. Each costs a pass over the task names.
const maxClocks = 64

func (m *streamMaker) pageStream(b buffer) *stream.Stream {
	f, pageSize, timeline := m.file, m.file.subBufferSize(b), b.clock
	if m.tasks[timeline] == nil && len(m.tasks) >= maxClocks {
		timeline = ""
	}
	if m.tasks[timeline] == nil {
		m.tasks[timeline] = stream.NewTasks(m.savedNames)
	}
	s := &stream.Stream{Clock: b.clock, Unit: f.clocks.unit(b.clock), Types: m.events.types, Tasks: m.tasks[timeline]}
	if len(b.cpus) > 0 {
		s.Details = append(s.Details, stream.Detail{Name: "sub-buffer size", Value: strconv.Itoa(pageSize)})
	}
	if len(b.guessed) > 0 {
		s.Details = append(s.Details, stream.Detail{Name: "numbered by guess", Value: listCPUs(b.guessed)})
	}
	slices.SortStableFunc(b.cpus, func(a, b cpuData) int { return cmp.Compare(a.number, b.number) })
	for _, cpu := range b.cpus {
		if reader := f.newBlockReader(cpu, b.chunked, m.blockSize, pageSize); reader.blocks() > 0 {
			s.CPUs = append(s.CPUs, stream.CPU{Number: cpu.number, Source: &pageSource{
				reader: reader, layout: m.layout, pageSize: pageSize, clock: f.clocks.clockOf(b.clock, cpu.number), events: m.events,
			}})
		}
	}
	return s
}

// subBufferSize allows for recorders that predate large sub-buffers, and state the
// page size instead.
func (f *File) subBufferSize(b buffer) int {
	if b.name != "" || b.pageSize != f.PageSize || b.isLost {
		return b.pageSize
	}
	_, described := f.PageLayout()
	return max(b.pageSize, described)
}

func (m *streamMaker) details() []stream.Detail {
	f := m.file
	format := fmt.Sprintf("trace.dat version %s, %s", f.version, cmp.Or(f.compression, "not compressed"))
	if len(f.buffers) > 0 && len(f.buffers[0].cpus) > 0 && f.buffers[0].cpus[0].apart != nil {
		format = "the CPU files of an interrupted recording"
	}
	order := "little-endian"
	if f.BigEndian {
		order = "big-endian"
	}
	details := []stream.Detail{
		{Name: "kernel", Value: f.Uname},
		{Name: "machine", Value: fmt.Sprintf("%d-bit %s, %s", 8*m.layout.LongSize, order, english.Plural(f.CPUs, "CPU", "CPUs"))},
		{Name: "format", Value: format},
		{Name: "recorder", Value: f.Recorder},
	}
	return slices.DeleteFunc(details, func(d stream.Detail) bool { return d.Value == "" })
}
