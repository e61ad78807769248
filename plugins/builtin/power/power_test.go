package power_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/builtin/power"
	"github.com/tracefin/tracefin/plugins/internal/testtext"
	"github.com/tracefin/tracefin/plugins/plugintest"
)

func TestIdleStatesFollowTheReport(t *testing.T) {
	for _, name := range []string{"sched-v7-zstd", "rt-hog"} {
		want, lines := map[plugins.Owner][]testtext.Span{}, testtext.Report(t, name)
		for _, l := range lines {
			if l.Name != "cpu_idle" {
				continue
			}
			cpu := plugins.OfCPU(int(testtext.Int(t, l.After("cpu_id="))))
			if state := l.After("state="); state != "4294967295" {
				want[cpu] = append(want[cpu], testtext.NewSpan(l.Time, lines[len(lines)-1].Time, 0, "idle "+state))
			} else if len(want[cpu]) > 0 {
				want[cpu][len(want[cpu])-1].End = l.Time
			}
		}
		require.NotEmpty(t, want)
		require.Equal(t, want, testtext.Spans(testtext.Run(t, power.Plugin(), name)), name)
	}
}

func TestLevelsBelongToTheNamedCPUAndStopAtLosses(t *testing.T) {
	result := testtext.RunLines(t, power.Plugin(),
		"1 0 5 cpu_frequency state=450000 cpu_id=3", "4 0 5 cpu_frequency state=1100500 cpu_id=3", "6 0 0 power_cpu_idle state=2 cpu_id=0",
		"8 0 0 other", "20 0 0 lost", "20 0 0 power_cpu_idle state=-1 cpu_id=0", "22 0 5 cpu_frequency state=450000 cpu_id=3", "30 0 0 other")
	require.Equal(t, []plugintest.Step{{Start: 1, End: 4, Level: 450}, {Start: 4, End: 8, Level: 1100.5}, {Start: 22, End: 30, Level: 450}},
		result.Lane("frequency", plugins.OfCPU(3)).Steps)
	require.Equal(t, []testtext.Span{testtext.NewSpan(6, 8, 0, "idle 2")}, testtext.Spans(result)[plugins.OfCPU(0)])
	require.Len(t, result.Lanes(), 2)
}
