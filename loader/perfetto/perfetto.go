// Package perfetto reads Perfetto's protobuf traces. Start with [Open].
//
// The file has no index, so opening scans it once, on all cores. Bundles of ftrace events
// stand alone: the scan notes where they are, and a block is decoded from the file when
// it is asked for. Track events and samples depend on all that their sequence has said
// before, so a second pass resolves them and sorts them into a temporary file.
package perfetto

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/loader/internal/damage"
	"github.com/tracefin/tracefin/loader/internal/ordered"
	"github.com/tracefin/tracefin/loader/internal/rowstore"
	"github.com/tracefin/tracefin/loader/internal/trackevent"
	"github.com/tracefin/tracefin/loader/symbols"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// File is a trace that has been scanned. Its streams work until Close.
type File struct {
	storage  storage
	machines map[uint32]*machine
	streams  []*stream.Stream
	// unread counts the packets of the kinds that are not shown, by their field.
	unread map[uint32]int64
	damage damage.Log
	notes  []string
}

// Open scans a file that [Recognises] has accepted.
func Open(ctx context.Context, r io.ReaderAt, size int64) (*File, error) {
	f := &File{storage: storage{file: r, size: size}, machines: map[uint32]*machine{}, unread: map[uint32]int64{}}
	if err := f.read(ctx); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *File) read(ctx context.Context) error {
	fold := &folder{File: f, descriptors: map[uint32][]byte{}, writers: map[uint32]*ftraceWriter{}, offline: offlineSymbols{}}
	var inflated atomic.Int64
	stopped := func() bool { return ctx.Err() != nil }
	frames := &framer{file: f.storage.file, size: f.storage.size, stopped: stopped}
	err := ordered.Map(ctx, frames.chunks, func(c chunk) *scanner {
		s := &scanner{storage: &f.storage, chunk: c, chunkEnd: c.offset + int64(len(c.data)), inflated: &inflated, stopped: stopped}
		s.scan()
		return s
	}, fold.fold)
	if err != nil {
		return err
	}
	for _, m := range f.machines {
		m.seal()
	}
	if err := fold.sealLanes(); err != nil {
		return err
	}
	if fold.sequenceEvents > 0 {
		if err := fold.readSequences(ctx); err != nil {
			return err
		}
	}
	return f.makeStreams()
}

func (f *File) makeStreams() error {
	for _, id := range slices.Sorted(maps.Keys(f.machines)) {
		streams, err := f.machines[id].streams()
		if err != nil {
			return err
		}
		for _, s := range streams {
			if id != 0 {
				s.Name = fmt.Sprintf("machine%d/%s", id, s.Name)
				s.Details = append(s.Details, stream.Detail{Name: trackevent.MachineDetail, Value: fmt.Sprint(id)})
			}
		}
		f.streams = append(f.streams, streams...)
	}
	unread := describeUnread(f.unread)
	if len(f.streams) == 0 {
		if faults := f.damage.All(); len(faults) > 0 {
			return fmt.Errorf("%w, and no event is left", faults[0])
		}
		f.streams = []*stream.Stream{{Name: "top", Tasks: stream.NewTasks(nil)}}
		f.notes = append(f.notes, "it has no ftrace events, track events or perf samples")
	}
	first := f.streams[0]
	if first.Details = append(first.Details, stream.Detail{Name: "format", Value: "Perfetto"}); unread != "" {
		first.Details = append(first.Details, stream.Detail{Name: "packets not shown", Value: unread})
	}
	return nil
}

var ftraceClockNames = map[uint32]string{2: "global", 3: "local", 4: "mono_raw"}

func (m *machine) streams() (streams []*stream.Stream, err error) {
	top := &stream.Stream{Name: "top", Clock: cmp.Or(m.clocks.name(), clockNames[bootClock]), Types: m.types.all, Tasks: m.tasks}
	if m.ftraceSteps == nil {
		top.Clock = clockNames[bootClock]
		if m.ftraceClock != 0 {
			top.Clock = ftraceClockNames[m.ftraceClock]
		}
	}
	for _, cpu := range slices.Sorted(maps.Keys(m.lanes)) {
		if l := m.lanes[cpu]; len(l.blocks) > 0 {
			top.CPUs = append(top.CPUs, stream.CPU{Number: int(cpu), Source: l})
		}
	}
	if start, end := m.overruns[0], m.overruns[1]; end > start {
		top.Details = append(top.Details, stream.Detail{Name: "overruns", Value: strconv.FormatUint(end-start, 10)})
	}
	streams = append(streams, top)
	for _, sorted := range []struct {
		name  string
		store *rowstore.Store
		types []*model.EventType
	}{{trackevent.System, &m.trackEvents, trackevent.Types()}, {perfSystem, &m.samples, m.sampleTypes.all}} {
		s := &stream.Stream{Name: sorted.name, Clock: m.clocks.name(), Types: sorted.types, Tasks: m.tasks}
		if sorted.name == perfSystem {
			s.Symbols = symbols.New(symbols.Config{})
		}
		if s.CPUs, err = sorted.store.CPUs(); err != nil {
			return nil, err
		}
		streams = append(streams, s)
	}
	if streams = slices.DeleteFunc(streams, func(s *stream.Stream) bool { return len(s.CPUs) == 0 }); len(streams) > 0 {
		details := []stream.Detail{{Name: "kernel", Value: m.kernel}, {Name: "system", Value: m.system}, {Name: "recorder", Value: m.recorder}}
		streams[0].Details = append(slices.DeleteFunc(details, func(d stream.Detail) bool { return d.Value == "" }), streams[0].Details...)
	}
	return streams, nil
}

// maxUnreadField stands for all the fields from it on.
const maxUnreadField = 1000

// unreadNames has "" for the packets that only describe the recording.
var unreadNames = map[uint32]string{
	33: "", 36: "", 51: "", 67: "", 69: "", 72: "", 89: "",
	5: "Chrome events", 7: "system statistics", 9: "process statistics", 37: "heap profile", 38: "battery", 39: "Android log",
	40: "power rails", 47: "package list", 52: "GPU counters", 53: "GPU stages", 54: "streaming profile", 56: "heap graph", 76: "frame timeline",
}

func describeUnread(counts map[uint32]int64) string {
	var parts []string
	for _, field := range slices.Sorted(maps.Keys(counts)) {
		if name, named := unreadNames[field]; name != "" || !named {
			parts = append(parts, humanize.Comma(counts[field])+" of "+cmp.Or(name, fmt.Sprintf("field %d", field)))
		}
	}
	return strings.Join(parts, "; ")
}

// Streams returns, for each machine, those that have events: "top" with ftrace's,
// "track" with the applications', and "perf" with the samples.
func (f *File) Streams(context.Context) ([]*stream.Stream, error) { return f.streams, nil }

// Damage returns the faults that the scan has met.
func (f *File) Damage() []error { return f.damage.All() }

// Notes tells of events that could not be shown, though the file is sound.
func (f *File) Notes() []string { return f.notes }

// Close frees the temporary files.
func (f *File) Close() error {
	err := f.storage.spool.Close()
	for _, m := range f.machines {
		err = errors.Join(err, m.trackEvents.Close(), m.samples.Close())
	}
	return err
}
