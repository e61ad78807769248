package markers_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/builtin/markers"
	"github.com/tracefin/tracefin/plugins/internal/testtext"
	"github.com/tracefin/tracefin/plugins/plugintest"
)

var span = testtext.NewSpan

func TestMarkersFollowTheReport(t *testing.T) {
	var (
		pattern  = regexp.MustCompile(`^tracing_mark_write: (?:B\|\d+\|(.*)|(E)(?:\|\d+)?|([SFC])\|(\d+)\|(.*)\|(-?\d+))$`)
		lines    = testtext.Report(t, "markers")
		want     = map[string][]testtext.Span{}
		counters = map[string][]plugintest.Step{}
		sums     = testtext.Sums{}
		nests    = map[model.PID][]testtext.Span{}
		begun    = map[string]int{}
	)
	for _, l := range lines {
		switch m, nest := pattern.FindStringSubmatch(l.Text), nests[l.PID]; {
		case m == nil:
		case m[1] != "":
			nests[l.PID] = append(nest, span(l.Time, 0, len(nest), m[1]))
		case m[2] != "":
			done, lane := nest[len(nest)-1], fmt.Sprint("slices ", l.PID)
			done.End, nests[l.PID] = l.Time, nest[:len(nest)-1]
			want[lane] = append(want[lane], done)
			sums.Add(done.Label, l.Time-done.Start)
		case m[3] == "S":
			lane := "async slices " + m[4]
			begun[m[5]+m[6]], want[lane] = len(want[lane]), append(want[lane], span(l.Time, lines[len(lines)-1].Time, 0, m[5]))
		case m[3] == "F":
			done := &want["async slices "+m[4]][begun[m[5]+m[6]]]
			done.End = l.Time
			sums.Add(m[5], l.Time-done.Start)
		default:
			counters[m[5]+" "+m[4]] = testtext.Hold(counters[m[5]+" "+m[4]], l.Time, float64(testtext.Int(t, m[6])), lines[len(lines)-1].Time)
		}
	}
	for pid, nest := range nests {
		// A slice that never ends lasts as long as its thread.
		end := lines[len(lines)-1].Time
		for _, l := range lines {
			if l.PID == pid && (strings.Contains(l.Text, "prev_state=Z") || strings.Contains(l.Text, "prev_state=X")) {
				end = l.Time
			}
		}
		for _, s := range nest {
			want[fmt.Sprint("slices ", pid)] = append(want[fmt.Sprint("slices ", pid)], span(s.Start, end, s.Row, s.Label))
		}
	}
	result := testtext.Run(t, markers.Plugin(), "markers")
	require.Len(t, result.Lanes(), len(want)+len(counters))
	require.Contains(t, want, "async slices 606")
	require.NotEmpty(t, counters)
	for _, lane := range result.Lanes() {
		pid, _ := lane.Owner.Task()
		var got []testtext.Span
		for _, s := range lane.Spans {
			if lane.Name != "slices" {
				s.Row = 0
			}
			got = append(got, span(s.Start, s.End, s.Row, s.Label))
		}
		require.ElementsMatch(t, want[fmt.Sprint(lane.Name, " ", pid)], got, lane.Name)
		require.Equal(t, counters[fmt.Sprint(lane.Name, " ", pid)], lane.Steps, lane.Name)
	}
	require.Equal(t, sums, testtext.Numbers(result.Table("Slices by name")))
}

func TestMissingEventsSpoilOnlyTheirOwnSpans(t *testing.T) {
	const says = " 0 5 print buf="
	result := testtext.RunLines(t, markers.Plugin(), "1"+says+"E", "2"+says+"B|4|outer", "3"+says+"B|4|forgotten", "5"+says+"E|4|outer",
		"6"+says+"B|4|cut", "7"+says+"S|4|load|1", "8"+says+"Every other text", "20 0 0 lost", "20"+says+"E|4", "21"+says+"F|4|load|1",
		"22"+says+"B|4|last", "23"+says+"I|4|now", "25"+says+"E")
	require.Equal(t, map[plugins.Owner][]testtext.Span{
		plugins.OfTask(5): {span(2, 5, 0, "outer"), span(3, 5, 1, "forgotten"), span(6, 8, 0, "cut"), span(22, 25, 0, "last"), span(23, 23, 1, "now")},
		plugins.OfTask(4): {span(7, 8, 0, "load")},
	}, testtext.Spans(result))
	require.Equal(t, testtext.Sums{"outer": {1, 3, 3}, "last": {1, 3, 3}}, testtext.Numbers(result.Table("Slices by name")))
}

func TestADriversEventHasTracksAndCounters(t *testing.T) {
	const says = " 0 5 mdss:tracing_mark_write "
	result := testtext.RunLines(t, markers.Plugin(), "1"+says+"G|4|gpu|draw|7", "2"+says+"C|0|a|b|1.5|gfx", "3"+says+"H|4|gpu|7", "4"+says+"N|4|gpu|flip")
	require.Len(t, result.Lane("gpu", plugins.OfTask(4)).Spans, 2)
	require.Equal(t, []testtext.Span{span(1, 3, 0, "draw"), span(4, 4, 0, "flip")}, testtext.Spans(result)[plugins.OfTask(4)])
	require.Equal(t, []plugintest.Step{{Start: 2, End: 4, Level: 1.5}}, result.Lane("a|b", plugins.Owner{}).Steps)
}
