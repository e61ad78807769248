package ftracetext_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ftracetext"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

func rowsOf(t *testing.T, text *ftracetext.Text) (rows []stream.Row, damage []error) {
	t.Helper()
	t.Cleanup(func() { assert.NoError(t, text.Close()) })
	streams, err := text.Streams(t.Context())
	require.NoError(t, err)
	view := stream.NewView(streams, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	return view.Rows(0, int(view.RowCount())), append(text.Damage(), view.Damage()...)
}

func readText(t *testing.T, lines string) ([]stream.Row, []string) {
	t.Helper()
	text, err := ftracetext.Read(t.Context(), strings.NewReader(lines))
	require.NoError(t, err)
	rows, damage := rowsOf(t, text)
	require.Empty(t, damage)
	return rows, text.Notes()
}

func fieldsOf(row stream.Row) string {
	return row.Type.FullName() + " " + string(model.AppendRawFields(nil, row.Type.Decoder, row.Payload))
}

func valueAndName(row stream.Row, field string) string {
	index := slices.IndexFunc(row.Type.Decoder.Fields(), func(f model.Field) bool { return f.Name == field })
	names, ok := row.Type.Decoder.(model.NameDecoder)
	if !ok {
		return row.Field(field).String()
	}
	return row.Field(field).String() + " " + string(names.AppendName(nil, row.Payload, index))
}

const lead = "            bash-12      [001] d..2.     5.000001: "

func TestSyntheticFields(t *testing.T) {
	for body, want := range map[string]string{
		"cpu_frequency: state=1800000 cpu_id=2":      "power:cpu_frequency state=1800000 cpu_id=2",
		"irq_handler_exit: irq=9 ret=unhandled":      "irq:irq_handler_exit irq=9 ret=0",
		"sched_wakeup: a:b:7 [98] success=1 CPU:003": "sched:sched_wakeup comm=a:b pid=7 prio=98 success=1 target_cpu=3",
		"sched_stat_runtime: comm=7 runtime=41 [ns]": "sched:sched_stat_runtime comm=7 runtime=41",
		"0: B|655|draw":                                      "ftrace:print ip=0 buf=B|655|draw\n",
		"tracing_mark_write+0x8c/0x1a0: E":                   "ftrace:print ip=tracing_mark_write+0x8c/0x1a0 buf=E\n",
		"sys_read -> 0xfffffff5":                             "syscalls:sys_exit_read ret=-11",
		"sys_read(fd: 3, buf: 0x7f00, count: 0x20)":          "syscalls:sys_enter_read fd=3 buf=32512 count=32",
		"sys_getpid()":                                       "syscalls:sys_enter_getpid ",
		"sys_read <-do_syscall_64":                           "ftrace:function ip=sys_read parent_ip=do_syscall_64",
		"read [ext4] <-vfs_read":                             "ftrace:function ip=read [ext4] parent_ip=vfs_read",
		`open: (f+0x0) dfd=-100 path="a b" to=0x80`:          "open dfd=-100 path=a b to=0x80",
		"gpu: name=front end, ring=2 [flags=SYNC|X]":         "gpu name=front end ring=2 flags=SYNC|X",
		"kvm_exit: reason EPT_VIOLATION rip 0x10 info 181 0": "kvm:kvm_exit exit_reason=EPT_VIOLATION guest_rip=16 info1=385 info2=0",
		"sched_switch: prev_comm=a prev_pid=1 prev_state=D ==> next_pid=2 vendor=3": "sched:sched_switch " +
			"prev_comm=a prev_pid=1 prev_state=2 next_pid=2 vendor=3",
	} {
		rows, notes := readText(t, lead+body+"\n")
		require.Len(t, rows, 1, body)
		assert.Equal(t, want, fieldsOf(rows[0]))
		assert.Empty(t, notes)
	}
}

func TestSyntheticFieldThatOnlyALaterLineHas(t *testing.T) {
	rows, _ := readText(t, lead+"gpu: a=1\n"+lead+"gpu: b=2 a=3\n")
	assert.Equal(t, []string{"gpu a=1", "gpu a=3 b=2"}, []string{fieldsOf(rows[0]), fieldsOf(rows[1])})
}

func TestSyntheticGraphWithNoTimesOrTasks(t *testing.T) {
	rows, notes := readText(t, ` 0)               |  outer() {
 0)   ==========> |
 0)   2.000 us    |    leaf(a=1); /* ret=0x0 */
 0)   <========== |
 0)               |    /* two
lines */
 0) + 10.500 us   |  } /* ret=0x0 */
 ------------------------------------------
 0)     sh-106     =>   cat-107
 ------------------------------------------

 0)   1.000 us    |  next [ext4]();
`)
	var got []string
	for _, row := range rows {
		got = append(got, fmt.Sprintf("%d %s %s", row.Time, row.Comm, fieldsOf(row)))
	}
	assert.Equal(t, []string{
		"0 sh ftrace:funcgraph_entry func=outer depth=0",
		"0 sh ftrace:funcgraph_entry func=leaf depth=1 args={1}",
		"2000 sh ftrace:funcgraph_exit func=leaf depth=1 calltime=0 rettime=2000 retval=0",
		"2000 sh ftrace:print buf=two\nlines\n",
		"10500 sh ftrace:funcgraph_exit func=outer depth=0 calltime=0 rettime=10500 retval=0",
		"10500 cat ftrace:funcgraph_entry func=next [ext4] depth=0",
		"11500 cat ftrace:funcgraph_exit func=next [ext4] depth=0 calltime=10500 rettime=11500",
	}, got)
	require.Len(t, notes, 1)
	assert.Contains(t, notes[0], "funcgraph-abstime")
}

func TestSyntheticOverlongLineCostsOnlyItself(t *testing.T) {
	rows, notes := readText(t, strings.Repeat("x", 3<<20)+"\nnoise\n"+lead+"a: x\n")
	assert.Len(t, rows, 1)
	require.Len(t, notes, 1)
	assert.Regexp(t, `^2 lines were not understood: line 1 "x{60}…", line 2 "noise"$`, notes[0])
}

func TestSyntheticLargeTextComesBackFromItsTemporaryFile(t *testing.T) {
	random, noise := rand.NewChaCha8([32]byte{}), make([]byte, 16<<10)
	var (
		text strings.Builder
		want []string
	)
	for i := range 400 {
		_, _ = random.Read(noise)
		want = append(want, fmt.Sprintf("%x", noise))
		fmt.Fprintf(&text, "            bash-12      [%03d] %d.0: noise: %s\n", i%3, i, want[i])
	}
	rows, _ := readText(t, text.String())
	require.Len(t, rows, len(want))
	for i, row := range rows {
		require.True(t, row.Text() == want[i], "row %d", i)
	}
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	_, err := ftracetext.Read(t.Context(), strings.NewReader(text.String()))
	assert.ErrorContains(t, err, "cannot write a temporary file")
}

// countingReader cancels a context once it has given some bytes.
type countingReader struct {
	io.Reader
	given  int
	cancel func()
}

func (c *countingReader) Read(into []byte) (int, error) {
	n, err := c.Reader.Read(into)
	if c.given += n; c.given > 1<<20 {
		c.cancel()
	}
	return n, err
}

func TestSyntheticReadingStopsSoonAfterItIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	input := &countingReader{Reader: strings.NewReader(strings.Repeat(switched, 200_000)), cancel: cancel}
	_, err := ftracetext.Read(ctx, input)
	require.ErrorIs(t, err, context.Canceled)
	assert.Less(t, input.given, 8<<20)
}

func TestSyntheticEventsOfManyLinesSurviveTheEndsOfChunks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var (
		text strings.Builder
		want []string
	)
	for i := range 30_000 {
		message := fmt.Sprintf("tracing_mark_write: %d%s", i, strings.Repeat("\nx", random.IntN(9)))
		if i%3 == 0 {
			message = fmt.Sprintf("<stack trace>%s", strings.Repeat(fmt.Sprintf("\n => f%d", i), random.IntN(9)))
		}
		want = append(want, message)
		text.WriteString(lead + message + "\n")
	}
	rows, notes := readText(t, text.String())
	assert.Empty(t, notes)
	require.Len(t, rows, len(want))
	for i, row := range rows {
		require.Equal(t, want[i]+"d..2.", row.Text()+row.Flags())
	}
}

func FuzzRead(f *testing.F) {
	paths, err := filepath.Glob("../../testdata/text/*.zst")
	require.NoError(f, err)
	require.NotEmpty(f, paths)
	f.Add([]byte("<html>\nvar linuxPerfData = \"\\\n" + lead + "0: x\\n\\\nCPU:1 [LOST 2 EVENTS]\\n\";\n"))
	fuzzText(f, paths)
}

func FuzzPerfScript(f *testing.F) {
	paths, err := filepath.Glob("../../testdata/*/*.script.zst")
	require.NoError(f, err)
	require.NotEmpty(f, paths)
	fuzzText(f, paths)
}

func fuzzText(f *testing.F, paths []string) {
	for _, path := range paths {
		packed, err := os.ReadFile(path)
		require.NoError(f, err)
		text, err := zstd.DecodeTo(nil, packed)
		require.NoError(f, err)
		f.Add(text[:min(len(text), 2500)])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		ftracetext.ReadLatency(t.Context(), data, ftracetext.Machine{})
		text, err := ftracetext.Read(t.Context(), bytes.NewReader(data))
		if err != nil {
			return
		}
		rows, _ := rowsOf(t, text)
		for _, row := range rows {
			assert.NotEmpty(t, fieldsOf(row))
			row.AppendStack(nil)
			for _, field := range row.Type.Decoder.Fields() {
				valueAndName(row, field.Name)
			}
			assert.False(t, strings.HasSuffix(row.Flags()+row.Text(), "\n"))
		}
	})
}
