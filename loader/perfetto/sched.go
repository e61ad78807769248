package perfetto

import (
	"bytes"
	"encoding/binary"
	"strconv"

	"github.com/tracefin/tracefin/model"
)

// Switches and wake-ups come in two encodings, and are most of a trace. Both are
// decoded to one payload with fixed offsets.

const (
	// commSize is the kernel's. A payload pads each name to it.
	commSize = 16
	maxComm  = 255
)

var order = binary.LittleEndian

func appendComm(dst, name []byte) []byte {
	if len(name) >= commSize {
		return append(dst, name[:min(len(name), maxComm)]...)
	}
	dst = order.AppendUint64(order.AppendUint64(dst, 0), 0)
	copy(dst[len(dst)-commSize:], name)
	return dst
}

func commValue(padded []byte) model.Value {
	name, _, _ := bytes.Cut(padded, []byte{0})
	return model.TextValue(name)
}

func int32At(payload []byte, at int) model.Value {
	return model.IntValue(int64(int32(order.Uint32(payload[at:]))))
}

func pair(low, high int32) uint64 { return uint64(uint32(low)) | uint64(high)<<32 }

type switchFields struct {
	prevComm, nextComm []byte
	prevState          int64
	prevPID, nextPID   model.PID
	prevPrio, nextPrio int32
}

// The offsets in a switch's payload.
const (
	prevPIDAt, prevPrioAt, nextPIDAt, nextPrioAt = 0, 4, 8, 12
	prevStateAt, switchFlagsAt, prevCommSizeAt   = 16, 24, 26
	switchCommsAt                                = 27
)

func (s *switchFields) read(body []byte) bool {
	c := cursor{data: body}
	for c.next() {
		switch c.tag {
		case 1<<3 | bytesOf:
			s.prevComm = c.bytes()
		case 2<<3 | varint:
			s.prevPID = c.pid()
		case 3<<3 | varint:
			s.prevPrio = int32(c.value)
		case 4<<3 | varint:
			s.prevState = int64(c.value)
		case 5<<3 | bytesOf:
			s.nextComm = c.bytes()
		case 6<<3 | varint:
			s.nextPID = c.pid()
		case 7<<3 | varint:
			s.nextPrio = int32(c.value)
		}
	}
	return !c.bad
}

func (s *switchFields) append(dst []byte, flags int16) []byte {
	dst = order.AppendUint64(order.AppendUint64(dst, pair(int32(s.prevPID), s.prevPrio)), pair(int32(s.nextPID), s.nextPrio))
	dst = append(order.AppendUint64(dst, uint64(s.prevState)), byte(flags), byte(flags>>8), byte(min(max(len(s.prevComm), commSize), maxComm)))
	return appendComm(appendComm(dst, s.prevComm), s.nextComm)
}

func paddedComms(payload []byte) (previous, next []byte) {
	middle := min(switchCommsAt+int(payload[prevCommSizeAt]), len(payload))
	return payload[switchCommsAt:middle], payload[middle:]
}

// switchDecoder is the [model.NameDecoder] of sched_switch.
type switchDecoder struct{ states taskStates }

var switchFieldList = []model.Field{
	{Name: "prev_comm", Type: "char[16]"}, {Name: "prev_pid", Type: "pid_t"}, {Name: "prev_prio", Type: "int"}, {Name: "prev_state", Type: "long"},
	{Name: "next_comm", Type: "char[16]"}, {Name: "next_pid", Type: "pid_t"}, {Name: "next_prio", Type: "int"},
}

const (
	prevCommField = iota
	prevPIDField
	prevPrioField
	prevStateField
	nextCommField
	nextPIDField
	nextPrioField
)

func (switchDecoder) Fields() []model.Field { return switchFieldList }

// Value gives a task that is not known the pid -1, and no name or priority.
func (switchDecoder) Value(payload []byte, field int) model.Value {
	if len(payload) < switchCommsAt {
		return model.Value{}
	}
	isKnown := model.PID(order.Uint32(payload[prevPIDAt:])) != model.NoPID
	switch previous, next := paddedComms(payload); {
	case field == prevCommField && isKnown:
		return commValue(previous)
	case field == prevPIDField:
		return int32At(payload, prevPIDAt)
	case field == prevPrioField && isKnown:
		return int32At(payload, prevPrioAt)
	case field == prevStateField:
		return model.IntValue(int64(order.Uint64(payload[prevStateAt:])))
	case field == nextCommField:
		return commValue(next)
	case field == nextPIDField:
		return int32At(payload, nextPIDAt)
	case field == nextPrioField:
		return int32At(payload, nextPrioAt)
	}
	return model.Value{}
}

func (d switchDecoder) AppendName(dst, payload []byte, field int) []byte {
	if field != prevStateField || len(payload) < switchCommsAt {
		return dst
	}
	return d.states.append(dst, order.Uint64(payload[prevStateAt:]))
}

func (d switchDecoder) AppendText(dst, payload []byte) []byte {
	start := len(dst)
	for i, field := range switchFieldList {
		value := d.Value(payload, i)
		if value.Kind() == model.KindNone {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if dst = append(append(dst, field.Name...), '='); i == prevStateField {
			dst = append(d.AppendName(dst, payload, i), " ==>"...)
		} else {
			dst = value.Append(dst)
		}
	}
	return dst
}

func (switchDecoder) AppendFlags(dst, payload []byte) []byte {
	if len(payload) < switchCommsAt {
		return dst
	}
	return appendFlags(dst, int16(order.Uint16(payload[switchFlagsAt:])))
}

type wakeupFields struct {
	comm                  []byte
	pid                   model.PID
	prio, success, target int32
}

// noSuccess stands for the field that later kernels lack.
const noSuccess = -1

// The offsets in a wake-up's payload.
const (
	wokenPIDAt, wokenPrioAt, successAt, targetAt = 0, 4, 8, 12
	wakeupFlagsAt, wokenCommAt                   = 16, 18
)

func (w *wakeupFields) read(body []byte) bool {
	c := cursor{data: body}
	for w.success = noSuccess; c.next(); {
		switch c.tag {
		case 1<<3 | bytesOf:
			w.comm = c.bytes()
		case 2<<3 | varint:
			w.pid = c.pid()
		case 3<<3 | varint:
			w.prio = int32(c.value)
		case 4<<3 | varint:
			w.success = int32(c.value)
		case 5<<3 | varint:
			w.target = int32(c.value)
		}
	}
	return !c.bad
}

func (w *wakeupFields) append(dst []byte, flags int16) []byte {
	dst = order.AppendUint64(order.AppendUint64(dst, pair(int32(w.pid), w.prio)), pair(w.success, w.target))
	return append(order.AppendUint16(dst, uint16(flags)), w.comm[:min(len(w.comm), maxComm)]...)
}

// wakeupDecoder is the [model.Decoder] of sched_waking, sched_wakeup and sched_wakeup_new.
type wakeupDecoder struct{}

var wakeupFieldList = []model.Field{
	{Name: "comm", Type: "char[16]"}, {Name: "pid", Type: "pid_t"}, {Name: "prio", Type: "int"}, {Name: "success", Type: "int"}, {Name: "target_cpu", Type: "int"},
}

func (wakeupDecoder) Fields() []model.Field { return wakeupFieldList }

func (wakeupDecoder) Value(payload []byte, field int) model.Value {
	if len(payload) < wokenCommAt || field < 0 || field >= len(wakeupFieldList) {
		return model.Value{}
	}
	if field == 0 {
		return commValue(payload[wokenCommAt:])
	}
	at := [...]int{wokenPIDAt, wokenPrioAt, successAt, targetAt}[field-1]
	if value := int32At(payload, at); at != successAt || value.Int() != noSuccess {
		return value
	}
	return model.Value{}
}

func (wakeupDecoder) AppendText(dst, payload []byte) []byte {
	if len(payload) < wokenCommAt {
		return dst
	}
	dst = commValue(payload[wokenCommAt:]).Append(append(dst, "comm="...))
	dst = int32At(payload, wokenPrioAt).Append(append(int32At(payload, wokenPIDAt).Append(append(dst, " pid="...)), " prio="...))
	dst, target := append(dst, " target_cpu="...), int32At(payload, targetAt).Int()
	for width := int64(100); width > 1 && target >= 0 && target < width; width /= 10 {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(dst, target, 10)
}

func (wakeupDecoder) AppendFlags(dst, payload []byte) []byte {
	if len(payload) < wokenCommAt {
		return dst
	}
	return appendFlags(dst, int16(order.Uint16(payload[wakeupFlagsAt:])))
}
