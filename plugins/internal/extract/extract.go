// Package extract turns a block's events into records. It is the only part of the
// analyses that knows events' names and fields, in each dialect: ftrace's (which perf
// and Perfetto share), LTTng's, and that of track events.
//
// A record depends on its own block alone, so blocks can be extracted in any order.
package extract

import (
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// Extractor extracts from the blocks of one stream. It is safe for concurrent use.
type Extractor struct {
	stream *stream.Stream
	texts  *table.Texts

	mu   sync.Mutex
	idle []*worker
}

// New returns one whose records' texts go to a store.
func New(s *stream.Stream, texts *table.Texts) *Extractor { return &Extractor{stream: s, texts: texts} }

// reader completes a record from an event's payload, and reports whether to keep it.
type reader func(r *record.Record, payload []byte) bool

// binding is how the events of one type are read. read is nil if no analysis uses them.
type binding struct {
	read  reader
	kind  record.Kind
	bound bool
	// host is set where the events' own pids may be those of a container.
	host model.HostPIDDecoder
	// aside is set for events whose pids may not be the scheduler's at all.
	aside bool
}

// worker holds the bindings and the caches of one goroutine.
type worker struct {
	*Extractor
	bindings []binding
	// recent holds texts by a hash that is cheaper than the store's lock and map.
	recent [512]recentText
	text   []byte

	// These are of the event being read.
	block *stream.Block
	row   int
	batch *record.Batch
}

type recentText struct {
	text string
	id   table.TextID
}

// Extract replaces a batch's records with those of one CPU's block.
func (x *Extractor) Extract(b *stream.Block, cpu int, into *record.Batch) {
	x.mu.Lock()
	var w *worker
	if last := len(x.idle) - 1; last >= 0 {
		w, x.idle = x.idle[last], x.idle[:last]
	} else {
		w = &worker{Extractor: x, bindings: make([]binding, len(x.stream.Types))}
	}
	x.mu.Unlock()
	w.extract(b, cpu, into)
	w.block, w.batch = nil, nil
	x.mu.Lock()
	defer x.mu.Unlock()
	x.idle = append(x.idle, w)
}

func (w *worker) extract(b *stream.Block, cpu int, into *record.Batch) {
	times, keys, types, pids := b.Times(), b.Keys(), b.Types(), b.PIDs()
	w.block, w.batch = b, into
	*into = record.Batch{Records: slices.Grow(into.Records[:0], len(times)), Span: model.Span{First: keys[0], Last: keys[len(keys)-1]}}
	running, kinds := model.NoPID, record.Kinds(0)
	for row, index := range types {
		// A row that is behind its CPU's clock lies in a gap.
		if index == stream.LossType || times[row] != keys[row] {
			running = model.NoPID
			continue
		}
		bound := &w.bindings[index]
		if !bound.bound {
			*bound = w.bind(w.stream.Types[index])
		}
		pid := pids[row]
		if bound.host != nil {
			pid = bound.host.HostPID(b.Payload(row))
		}
		if bound.read != nil {
			w.row = row
			// Field by field, since a whole Record would be built aside and then copied.
			into.Records = append(into.Records, record.Record{})
			r := &into.Records[len(into.Records)-1]
			if r.Time, r.PID, r.CPU, r.Kind = times[row], pid, int32(cpu), bound.kind; bound.read(r, b.Payload(row)) {
				r = &into.Records[len(into.Records)-1]
				if kinds, running = kinds|1<<(r.Kind&63), r.PID; r.Kind == record.Switch {
					running = r.Task
				}
				continue
			}
			into.Records = into.Records[:len(into.Records)-1]
		}
		if pid != running && !bound.aside {
			running = pid
			into.Records = append(into.Records, record.Record{Time: times[row], PID: running, CPU: int32(cpu), Kind: record.Seen})
		}
	}
	into.Kinds |= kinds
	w.noteLastOwners(cpu)
}

// another keeps the record being read, and returns a copy of it for a second fact of the same event.
func (w *worker) another() *record.Record {
	last := w.batch.Records[len(w.batch.Records)-1]
	w.batch.Kinds |= 1 << last.Kind
	w.batch.Records = append(w.batch.Records, last)
	return &w.batch.Records[len(w.batch.Records)-1]
}

func (w *worker) bind(t *model.EventType) binding {
	made := binding{bound: true, aside: t.System == "perf"}
	made.host, _ = t.Decoder.(model.HostPIDDecoder)
	for _, adapter := range adapters {
		if kind, read := adapter(w, t); read != nil {
			if w.trusts(t, kind) {
				made.kind, made.read = kind, w.withOwnStack(t, kind, read)
			}
			break
		}
	}
	return made
}

// adapters each return a nil reader for a type that is not theirs.
var adapters = []func(*worker, *model.EventType) (record.Kind, reader){
	(*worker).scheduler, (*worker).interrupts, (*worker).causes, (*worker).systemCalls, (*worker).functions,
	(*worker).markers, (*worker).trackEvents, (*worker).levels, (*worker).kvm, (*worker).stacks,
}

func (w *worker) intern(text []byte) table.TextID {
	if len(text) == 0 {
		return 0
	}
	const maxRecent = 256
	recent := &w.recent[(uint(len(text))*31+uint(text[len(text)/2])*7+uint(text[0])*131+uint(text[len(text)-1]))%uint(len(w.recent))]
	if recent.text == string(text) {
		return recent.id
	}
	id := w.texts.InternBytes(text)
	if id.Unique() && len(text) <= maxRecent {
		*recent = recentText{w.texts.Text(id), id}
	}
	return id
}

// contexts returns [worker.contextOf] for one type, which remembers what each byte of flags means.
func (w *worker) contexts(t *model.EventType) func(payload []byte) record.Context {
	var (
		at    model.Place
		known [256]record.Context
	)
	if places, ok := t.Decoder.(model.PlaceDecoder); ok {
		at = places.FlagsPlace()
	}
	return func(payload []byte) record.Context {
		flags, found := at.Read(payload)
		if !found || uint64(flags) >= uint64(len(known)) {
			return w.contextOf(t.Decoder, payload)
		}
		context := &known[flags]
		if *context == record.UnknownContext {
			*context = w.contextOf(t.Decoder, payload)
		}
		return *context
	}
}

// contextOf reads the letters that every format gives its flags in. The place of a
// letter differs between kernels, but no other column uses these.
func (w *worker) contextOf(decoder model.Decoder, payload []byte) record.Context {
	if w.text = decoder.AppendFlags(w.text[:0], payload); len(w.text) == 0 {
		return record.UnknownContext
	}
	context := record.InTask
	for _, letter := range w.text {
		switch letter {
		case 'h', 'H', 'z', 'Z':
			return record.InIRQ
		case 's':
			context = record.InSoftIRQ
		}
	}
	return context
}
