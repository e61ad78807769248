package kvm_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/builtin/kvm"
	"github.com/tracefin/tracefin/plugins/internal/testtext"
	"github.com/tracefin/tracefin/plugins/plugintest"
	"github.com/tracefin/tracefin/stream"
)

var span = testtext.NewSpan

func TestVCPUsFollowTheReport(t *testing.T) {
	want, sums, last := map[plugins.Owner][]testtext.Span{}, testtext.Sums{}, map[model.PID]testtext.Line{}
	end := func(from testtext.Line, at model.Time) {
		reason, owner := from.After("reason "), plugins.OfTask(from.PID)
		if want[owner] = append(want[owner], span(from.Time, at, 0, cmp.Or(reason, "in guest"))); reason != "" {
			sums.Add(reason, at-from.Time)
		}
	}
	for _, l := range testtext.Report(t, "kvm") {
		if l.Name == "kvm_entry" || l.Name == "kvm_exit" {
			if from, found := last[l.PID]; found {
				end(from, l.Time)
			}
			last[l.PID] = l
		}
	}
	require.Len(t, last, 2)
	result := testtext.Run(t, kvm.Plugin(), "kvm")
	for pid, l := range last {
		end(l, l.Time)
		require.Equal(t, plugins.Prominent, result.Lane("vCPU "+l.After("vcpu "), plugins.OfTask(pid)).Display)
	}
	require.Equal(t, want, testtext.Spans(result))
	require.Equal(t, sums, testtext.Numbers(result.Table("KVM exits by reason")))
}

func TestAGuestsTasksShowOnlyWhileItRuns(t *testing.T) {
	const in, out = " 0 7 kvm_x86_entry vcpu_id=8", " 0 7 kvm_x86_exit exit_reason=12"
	host := testtext.Stream(t, "10"+in, "20"+out, "30"+in, "50"+out, "51"+in, "55 0 7 other", "70 0 0 lost", "70"+out, "80"+in, "90"+out)
	guest := testtext.Stream(t, "5 0 1 other", "6 0 1 sched_switch prev_pid=1 next_pid=2",
		"15 1 3 sched_switch prev_pid=3 next_pid=4", "40 1 4 sched_switch prev_pid=4 next_pid=0", "52 1 0 sched_switch prev_pid=0 next_pid=3",
		"82 1 0 lost", "85 1 4 sched_switch prev_pid=4 next_pid=3", "88 1 3 other")
	guest.Tasks = stream.NewTasks(map[model.PID]string{3: "three", 4: "four"})
	host.Guests = []stream.Guest{{Stream: guest, CPUs: map[model.PID]int{7: 1}}}
	var got []testtext.Span
	for _, s := range plugintest.Run(t, kvm.Plugin(), host, guest).Lane("vCPU 1", plugins.OfTask(7)).Spans {
		got = append(got, span(s.Start, s.End, s.Row, cmp.Or(s.Label, s.Style.Name)))
	}
	const inside, halt, idle = "in guest", "reason 12", "guest is idle"
	require.Equal(t, []testtext.Span{
		span(10, 20, 0, inside), span(20, 30, 0, halt), span(30, 50, 0, inside), span(50, 51, 0, halt), span(51, 55, 0, inside),
		span(70, 80, 0, halt), span(80, 90, 0, inside), span(90, 90, 0, halt),
		span(10, 15, 1, "three-3"), span(15, 20, 1, "four-4"), span(30, 40, 1, "four-4"), span(40, 50, 1, idle), span(51, 52, 1, idle),
		span(85, 88, 1, "three-3"),
	}, got)
}
