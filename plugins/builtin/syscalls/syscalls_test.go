package syscalls_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/builtin/syscalls"
	"github.com/tracefin/tracefin/plugins/internal/testtext"
	"github.com/tracefin/tracefin/plugins/plugintest"
	"github.com/tracefin/tracefin/stream"
)

var span = testtext.NewSpan

// errnos holds those that the recordings have.
var errnos = map[int64]string{
	2: "ENOENT", 3: "ESRCH", 4: "EINTR", 9: "EBADF", 10: "ECHILD", 11: "EAGAIN", 17: "EEXIST", 22: "EINVAL", 25: "ENOTTY", 38: "ENOSYS", 110: "ETIMEDOUT",
	512: "ERESTARTSYS", 514: "ERESTARTNOHAND", 516: "ERESTART_RESTARTBLOCK",
}

func TestNamedCallsFollowTheReport(t *testing.T) {
	for _, name := range []string{"rt-hog", "all-events"} {
		want, sums, failures := map[plugins.Owner][]testtext.Span{}, testtext.Sums{}, map[string]int64{}
		open, errors := map[model.PID]testtext.Line{}, map[model.Time]string{}
		for _, l := range testtext.Report(t, name) {
			if from, inCall := open[l.PID]; strings.HasPrefix(l.Name, "sys_enter") {
				// Of a call's two entries, the first has its time and the named one its name.
				if inCall && (from.Name == "sys_enter") != (l.Name == "sys_enter") {
					l.Time, l.Name = from.Time, max(l.Name, from.Name)
				}
				open[l.PID] = l
			} else if l.Name == "sys_exit" {
				delete(open, l.PID)
			} else if call, isExit := strings.CutPrefix(l.Name, "sys_exit_"); isExit {
				result, err := strconv.ParseUint(l.Text, 0, 64)
				require.NoError(t, err)
				if int64(result) < 0 {
					errors[l.Time] = errnos[-int64(result)]
				}
				if from.Name == "sys_enter_"+call {
					want[plugins.OfTask(l.PID)] = append(want[plugins.OfTask(l.PID)], span(from.Time, l.Time, 0, strings.TrimSpace(call+" "+errors[l.Time])))
					if sums.Add(call, l.Time-from.Time); int64(result) < 0 {
						failures[call]++
					}
				}
				delete(open, l.PID)
			}
		}
		require.NotEmpty(t, failures)
		for call := range sums {
			sums[call] = slices.Insert(sums[call], 1, failures[call])
		}
		result := testtext.Run(t, syscalls.Plugin(), name)
		got, table := testtext.Spans(result, "system call", "failed system call"), testtext.Numbers(result.Table("System calls"))
		// Only the raw events have an exit for this one.
		delete(table, "rt_sigreturn")
		for owner := range got {
			got[owner] = slices.DeleteFunc(got[owner], func(s testtext.Span) bool { return s.Label == "rt_sigreturn" })
		}
		testtext.RequireSame(t, want, got)
		require.Equal(t, sums, table, name)
		require.Subset(t, testtext.Derived(result, "errno"), errors, name)
	}
}

func TestRawCallsFollowTheReport(t *testing.T) {
	for name, call := range map[string][2]string{
		"kvm": {"3", "close"}, "arch-aarch64": {"64", "write"}, "arch-armv7l": {"4", "write"}, "arch-s390x": {"4", "syscall 4"},
	} {
		open, durations, sums := map[model.PID]testtext.Line{}, map[model.Time]string{}, testtext.Sums{}
		for _, l := range testtext.Report(t, name) {
			if from, inCall := open[l.PID]; l.Name == "sys_enter" {
				open[l.PID] = l
			} else if number := l.After("NR "); l.Name == "sys_exit" && inCall && (number == from.After("NR ") || number == "-1") {
				if durations[l.Time] = fmt.Sprint(int64(l.Time - from.Time)); number == call[0] {
					sums.Add(call[1], l.Time-from.Time)
				}
				delete(open, l.PID)
			}
		}
		result := testtext.Run(t, syscalls.Plugin(), name)
		require.Equal(t, durations, testtext.Derived(result, "duration"), name)
		require.Equal(t, sums[call[1]], slices.Delete(testtext.Numbers(result.Table("System calls"))[call[1]], 1, 2), name)
	}
}

func TestBothExitsOfACallHaveItsDuration(t *testing.T) {
	result := testtext.RunLines(t, syscalls.Plugin(), "1 0 5 sys_enter id=0", "2 0 5 sys_enter_read", "7 0 5 sys_exit id=0 ret=-11", "8 0 5 sys_exit_read ret=0xfffffffffffffff5")
	require.Equal(t, []testtext.Span{span(1, 7, 0, "read EAGAIN")}, testtext.Spans(result)[plugins.OfTask(5)])
	require.Equal(t, map[model.Time]string{7: "6", 8: "6"}, testtext.Derived(result, "duration"))
	require.Equal(t, map[model.Time]string{7: "EAGAIN", 8: "EAGAIN"}, testtext.Derived(result, "errno"))
}

func TestMissingEventsSpoilOnlyTheirOwnSpans(t *testing.T) {
	result := testtext.RunLines(t, syscalls.Plugin(),
		"1 0 5 syscall_exit_read ret=0", "2 0 5 syscall_entry_poll", "3 0 5 syscall_entry_read", "4 0 5 syscall_exit_read ret=-4096",
		"5 0 5 syscall_entry_read", "6 1 9 other", "20 1 0 lost", "20 1 5 syscall_exit_read ret=0",
		"21 1 5 syscall_entry_unknown id=999", "23 1 5 syscall_exit_unknown id=999 ret=-38", "24 1 5 syscall_entry_exit_group", "30 0 9 other")
	require.Equal(t, []testtext.Span{
		span(2, 2, 0, "poll"), span(3, 4, 0, "read"), span(5, 6, 0, "read"), span(21, 23, 0, "syscall 999 ENOSYS"), span(24, 24, 0, "exit_group"),
	}, testtext.Spans(result)[plugins.OfTask(5)])
	require.Equal(t, map[model.Time]string{4: "1", 23: "2"}, testtext.Derived(result, "duration"))
}

func TestACallNeverHasAnotherABIsName(t *testing.T) {
	const small, low, wide = "{4294967196,0}", "{1,4158000000}", "{4158000000,140000000000000}"
	var lines []string
	for pid, calls := range map[int][]string{5: {small, low, low, low, small}, 6: {small, small}, 7: {small, low, wide, low, low, low}} {
		for i, arguments := range calls {
			lines = append(lines, fmt.Sprintf("%d %d %d sys_enter id=3 args=%s", i, pid, pid, arguments))
		}
	}
	s := testtext.Stream(t, lines...)
	s.Details = []stream.Detail{{Name: "kernel", Value: "Linux host 6.1.0 x86_64"}}
	spans := testtext.Spans(plugintest.Run(t, syscalls.Plugin(), s))
	for pid, want := range map[model.PID]string{5: "read", 6: "syscall 3", 7: "close"} {
		require.NotEmpty(t, spans[plugins.OfTask(pid)])
		for _, call := range spans[plugins.OfTask(pid)] {
			require.Equal(t, want, call.Label, "task %d", pid)
		}
	}
}

func TestOldLTTngHasOneExitForAllCalls(t *testing.T) {
	result := testtext.RunLines(t, syscalls.Plugin(), "1 0 5 sys_set_tid_address", "3 0 5 exit_syscall ret=-1", "4 0 5 sys_unknown id=9", "5 0 5 exit_syscall ret=0", "6 0 5 sys_exit_group")
	require.Equal(t, []testtext.Span{span(1, 3, 0, "set_tid_address EPERM"), span(4, 5, 0, "syscall 9"), span(6, 6, 0, "exit_group")},
		testtext.Spans(result)[plugins.OfTask(5)])
}
