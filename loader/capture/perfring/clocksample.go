package perfring

import (
	"fmt"
	"math"
	"slices"

	"github.com/tracefin/tracefin/loader/capture"
)

// clockFormatText describes a sample of the clock as if it were a tracepoint.
// perf calls it cpu-clock, but trace-cmd cannot parse a name with a dash.
const clockFormatText = `name: cpu_clock
ID: %d
format:
	field:unsigned short common_type;	offset:0;	size:2;	signed:0;
	field:unsigned char common_flags;	offset:2;	size:1;	signed:0;
	field:unsigned char common_preempt_count;	offset:3;	size:1;	signed:0;
	field:int common_pid;	offset:4;	size:4;	signed:1;

	field:u64 ip;	offset:8;	size:8;	signed:0;
	field:u64 period;	offset:16;	size:8;	signed:0;
	field:u32 user;	offset:24;	size:4;	signed:0;

print fmt: "ip=%%pS period=%%llu user=%%u", (void *)REC->ip, REC->period, REC->user
`

// clockEvent is the event id given to samples of the clock.
type clockEvent uint16

// newClockEvent picks an id from the top, since the kernel gives them out from the bottom.
func newClockEvent(buffers []Buffer) clockEvent {
	id := math.MaxInt16
	hasID := func(t Tracepoint) bool { return t.ID == id }
	for slices.ContainsFunc(buffers, func(b Buffer) bool { return slices.ContainsFunc(b.Tracepoints, hasID) }) {
		id--
	}
	return clockEvent(id)
}

func (e clockEvent) format() capture.Format {
	return capture.Format{System: "perf", Text: fmt.Sprintf(clockFormatText, e)}
}

func (e clockEvent) payload(s sample) []byte {
	var user uint32
	if s.user {
		user = 1
	}
	b := append(native.AppendUint16(make([]byte, 0, 28), uint16(e)), 0, 0)
	b = native.AppendUint32(b, uint32(s.tid))
	return native.AppendUint32(native.AppendUint64(native.AppendUint64(b, s.ip), s.period), user)
}
