package irq_test

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/builtin/irq"
	"github.com/tracefin/tracefin/plugins/internal/testtext"
)

var span = testtext.NewSpan

func TestHandlersFollowTheReport(t *testing.T) {
	edge := regexp.MustCompile(`^(\w+)_(entry|exit): (?:vector=\d+|vec=\d+ \[action=(\w+)\]|irq=(\d+) (?:name=(.*)|ret=\w+))$`)
	for _, name := range []string{"sched-v7-zstd", "rt-hog", "all-events", "arch-aarch64", "arch-s390x"} {
		t.Run(name, func(t *testing.T) {
			want, sums, durations := map[plugins.Owner][]testtext.Span{}, testtext.Sums{}, map[model.Time]string{}
			open, lines := map[int][]testtext.Span{}, testtext.Report(t, name)
			preempted, preemptions := map[model.PID][]testtext.Span{}, 0
			for _, l := range lines {
				m, stack := edge.FindStringSubmatch(l.Name+": "+l.Text), open[l.CPU]
				switch {
				case l.Name == "sched_switch":
					if open[l.CPU] = nil; len(stack) > 0 {
						stack[0].End = l.Time
						want[plugins.OfCPU(l.CPU)], preempted[l.PID] = append(want[plugins.OfCPU(l.CPU)], stack[0]), append(preempted[l.PID], stack[0])
						preemptions++
					}
					if earlier := preempted[model.PID(testtext.Int(t, l.After("next_pid=")))]; len(earlier) > 0 {
						open[l.CPU] = []testtext.Span{span(l.Time, 0, 0, earlier[0].Label)}
					}
				case m != nil && m[2] == "entry":
					label := cmp.Or(map[string]string{"softirq": "softirq " + m[3], "irq_handler": "irq " + m[4] + " " + m[5]}[m[1]], m[1])
					open[l.CPU] = append(stack, span(l.Time, lines[len(lines)-1].Time, len(stack), label))
				case m != nil && len(stack) > 0:
					done := stack[len(stack)-1]
					done.End, open[l.CPU] = l.Time, stack[:len(stack)-1]
					ran := l.Time - done.Start
					if m[1] == "softirq" {
						for _, piece := range preempted[l.PID] {
							ran += piece.End - piece.Start
						}
						delete(preempted, l.PID)
					}
					want[plugins.OfCPU(l.CPU)], durations[l.Time] = append(want[plugins.OfCPU(l.CPU)], done), fmt.Sprint(int64(ran))
					sums.Add(done.Label, ran)
				}
			}
			for cpu, stack := range open {
				want[plugins.OfCPU(cpu)] = append(want[plugins.OfCPU(cpu)], stack...)
			}
			require.Greater(t, len(durations), 50)
			result := testtext.Run(t, irq.Plugin(), name)
			testtext.RequireSame(t, testtext.Sorted(want), testtext.Spans(result))
			require.True(t, name != "rt-hog" || preemptions > 0)
			require.Equal(t, sums, testtext.Numbers(result.Table("Interrupts by handler")))
			require.Equal(t, durations, testtext.Derived(result, "duration"))
		})
	}
}

func TestAPreemptedSoftirqLeavesItsCPU(t *testing.T) {
	lines := []string{
		"10 0 5 irq_softirq_entry vec=3", "20 0 5 sched_switch next_tid=6", "22 0 6 irq_softirq_entry vec=1", "25 0 6 irq_softirq_exit vec=1",
		"30 0 6 sched_switch next_tid=5", "34 0 5 irq_softirq_exit vec=3",
	}
	result := testtext.RunLines(t, irq.Plugin(), lines...)
	require.Equal(t, []testtext.Span{span(10, 20, 0, "softirq NET_RX"), span(22, 25, 0, "softirq TIMER"), span(30, 34, 0, "softirq NET_RX")},
		testtext.Spans(result)[plugins.OfCPU(0)])
	require.Equal(t, map[model.Time]string{25: "3", 34: "14"}, testtext.Derived(result, "duration"))

	result = testtext.RunLines(t, irq.Plugin(), slices.DeleteFunc(lines, func(l string) bool { return strings.Contains(l, "sched_") })...)
	require.Equal(t, map[model.Time]string{25: "3", 34: "21"}, testtext.Derived(result, "duration"))
}

func TestMissingEventsSpoilOnlyTheirOwnSpans(t *testing.T) {
	result := testtext.RunLines(t, irq.Plugin(),
		"1 0 0 irq_handler_exit irq=9", "2 0 0 irq_handler_entry irq=9 name=a", "4 0 0 irq_handler_entry irq=9 name=a", "5 0 0 irq_handler_exit irq=9",
		"6 0 0 irq_handler_entry irq=9 name=a", "7 0 0 other", "20 0 0 lost", "20 0 0 irq_handler_exit irq=9",
		"21 0 0 ipi_entry (Rescheduling interrupts)", "23 0 0 ipi_exit (Rescheduling interrupts)")
	require.Equal(t, []testtext.Span{span(4, 5, 0, "irq 9 a"), span(6, 7, 0, "irq 9 a"), span(21, 23, 0, "IPI Rescheduling interrupts")},
		testtext.Spans(result)[plugins.OfCPU(0)])
	require.Equal(t, map[model.Time]string{5: "1", 23: "2"}, testtext.Derived(result, "duration"))
}
