package tracedat

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/tracefin/tracefin/internal/ringbuf"
	"github.com/tracefin/tracefin/loader/internal/comm"
	"github.com/tracefin/tracefin/loader/internal/ftracetext"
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
// buffers, which are text, in full.
func (f *File) Streams(ctx context.Context) ([]*stream.Stream, error) {
	buffers := slices.Clone(f.buffers)
	if !slices.ContainsFunc(buffers, func(b buffer) bool { return b.name == "" }) {
		buffers = append(buffers, buffer{})
	}
	slices.SortStableFunc(buffers, func(a, b buffer) int { return cmp.Compare(min(len(a.name), 1), min(len(b.name), 1)) })

	maker := f.newStreamMaker(buffers)
	streams, taken := make([]*stream.Stream, 0, len(buffers)), map[string]int{}
	for _, b := range buffers {
		name := cmp.Or(b.name, topName)
		if taken[name]++; taken[name] > 1 {
			name = fmt.Sprintf("%s#%d", name, taken[name])
		}
		var made *stream.Stream
		if b.text != nil {
			made = ftracetext.ReadLatency(ctx, f.latencyText(ctx, b, name), ftracetext.Machine{Names: maker.savedNames, Types: maker.events.types})
		} else {
			made = maker.pageStream(b, name)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		made.Name, made.Details = name, append(made.Details, f.details()...)
		streams = append(streams, made)
	}
	return streams, nil
}

// streamMaker holds what the streams of one file share.
type streamMaker struct {
	file       *File
	layout     ringbuf.Layout
	subBuffer  int
	blockSize  int
	events     *eventTable
	savedNames map[model.PID]string
	// tasks is by clock, since a name is learned for a time.
	tasks map[string]*stream.Tasks
}

func (f *File) newStreamMaker(buffers []buffer) *streamMaker {
	m := &streamMaker{file: f, blockSize: usualBlockSize, savedNames: parseCmdlines(f.Cmdlines), tasks: map[string]*stream.Tasks{}}
	m.layout, m.subBuffer = f.PageLayout()
	m.events = f.newEventTable(m.layout.LongSize)
	lanes := 0
	for _, b := range buffers {
		lanes += len(b.cpus)
	}
	if lanes > manyLanes {
		m.blockSize = smallBlockSize
	}
	return m
}

func (m *streamMaker) pageStream(b buffer, name string) *stream.Stream {
	f := m.file
	if m.tasks[b.clock] == nil {
		m.tasks[b.clock] = stream.NewTasks(m.savedNames)
	}
	s := &stream.Stream{Clock: b.clock, Unit: f.clocks.unit(b.clock), Types: m.events.types, Tasks: m.tasks[b.clock]}
	// A recorder that predates large sub-buffers states the page size instead.
	if b.name == "" && b.pageSize == f.PageSize {
		b.pageSize = max(b.pageSize, m.subBuffer)
	}
	if len(b.cpus) > 0 {
		s.Details = append(s.Details, stream.Detail{Name: "sub-buffer size", Value: strconv.Itoa(b.pageSize)})
	}
	slices.SortStableFunc(b.cpus, func(a, b cpuData) int { return cmp.Compare(a.number, b.number) })
	for _, cpu := range b.cpus {
		reader, err := f.newBlockReader(cpu.extent, b.chunked, m.blockSize, b.pageSize)
		if err != nil {
			f.damage.Note(fmt.Errorf("stream %s, CPU %d: %w", name, cpu.number, err))
		}
		if reader != nil && reader.blocks() > 0 {
			s.CPUs = append(s.CPUs, stream.CPU{Number: cpu.number, Source: &pageSource{
				reader: reader, layout: m.layout, pageSize: b.pageSize, clock: f.clocks.clockOf(b.clock, cpu.number), events: m.events,
			}})
		}
	}
	return s
}

// newBlockReader may return a reader of what is intact beside an error.
func (f *File) newBlockReader(data extent, chunked bool, blockSize, pageSize int) (blockReader, error) {
	if !chunked {
		return f.newPlainReader(data, max(blockSize/pageSize, 1)*pageSize)
	}
	reader, err := f.newChunkReader(data.offset, blockSize, pageSize)
	if err != nil {
		return nil, err
	}
	return reader, nil
}

func (f *File) latencyText(ctx context.Context, b buffer, name string) (text []byte) {
	note := func(err error) {
		if err != nil {
			f.damage.Note(fmt.Errorf("stream %s: %w", name, err))
		}
	}
	reader, err := f.newBlockReader(*b.text, b.chunked, usualBlockSize, 1)
	note(err)
	var packed []byte
	for block := 0; reader != nil && block < reader.blocks() && ctx.Err() == nil; block++ {
		if len(text) > maxLatencyText {
			note(fmt.Errorf("the latency text is over the limit of %d bytes", maxLatencyText))
			break
		}
		text, err = reader.read(block, text, &packed)
		note(err)
	}
	return text
}

func (f *File) details() []stream.Detail {
	order := "little-endian"
	if f.BigEndian {
		order = "big-endian"
	}
	layout, _ := f.PageLayout()
	details := []stream.Detail{
		{Name: "kernel", Value: f.Uname},
		{Name: "machine", Value: fmt.Sprintf("%d-bit %s, %s", 8*layout.LongSize, order, english.Plural(f.CPUs, "CPU", "CPUs"))},
		{Name: "format", Value: fmt.Sprintf("trace.dat version %s, %s", f.version, cmp.Or(f.compression, "not compressed"))},
		{Name: "recorder", Value: f.Recorder},
	}
	return slices.DeleteFunc(details, func(d stream.Detail) bool { return d.Value == "" })
}

var pageField = regexp.MustCompile(`\b(commit|data);\s*offset:\s*(\d{1,8});\s*size:\s*(\d{1,8});`)

// PageLayout returns how the kernel lays out its pages, and the size of the top
// buffer's if the description tells.
func (m *Metadata) PageLayout() (layout ringbuf.Layout, subBuffer int) {
	layout = ringbuf.Layout{BigEndian: m.BigEndian, LongSize: 8}
	if m.LongSize == 4 {
		layout.LongSize = 4
	}
	for _, field := range pageField.FindAllSubmatch(m.HeaderPage, 2) {
		offset, _ := strconv.Atoi(string(field[2]))
		size, _ := strconv.Atoi(string(field[3]))
		if string(field[1]) == "data" {
			layout.DataOffset, subBuffer = offset, offset+size
		} else if size == 4 || size == 8 {
			layout.LongSize = size
		}
	}
	layout.DataOffset = max(layout.DataOffset, 8+layout.LongSize)
	if bits.OnesCount(uint(subBuffer)) != 1 || subBuffer > maxPageSize {
		subBuffer = 0
	}
	return layout, subBuffer
}

// parseCmdlines reads lines of a pid and a name. A line that starts otherwise
// is the rest of a name with a newline in it.
func parseCmdlines(text []byte) map[model.PID]string {
	names, last := map[model.PID]string{}, model.NoPID
	for line := range bytes.Lines(text) {
		line = bytes.TrimRight(line, "\n\x00")
		number, name, spaced := bytes.Cut(line, []byte(" "))
		if pid, err := strconv.ParseInt(string(number), 10, 32); err == nil && spaced {
			last = model.PID(pid)
			names[last] = string(name)
		} else if last != model.NoPID && len(names[last])+len(line) < comm.MaxLength && len(line) > 0 {
			names[last] += "\n" + string(line)
		}
	}
	return names
}
