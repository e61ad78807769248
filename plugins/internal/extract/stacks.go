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
	// The time off a CPU that perf also writes as samples is no profile of the CPU.
	if _, hasStacks := t.Decoder.(model.StackDecoder); t.System != "perf" || !hasStacks || t.Name == "offcpu-time" {
		return 0, nil
	}
	frames, period, event := w.frames(t), fieldOf(t, "period"), w.texts.Intern(t.Name)
	return record.Sample, func(r *record.Record, payload []byte) bool {
		if r.Name, r.Track, r.A = frames(r, payload), event, period.number(payload); r.A == table.Null {
			r.A = 1
			return r.Name != 0
		}
		return true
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

func (w *worker) stackEvents(t *model.EventType) reader {
	// cacheBytes bounds the stacks whose frames are remembered.
	const cacheBytes = 4 << 20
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
			return record.Record{Kind: record.Owner, PID: w.block.PIDs()[at], Context: context, A: int64(w.block.Times()[at]), B: Digest(payload)}, true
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
