package ctf

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

func nameOf(t *testing.T, row stream.Row, field string) string {
	t.Helper()
	names, ok := row.Type.Decoder.(model.NameDecoder)
	require.True(t, ok)
	return string(names.AppendName(nil, row.Payload, slices.IndexFunc(names.Fields(), func(f model.Field) bool { return f.Name == field })))
}

func TestStatesHaveTheLettersOfTheirKernel(t *testing.T) {
	for _, c := range []struct {
		kernel, minor string
		states        []uint16
		want          []string
	}{
		{"3.2.0", "1", []uint16{0, 1, 2, 64, 130, 512}, []string{"R", "S", "D", "x", "D|K", "R+"}},
		{"3.10.31-ltsi", "5", []uint16{512, 1024}, []string{"P", "R+"}},
		{"4.9.0", "12", []uint16{1026, 4096, 132}, []string{"D|N", "R+", "T|K"}},
		{"4.15.0", "10", []uint16{128, 258, 1026, 4096, 64}, []string{"X", "D", "I", "R+", "P"}},
		{"4.15.0", "10", []uint16{128}, []string{"X"}},
		{"4.15.0", "10", []uint16{128, 256}, []string{"I", "R+"}},
		{"4.15.0", "11", []uint16{128, 1026}, []string{"X", "I"}},
		{"6.1.0", "13", []uint16{128, 2}, []string{"I", "D"}},
		{"6.1.0", "13", []uint16{16, 32, 256}, []string{"X", "Z", "R+"}},
	} {
		var data []byte
		for _, state := range c.states {
			data = binary.LittleEndian.AppendUint16(append(data, 1, 2), state)
		}
		var got []string
		for _, row := range (files{"data": data, "metadata": []byte(byteAlias + `trace { byte_order = le; };
			env { tracer_name = "lttng-modules"; tracer_major = 2; tracer_minor = ` + c.minor + `; kernel_release = "` + c.kernel + `"; };
			event { name = sched_switch; fields := struct { u8 _prev_tid, _next_tid; integer { size = 16; } _prev_state; }; };`)}).intact(t).rows {
			got = append(got, nameOf(t, row, "prev_state"))
		}
		assert.Equal(t, c.want, got, c.kernel)
	}
}

func TestLabelsAreNames(t *testing.T) {
	rows := files{"metadata": []byte(oddTSDL), "data": oddTSDLData}.intact(t).rows
	assert.Equal(t, []string{"_GREY", "RED", ""}, []string{nameOf(t, rows[1], "tag"), nameOf(t, rows[2], "tag"), nameOf(t, rows[2], "f")})
}

func TestARecordingsNamesAndProcesses(t *testing.T) {
	t.Parallel()
	l, vectors, threads := recorded(t, "kernel").intact(t), map[string]bool{}, 0
	for _, row := range l.rows {
		process := func(field string) int64 {
			return int64(row.Stream.Tasks.Process(model.PID(row.Field(field).Int()), row.Time))
		}
		switch row.Type.Name {
		case "irq_softirq_entry":
			vectors[row.Field("vec").String()+nameOf(t, row, "vec")] = true
		case "lttng_statedump_process_state":
			require.Equal(t, row.Field("pid").Int(), process("tid"))
		case "sched_process_fork":
			require.Equal(t, row.Field("child_pid").Int(), process("child_tid"))
			if process("child_tid") != row.Field("child_tid").Int() {
				threads++
			}
		case "request_begin":
			require.Equal(t, row.Field("context.vpid").Int(), process("context.vtid"))
		}
	}
	assert.Positive(t, threads)
	assert.True(t, vectors["1TIMER"] && vectors["9RCU"])
}

func TestStacks(t *testing.T) {
	const types = byteAlias + "typealias integer { size = 64; base = 16; } := u64; trace { byte_order = le; };"
	counted := func(words ...uint64) []byte {
		data, _ := binary.Append([]byte{byte(len(words))}, binary.LittleEndian, words)
		return data
	}
	row := files{"data": slices.Concat(counted(0xffff800000001000, 1<<64-1), counted(0x401000, 0x402000)), "metadata": []byte(types + `
		stream { event.context := struct {
			u8 __callstack_kernel_length; u64 _callstack_kernel[__callstack_kernel_length];
			u8 __callstack_user_length; u64 _callstack_user[__callstack_user_length]; }; };
		event { name = e; };`)}.intact(t).rows[0]
	assert.Equal(t, []model.Frame{
		{Address: 0xffff800000001000, Kernel: true, Caller: true}, {Address: 0x401000}, {Address: 0x402000, Caller: true},
	}, row.AppendStack(nil))

	row = files{"data": counted(kernelContext, 5, 6, 1<<64-512, 7), "metadata": []byte(types +
		`event { name = cycles; fields := struct { u8 perf_callchain_size; u64 perf_callchain[perf_callchain_size]; }; };`)}.intact(t).rows[0]
	assert.Equal(t, []model.Frame{{Address: 5, Kernel: true}, {Address: 6, Kernel: true, Caller: true}, {Address: 7}}, row.AppendStack(nil))
}
