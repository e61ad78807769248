package ftracetext_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ftracetext"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Every text here is synthetic: it is written after the kernel's printf formats,
// for layouts that testdata has no recording of.

func readSynthetic(t *testing.T, text string, saved map[model.PID]string) (*stream.Stream, []stream.Row) {
	t.Helper()
	s := ftracetext.ReadLatency(t.Context(), []byte(text), ftracetext.Machine{
		Names: saved, Types: []*model.EventType{{System: "sched", Name: "sched_switch"}},
	})
	view := stream.NewView([]*stream.Stream{s}, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	return s, view.Rows(0, int(view.RowCount()))
}

func summarize(rows []stream.Row) (lines []string) {
	for _, row := range rows {
		line := fmt.Sprintf("%d cpu%d %s-%d [%s] %s: %s", row.Time, row.CPU, row.Comm, row.PID, row.Flags(), row.Type.Name, row.Text())
		if row.IsLoss() {
			line = fmt.Sprintf("%d cpu%d lost %d", row.Time, row.CPU, row.Field("count").Uint())
		}
		lines = append(lines, line)
	}
	return lines
}

func TestSyntheticLayouts(t *testing.T) {
	for name, c := range map[string]struct {
		line, want string
		unit       model.Unit
	}{
		"four flags": {line: "      ps-6143    2d...    0us!: lock <-task_sighand", want: "0 cpu2 ps-6143 [d...] function: lock <-task_sighand"},
		"wide numbers": {
			line: "    bash-4194303 255dNh4. 1234567us$: unlock <-read", want: "1234567000 cpu255 bash-4194303 [dNh4.] function: unlock <-read",
		},
		"counter clock": {line: "    bash-12        1d..1.   42: unlock <-read", want: "42 cpu1 bash-12 [d..1.] function: unlock <-read", unit: model.Ticks},
		"verbose": {
			line: "            bash    12   1 0 00000001 00000002 [1d0c4] 1.030ms (+0.001ms): unlock <-read",
			want: "1030000 cpu1 bash-12 [] function: unlock <-read",
		},
		"verbose with a counter clock": {
			line: "            bash    12   1 0 00000001 00000002 [00000000000001d0] 7 (+1): unlock <-read",
			want: "7 cpu1 bash-12 [] function: unlock <-read", unit: model.Ticks,
		},
		"no latency format": {
			line: "            bash-12      (     12) [003] d.h1.   123.456789: unlock <-read",
			want: "123456789000 cpu3 bash-12 [d.h1.] function: unlock <-read",
		},
		"graph with absolute times": {
			line: "  360.774522 |   1)    sh-4802    |  d..1. |   0.541 us    |    unlock();",
			want: "360774522000 cpu1 sh-4802 [d..1.] funcgraph_entry: 0.541 us |   unlock();\n" +
				"360774522541 cpu1 sh-4802 [d..1.] funcgraph_exit: 0.541 us |   } /* unlock */",
		},
		"system call": {line: "    bash-12        0.....    5us : sys_close(fd: 3)", want: "5000 cpu0 bash-12 [.....] sys_enter_close: sys_close(fd: 3)"},
	} {
		t.Run(name, func(t *testing.T) {
			s, rows := readSynthetic(t, c.line+"\n", nil)
			assert.Equal(t, c.want, strings.Join(summarize(rows), "\n"))
			assert.Equal(t, c.unit, s.Unit)
		})
	}
}

func TestSyntheticIrqsoffHeader(t *testing.T) {
	s, rows := readSynthetic(t, `# tracer: irqsoff
#
# irqsoff latency trace v1.1.5 on 6.1.0
# --------------------------------------------------------------------
# latency: 16 us, #1/4, CPU#3 | (M:preempt VP:0, KP:0, SP:0 HP:0 #P:4)
#    -----------------
#    | task: a-long-name-7-31 (uid:0 nice:0 policy:0 rt_prio:0)
#    -----------------
#  => started at: run_timer_softirq
#  => ended at:   finish_task_switch
#
a-long-n-31        3d.s2.    0us+: lock <-run_timer_softirq
`, nil)
	assert.Equal(t, []stream.Detail{
		{Name: "tracer", Value: "irqsoff"}, {Name: "latency", Value: "16 µs"}, {Name: "latency CPU", Value: "3"},
		{Name: "entries", Value: "1 kept of 4"}, {Name: "preemption", Value: "preempt"}, {Name: "task", Value: "a-long-name-7-31"},
		{Name: "task scheduling", Value: "uid:0 nice:0 policy:0 rt_prio:0"},
		{Name: "started at", Value: "run_timer_softirq"}, {Name: "ended at", Value: "finish_task_switch"},
	}, s.Details)
	assert.Equal(t, []string{"0 cpu3 a-long-name-7-31 [d.s2.] function: lock <-run_timer_softirq"}, summarize(rows))
}

func TestSyntheticTaskNamesAreMadeWhole(t *testing.T) {
	for _, name := range []string{
		"Web Content", "a:b:c", "dash-12-34", "x-1 [002] 3.4:", " lead", "trail ", "12345", "", "tab\there", "\xff\xfe", "# hash", "日本語",
	} {
		cut := name[:min(len(name), 8)]
		line := "        "[len(cut):] + cut + "-77        1d..2.   30us+: lock <-read\n"
		_, rows := readSynthetic(t, line, map[model.PID]string{77: name})
		assert.Equal(t, []string{"30000 cpu1 " + name + "-77 [d..2.] function: lock <-read"}, summarize(rows))
	}
}

func TestSyntheticLineOverrulesAStaleSavedName(t *testing.T) {
	_, rows := readSynthetic(t, "     cat-77        1d..2.   30us : a <-b\n   <...>-78        1d..2.   31us : a <-b\n",
		map[model.PID]string{77: "sh", 78: "remembered"})
	require.Len(t, rows, 2)
	assert.Equal(t, []string{"cat", "remembered"}, []string{rows[0].Comm, rows[1].Comm})
}

func TestSyntheticLosses(t *testing.T) {
	_, rows := readSynthetic(t, `CPU:1 [LOST 12 EVENTS]
    bash-12        0d..1.    1us : a <-b
    bash-13        1d..1.    2us : a <-b
CPU:0 [LOST EVENTS]
##### CPU 0 buffer started ####
    bash-12        0d..1.    3us : a <-b
CPU:2 [LOST 5 EVENTS]
`, nil)
	assert.Equal(t, []string{
		"1000 cpu0 bash-12 [d..1.] function: a <-b",
		"2000 cpu1 lost 12",
		"2000 cpu1 bash-13 [d..1.] function: a <-b",
		"3000 cpu0 lost 0",
		"3000 cpu0 bash-12 [d..1.] function: a <-b",
		"3000 cpu2 lost 5",
	}, summarize(rows))
}

func TestSyntheticMarkerKeepsAllItsLines(t *testing.T) {
	const marker = "tracing_mark_write: one\n\n------------------------\n# four"
	_, rows := readSynthetic(t, "    bash-12        0.....    1us : "+marker+"\n", nil)
	assert.Equal(t, []string{"1000 cpu0 bash-12 [.....] print: " + marker}, summarize(rows))
}

func TestSyntheticSwitchHasFields(t *testing.T) {
	_, rows := readSynthetic(t, "     a b-12        0d..2.    1us : sched_switch: "+
		"prev_comm=a b prev_pid=12 prev_prio=120 prev_state=R+ ==> next_comm=42 next_pid=13 next_prio=-1\n", nil)
	require.Len(t, rows, 1)
	assert.Equal(t, "sched:sched_switch", rows[0].Type.FullName())
	assert.Equal(t, "a b", rows[0].Field("prev_comm").String())
	assert.Equal(t, "256 R+", valueAndName(rows[0], "prev_state"))
	assert.Equal(t, model.KindText, rows[0].Field("next_comm").Kind())
	assert.Equal(t, int64(-1), rows[0].Field("next_prio").Int())
}

func TestSyntheticStrayLinesAreCounted(t *testing.T) {
	s, rows := readSynthetic(t, "noise\n    bash-99999999999   0d..1.    1us : a <-b\n", nil)
	assert.Empty(t, rows)
	assert.Equal(t, []stream.Detail{{Name: "lines not understood", Value: "2"}}, s.Details)
}
