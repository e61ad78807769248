package tracedat

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/dustin/go-humanize/english"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/loader/tracedat/internal/salvage"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Streams returns the top buffer and then each instance. It reads the latency
// buffers, which are text, in full, and scans any data that lacks a description.
func (f *File) Streams(ctx context.Context) ([]*stream.Stream, error) {
	maker := f.newStreamMaker()
	if salvage.ClaimData(ctx, f.File, maker.events); f.Lanes > container.ManyLanes {
		maker.blockSize = container.SmallBlockSize
	}
	buffers := f.BuffersByStream()
	streams, taken := make([]*stream.Stream, 0, len(buffers)), map[string]int{}
	for _, b := range buffers {
		name := b.Label()
		if taken[name]++; taken[name] > 1 {
			name = fmt.Sprintf("%s#%d", name, taken[name])
		}
		var made *stream.Stream
		scope := f.ScopeOf(b)
		if b.Text != nil {
			made = maker.latencyStream(ctx, b, name)
		} else {
			made = maker.pageStream(b, scope)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		addOmissions(made, scope)
		made.Name, made.Details = name, append(made.Details, maker.details()...)
		streams = append(streams, made)
	}
	return streams, nil
}

// streamMaker holds what the streams of one file share.
type streamMaker struct {
	file      *File
	layout    ringbuf.Layout
	blockSize int
	// boot is the one that the file was written in, and earlier is by last_boot_info.
	*boot
	earlier map[string]*boot
	stats   map[string]container.BufferStats
	// missing counts the CPUs that have a gap and no lane.
	missing  int
	textRead container.TextTally
}

// boot is what the streams of one run of the kernel share.
type boot struct {
	events     *eventTable
	symbols    model.Symbolizer
	savedNames map[model.PID]string
	processes  map[model.PID]model.PID
	// tasks is by clock, since a name is learned for a time.
	tasks map[string]*stream.Tasks
}

func (f *File) newStreamMaker() *streamMaker {
	m := &streamMaker{file: f, blockSize: container.UsualBlockSize, earlier: map[string]*boot{}, stats: f.StatsByBuffer()}
	m.layout, _ = f.PageLayout()
	m.boot = m.newBoot(f.Metadata)
	return m
}

func (m *streamMaker) newBoot(machine Metadata) *boot {
	events := m.file.newEventTable(machine, m.layout.LongSize)
	return &boot{
		events: events, symbols: nameUserFrames(machine, events.types), savedNames: container.ParseCmdlines(machine.Cmdlines),
		processes: machine.Processes, tasks: map[string]*stream.Tasks{},
	}
}

// Each clock costs a pass over the task names, and each boot one over the formats.
// Both limits are several times what a kernel has.
const (
	maxClocks = 64
	maxBoots  = 8
)

func (m *streamMaker) bootOf(b container.Buffer) *boot {
	info := m.file.LastBoots[b.Name]
	if info == "" {
		return m.boot
	}
	if m.earlier[info] == nil && len(m.earlier) >= maxBoots {
		info = "unknown" // It places no symbol.
	}
	if m.earlier[info] == nil {
		m.earlier[info] = m.newBoot(m.file.MachineAt(info))
	}
	return m.earlier[info]
}

func (b *boot) tasksOn(clock string) *stream.Tasks {
	if b.tasks[clock] == nil && len(b.tasks) >= maxClocks {
		clock = ""
	}
	if b.tasks[clock] == nil {
		b.tasks[clock] = stream.NewTasks(maps.Clone(b.savedNames))
		setProcesses(b.tasks[clock], b.processes)
	}
	return b.tasks[clock]
}

func setProcesses(tasks *stream.Tasks, processes map[model.PID]model.PID) {
	for pid, tgid := range processes {
		tasks.SetProcess(pid, tgid, model.MinTime)
	}
}

func (m *streamMaker) pageStream(b container.Buffer, scope Scope) *stream.Stream {
	f, pageSize, from := m.file, m.file.SubBufferSize(b), m.bootOf(b)
	s := &stream.Stream{Clock: b.Clock, Unit: f.Clocks.Unit(b.Clock), Types: from.events.types, Tasks: from.tasksOn(b.Clock), Symbols: from.symbols}
	if len(b.CPUs) > 0 {
		s.Details = append(s.Details, stream.Detail{Name: "sub-buffer size", Value: strconv.Itoa(pageSize)})
	}
	if len(b.Guessed) > 0 {
		s.Details = append(s.Details, stream.Detail{Name: "numbered by guess", Value: salvage.ListCPUs(b.Guessed)})
	}
	if from != m.boot {
		s.Details = append(s.Details, stream.Detail{Name: "recorded", Value: "before the last reboot"})
	}
	names, all, cutShort := renamesOf(scope), m.stats[b.Name], slices.Sorted(slices.Values(scope.CutShort))
	slices.SortStableFunc(b.CPUs, func(a, b container.CPUData) int { return cmp.Compare(a.Number, b.Number) })
	for _, cpu := range b.CPUs {
		stats, _ := all.Of(cpu.Number)
		_, isCutShort := slices.BinarySearch(cutShort, cpu.Number)
		reason, isMissing := endGap(cpu, isCutShort, stats)
		source := &pageSource{
			reader: f.NewBlockReader(cpu, b.Chunked, m.blockSize, pageSize), layout: m.layout, pageSize: pageSize,
			clock: f.Clocks.ClockOf(b.Clock, cpu.Number), events: from.events, renames: names,
			end: func() (model.GapReason, bool) { return reason, isMissing },
		}
		if stats.Overrun > 0 {
			source.isWrapped = sync.OnceValue(source.marksNoLoss)
		}
		if source.reader.Blocks() > 0 {
			s.CPUs = append(s.CPUs, stream.CPU{Number: cpu.Number, Source: source})
		}
	}
	s.Omits.Gaps = m.missingCPUs(b, scope, s)
	return s
}

func (m *streamMaker) details() []stream.Detail {
	f := m.file
	format := fmt.Sprintf("trace.dat version %s, %s", f.Version, cmp.Or(f.Compression, "not compressed"))
	if len(f.Buffers) > 0 && len(f.Buffers[0].CPUs) > 0 && f.Buffers[0].CPUs[0].Apart != nil {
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
