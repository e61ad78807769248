package eventfmt

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// syntheticBTF describes schedule(const int n, int *p) and do_idle(int n, struct s, int n).
func syntheticBTF() []byte {
	const names = "\x00schedule\x00n\x00p\x00do_idle\x00"
	var types record
	for _, word := range []uint32{
		0, 1 << 24, 4, 1<<24 | 32, // 1: int
		0, 10 << 24, 1, // 2: const int
		0, 2 << 24, 1, // 3: int *
		0, 4<<24 | 1, 16, 0, 1, 0, // 4: a structure
		0, 13<<24 | 2, 0, 10, 2, 12, 3, // 5
		0, 13<<24 | 3, 0, 10, 1, 0, 4, 10, 1, // 6
		1, 12 << 24, 5,
		14, 12 << 24, 6,
	} {
		types = types.u32(word)
	}
	size := uint32(len(types))
	return append(append(record{0x9f, 0xeb, 1, 0}.u32(24).u32(0).u32(size).u32(size).u32(uint32(len(names))), types...), names...)
}

func formatWithArguments(tb testing.TB, types []byte) *Format {
	tb.Helper()
	kernel := NewKernel(KernelConfig{LongSize: 8, Kallsyms: func() []byte { return []byte(testKallsyms) }, BTF: func() []byte { return types }})
	return mustParse(tb, kernel, "ftrace", formatText("fgraph_retaddr_entry",
		"field:unsigned long func; offset:8; size:8; signed:0;\nfield:unsigned long retaddr; offset:16; size:8; signed:0;\n"+
			"field:unsigned long args[]; offset:24; size:0; signed:0;", `"--> %ps <- %ps", (void *)REC->func, (void *)REC->retaddr`))
}

func TestFunctionArguments(t *testing.T) {
	const schedule, idle, module = 0xffffffff81000100, 0xffffffff81000200, 0xffffffffc0001000
	format := formatWithArguments(t, syntheticBTF())
	for want, payload := range map[string]record{
		"--> schedule <- do_idle":                                  newRecord().u64(schedule, idle+4),
		"--> schedule <- do_idle (n=-1, p=0x20)":                   newRecord().u64(schedule, idle, ^uint64(0), 0x20, 3, 4, 5, 6),
		"--> do_idle <- schedule (n=1)":                            newRecord().u64(idle, schedule, 1, 2, 3, 4, 5, 6),
		"--> probe_disk <- do_idle (0x1, 0x2, 0x3, 0x4, 0x5, 0x6)": newRecord().u64(module, idle, 1, 2, 3, 4, 5, 6),
	} {
		text := format.AppendText(nil, payload)
		assert.Equal(t, want, string(text))
		assert.Zero(t, testing.AllocsPerRun(5, func() { text = format.AppendText(text[:0], payload) }))
	}
	payload := newRecord().u64(schedule, idle+4, 1, 2, 3, 4, 5, 6)
	assert.Equal(t, "do_idle {1,2,3,4,5,6}", string(format.AppendName(nil, payload, 1))+" "+format.Value(payload, 2).String())
}

func FuzzBTF(f *testing.F) {
	f.Add(syntheticBTF())
	f.Fuzz(func(t *testing.T, types []byte) {
		text := formatWithArguments(t, types).AppendText(nil, newRecord().u64(0xffffffff81000100, 0, 1, 2, 3, 4, 5, 6))
		assert.Regexp(t, `(?s)^--> schedule <- 0x0 \(.*\)$`, string(text))
	})
}
