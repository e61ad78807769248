package eventfmt

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const ipField = "field:unsigned long ip; offset:8; size:8; signed:0;\n"

func functionFormat() []byte {
	return formatText("function", ipField+"field:unsigned long parent_ip; offset:16; size:8; signed:0;",
		`" %ps <-- %ps", (void *)REC->ip, (void *)REC->parent_ip`)
}

func bprintFormat() []byte {
	return formatText("bprint", ipField+"field:const char * fmt; offset:16; size:8; signed:0;\nfield:u32 buf[]; offset:24; size:0; signed:0;",
		`"%ps: %s", (void *)REC->ip, REC->fmt`)
}

func bprintRecord() record {
	return newRecord().u64(0xffffffff81000110, 0xffffffff82000100).u32(3).text("bash", 8).u64(1 << 40)
}

func stackFormat(name, first string) []byte {
	return formatText(name, "field:"+first+"; offset:8; size:4; signed:1;\nfield:unsigned long caller[2]; offset:16; size:16; signed:0;",
		`"\t=> %ps\n\t=> %ps\n", (void *)REC->caller[0], (void *)REC->caller[1]`)
}

func TestFtraceEvents(t *testing.T) {
	const schedule, idle, module = 0xffffffff81000104, 0xffffffff81000230, 0xffffffffc0001008
	kernelStack := stackFormat("kernel_stack", "int size")
	tests := []struct {
		name    string
		format  []byte
		payload record
		want    string
	}{
		{"function", functionFormat(), newRecord().u64(module, 0x1234), " probe_disk <-- 0x1234"},
		{
			"marker",
			formatText("print", ipField+"field:char buf; offset:16; size:0; signed:0;", `"%ps: %s", (void *)REC->ip, REC->buf`),
			newRecord().u64(idle).text("two\nlines\n", 12), "do_idle: two\nlines",
		},
		{
			"bputs",
			formatText("bputs", ipField+"field:const char * str; offset:16; size:8; signed:0;", `"%ps: %s", (void *)REC->ip, REC->str`),
			newRecord().u64(idle, 0xffffffff82000000), "do_idle: Start context switch",
		},
		{"bprint", bprintFormat(), bprintRecord(), "schedule: cpu=3 comm=bash t=1099511627776"},
		{"bprint cut short", bprintFormat(), bprintRecord()[:30], "schedule: cpu=3 comm=ba t=0"},
		{"bprint with no format", bprintFormat(), newRecord().u64(idle, 0xabc), "do_idle: (NO FORMAT FOUND at abc)"},
		{
			"raw data",
			formatText("raw_data", "field:unsigned int id; offset:8; size:4; signed:0;\nfield:char buf[]; offset:12; size:0; signed:1;",
				`"id:%04x %08x", REC->id, (int)REC->buf[0]`),
			newRecord().u32(5).u32(0xfe), "id:0005 000000fe",
		},
		{"stack longer than its array", kernelStack, newRecord().u64(3, schedule, idle, module), "=> schedule\n=> do_idle\n=> probe_disk"},
		{"stack with stale frames", kernelStack, newRecord().u64(1, schedule, idle), "=> schedule"},
		{"stack with an end mark", kernelStack, newRecord().u64(0, 0x7fffffff, ^uint64(0), idle), "=> [FTRACE TRAMPOLINE]"},
		{"user stack", stackFormat("user_stack", "int tgid"), newRecord().u64(1, 0x401000, 0x401800, 0), "=> 0x401000\n=> 0x401800"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			format := mustParse(t, littleKernel(), "ftrace", test.format)
			text := format.AppendText(nil, test.payload)
			assert.Equal(t, test.want, string(text))
			assert.Zero(t, testing.AllocsPerRun(5, func() { text = format.AppendText(text[:0], test.payload) }))
		})
	}
}

func TestStackFieldIsAsLongAsItsRecord(t *testing.T) {
	format := mustParse(t, littleKernel(), "ftrace", stackFormat("kernel_stack", "int size"))
	assert.Equal(t, "{0x10,0x20,0x30}", format.Value(newRecord().u64(3, 0x10, 0x20, 0x30), 1).String())
	assert.Equal(t, "{0x10}", format.Value(newRecord().u64(1, 0x10), 1).String())
}

func TestSyscallArgumentsDeclaredAsText(t *testing.T) {
	format := mustParse(t, littleKernel(), "raw_syscalls",
		formatText("sys_enter", "field:char args[32]; offset:8; size:16; signed:0;", `"(%lx, %lx)", REC->args[0], REC->args[1]`))
	assert.Equal(t, "(abcd, 2)", string(format.AppendText(nil, newRecord().u64(0xabcd, 2))))
}
