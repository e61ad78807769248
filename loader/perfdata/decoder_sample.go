package perfdata

import (
	"encoding/binary"

	"github.com/tracefin/tracefin/model"
)

// sampleDecoder is the [model.Decoder] of a counter's samples, and of a
// tracepoint that has no format. Its payload is the record.
type sampleDecoder struct {
	attr *attr
	code *locator

	fields []model.Field
	values []func(s *sample, mode uint16) model.Value
	// inline counts the fields that come before the call chain's.
	inline int
}

func newSampleDecoder(a *attr, code *locator) *sampleDecoder {
	d := &sampleDecoder{attr: a, code: code}
	number := func(offset int, as func(uint64) model.Value) func(*sample, uint16) model.Value {
		return func(s *sample, _ uint16) model.Value { return as(code.order.uint64(s.head[offset:])) }
	}
	switch {
	case a.offCPU && a.has(sampleRaw):
		d.add("period", "u64", func(s *sample, _ uint16) model.Value {
			return model.ArrayValue(s.period, model.Element{Kind: model.KindUint, Size: 8, BigEndian: code.order.big}).Index(0)
		})
	case a.readsCounters():
		d.add("period", "u64", func(s *sample, _ uint16) model.Value {
			return model.ArrayValue(s.rest, model.Element{Kind: model.KindUint, Size: 8}).Index(0)
		})
	case a.has(samplePeriod):
		d.add("period", "u64", number(a.head.period, model.UintValue))
	case a.period != 0:
		d.add("period", "u64", func(*sample, uint16) model.Value { return model.UintValue(a.period) })
	}
	if a.has(sampleTID) {
		d.add("tgid", "pid_t", func(s *sample, _ uint16) model.Value { return model.IntValue(int64(d.momentOf(s).process)) })
	}
	if a.offCPU && a.has(sampleTime) {
		d.add("total", "bool", number(a.head.time, func(t uint64) model.Value { return model.UintValue(t >> 63) }))
	}
	if a.has(sampleAddr) {
		d.add("addr", "u64", number(a.head.addr, model.AddressValue))
	}
	if a.has(sampleRaw) && !a.offCPU {
		d.add("data", "u8[]", func(s *sample, _ uint16) model.Value {
			return model.ArrayValue(s.raw, model.Element{Kind: model.KindUint, Size: 1})
		})
	}
	// An off-CPU sample with raw data has the address of the code that wrote it.
	if a.has(sampleIP) && (!a.offCPU || !a.has(sampleRaw)) {
		d.add("ip", "u64", number(a.head.ip, model.AddressValue))
		d.add("location", "char[]", func(s *sample, mode uint16) model.Value {
			return model.TextValue(code.append(nil, frame{address: code.order.uint64(s.head[a.head.ip:]), mode: mode}, d.momentOf(s)))
		})
	}
	d.inline = len(d.fields)
	d.addChain("")
	return d
}

func (d *sampleDecoder) add(name, declared string, value func(*sample, uint16) model.Value) {
	d.fields, d.values = append(d.fields, model.Field{Name: name, Type: declared}), append(d.values, value)
}

// addChain adds the call chain's fields, if the event has one.
func (d *sampleDecoder) addChain(prefix string) {
	if !d.attr.has(sampleCallchain) && !d.attr.offCPU {
		return
	}
	d.add(prefix+"callchain", "u64[]", func(s *sample, mode uint16) model.Value {
		addresses := make([]byte, 0, len(s.chain))
		d.code.order.eachFrame(s.chain, mode, func(f frame) { addresses = binary.LittleEndian.AppendUint64(addresses, f.address) })
		return model.ArrayValue(addresses, model.Element{Kind: model.KindAddress, Size: 8})
	})
	d.add(prefix+"stack", "char[]", func(s *sample, mode uint16) model.Value {
		lines := d.appendFrames(nil, s, mode, "\n")
		return model.TextValue(lines[min(1, len(lines)):])
	})
}

func (d *sampleDecoder) momentOf(s *sample) moment {
	at, l := moment{process: model.NoPID}, &d.attr.head
	if l.task >= 0 {
		at.process = d.code.order.pid(s.head[l.task:])
	}
	if l.time >= 0 {
		at.time = model.Time(d.code.order.uint64(s.head[l.time:]))
	}
	if isTotal(at.time) {
		at.time = afterAll
	}
	if s.task != nil {
		at.process, _ = d.code.offCPUTask(s.task)
	}
	return at
}

// A stack is shown with names up to so many bytes a frame, and in all. Further frames are bare addresses.
const maxFrameBytes, maxStackBytes = 256, 32 << 10

func (d *sampleDecoder) appendFrames(dst []byte, s *sample, mode uint16, lead string) []byte {
	at, end := d.momentOf(s), len(dst)+min(len(s.chain)/8*maxFrameBytes, maxStackBytes)
	d.code.order.eachFrame(s.chain, mode, func(f frame) {
		if len(dst) > end {
			f.mode = 0
		}
		dst = d.code.append(append(dst, lead...), f, at)
	})
	return dst
}

// open reports false for a payload that lacks even the fields of a fixed size.
func (d *sampleDecoder) open(payload []byte) (s sample, mode uint16, ok bool) {
	if len(payload) < recordHeaderSize+d.attr.head.size {
		return s, 0, false
	}
	return d.attr.split(d.code.order, payload), d.code.order.record(payload).misc & modeMask, true
}

func (d *sampleDecoder) Fields() []model.Field { return d.fields }

func (d *sampleDecoder) Value(payload []byte, field int) model.Value {
	s, mode, ok := d.open(payload)
	if !ok || field < 0 || field >= len(d.values) {
		return model.Value{}
	}
	return d.values[field](&s, mode)
}

// AppendText gives each frame a line, as ftrace's stacks have.
func (d *sampleDecoder) AppendText(dst, payload []byte) []byte {
	s, mode, ok := d.open(payload)
	if !ok {
		return dst
	}
	for i, field := range d.fields[:d.inline] {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = d.values[i](&s, mode).Append(append(append(dst, field.Name...), '='))
	}
	return d.appendFrames(dst, &s, mode, "\n=> ")
}

func (*sampleDecoder) AppendFlags(dst, _ []byte) []byte { return dst }
