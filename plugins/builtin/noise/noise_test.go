package noise_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/builtin/noise"
	"github.com/tracefin/tracefin/plugins/internal/testtext"
	"github.com/tracefin/tracefin/plugins/plugintest"
)

func TestCountersFollowTheReport(t *testing.T) {
	type counter struct {
		name  string
		owner plugins.Owner
	}
	for name, patterns := range map[string]map[string]string{
		"timerlat": {"IRQ latency": `context:0\s+timer_latency:(\d+)`, "thread latency": `context:1\s+timer_latency:(\d+)`},
		"osnoise":  {"noise per period": `^noise:(\d+)`, "longest noise": `max_sample:(\d+)`},
		"hwlat":    {"hwlat inner": `inner:(\d+)`, "hwlat outer": `outer:(\d+)`},
	} {
		want, lines := map[counter][]plugintest.Step{}, testtext.Report(t, name)
		for lane, pattern := range patterns {
			level := regexp.MustCompile(pattern)
			for _, l := range lines {
				if m := level.FindStringSubmatch(l.Text); m != nil {
					if name != "timerlat" {
						m[1] += "000"
					}
					key := counter{lane, plugins.OfCPU(l.CPU)}
					want[key] = testtext.Hold(want[key], l.Time, float64(testtext.Int(t, m[1])), lines[len(lines)-1].Time)
				}
			}
		}
		require.Len(t, want, 4)
		got := map[counter][]plugintest.Step{}
		for _, lane := range testtext.Run(t, noise.Plugin(), name).Lanes() {
			require.Equal(t, "ns", lane.Unit)
			got[counter{lane.Name, lane.Owner}] = lane.Steps
		}
		require.Equal(t, want, got, name)
	}
}

func TestTimerlatsContextMayBeAWord(t *testing.T) {
	result := testtext.RunLines(t, noise.Plugin(), "1 0 5 timerlat context=user-ret timer_latency=7", "2 0 5 timerlat context=2 timer_latency=9", "3 0 5 timerlat context=8")
	require.Equal(t, []plugintest.Step{{Start: 1, End: 2, Level: 7}, {Start: 2, End: 3, Level: 9}}, result.Lane("user latency", plugins.OfCPU(0)).Steps)
}
