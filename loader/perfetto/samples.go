package perfetto

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tracefin/tracefin/loader/internal/rowstore"
	"github.com/tracefin/tracefin/loader/internal/timecut"
	"github.com/tracefin/tracefin/loader/internal/trackevent"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// perfSystem is that of the samples' types, and the name of their stream.
const perfSystem = "perf"

const maxSampleTypes = 256

// timebase is the counter that a sequence samples by.
type timebase struct {
	// name is "" if the trace does not tell.
	name string
	// period is 0 if it is not fixed.
	period uint64
	// eventType is that of its samples, once hasType is set.
	eventType stream.TypeIndex
	hasType   bool
}

// counterNames holds perf's names for PerfEvents.Counter.
var counterNames = map[uint64]string{1: "cpu-clock", 2: "page-faults", 3: "task-clock", 10: "cycles", 11: "instructions"}

func readTimebase(message []byte) timebase {
	if message == nil {
		return timebase{}
	}
	const cpuClock, taskClock = 1, 3
	t, counter := timebase{period: numberIn(message, 1)}, numberIn(message, 4)
	tracepoint, raw := bytesIn(message, 3), bytesIn(message, 5)
	if counter == 0 && tracepoint == nil && raw == nil {
		counter = cpuClock
	}
	if frequency := numberIn(message, 2); frequency != 0 && (counter == cpuClock || counter == taskClock) {
		t.period = 1e9 / frequency
	}
	t.name = cmp.Or(counterNames[counter], string(trackevent.Clip(bytesIn(message, 10))),
		strings.NewReplacer(":", "_", "/", "_").Replace(string(trackevent.Clip(bytesIn(tracepoint, 1)))))
	return t
}

// sampleTypes is the types of a machine's samples. It is safe for concurrent use.
type sampleTypes struct {
	mu  sync.Mutex
	all []*model.EventType
}

func (t *sampleTypes) index(name string, frames *frameTable) stream.TypeIndex {
	t.mu.Lock()
	defer t.mu.Unlock()
	if name == "" || len(t.all) >= maxSampleTypes {
		name = "sample"
	}
	i := slices.IndexFunc(t.all, func(known *model.EventType) bool { return known.Name == name })
	if i < 0 {
		i, t.all = len(t.all), append(t.all, &model.EventType{System: perfSystem, Name: name, Decoder: sampleDecoder{frames}})
	}
	return stream.TypeIndex(i)
}

// The offsets in a sample's payload, which ends with the positions of its frames, the innermost first.
const periodAt, countAt, tgidAt, framesAt = 0, 8, 16, 20

// sampledTask is a thread whose process has been noted.
type sampledTask struct {
	machine   *machine
	tid, tgid model.PID
}

// addSample takes a PerfSample, which may also tell of a loss or of the recorder.
func (r *resolver) addSample(s *sequence, p *packet) {
	cpu, tid, tgid := trackevent.NoCPU, model.NoPID, model.NoPID
	var callstack, count, lost uint64
	isSample := true
	for c := (cursor{data: p.data}); c.next(); {
		switch c.tag {
		case 1<<3 | varint:
			if c.value < maxCPUs {
				cpu = int(c.value)
			}
		case 2<<3 | varint:
			tgid = c.pid()
		case 3<<3 | varint:
			tid = c.pid()
		case 4<<3 | varint:
			callstack = c.value
		case 6<<3 | varint:
			count = c.value
		case 17<<3 | varint:
			lost, isSample = c.value, false
		case 18<<3 | varint, 19<<3 | bytesOf:
			isSample = false
		}
	}
	if !p.hasTime || !isSample && lost == 0 {
		return
	}
	m, t := s.machine, s.timeOf(p)
	r.add(s, &m.samples, cpu, t, func(b *rowstore.Batch) {
		row := rowstore.Row{Key: timecut.Key{Time: t, Order: r.order}, PID: tid, Type: rowstore.Loss}
		if !isSample {
			b.Data = rowstore.AppendLoss(b.Data, lost)
			b.Add(row)
			return
		}
		if seen := &r.processes[int(tid)&(len(r.processes)-1)]; *seen != (sampledTask{m, tid, tgid}) {
			*seen = sampledTask{m, tid, tgid}
			m.setProcess(tid, tgid, t)
		}
		b.Data = order.AppendUint32(order.AppendUint64(order.AppendUint64(b.Data, s.timebase.period), count), uint32(tgid))
		if base := &s.timebase; !base.hasType {
			base.eventType, base.hasType = m.sampleTypes.index(base.name, r.frames), true
		}
		b.Data, row.Type = append(b.Data, r.stack(s, callstack)...), s.timebase.eventType
		b.Add(row)
	})
}

// sampleDecoder is the [model.StackDecoder] of samples.
type sampleDecoder struct{ frames *frameTable }

var sampleFields = []model.Field{{Name: "period", Type: "u64"}, {Name: "tgid", Type: "pid_t"}, {Name: "count", Type: "u64"}, {Name: "stack", Type: "char[]"}}

const (
	periodField = iota
	tgidField
	countField
	stackField
)

func (sampleDecoder) Fields() []model.Field { return sampleFields }

func (d sampleDecoder) Value(payload []byte, field int) model.Value {
	switch {
	case len(payload) < framesAt:
	case field == periodField && order.Uint64(payload[periodAt:]) != 0:
		return model.UintValue(order.Uint64(payload[periodAt:]))
	case field == tgidField:
		return int32At(payload, tgidAt)
	case field == countField && order.Uint64(payload[countAt:]) != 0:
		return model.UintValue(order.Uint64(payload[countAt:]))
	case field == stackField:
		lines := d.appendFrames(nil, payload, "\n")
		return model.TextValue(lines[min(1, len(lines)):])
	}
	return model.Value{}
}

// AppendText gives each frame a line, as ftrace's stacks have.
func (d sampleDecoder) AppendText(dst, payload []byte) []byte {
	start := len(dst)
	for i, field := range sampleFields[:stackField] {
		if value := d.Value(payload, i); value.Kind() != model.KindNone {
			if len(dst) > start {
				dst = append(dst, ' ')
			}
			dst = value.Append(append(append(dst, field.Name...), '='))
		}
	}
	return d.appendFrames(dst, payload, "\n=> ")
}

func (d sampleDecoder) appendFrames(dst, payload []byte, lead string) []byte {
	for at := framesAt; at+4 <= len(payload); at += 4 {
		frame := d.frames.at(order.Uint32(payload[at:]))
		switch dst = append(dst, lead...); {
		case frame.Function != "":
			dst = append(dst, frame.Function...)
		case frame.Module != "":
			dst = strconv.AppendUint(append(append(dst, frame.Module...), "+0x"...), frame.Offset, 16)
		default:
			dst = fmt.Appendf(dst, "%#x", frame.Address)
		}
	}
	return dst
}

func (sampleDecoder) AppendFlags(dst, _ []byte) []byte { return dst }

func (d sampleDecoder) AppendStack(dst []model.Frame, e *model.Event) []model.Frame {
	for at := framesAt; at+4 <= len(e.Payload); at += 4 {
		dst = append(dst, d.frames.at(order.Uint32(e.Payload[at:])))
	}
	return dst
}
