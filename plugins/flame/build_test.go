package flame_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/flame"
	"github.com/tracefin/tracefin/plugins/internal/testtext"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
)

var samples = []string{
	"10 0 1 perf:cpu-clock period=5 stack=main,a", "20 0 1 perf:cpu-clock period=5 stack=main,?x.so,?x.so,b", "30 1 2 perf:cpu-clock period=7 stack=main,a",
	"31 1 2 perf:page-faults period=1 stack=main", "32 1 2 perf:page-faults period=1 stack=main", "33 1 2 perf:page-faults period=1 stack=main",
	"34 1 2 perf:page-faults period=1 stack=main", "35 1 2 perf:page-faults period=1 stack=main", "40 1 1 perf:cpu-clock period=5 stack=",
}

func TestSamplesAreSelected(t *testing.T) {
	sets := synthetic(t, samples...)
	all := build(t, sets, flame.CPU)
	require.Equal(t, weights{"t1;main;a": 5, "t1;main;[x.so];b": 5, "t2;main;a": 7, "t1;[no stack]": 5}, folded(t, all))
	require.Equal(t, flame.Nanoseconds, all.Unit)
	require.Equal(t, []string{"Only the samples of cpu-clock are counted. The trace also has page-faults."}, all.Notes)
	for _, selection := range []model.Selection{within(21, 30), {PIDs: []model.PID{2}}, where(t, "weight > 5"), where(t, "comm == t2"), where(t, "cpu == 1 && pid != 1")} {
		require.Equal(t, weights{"t2;main;a": 7}, folded(t, build(t, sets, flame.CPU, selection)))
	}
	require.Equal(t, weights{"t1;main;[x.so];b": 5}, folded(t, build(t, sets, flame.CPU, model.Selection{Text: "x.s"})))
	faults := build(t, sets, flame.CPU, model.Selection{Events: []string{"page*"}})
	require.Equal(t, weights{"t2;main": 5}, folded(t, faults))
	require.Equal(t, flame.Samples, faults.Unit)
	for _, selection := range []model.Selection{where(t, "next_pid == 1"), {Events: []string{"cycles"}}} {
		_, err := flame.Build(t.Context(), sets, flame.Query{Kind: flame.CPU, Selections: []model.Selection{selection}})
		require.ErrorAs(t, err, &flame.SelectionError{})
	}
	shifted, err := flame.Build(t.Context(), sets, flame.Query{
		Kind: flame.CPU, Selections: []model.Selection{within(1021, 1030)}, Offset: func(*stream.Stream) model.Time { return 1000 },
	})
	require.NoError(t, err)
	times, err := shifted.TopDown().Times(t.Context(), 0)
	require.NoError(t, err)
	require.Equal(t, []flame.Occurrence{{From: 1030, To: 1030, Stream: sets[0].Stream, PID: 2, CPU: 1}}, times)
}

func TestBothSortsOfCoreCountTogether(t *testing.T) {
	p := build(t, synthetic(t, "1 0 1 perf:cpu_core/cycles/P period=5 stack=a", "2 1 1 perf:cpu_atom/cycles/P period=3 stack=a"), flame.CPU)
	require.Equal(t, weights{"t1;a": 8}, folded(t, p))
	require.Equal(t, flame.Unit("cycles"), p.Unit)
}

func switching(time, cpu, from int, state string, to int, stack string) string {
	return fmt.Sprintf("%d %d %d sched_switch prev_pid=%[3]d prev_state=%s next_pid=%d stack=%s", time, cpu, from, state, to, stack)
}

var waits = []string{
	switching(0, 0, 0, "R", 1, ""), switching(0, 1, 0, "R", 2, ""),
	switching(10, 0, 1, "D", 0, "main,k_read,perf_trace_sched_switch"),
	"50 1 2 sched_waking pid=1 target_cpu=0 stack=work,k_unlock,perf_trace_sched_wakeup_template",
	switching(53, 0, 0, "R", 1, ""), switching(60, 0, 1, "R", 3, "main,spin"), switching(67, 0, 3, "X", 1, "exit"),
	switching(70, 0, 1, "S", 0, "main,k_nap"),
	"90 1 2 sched_waking pid=1 target_cpu=0 inirq stack=work,k_write,asm_sysvec_timer,k_timer",
	switching(90, 0, 0, "R", 1, ""), "100 0 1 other",
}

func TestWaitsHaveTheirWakers(t *testing.T) {
	sets := synthetic(t, waits...)
	const blocked = "t1;main;k_read;--;k_unlock;work;t2"
	p := build(t, sets, flame.Wait)
	require.Equal(t, weights{
		blocked: 40, "t1;main;k_read;[runnable]": 3, "t1;main;spin;[preempted]": 7, "t1;main;k_nap;--;k_timer;asm_sysvec_timer;[irq]": 20,
	}, folded(t, p))
	require.Equal(t, weights{blocked: 30, "t1;main;k_read;[runnable]": 1}, folded(t, build(t, sets, flame.Wait, within(20, 51))))
	require.Equal(t, weights{"t1;main;k_read;[runnable]": 1}, folded(t, build(t, sets, flame.Wait, within(51, 52))))
	require.Equal(t, weights{blocked: 40}, folded(t, build(t, sets, flame.Wait, where(t, "state == blocked && dur == 43"))))
	tree := p.TopDown()
	times, err := tree.Times(t.Context(), find(t, tree, "t1", "main", "k_read"))
	require.NoError(t, err)
	require.Equal(t, []flame.Occurrence{{From: 10, To: 53, Stream: sets[0].Stream, PID: 1}}, times)
}

func TestNoWaitCrossesAGap(t *testing.T) {
	// The task may have run on the CPU that lost events, and slept again elsewhere.
	p := build(t, synthetic(t, slices.Insert(slices.Clone(waits[:5]), 3, "25 1 2 other", "40 1 0 lost")...), flame.Wait)
	require.Equal(t, weights{"t1;main;k_read": 15}, folded(t, p))
	require.Contains(t, p.Notes[0], "1 gap")
}

func TestPerfsOwnWaits(t *testing.T) {
	sets := synthetic(t, "0 0 1 other", "50 0 1 perf:offcpu-time period=20 total=0 stack=main,a", "60 0 1 perf:offcpu-time period=9 total=1 stack=main,b")
	require.Equal(t, []flame.Kind{flame.Wait}, flame.Kinds(sets))
	require.Equal(t, weights{"t1;main;a": 20, "t1;main;b": 9}, folded(t, build(t, sets, flame.Wait)))
	part := build(t, sets, flame.Wait, within(0, 35))
	require.Equal(t, weights{"t1;main;a": 5}, folded(t, part))
	require.Len(t, part.Notes, 1)
}

// offCPU works out from text how long some tasks were off the CPU, by the kernel's frames at their switches out.
type offCPU struct {
	sums  weights
	since map[string]int64
	stack map[string]string
}

var (
	switchText = regexp.MustCompile(`prev_pid=(\d+) .*prev_state=(\S+) .*next_pid=(\d+)`)
	timeText   = regexp.MustCompile(` (\d+)\.(\d{9}):`)
)

func (o *offCPU) note(time int64, text string, frames []string) {
	m := switchText.FindStringSubmatch(text)
	if m == nil {
		return
	}
	if stack, waited := o.stack[m[3]]; waited {
		o.sums[m[3]+";"+stack] += time - o.since[m[3]]
	}
	delete(o.stack, m[3])
	if frames = frames[max(slices.Index(frames, "__schedule"), 0):]; m[1] != "0" && !strings.ContainsAny(m[2], "XZ") {
		o.since[m[1]], o.stack[m[1]] = time, strings.Join(frames[:min(len(frames), 4)], "<")
	}
}

func (o *offCPU) finish(end int64) weights {
	for pid, stack := range o.stack {
		o.sums[pid+";"+stack] += end - o.since[pid]
	}
	return o.sums
}

// byInnerFrames sums a task's waits as [offCPU] does.
func byInnerFrames(t *testing.T, sets []*tables.Set, pid string, end model.Time) weights {
	p, err := flame.Build(t.Context(), sets, flame.Query{
		Kind: flame.Wait, NoWakers: true, Selections: []model.Selection{{PIDs: []model.PID{model.PID(testtext.Int(t, pid))}}, within(0, end)},
	})
	require.NoError(t, err)
	sums := weights{}
	for stack, weight := range folded(t, p) {
		frames := strings.Split(strings.TrimSuffix(strings.TrimSuffix(stack, ";[runnable]"), ";[preempted]"), ";")[1:]
		slices.Reverse(frames)
		sums[pid+";"+strings.Join(frames[:min(len(frames), 4)], "<")] += weight
	}
	return sums
}

func TestWaitsFollowPerfScript(t *testing.T) {
	packed, err := os.ReadFile(testrecordings.Path("symbols/waits.script.zst"))
	require.NoError(t, err)
	script, err := zstd.DecodeTo(nil, packed)
	require.NoError(t, err)
	// After this time perf stops its events, one by one.
	const end = 88_930_000_000
	oracle := offCPU{weights{}, map[string]int64{}, map[string]string{}}
	for event := range strings.SplitSeq(strings.TrimSpace(string(script)), "\n\n") {
		lines := strings.Split(event, "\n")
		var frames []string
		for _, line := range lines[1:] {
			frames = append(frames, strings.Fields(line)[1])
		}
		if time := testtext.Int(t, strings.Join(timeText.FindStringSubmatch(lines[0])[1:], "")); time <= end {
			oracle.note(time, lines[0], frames)
		}
	}
	want, got, sets := weights{}, weights{}, analyse(t, testrecordings.Open(t, "symbols/waits.script.zst")...)
	data := analyse(t, testrecordings.Open(t, "symbols/waits.data.zst")...)
	// These are the shell and its children, which start after the recording has.
	for key, weight := range oracle.finish(end) {
		if pid, _, _ := strings.Cut(key, ";"); testtext.Int(t, pid) >= 128 {
			want[key] = weight
			var named, unnamed int64
			for key, weight := range byInnerFrames(t, sets, pid, end) {
				got[key], named = weight, named+weight
			}
			for key, weight := range byInnerFrames(t, data, pid, end) {
				require.NotContains(t, key, "[no stack]")
				unnamed += weight
			}
			require.Equal(t, named, unnamed)
		}
	}
	require.Greater(t, len(want), 8)
	require.Equal(t, want, got)
}

func TestWaitsFollowFtracesStacks(t *testing.T) {
	sets := analyse(t, testrecordings.Open(t, "stacks.dat")...)
	lines := folded(t, build(t, sets, flame.Wait))
	var all, woken int64
	for stack, weight := range lines {
		own, waker, found := strings.Cut(stack, ";--;")
		require.Regexp(t, `;__schedule(;\[(runnable|preempted)\])?$`, own)
		if all += weight; found {
			require.Regexp(t, `^(try_to_wake_up|ttwu_do_wakeup);`, waker)
			woken += weight
		}
	}
	require.Greater(t, woken, all/4)
	oracle, end := offCPU{weights{}, map[string]int64{}, map[string]string{}}, int64(0)
	for _, l := range testtext.Report(t, "stacks") {
		end = int64(l.Time)
		oracle.note(end, l.Text, nil)
	}
	for _, weight := range oracle.finish(end) {
		all -= weight
	}
	// One task's state is unknown for a while, since it runs again with no wakeup.
	require.Equal(t, int64(-1_221_770), all)
}

func TestCallsShareOutEachMoment(t *testing.T) {
	const in, out = " 0 5 funcgraph_entry func=", " 0 5 funcgraph_exit func="
	sets := synthetic(t, "10"+in+"a depth=0", "12"+in+"b depth=1", "12"+in+"a depth=2", "15"+out+"a depth=2", "15"+out+"b depth=1", "15"+in+"c depth=1",
		"19"+out+"c depth=1", "20"+out+"a depth=0", "30"+in+"b depth=0", "33"+in+"c depth=1", "50 0 0 lost", "52"+in+"c depth=0", "53"+out+"c depth=0")
	p := build(t, sets, flame.Calls)
	require.Equal(t, weights{"t5;a": 3, "t5;a;b;a": 3, "t5;a;c": 4, "t5;b": 3, "t5;c": 1}, folded(t, p))
	require.Equal(t, weights{"t5;a;b;a": 1, "t5;a;c": 2}, folded(t, build(t, sets, flame.Calls, within(14, 17))))
	tree := p.TopDown()
	times, err := tree.Times(t.Context(), find(t, tree, "t5", "a"))
	require.NoError(t, err)
	require.Equal(t, []flame.Occurrence{{From: 10, To: 20, Stream: sets[0].Stream, PID: 5}}, times)
}

func TestCallsDeeperThanALane(t *testing.T) {
	const depth = 200
	var lines []string
	want := weights{}
	for i := range 2 * depth {
		lines = append(lines, fmt.Sprintf("%d 0 5 lttng_ust_cyg_profile:func_%s addr=16", i, []string{"entry", "exit"}[i/depth]))
		if i > 0 {
			want["t5"+strings.Repeat(";0x10", min(i, 2*depth-i))]++
		}
	}
	require.Equal(t, want, folded(t, build(t, synthetic(t, lines...), flame.Calls)))
}

func TestCallsAddUpToTheirSelfTimes(t *testing.T) {
	sets, want := analyse(t, testrecordings.Open(t, "function-graph.dat")...), weights{}
	partial := map[string]bool{}
	// A call's self time has that of a call within it which the trace holds part of.
	hasPartial := func(call tables.Slice) bool {
		for _, tier := range sets[0].Tables[tables.Slices].Of(int64(call.PID)) {
			for row := range tier.Over(model.Span{First: call.Start, Last: call.End}) {
				if inner := tables.SliceOf(row); inner.Outcome == tables.Partial && inner.Depth >= call.Depth {
					return true
				}
			}
		}
		return false
	}
	for _, series := range sets[0].Tables[tables.Slices].All() {
		for row := range series.Over(model.AllTime()) {
			if call := tables.SliceOf(row); call.Origin == tables.Function {
				name := sets[0].Text(call.Name)
				want[name] += int64(call.End - call.Start - call.Inner)
				partial[name] = partial[name] || hasPartial(call)
			}
		}
	}
	tree, compared := build(t, sets, flame.Calls).BottomUp(), 0
	for _, node := range tree.Children(0) {
		if name := tree.Frame(node).Name; !partial[name] {
			require.Equal(t, want[name], tree.Nodes[node].Total.Value, name)
			compared++
		}
	}
	require.Greater(t, compared, 5)
}

func TestATallyFindsSleepsAndTheCommonestStack(t *testing.T) {
	require.Nil(t, flame.NewTally(analyse(t, testrecordings.Open(t, "rt.dat")...)[0]))
	lines := slices.Insert(slices.Clone(waits), 3, "20 1 2 perf:cpu-clock period=1 stack=work,a", "21 1 2 perf:cpu-clock period=1 stack=work,b",
		"22 1 2 perf:cpu-clock period=1 stack=work,b", "45 1 2 perf:cpu-clock period=1 stack=work,a")
	tally := flame.NewTally(synthetic(t, lines...)[0])
	tally.Slept(1, 15, 30)
	tally.Slept(1, 30, 55)
	tally.Slept(1, 55, 58)
	tally.Ran(2, 15, 45)
	frame := func(name string, class flame.Class) flame.Frame {
		return flame.Frame{Function: flame.Function{Name: name, Class: class}}
	}
	require.Equal(t, []flame.Found{
		{PID: 1, State: tables.Blocked, Time: 35, From: 30, To: 50, Frames: []flame.Frame{frame("k_read", flame.Kernel), frame("main", flame.User)}},
		{PID: 2, State: tables.Running, Time: 30, From: 15, To: 45, Samples: 2, Of: 3, Frames: []flame.Frame{frame("b", flame.User), frame("work", flame.User)}},
	}, tally.Result())
}
