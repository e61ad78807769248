package functions_test

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/builtin/functions"
	"github.com/tracefin/tracefin/plugins/internal/testtext"
	"github.com/tracefin/tracefin/plugins/plugintest"
)

var span = testtext.NewSpan

func TestCallsFollowTheReport(t *testing.T) {
	edge := regexp.MustCompile(`^(-->|<--) (\S+) \((\d+)\)`)
	for _, name := range []string{"function-graph", "function-graph-6.12"} {
		type place struct {
			plugins.Owner
			depth int
		}
		want, open := map[plugins.Owner][]testtext.Span{}, map[place]testtext.Span{}
		// Only the start of a CPU is lost here, so a loss ends at the CPU's first event.
		first, latest := map[int]model.Time{}, map[plugins.Owner]testtext.Line{}
		lines := testtext.Report(t, name)
		for _, l := range lines {
			first[l.CPU] = cmp.Or(first[l.CPU], l.Time)
		}
		for _, l := range lines {
			m := edge.FindStringSubmatch(l.Text)
			if m == nil {
				continue
			}
			at := place{plugins.OfTask(l.PID), int(testtext.Int(t, m[3]))}
			if l.PID == model.Idle {
				at.Owner = plugins.OfCPU(l.CPU)
			}
			if name == "function-graph-6.12" && latest[at.Owner].Time < first[l.CPU] {
				maps.DeleteFunc(open, func(p place, _ testtext.Span) bool { return p.Owner == at.Owner })
			}
			latest[at.Owner] = l
			if call, found := open[at]; m[1] == "-->" {
				open[at] = span(l.Time, 0, at.depth, m[2])
			} else if delete(open, at); found && call.Label == m[2] {
				want[at.Owner] = append(want[at.Owner], span(call.Start, l.Time, at.depth, m[2]))
			}
		}
		result := testtext.Run(t, functions.Plugin(), name)
		testtext.RequireSame(t, testtext.Sorted(want), testtext.Spans(result, "call"))

		table := result.Table("Functions")
		require.Greater(t, len(table.Rows), 10)
		require.Equal(t, sumUp(want), testtext.Numbers(table), name)
		for _, row := range table.Rows {
			require.Equal(t, row.Cells[4].Number, int64(row.Place.End-row.Place.Start))
		}
	}
}

// sumUp works from the finished spans, by which of them lie within which.
func sumUp(all map[plugins.Owner][]testtext.Span) testtext.Sums {
	const calls, self, total, longest = 0, 1, 2, 3
	sums := testtext.Sums{}
	for _, spans := range all {
		var around []testtext.Span
		for _, s := range spans {
			around = slices.DeleteFunc(around, func(outer testtext.Span) bool { return outer.End < s.End })
			if sums[s.Label] == nil {
				sums[s.Label] = make([]int64, 4)
			}
			sum, length := sums[s.Label], int64(s.End-s.Start)
			sum[calls], sum[self], sum[longest] = sum[calls]+1, sum[self]+length, max(sum[longest], length)
			if len(around) > 0 {
				sums[around[len(around)-1].Label][self] -= length
			}
			if !slices.ContainsFunc(around, func(outer testtext.Span) bool { return outer.Label == s.Label }) {
				sum[total] += length
			}
			around = append(around, s)
		}
	}
	return sums
}

func TestRecursionCountsOnce(t *testing.T) {
	for provider, addr := range map[string]string{"lttng_ust_cyg_profile": "addr=", "lttng_ust_cyg_profile_fast": ""} {
		in, out := " 0 5 "+provider+":func_entry addr=", " 0 5 "+provider+":func_exit "+addr
		result := testtext.RunLines(t, functions.Plugin(), "1"+out+"17", "10"+in+"16", "12"+in+"17", "13"+in+"16", "17"+out+"16", "19"+out+"17", "30"+out+"16",
			"40"+in+"16", "41"+in+"16", "43"+out+"16")
		require.Equal(t, testtext.Sums{"0x10": {3, 19, 22, 20}, "0x11": {1, 3, 7, 7}}, testtext.Numbers(result.Table("Functions")), provider)
	}
}

func TestMissingEventsSpoilOnlyTheirOwnSpans(t *testing.T) {
	const in, out = " 0 5 funcgraph_entry func=", " 0 5 funcgraph_exit func="
	result := testtext.RunLines(t, functions.Plugin(),
		"1"+in+"a depth=0", "2"+in+"b depth=1", "3"+in+"c depth=2", "4"+out+"c depth=2 calltime=3 rettime=4", "6"+out+"a depth=0", "7"+in+"a depth=0",
		"20 0 0 lost", "20"+in+"c depth=1", "22"+out+"c depth=1", "25"+out+"a depth=0 calltime=7 rettime=25", "30"+out+"b depth=0 calltime=27 rettime=30")
	require.Equal(t, []testtext.Span{
		span(1, 6, 0, "a"), span(2, 4, 1, "b"), span(3, 4, 2, "c"), span(7, 7, 0, "a"), span(20, 25, 0, "a"), span(20, 22, 1, "c"), span(27, 30, 0, "b"),
	}, testtext.Spans(result)[plugins.OfTask(5)])
	require.Equal(t, testtext.Sums{"a": {1, 4, 5, 5}, "c": {2, 3, 3, 2}}, testtext.Numbers(result.Table("Functions")))
}

func TestCallsTooDeepAreLeftOut(t *testing.T) {
	const depth = functions.MaxDepth + 10
	var lines []string
	for i := range 2 * depth {
		lines = append(lines, fmt.Sprintf("%d 0 5 lttng_ust_cyg_profile:func_%s addr=16", i, []string{"entry", "exit"}[i/depth]))
	}
	const whole = 2*depth - 1
	require.Equal(t, testtext.Sums{"0x10": {functions.MaxDepth, whole, whole, whole}}, testtext.Numbers(testtext.RunLines(t, functions.Plugin(), lines...).Table("Functions")))
}

func TestRowsReadAsCode(t *testing.T) {
	const in, out = " 0 5 funcgraph_entry func=", " 0 5 funcgraph_exit func="
	var rows []string
	for _, e := range testtext.RunLines(t, functions.Plugin(), "1"+in+"a depth=0", "1"+in+"b depth=1", "4"+out+"b depth=1", "6"+out+"a depth=0", "7"+in+"c depth=0").Events("") {
		rows = append(rows, e.Decoration.Text)
	}
	require.Equal(t, []string{"a() {  5 ns", "  b() {  3 ns", "  } b  3 ns", "} a  5 ns", "c() {"}, rows)
}

// placed has one program at another place in each process.
type placed struct{ model.Symbolizer }

func (placed) Locate(pid model.PID, _ model.Time, address uint64) model.Frame {
	return model.Frame{Address: address, Module: "program", Offset: address - uint64(pid)}
}

func (placed) Resolve(frame model.Frame) []model.Symbol {
	return map[uint64][]model.Symbol{10: {{Function: "inlined", Inlined: true}, {Function: "ten"}}, 11: {{Function: "eleven"}}}[frame.Offset]
}

func TestAProgramsCallsAreNamed(t *testing.T) {
	const in, out = " lttng_ust_cyg_profile:func_entry addr=16", " lttng_ust_cyg_profile:func_exit addr=16"
	s := testtext.Stream(t, "1 0 5"+in, "2 0 5"+out, "3 0 6"+in, "5 0 6"+out, "6 0 7"+in, "9 0 7"+out)
	s.Symbols = placed{}
	require.Equal(t, testtext.Sums{"eleven": {1, 1, 1, 1}, "ten": {1, 2, 2, 2}, "0x10": {1, 3, 3, 3}}, testtext.Numbers(plugintest.Run(t, functions.Plugin(), s).Table("Functions")))
}
