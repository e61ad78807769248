package tracedat

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/tracefin/tracefin/loader/ftracetext"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// LiveBuffer is a buffer of a capture, whose data lies elsewhere than in a trace.dat.
type LiveBuffer struct {
	// Name is empty for the top buffer.
	Name, Clock string
	PageSize    int
	CPUs        []LiveCPU
	// Text is set for a buffer of text, which has no CPUs.
	Text *io.SectionReader
	// Scope is what the buffer lacks if it gets no more pages.
	Scope Scope
}

// LiveCPU is one CPU's part of a [LiveBuffer].
type LiveCPU struct {
	Number int
	Pages  LivePages
}

// LivePages is whole pages, end to end, that may be added to at any time.
type LivePages interface {
	io.ReaderAt
	Size() int64
	Blocks() int
	// Block returns where the pages of a block lie, which never changes.
	Block(block int) (offset, size int64)
	// IsCutShort reports whether the CPU had later events than the pages hold. No page is added after that.
	IsCutShort() bool
}

// BlockPages returns how many pages of a size make a full block.
func BlockPages(pageSize int) int { return max(container.UsualBlockSize/pageSize, 1) }

// Live makes the streams of a capture that is under way.
type Live struct {
	maker    *streamMaker
	decoders []lateDecoder

	// mu guards the maker's names and tasks.
	mu sync.Mutex
}

// NewLive returns the maker of a machine's streams. The machine's Kallsyms and
// Printk are called anew after each [Live.TablesChanged].
func NewLive(machine container.Metadata) *Live {
	l := &Live{maker: (&File{File: &container.File{Metadata: machine}}).newStreamMaker()}
	types := l.maker.events.types
	l.decoders = make([]lateDecoder, len(types))
	for i, t := range types {
		l.decoders[i].Store(t)
		types[i] = &model.EventType{System: t.System, Name: t.Name, Decoder: &l.decoders[i]}
	}
	return l
}

// TablesChanged makes the events' text use the machine's present symbols and printk formats.
func (l *Live) TablesChanged() {
	for i, t := range l.maker.file.newEventTable(l.maker.file.Metadata, l.maker.layout.LongSize).types {
		l.decoders[i].Store(t)
	}
}

// AddCmdlines names the tasks that no event names.
func (l *Live) AddCmdlines(text []byte) {
	names := container.ParseCmdlines(text)
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.Copy(l.maker.savedNames, names)
	for _, tasks := range l.maker.tasks {
		tasks.Remember(names)
	}
}

// AddProcesses gives threads their tgids.
func (l *Live) AddProcesses(processes map[model.PID]model.PID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, tasks := range l.maker.tasks {
		setProcesses(tasks, processes)
	}
}

// PageStream returns a stream whose sources grow with a buffer's pages.
func (l *Live) PageStream(b LiveBuffer) *stream.Stream {
	m := l.maker
	l.mu.Lock()
	defer l.mu.Unlock()
	s := &stream.Stream{Clock: b.Clock, Unit: m.file.Clocks.Unit(b.Clock), Types: m.events.types, Tasks: m.tasksOn(b.Clock)}
	s.Details = []stream.Detail{{Name: "sub-buffer size", Value: strconv.Itoa(b.PageSize)}}
	for _, cpu := range b.CPUs {
		source := &pageSource{reader: liveReader{cpu.Pages}, layout: m.layout, pageSize: b.PageSize, events: m.events}
		source.end = func() (model.GapReason, bool) { return model.GapCutShort, cpu.Pages.IsCutShort() }
		s.CPUs = append(s.CPUs, stream.CPU{Number: cpu.Number, Source: source})
	}
	return l.Label(s, b)
}

// TextStream returns the stream of a buffer's text so far, which it holds in memory.
func (l *Live) TextStream(ctx context.Context, b LiveBuffer) (*stream.Stream, error) {
	text := make([]byte, b.Text.Size())
	if n, err := b.Text.ReadAt(text, 0); n < len(text) {
		return nil, container.ShortRead(err)
	}
	l.mu.Lock()
	machine := ftracetext.Machine{Names: maps.Clone(l.maker.savedNames), Types: l.maker.events.types}
	l.mu.Unlock()
	return l.Label(ftracetext.ReadLatency(ctx, text, machine), b), ctx.Err()
}

// Label gives a stream its buffer's name and omissions, and the machine's details.
func (l *Live) Label(s *stream.Stream, b LiveBuffer) *stream.Stream {
	s.Name, s.Details = cmp.Or(b.Name, container.TopName), append(s.Details, l.maker.details()...)
	addOmissions(s, b.Scope)
	SetFormat(s, "live capture")
	return s
}

// SetFormat changes what a stream's details say that it was read from.
func SetFormat(s *stream.Stream, format string) {
	s.Details = slices.DeleteFunc(s.Details, func(d stream.Detail) bool { return d.Name == "format" })
	s.Details = append(s.Details, stream.Detail{Name: "format", Value: format})
}

// lateDecoder decodes as whichever type it was last given. A format keeps the
// tables that it first read, so new ones need a new format.
type lateDecoder struct {
	atomic.Pointer[model.EventType]
}

func (d *lateDecoder) Fields() []model.Field { return d.Load().Decoder.Fields() }

func (d *lateDecoder) Value(payload []byte, field int) model.Value {
	return d.Load().Decoder.Value(payload, field)
}

func (d *lateDecoder) AppendText(dst, payload []byte) []byte {
	return d.Load().Decoder.AppendText(dst, payload)
}

func (d *lateDecoder) AppendFlags(dst, payload []byte) []byte {
	return d.Load().Decoder.AppendFlags(dst, payload)
}

func (d *lateDecoder) AppendName(dst, payload []byte, field int) []byte {
	if names, ok := d.Load().Decoder.(model.NameDecoder); ok {
		return names.AppendName(dst, payload, field)
	}
	return dst
}

func (d *lateDecoder) AppendStack(dst []model.Frame, event *model.Event) []model.Frame {
	if stacks, ok := d.Load().Decoder.(model.StackDecoder); ok {
		return stacks.AppendStack(dst, event)
	}
	return dst
}

type liveReader struct{ pages LivePages }

func (r liveReader) Blocks() int { return r.pages.Blocks() }

func (r liveReader) Read(block int, dst []byte, _ *[]byte) ([]byte, error) {
	offset, size := r.pages.Block(block)
	dst = slices.Grow(dst, int(size))
	n, err := r.pages.ReadAt(dst[len(dst):len(dst)+int(size)], offset)
	return dst[:len(dst)+n], err
}

func (r liveReader) Describe(block, offset int) string {
	start, _ := r.pages.Block(block)
	return fmt.Sprintf("at byte %d of the CPU's pages", start+int64(offset))
}
