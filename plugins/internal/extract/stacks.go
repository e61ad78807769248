package extract

import (
	"hash/crc32"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// StackEvents holds the names of the events that are a kernel and a user stack.
var StackEvents = [...]string{"kernel_stack", "user_stack"}

// Digest tells apart the events that a coarse clock gives one time.
func Digest(payload []byte) int64 { return int64(crc32.ChecksumIEEE(payload)) }

func isStack(t *model.EventType) bool { return t.Name == StackEvents[0] || t.Name == StackEvents[1] }

func (w *worker) stacks(t *model.EventType) (record.Kind, reader) {
	if isStack(t) {
		return record.Stack, w.stackEvents(t)
	}
	if !IsSample(t) {
		return 0, nil
	}
	frames, period, total, event := w.keyedFrames(t), fieldOf(t, "period"), fieldOf(t, "total"), w.texts.Intern(t.Name)
	// perf also writes the time off a CPU as samples.
	offCPU := t.Name == "offcpu-time"
	return record.Sample, func(r *record.Record, payload []byte) bool {
		if r.Name = frames(r, payload); r.Name == 0 {
			w.joinStacksAfter(r)
		}
		if r.Track, r.A = event, period.number(payload); r.A == table.Null {
			r.A = 1
			// In perf script's text its records of switches are of the same system, and have neither.
			return (r.Name != 0 || period.exists()) && !offCPU
		}
		if offCPU && total.number(payload) == 1 {
			r.Mode = record.OffCPUTotal
		} else if offCPU {
			r.Mode = record.OffCPU
		}
		return r.A >= 0
	}
}

// joinStacksAfter gives a sample the frames of the stack events that follow it, which is how a trace.dat holds them.
func (w *worker) joinStacksAfter(r *record.Record) {
	var frames []model.Frame
	for at, types := w.row+1, w.block.Types(); at <= w.row+len(StackEvents); at++ {
		if at == len(types) {
			r.Mode = record.Unfinished
		}
		if at == len(types) || types[at] == stream.LossType {
			break
		}
		event := model.Event{Time: r.Time, CPU: int(r.CPU), PID: w.block.PIDs()[at], Type: w.stream.Types[types[at]], Payload: w.block.Payload(at)}
		if !isStack(event.Type) || event.PID != r.PID {
			break
		}
		frames = event.AppendStack(frames)
	}
	w.text = record.AppendFrames(w.text[:0], frames, w.texts.Intern)
	r.Name = w.texts.InternBytes(w.text)
}

// IsSample reports whether a type's events are the samples of a profile.
func IsSample(t *model.EventType) bool {
	_, hasStacks := t.Decoder.(model.StackDecoder)
	return hasStacks && t.System == "perf"
}

// HasOwnStack reports whether a tracepoint's events carry their stacks, as perf's and LTTng's can.
func HasOwnStack(t *model.EventType) bool {
	_, hasStacks := t.Decoder.(model.StackDecoder)
	return hasStacks && fieldOf(t, "stack", "perf_stack", "perf_callchain", "context.callstack_kernel", "context.callstack_user").exists()
}

// withOwnStack makes a reader of switches or wakeups put the stacks that they carry in Name.
func (w *worker) withOwnStack(t *model.EventType, kind record.Kind, read reader) reader {
	if kind != record.Switch && !record.Wakes.Has(kind) || !HasOwnStack(t) {
		return read
	}
	frames := w.frames(t)
	return func(r *record.Record, payload []byte) bool {
		keep := read(r, payload)
		// Nobody waits while the idle task is off its CPU.
		if keep && (kind != record.Switch || r.PID > model.Idle) {
			r.Name = frames(r, payload)
		}
		return keep
	}
}

func (w *worker) frames(t *model.EventType) func(*record.Record, []byte) table.TextID {
	var (
		event  model.Event
		frames []model.Frame
	)
	return func(r *record.Record, payload []byte) table.TextID {
		event = model.Event{Time: r.Time, CPU: int(r.CPU), PID: r.PID, Type: t, Payload: payload}
		frames, event.Payload = event.AppendStack(frames[:0]), nil
		w.text = record.AppendFrames(w.text[:0], frames, w.texts.Intern)
		return w.texts.InternBytes(w.text)
	}
}

// cacheBytes bounds the stacks whose frames are remembered.
const cacheBytes = 4 << 20

// stackKeyer is a decoder that can tell cheaply when two of its events have the same stack.
type stackKeyer interface {
	// AppendStackKey appends bytes that only events with equal stacks share, or nothing if it cannot tell.
	AppendStackKey(dst, payload []byte) []byte
}

// keyedFrames is [worker.frames] that works out a stack only once, where the format can tell it again.
func (w *worker) keyedFrames(t *model.EventType) func(*record.Record, []byte) table.TextID {
	frames := w.frames(t)
	keyer, hasKeys := t.Decoder.(stackKeyer)
	if !hasKeys {
		return frames
	}
	var key []byte
	known, size := map[string]table.TextID{}, 0
	return func(r *record.Record, payload []byte) table.TextID {
		if key = keyer.AppendStackKey(key[:0], payload); len(key) == 0 {
			return frames(r, payload)
		}
		id, found := known[string(key)]
		if !found {
			if size += len(key); size > cacheBytes {
				known, size = map[string]table.TextID{}, 0
			}
			id = frames(r, payload)
			known[string(key)] = id
		}
		return id
	}
}

func (w *worker) stackEvents(t *model.EventType) reader {
	frames, callers, isUser := w.frames(t), fieldOf(t, "caller"), t.Name == StackEvents[1]
	known, size := map[string]table.TextID{}, 0
	return func(r *record.Record, payload []byte) bool {
		context := w.contextOf(t.Decoder, payload)
		if owner, found := w.ownerBefore(w.row, context); found {
			owner.Time, owner.CPU = r.Time, r.CPU
			stack := *r
			*r = owner
			r = w.another()
			*r = stack
		}
		// A user's addresses mean something else in each process.
		key := callers.value(payload).Bytes()
		if r.Context, r.Name = context, known[string(key)]; r.Name == 0 {
			if r.Name = frames(r, payload); !isUser && len(key) > 0 {
				if size += len(key); size > cacheBytes {
					known, size = map[string]table.TextID{}, 0
				}
				known[string(key)] = r.Name
			}
		}
		if isUser {
			r.Mode = 1
		}
		return true
	}
}

// ownerReach is how many rows of an interrupt can come between an event and its stack.
const ownerReach = 256

// ownerBefore finds the last event of a context before a row of the block.
func (w *worker) ownerBefore(row int, context record.Context) (owner record.Record, found bool) {
	types := w.block.Types()
	for at := row - 1; at >= max(row-ownerReach, 0) && types[at] != stream.LossType; at-- {
		if t, payload := w.stream.Types[types[at]], w.block.Payload(at); !isStack(t) && w.contextOf(t.Decoder, payload) == context {
			owner = record.Record{Kind: record.Owner, PID: w.block.PIDs()[at], Context: context, A: int64(w.block.Times()[at]), B: Digest(payload)}
			var event record.Record
			if bound := &w.bindings[types[at]]; bound.kind == record.Switch || record.Wakes.Has(bound.kind) && bound.read(&event, payload) {
				owner.Mode, owner.Task = uint8(bound.kind), event.Task
			}
			return owner, true
		}
	}
	return owner, false
}

// noteLastOwners tells of the events whose stacks may be in the next block. Without
// a stack in this one, that can only be its very last.
func (w *worker) noteLastOwners(cpu int) {
	last := w.block.Len() - 1
	var contexts []record.Context
	if index := w.block.Types()[last]; w.batch.Kinds.Has(record.Stack) {
		contexts = []record.Context{record.UnknownContext, record.InTask, record.InSoftIRQ, record.InIRQ}
	} else if index != stream.LossType {
		contexts = []record.Context{w.contextOf(w.stream.Types[index].Decoder, w.block.Payload(last))}
	}
	for _, context := range contexts {
		if owner, found := w.ownerBefore(last+1, context); found {
			owner.Time, owner.CPU = w.batch.Span.Last, int32(cpu)
			w.batch.Records = append(w.batch.Records, owner)
		}
	}
}
