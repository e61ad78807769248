package model

import (
	"encoding/binary"
	"strconv"
)

var lossType = EventType{System: "ftrace", Name: "lost_events", Decoder: lossDecoder{}}

// Loss returns the row that stands for events dropped on a CPU just before t.
// A count of 0 means that the trace does not tell how many.
func Loss(t Time, cpu int, count uint64) Event {
	loss := Event{Time: t, CPU: cpu, PID: NoPID, Type: &lossType}
	if count > 0 {
		loss.Payload = binary.LittleEndian.AppendUint64(nil, count)
	}
	return loss
}

// IsLoss reports whether e was made by [Loss]. Its one field is "count".
func (e *Event) IsLoss() bool { return e.Type == &lossType }

type lossDecoder struct{}

func (lossDecoder) Fields() []Field { return []Field{{Name: "count", Type: "u64"}} }

func (lossDecoder) Value(payload []byte, field int) Value {
	if field != 0 || len(payload) < 8 {
		return Value{}
	}
	return UintValue(binary.LittleEndian.Uint64(payload))
}

func (d lossDecoder) AppendText(dst, payload []byte) []byte {
	switch count := d.Value(payload, 0).Uint(); count {
	case 0:
		return append(dst, "an unknown number of events lost"...)
	case 1:
		return append(dst, "1 event lost"...)
	default:
		return append(strconv.AppendUint(dst, count, 10), " events lost"...)
	}
}

func (lossDecoder) AppendFlags(dst, _ []byte) []byte { return dst }
