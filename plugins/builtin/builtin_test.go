package builtin_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/builtin"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/internal/testtext"
	"github.com/tracefin/tracefin/stream"
)

func runAll(t *testing.T, streams ...*stream.Stream) engine.Results {
	t.Helper()
	view := stream.NewView(streams, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	results, err := engine.RunAll(t.Context(), view, builtin.All(), nil)
	require.NoError(t, err)
	require.Empty(t, results.Faults())
	return results
}

func TestNoneAddsToAStreamWithoutItsEvents(t *testing.T) {
	results := runAll(t, testtext.Stream(t, "1 0 5 timer:hrtimer_expire_entry", "2 0 5 print buf=Begin|now", "3 0 5 timer:hrtimer_expire_exit"))
	require.Len(t, results, len(builtin.All()))
	for _, r := range results {
		require.True(t, r.Idle(), r.Plugin.Name)
		require.True(t, r.Plugin.Trusted, r.Plugin.Name)
	}
}

func TestNoSpanCrossesALoss(t *testing.T) {
	events := []string{
		"irq_handler_entry irq=# name=n", "irq_handler_exit irq=#", "softirq_entry vec=#", "softirq_exit vec=#",
		"sched_switch prev_pid=# next_pid=# prev_state=0", "sys_enter id=#", "sys_exit id=# ret=-#", "sys_enter_read", "sys_exit_read ret=#",
		"funcgraph_entry func=# depth=#", "funcgraph_exit func=# depth=# calltime=0 rettime=#0", "cpu_idle state=# cpu_id=0", "cpu_frequency state=# cpu_id=#",
		"print buf=B|1|#", "print buf=E|1|#", "print buf=S|1|a|#", "print buf=F|1|a|#", "print buf=C|1|c|#", "kvm_entry", "kvm_exit exit_reason=#",
		"kernel_stack => f#", "timerlat context=# timer_latency=#",
	}
	random := rand.New(rand.NewPCG(1, 2))
	var (
		lines []string
		// A loss takes up all the time from one event to the next.
		lossEnds []model.Time
	)
	for i := range 5000 {
		if random.IntN(150) == 0 && i > 0 {
			lines, lossEnds = append(lines, fmt.Sprintf("%d 0 0 lost", 2*i)), append(lossEnds, model.Time(2*i))
		}
		text := events[random.IntN(len(events))]
		for strings.Contains(text, "#") {
			text = strings.Replace(text, "#", strconv.Itoa(random.IntN(3)), 1)
		}
		lines = append(lines, fmt.Sprintf("%d 0 %d %s", 2*i, random.IntN(3), text))
	}
	drawing := map[string]bool{}
	for _, r := range runAll(t, testtext.Stream(t, lines...)) {
		// The scheduler's plugin draws a loss, as an unknown state.
		if r.Plugin.Name == "sched" {
			continue
		}
		for _, lane := range r.Lanes {
			drawing[r.Plugin.Name] = true
			for _, end := range lossEnds {
				for span := range lane.Over(model.Span{First: end - 1, Last: end - 1}) {
					require.Fail(t, "a span crosses a loss", "%s: %v at %d", lane.Key(), span, end)
				}
			}
		}
	}
	require.ElementsMatch(t, []string{"irq", "syscalls", "functions", "power", "markers", "kvm", "noise"}, slices.Collect(maps.Keys(drawing)))
}
