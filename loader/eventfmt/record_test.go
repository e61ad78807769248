package eventfmt

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/require"
)

const commonFields = `	field:unsigned short common_type;	offset:0;	size:2;	signed:0;
	field:unsigned char common_flags;	offset:2;	size:1;	signed:0;
	field:unsigned char common_preempt_count;	offset:3;	size:1;	signed:0;
	field:int common_pid;	offset:4;	size:4;	signed:1;
`

const testKallsyms = `ffffffff81000000 T _stext
ffffffff81000100 T schedule
ffffffff81000200 t do_idle
ffffffffc0001000 t probe_disk	[loop]
ffffffffc0002000 t last_symbol	[loop]
`

const testPrintk = `0xffffffff82000000 : "Start context switch"
0xffffffff82000100 : "cpu=%d comm=%s t=%llu\n"
`

func littleKernel() *Kernel {
	return NewKernel(KernelConfig{
		LongSize: 8,
		Release:  "6.1.0",
		Kallsyms: func() []byte { return []byte(testKallsyms) },
		Printk:   func() []byte { return []byte(testPrintk) },
	})
}

func formatText(name, fields, printFormat string) []byte {
	return []byte("name: " + name + "\nID: 7\nformat:\n" + commonFields + "\n" + fields + "\n\nprint fmt: " + printFormat + "\n")
}

func mustParse(tb testing.TB, kernel *Kernel, system string, text []byte) *Format {
	tb.Helper()
	format, err := kernel.Parse(system, text)
	require.NoError(tb, err)
	return format
}

// record builds a little-endian payload.
type record []byte

func newRecord() record { return record{7, 0, 0, 0, 42, 0, 0, 0} }

func (r record) u32(n uint32) record { return binary.LittleEndian.AppendUint32(r, n) }

func (r record) u64(numbers ...uint64) record {
	for _, n := range numbers {
		r = binary.LittleEndian.AppendUint64(r, n)
	}
	return r
}

func (r record) text(text string, size int) record {
	return append(append(r, text...), make([]byte, size-len(text))...)
}

const switchFields = `	field:char prev_comm[16];	offset:8;	size:16;	signed:1;
	field:pid_t prev_pid;	offset:24;	size:4;	signed:1;
	field:int prev_prio;	offset:28;	size:4;	signed:1;
	field:long prev_state;	offset:32;	size:8;	signed:1;
	field:char next_comm[16];	offset:40;	size:16;	signed:1;
	field:pid_t next_pid;	offset:56;	size:4;	signed:1;
	field:int next_prio;	offset:60;	size:4;	signed:1;`

const switchPrintFormat = `"prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s%s ==> next_comm=%s next_pid=%d next_prio=%d", ` +
	`REC->prev_comm, REC->prev_pid, REC->prev_prio, (REC->prev_state & (((0x7f + 1) << 1) - 1)) ? ` +
	`__print_flags(REC->prev_state & (((0x7f + 1) << 1) - 1), "|", { 0x01, "S" }, { 0x02, "D" }, { 0x04, "T" }, { 0x08, "t" }, ` +
	`{ 0x10, "X" }, { 0x20, "Z" }, { 0x40, "P" }, { 0x80, "I" }) : "R", REC->prev_state & ((0x7f + 1) << 1) ? "+" : "", ` +
	`REC->next_comm, REC->next_pid, REC->next_prio`

func switchFormat() []byte { return formatText("sched_switch", switchFields, switchPrintFormat) }

func switchRecord(state uint64) record {
	return newRecord().text("kworker/2:1", 16).u32(2923).u32(120).u64(state).text("cyclictest", 16).u32(31077).u32(9)
}
