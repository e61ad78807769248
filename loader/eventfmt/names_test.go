package eventfmt

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/model"
)

func TestNames(t *testing.T) {
	const oldSwitch = `"prev_state=%s%s ==> %d", REC->prev_state & (1024-1) ? __print_flags(REC->prev_state & (1024-1), "|", ` +
		`{ 1, "S"} , { 2, "D" }, { 64, "x" }, { 128, "K" }) : "R", REC->prev_state & 1024 ? "+" : "", REC->next_pid`
	const number = "field:unsigned long n; offset:8; size:8; signed:0;"
	softirq := formatText("e", number, `"vec=%lu [action=%8s]", REC->n, __print_symbolic(REC->n, { 1, "TIMER" }, { 3, "NET_RX" })`)
	for _, test := range []struct {
		system  string
		format  []byte
		payload record
		field   int
		want    string
	}{
		{"sched", switchFormat(), switchRecord(0), 3, "R"},
		{"sched", switchFormat(), switchRecord(256), 3, "R+"},
		{"sched", switchFormat(), switchRecord(128), 3, "I"},
		{"sched", switchFormat(), switchRecord(2), 1, ""},
		{"sched", switchFormat(), switchRecord(2)[:33], 3, ""},
		{"sched", formatText("sched_switch", switchFields, oldSwitch), switchRecord(130), 3, "D|K"},
		{"sched", formatText("sched_switch", switchFields, oldSwitch), switchRecord(64), 3, "x"},
		{"sched", formatText("sched_switch", switchFields, oldSwitch), switchRecord(1024), 3, "R+"},
		{"irq", softirq, newRecord().u64(3), 0, "NET_RX"},
		{"irq", softirq, newRecord().u64(9), 0, ""},
		{"timer", formatText("e", number, `"at %pS", (void *)REC->n`), newRecord().u64(0xffffffff81000104), 0, "schedule"},
		{"timer", formatText("e", number, `"at %ps", REC->n`), newRecord().u64(0x1234), 0, ""},
		{"timer", formatText("e", number, `"at %p", REC->n`), newRecord().u64(0xffffffff81000104), 0, ""},
		{"ftrace", bprintFormat(), bprintRecord(), 0, "schedule"},
		{"ftrace", formatText("wakeup", "field:unsigned char next_state; offset:8; size:1; signed:0;", `"%u", REC->next_state`), newRecord().u32(8), 0, "I"},
	} {
		format := mustParse(t, littleKernel(), test.system, test.format)
		name := format.AppendName([]byte(" 0x"), test.payload, test.field)
		assert.Equal(t, " 0x"+test.want, string(name))
		assert.Zero(t, testing.AllocsPerRun(5, func() { name = format.AppendName(name[:0], test.payload, test.field) }))
	}
}

func TestStacksAsFrames(t *testing.T) {
	frames := func(name, first string, payload record) []model.Frame {
		event := model.Event{Type: &model.EventType{Decoder: mustParse(t, littleKernel(), "ftrace", stackFormat(name, first))}, Payload: payload}
		return event.AppendStack(nil)
	}
	assert.Equal(t, []model.Frame{
		{Address: 0xffffffff81000104, Function: "schedule", Kernel: true, Caller: true},
		{Address: 0xffffffffc0001008, Function: "probe_disk", Module: "[loop]", Kernel: true, Caller: true},
		{Address: 0x55, Kernel: true, Caller: true},
	}, frames("kernel_stack", "int size", newRecord().u64(4, 0x7fffffff, 0xffffffff81000104, 0xffffffffc0001008, 0x55, 0x66)))
	assert.Equal(t, []model.Frame{{Address: 0x401000}}, frames("user_stack", "int tgid", newRecord().u64(1, 0x401000, 0, 7)))
	assert.Empty(t, frames("other", "int size", newRecord().u64(1, 0x401000)))
}
