package perfdata

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// scripted is one event as perf script prints it.
type scripted struct {
	comm         string
	pid          model.PID
	cpu          int
	time         model.Time
	period       string
	event, text  string
	frames       []scriptedFrame
	hasCallchain bool
}

// scriptedFrame has a user's address as an offset into its object, if it is part of a call chain.
type scriptedFrame struct {
	address, symbol, object string
}

var (
	scriptedHead = regexp.MustCompile(`^ *(.*?) +(-?\d+) +(?:\[(\d+)\] +)?(\d+)\.(\d{9}): +(?:(\d+) +)?(\S+?):?(?: +(.*))?$`)
	scriptedIP   = regexp.MustCompile(`^\s*([0-9a-f]+) (\S+) \((.*)\)$`)
)

func readScript(t *testing.T, name string) (events []scripted) {
	t.Helper()
	number := func(text string) int64 {
		n, err := strconv.ParseInt(text, 10, 64)
		require.NoError(t, err)
		return n
	}
	for line := range strings.Lines(string(readPacked(t, name+".script"))) {
		if line = strings.TrimRight(line, " \n"); line == "" {
			continue
		}
		if line[0] == '\t' {
			m, last := scriptedIP.FindStringSubmatch(line), &events[len(events)-1]
			require.NotNil(t, m, line)
			last.frames, last.hasCallchain = append(last.frames, scriptedFrame{m[1], m[2], m[3]}), true
			continue
		}
		m := scriptedHead.FindStringSubmatch(line)
		require.NotNil(t, m, line)
		e := scripted{
			comm: m[1], pid: model.PID(number(m[2])), cpu: int(number(cmp.Or(m[3], "-1"))),
			time: model.Time(number(m[4] + m[5])), period: m[6], event: m[7], text: m[8],
		}
		if ip := scriptedIP.FindStringSubmatch(e.text); ip != nil {
			e.frames = []scriptedFrame{{ip[1], ip[2], ip[3]}}
		}
		events = append(events, e)
	}
	// A view orders the events of one moment by CPU.
	slices.SortStableFunc(events, func(a, b scripted) int { return cmp.Or(cmp.Compare(a.time, b.time), a.cpu-b.cpu) })
	return events
}

func TestRecordingsAgreeWithPerfScript(t *testing.T) {
	for _, name := range recordings(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, want := loadRecording(t, name), readScript(t, name)
			require.Equal(t, len(want), len(got.rows))
			for i := range want {
				// The record of the exec was overwritten, and only sched_switch tells of it.
				if name == "overwrite" && want[i].comm == "perf-exec" {
					want[i].comm = "load"
				}
				if fault := compareEvent(&want[i], &got.rows[i]); fault != "" {
					t.Fatalf("%s\nwant %+v\ngot  %s %d %s: %s", fault, want[i], got.rows[i].Comm, got.rows[i].PID, got.rows[i].Type.Name, got.rows[i].Text())
				}
			}
		})
	}
}

// compareEvent names what differs.
func compareEvent(want *scripted, got *stream.Row) string {
	switch {
	case want.time != got.Time || want.cpu != got.CPU:
		return "the time or CPU"
	case want.event == "PERF_RECORD_LOST":
		return unless(got.IsLoss() && want.text == "lost "+got.Field("count").String(), "the loss")
	case want.pid != got.PID:
		return "the pid"
	// perf adds its current work to a worker thread's name, and shows ":PID" where the record of a name was lost.
	case want.pid > model.Idle && want.comm != got.Comm && !strings.HasPrefix(want.comm, "kworker/") && want.comm[0] != ':':
		return "the task's name"
	case strings.HasPrefix(want.event, "PERF_RECORD_SWITCH"):
		return compareSwitch(want, got)
	case want.period != "":
		name, _, _ := strings.Cut(want.event, "/")
		return cmp.Or(unless(got.Type.FullName() == "perf:"+name, "the event's name"),
			unless(want.period == got.Field("period").String(), "the period"), compareFrames(want, got))
	}
	return cmp.Or(unless(want.event == got.Type.FullName(), "the event's name"),
		unless(withoutSymbol(want.text) == withoutSymbol(got.Text()), "the text"), compareFields(want, got), compareFrames(want, got))
}

var timerFunction = regexp.MustCompile(`function=\S+`)

// withoutSymbol drops what perf took from the running kernel's symbols.
func withoutSymbol(text string) string { return timerFunction.ReplaceAllString(text, "") }

func unless(agrees bool, fault string) string {
	if agrees {
		return ""
	}
	return fault
}

func compareSwitch(want *scripted, got *stream.Row) string {
	name, other, preempted := "switch_in", "prev_pid", ""
	if strings.HasPrefix(want.text, "OUT") {
		name, other, preempted = "switch_out", "next_pid", strconv.Itoa(strings.Count(want.text, "preempt"))
	}
	pid := ""
	if want.event == "PERF_RECORD_SWITCH_CPU_WIDE" {
		pid = want.text[strings.LastIndexByte(want.text, '/')+1:]
	}
	return unless(got.Type.Name == name && got.Field(other).String() == pid && got.Field("preempted").String() == preempted, "the switch")
}

// verbatimFields are those that perf script shows by name and as they are stored.
var verbatimFields = map[string][]string{
	"sched_switch":       {"prev_comm", "prev_pid", "prev_prio", "next_comm", "next_pid", "next_prio"},
	"sched_waking":       {"comm", "pid", "prio"},
	"sched_stat_runtime": {"comm", "pid", "runtime", "vruntime"},
	"sched_process_exec": {"filename", "pid", "old_pid"},
	"sched_migrate_task": {"comm", "pid", "orig_cpu", "dest_cpu"},
	"softirq_entry":      {"vec"},
	"hrtimer_start":      {"hrtimer", "expires", "softexpires"},
}

func compareFields(want *scripted, got *stream.Row) string {
	for _, name := range verbatimFields[got.Type.Name] {
		if !strings.Contains(" "+want.text+" ", " "+name+"="+got.Field(name).String()+" ") {
			return "the field " + name
		}
	}
	if got.Type.Name == "sys_exit" {
		return unless(want.text == "NR "+got.Field("id").String()+" = "+got.Field("ret").String(), "the fields")
	}
	return ""
}

func compareFrames(want *scripted, got *stream.Row) string {
	if !want.hasCallchain {
		if len(want.frames) == 0 {
			return ""
		}
		ip, location := want.frames[0], got.Field("location").String()
		return unless("0x"+ip.address == got.Field("ip").String() &&
			(ip.object == "[unknown]" || strings.HasPrefix(location, ip.object+"+0x")), "the address")
	}
	addresses, stack := got.Field("callchain"), strings.Split(got.Field("stack").String(), "\n")
	if addresses.Len() != len(want.frames) || len(stack) != len(want.frames) {
		return "the number of frames"
	}
	for i, f := range want.frames {
		agrees := stack[i] == f.object+"+0x"+f.address
		switch f.object {
		case "[unknown]", "[heap]":
			agrees = stack[i] == "0x"+f.address
		case coreName:
			// The code that only runs at boot lies outside the kernel's mapping.
			agrees = addresses.Index(i).String() == "0x"+f.address && (strings.HasPrefix(stack[i], coreName+"+0x") || stack[i] == "0x"+f.address)
		}
		if !agrees {
			return "the frame " + stack[i]
		}
	}
	return ""
}
