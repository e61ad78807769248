package eventfmt

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

// exercise decodes a payload in every way, and checks what holds for any input.
func exercise(t *testing.T, format *Format, payload []byte) {
	t.Helper()
	original := bytes.Clone(payload)
	text := format.AppendText(nil, payload)
	require.False(t, bytes.HasSuffix(text, []byte("\n")))
	require.Equal(t, "head"+string(text), string(format.AppendText([]byte("head"), payload)))
	require.Less(t, len(format.AppendFlags(nil, payload)), 100)
	for i := range format.Fields() {
		require.LessOrEqual(t, len(format.Value(payload, i).Bytes()), len(payload))
	}
	require.Equal(t, original, payload)
}

func fuzzConfig(machine byte) KernelConfig {
	return KernelConfig{BigEndian: machine&1 != 0, LongSize: 4 + int(machine&4), Release: []string{"", "4.4", "6.1"}[machine%3]}
}

func FuzzFormat(f *testing.F) {
	for _, text := range [][]byte{switchFormat(), functionFormat(), bprintFormat(), stackFormat("kernel_stack", "int size")} {
		f.Add(text, []byte(switchRecord(1)), byte(4))
	}
	f.Fuzz(func(t *testing.T, text, payload []byte, machine byte) {
		if format, err := NewKernel(fuzzConfig(machine)).Parse("ftrace", text); err == nil {
			exercise(t, format, payload)
		}
	})
}

func FuzzPrintFormat(f *testing.F) {
	const fields = `field:int n; offset:8; size:4; signed:1;
		field:__data_loc char[] s; offset:12; size:4; signed:1;
		field:u16 a[14]; offset:16; size:28; signed:0;
		field:u64 w; offset:48; size:8; signed:0;`
	for _, source := range []string{
		`"%*.*d %#llx %c %-8s", REC->n, REC->a[1], REC->n / REC->a[0], REC->w << REC->n, 'x', __get_str(s) + 1`,
		`"%pISpcfs %pI6c %pi4h %pMR %pUl %*phC %*pbl %*pb %pa %pS %pe", REC->a, REC->a, &REC->n, REC->a, REC->a, 4, REC->a, ` +
			`REC->n, REC->a, 40, REC->a, &REC->w, REC->w, REC->w`,
		`"%s %s", __print_flags(REC->n, "|", {1 << A, "a"}, {6, "b"}), __print_symbolic((u8)REC->w, {-1, "m"}, {0, NULL})`,
		`"%s%s%s", __print_array(REC->a, REC->n, sizeof(u16)), __print_hex(__get_dynamic_array(s), __get_dynamic_array_len(s)), ` +
			`__print_hex_dump("", 2, 16, 4, REC->a, REC->n, true)`,
		`"%s %s %s %d", __get_bitmask(s), __get_cpumask(s), __get_stacktrace(s), ((ktime_t){ .tv64 = *(int *)&REC->a[2] }).tv64`,
		`"%s", ({ char *s; typeof(REC->n) i = 1; i += REC->n; do { } while (0); switch (i) { case 1: s = "a"; break; ` +
			`default: if (i > 2) s = "b"; else { int j; s = i ? "c" : 0; } } s; })`,
	} {
		f.Add(source, []byte(newRecord().u32(3).u32(8<<16|16).u64(10, 1, 2, 3, 4)), byte(4))
	}
	f.Fuzz(func(t *testing.T, source string, payload []byte, machine byte) {
		exercise(t, mustParse(t, NewKernel(fuzzConfig(machine)), "test", formatText("event", fields, source)), payload)
	})
}

func FuzzTables(f *testing.F) {
	f.Add([]byte(testKallsyms), []byte(testPrintk), []byte(bprintRecord()), byte(4))
	f.Add([]byte("0 D __per_cpu_start\n1 t a\n1 t b"), []byte(`0x0 : "%*.*s %hhd %c %pI4 %pS %lld"`), make([]byte, 64), byte(1))
	f.Fuzz(func(t *testing.T, kallsyms, printk, payload []byte, machine byte) {
		config := fuzzConfig(machine)
		config.Kallsyms, config.Printk = func() []byte { return kallsyms }, func() []byte { return printk }
		kernel := NewKernel(config)
		exercise(t, mustParse(t, kernel, "ftrace", bprintFormat()), payload)
		exercise(t, mustParse(t, kernel, "ftrace", stackFormat("kernel_stack", "int size")), payload)
	})
}
