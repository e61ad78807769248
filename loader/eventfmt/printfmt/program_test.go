package printfmt

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/eventfmt/ctype"
	"github.com/tracefin/tracefin/loader/eventfmt/field"
	"github.com/tracefin/tracefin/loader/eventfmt/symbols"
)

const sampleFields = `field:int minus; offset:0; size:4; signed:1;
	field:unsigned int big; offset:4; size:4; signed:0;
	field:s8 tiny; offset:8; size:1; signed:1;
	field:u8 five; offset:9; size:1; signed:0;
	field:u16 two; offset:10; size:2; signed:0;
	field:u16 list[2]; offset:12; size:4; signed:0;
	field:u64 wide; offset:16; size:8; signed:0;
	field:char comm[16]; offset:24; size:16; signed:1;
	field:__data_loc char[] name; offset:40; size:4; signed:1;
	field:__data_loc char[][2] names; offset:40; size:8; signed:1;
	field:__rel_loc u8[] bytes; offset:48; size:4; signed:0;`

func testKernel(machine ctype.Machine, printk string) *Kernel {
	return &Kernel{
		Machine: machine,
		Symbols: symbols.NewTable(func() []byte { return []byte("c0000000 T _stext\nc0000100 T schedule\nc0000200 T _etext\n") }),
		Strings: symbols.NewStrings(func() []byte { return []byte(printk) }),
	}
}

func byteOrder(machine ctype.Machine) binary.AppendByteOrder {
	if machine.BigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func samplePayload(machine ctype.Machine) []byte {
	order := byteOrder(machine)
	p := order.AppendUint32(order.AppendUint32(nil, 0xffffffea), 0xc0000104)
	p = order.AppendUint16(append(p, 0xff, 5), 2)
	p = order.AppendUint16(order.AppendUint16(p, 10), 300)
	p = append(order.AppendUint64(p, 12_000_000_345), "sixteen-letters!"...)
	p = order.AppendUint32(order.AppendUint32(p, 4<<16|56), 2<<16|58)
	return append(order.AppendUint32(p, 4<<16), "\x0a\x00\x00\x41sda\x00"...)
}

func compileSample(t *testing.T, source string, machine ctype.Machine) (*Program, error) {
	t.Helper()
	var fields []field.Field
	for line := range strings.Lines(sampleFields) {
		declared, ok := field.Parse(line, machine)
		require.True(t, ok)
		fields = append(fields, declared)
	}
	return Compile(source, fields, testKernel(machine, `0xc0000104 : "from the table"`))
}

func sampleText(t *testing.T, source string, machine ctype.Machine) string {
	t.Helper()
	program, err := compileSample(t, source, machine)
	require.NoError(t, err)
	payload := samplePayload(machine)
	text := program.Append(nil, payload)
	assert.Zero(t, testing.AllocsPerRun(3, func() { text = program.Append(text[:0], payload) }))
	return string(text)
}

func TestTextOnEveryMachine(t *testing.T) {
	tests := []struct{ name, source, want string }{
		{"fields", `"%d %u %d %d %llu", REC->minus, REC->big, REC->tiny, (REC)->two, REC->wide`, "-22 3221225732 -1 2 12000000345"},
		{"long literals", `"a literal of more than thirty-two bytes %d" " and one more of about the same length", REC->five`,
			"a literal of more than thirty-two bytes 5 and one more of about the same length"},
		{"unescaped quotes", `"name="%s", n=%d", __get_str(name), REC->five`, `name="sda", n=5`},
		{"spare argument", `"%d", REC->five, kernel_function()`, "5"},
		{"own bits", `"%x %x %llx", REC->tiny, REC->minus, (u64)REC->minus`, "ff ffffffea ffffffffffffffea"},
		{"signed comparison", `"%d %d %d", REC->minus < 0, REC->minus < 0U, REC->minus >= REC->five`, "1 0 0"},
		{"promotion", `"%d %d", REC->five - 6 < 0, ~REC->five`, "1 -6"},
		{"overflow", `"%llu %llu", (u64)(REC->big * 2), (u64)REC->big * 2`, "2147484168 6442451464"},
		{"division", `"%d %d %d", REC->minus / 4, REC->minus % 4, REC->five / (REC->two - 2)`, "-5 -2 0"},
		{"shifts", `"%d %x %d", REC->minus >> 1, REC->big >> 28, 1 << REC->list[1]`, "-11 c 0"},
		{"logic", `"%d%d%d", !REC->five, REC->five && REC->two, 0 || REC->five ^ 5`, "010"},
		{"casts", `"%d %d %d %x", (s8)REC->list[1], (bool)REC->two, (typeof(REC->five))-1, (gfp_t)REC->big`, "44 1 255 c0000104"},
		{"literals", `"%d %d %d %c", -1 < 0x80000000, -1 < 2147483648, 010, REC->two ? 'y' : '\''`, "0 1 8 y"},
		{"sizeof", `"%zu %zu %zu", sizeof(u16), sizeof(REC->comm), sizeof REC->list[0]`, "2 16 2"},
		{"strings", `"%s|%-5s|%.2s|%s|%c", REC->comm, __get_str(name), REC->comm, __get_str(names[1]), __get_str(name)[1]`,
			"sixteen-letters!|sda  |si|a|d"},
		{"stars", `"%*d|%*d|%.*s", REC->five, 1, -3, 2, REC->two, REC->comm + 3`, "    1|2  |te"},
		{"choices", `"%s %s %s.", REC->two == 1 ? "one" : REC->two == 2 ? "two" : "many", REC->five ? __get_str(name) : "none", ` +
			`REC->two > 2 ? "x" : ((void *)0)`, "two sda ."},
		{"string table", `"%s %s", REC->big, REC->big + 1`, "from the table c0000105"},
		{"symbols", `"%pS %ps", (void *)REC->big, (void *)((unsigned long)(_stext) + REC->list[1])`, "schedule+0x4 schedule"},
		{"unknown variable", `"%p", ((struct page *)vmemmap_base) + REC->five`, "0x5"},
		{"flags", `"%s", __print_flags(REC->list[1], "|", {0, "NONE"}, {12, "CD"}, {4, "C"}, {UNKNOWN, "U"}, {32, "F"}, {-1, NULL}, {256, "Z"})`,
			"CD|F|0x100"},
		{"flags under a mask", `"[%s]", __print_flags(REC->five & (2 | 8 | 16), "|", {2, "M"}, {8, "D"}, {16, "P"})`, "[]"},
		{"flags by bit number", `"%s", __print_flags_u64(REC->five, ",", {1 << FIRST, "A"}, {1 << SECOND, "B"})`, "A,0x4"},
		{"symbolic", `"%s %s", __print_symbolic(REC->minus, {0, "OK"}, {-22, "EINVAL"}, {-22, "LATER"}), ` +
			`__print_symbolic(REC->two, {TIMER_SOFTIRQ, "TIMER"}, {NET_TX_SOFTIRQ, "NET_TX"})`, "EINVAL NET_TX"},
		{"symbolic without a name", `"%s %s", __print_symbolic(REC->minus, {}), __print_symbolic(REC->two - 2, {-UNKNOWN, "U"})`, "0xffffffea 0x0"},
		{"hex", `"%s %s", __print_hex(__get_rel_dynamic_array(bytes), __get_rel_dynamic_array_len(bytes)), __print_hex_str(REC->comm + 14, 99)`,
			"0a 00 00 41 7321"},
		{"arrays", `"%s, %s", __print_array(REC->list, REC->two, sizeof(u16)), __print_dynamic_array(bytes, 1)`, "10 300, 10 0 0 65"},
		{"hex dump", `"%s", __print_hex_dump("> ", DUMP_PREFIX_OFFSET, 16, 1, __get_rel_dynamic_array(bytes), 4, true)`,
			"\n> 00000000: 0a 00 00 41" + strings.Repeat(" ", 38) + "...A\n"},
		{"memory", `"%pI4 %*phD %d %d", __get_rel_dynamic_array(bytes), 2, &REC->tiny, *(u16 *)&REC->list[1], REC->list[9]`, "10.0.0.65 ff 300 0"},
		{"built-ins", `"%x %d", __builtin_constant_p(REC->big) ? 0 : __fswab32(REC->big), __builtin_expect(!!(REC->two), 0)`, "40100c0 1"},
		{"seconds", `"%llu.%09u", __print_ns_to_secs(REC->wide), __print_ns_without_secs(REC->wide)`, "12.000000345"},
		{"old ktime", `"%llu", (unsigned long long)(((ktime_t) { .tv64 = REC->wide }).tv64)`, "12000000345"},
		{"min", `"%d", __builtin_choose_expr(sizeof(int) == sizeof(*(8 ? (void *)0 : (int *)8)), 0, ` +
			`({ typeof(REC->minus) a = REC->minus; int b = 3; (void)(&a == &b); a < b ? a : b; }))`, "-22"},
		{"assertions", `"%d", ({ do { extern void __compiletime_assert_1(void) __attribute__((error("no"))); ` +
			`if (!(sizeof(struct a))) __compiletime_assert_1(); } while (0); REC->five; })`, "5"},
		{"switch", `"%s", ({ char *s; int n = 1; n += REC->two; switch (n) { case 1: s = "one"; break; case 3: case 4: ` +
			`if (REC->five > 9) s = "big"; else s = "small"; break; default: s = "other"; } s; })`, "small"},
		{"switch falls through", `"%d", ({ int n = 0; switch (REC->two) { case 2: n += 1; default: n += 10; } n; })`, "11"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			for _, machine := range []ctype.Machine{{LongSize: 8}, {LongSize: 4}, {LongSize: 8, BigEndian: true}, {LongSize: 4, BigEndian: true}} {
				assert.Equal(t, test.want, sampleText(t, test.source, machine), "%+v", machine)
			}
		})
	}
}

func TestLongFollowsTheKernel(t *testing.T) {
	const source = `"%ld %lx %zu", (long)REC->big, -1UL, sizeof(long)`
	assert.Equal(t, "3221225732 ffffffffffffffff 8", sampleText(t, source, ctype.Machine{LongSize: 8}))
	assert.Equal(t, "-1073741564 ffffffff 4", sampleText(t, source, ctype.Machine{LongSize: 4}))
}

func TestMasks(t *testing.T) {
	const source = `"%s %s %s", __get_rel_bitmask(bytes), __get_rel_cpumask(bytes), __get_stacktrace(bytes)`
	assert.Equal(t, "4100000a 1,3,24,30 STACK:\n=> 0x4100000a", sampleText(t, source, ctype.Machine{LongSize: 4}))
}

func TestShortPayload(t *testing.T) {
	machine := ctype.Machine{LongSize: 8}
	program, err := compileSample(t, `"%d %s [%s] %03d", REC->minus, REC->comm, __get_str(name), REC->two`, machine)
	require.NoError(t, err)
	assert.Equal(t, "-22 six [] 002", string(program.Append(nil, samplePayload(machine)[:27])))
	assert.Equal(t, "0  [] 000", string(program.Append(nil, nil)))
}

func TestCompileRejects(t *testing.T) {
	for source, want := range map[string]string{
		`REC->two`:                       "does not start with a string",
		`"%d"`:                           "more conversions than arguments",
		`"%d", REC->absent`:              "no field absent",
		`"%s", decode(REC->two)`:         "decode is a function of the kernel",
		`"%d", sizeof(struct page)`:      "size of struct page",
		`"%s", names[REC->two]`:          "leads out of the record",
		`"%d", REC->wide.low`:            "structure that holds low",
		`"%d", REC->comm`:                "where a number belongs",
		`"%pE", REC->comm`:               "%pE",
		`"%s", __print_symbolic(1, all)`: "not spelled out",
		`"%d", ({ int n = REC->two; ` + strings.Repeat("n = n * n; ", 64) + `n; })`: "over the limit",
		`"%d", ({ int n; switch (1) { case 1: if (REC->two) break; n = 1; } n; })`:  "break under a condition",
	} {
		_, err := compileSample(t, source, ctype.Machine{LongSize: 8})
		assert.ErrorContains(t, err, want, source)
	}
}
