package loader_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

func TestLatencyEventsMatchTheirText(t *testing.T) {
	forEachExpected(t, latencyText, func(t *testing.T, name, text string) {
		ours, theirs := byLane(withoutLeafExits(loadRecording(t, name).entries)), byLane(parseLatencyText(t, text))
		require.Len(t, ours, len(theirs))
		for lane, wanted := range theirs {
			require.Len(t, ours[lane], len(wanted), "%v", lane)
			for i, want := range wanted {
				got := *ours[lane][i]
				if got.system != "ftrace" && got.system != "syscalls" {
					got.text = got.name + ": " + got.text
				}
				if got.time != want.time || got.pid != want.pid || got.flags != want.flags || !strings.HasPrefix(got.comm, want.comm) ||
					strings.TrimSpace(got.text) != want.text || got.system == "ftrace" && got.name != tracerEvent(want.text) {
					require.Failf(t, "the events differ", "tracefin: %+v\ntext:     %+v", got, want)
				}
			}
		}
	})
}

// withoutLeafExits leaves one event for each line.
func withoutLeafExits(entries []entry) (kept []entry) {
	afterLeaf := map[lane]bool{}
	for _, e := range entries {
		if !afterLeaf[e.lane] || e.name != "funcgraph_exit" {
			kept = append(kept, e)
		}
		afterLeaf[e.lane] = strings.HasSuffix(e.text, "();")
	}
	return kept
}

func TestLatencyDetailsMatchTheirHeader(t *testing.T) {
	forEachExpected(t, latencyText, func(t *testing.T, name, text string) {
		found := loadRecording(t, name)
		details := detailsOf(found.streams[0])
		assert.NotContains(t, details, "lines not understood")
		assert.Contains(t, text, "# tracer: "+details["tracer"]+"\n")
		if details["tracer"] == "nop" {
			assert.Empty(t, found.entries)
			return
		}
		assert.Contains(t, text, fmt.Sprintf("# latency: %s, #%s, CPU#%s | (M:%s ", strings.Replace(details["latency"], "µ", "u", 1),
			strings.Replace(details["entries"], " kept of ", "/", 1), details["latency CPU"], details["preemption"]))
		assert.Contains(t, text, fmt.Sprintf("| task: %s (%s)\n", details["task"], details["task scheduling"]))
		assert.Equal(t, "relative", found.streams[0].Clock)
	})
}

func detailsOf(s *stream.Stream) map[string]string {
	details := map[string]string{}
	for _, detail := range s.Details {
		details[detail.Name] = detail.Value
	}
	return details
}

// The columns as the recorded kernel pads them, which the loader does not rely on.
var (
	latencyColumns = regexp.MustCompile(`^(.{8})-(.{7}) (.{3})(.{7}) +(\d+)us.: `)
	graphColumns   = regexp.MustCompile(`^ *(\d+) us \| +(\d+)\) (.{14}) \|  (.{7}) \|(.{15})\|  `)
	graphFrame     = regexp.MustCompile(`^(?:| -+| +\d+\) .* => .*)$`)
)

// parseLatencyText fails on any line that it cannot place.
func parseLatencyText(t *testing.T, text string) (entries []entry) {
	t.Helper()
	add := func(comm, pid, cpu, flags, micros, body string) {
		number := func(digits string) int {
			n, err := strconv.Atoi(strings.TrimSpace(digits))
			require.NoError(t, err)
			return n
		}
		entries = append(entries, entry{
			lane: lane{"top", number(cpu)}, time: model.Time(number(micros)) * 1000, pid: model.PID(number(pid)),
			comm: strings.TrimSpace(comm), flags: flags, text: strings.TrimSpace(body),
		})
	}
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, " => ") {
			entries[len(entries)-1].text += "\n" + line
		} else if m := latencyColumns.FindStringSubmatch(line); m != nil {
			add(m[1], m[2], m[3], m[4], m[5], line[len(m[0]):])
		} else if m := graphColumns.FindStringSubmatch(line); m != nil {
			body, dash := line[len(m[0]):], strings.LastIndexByte(m[3], '-')
			if comment, isComment := strings.CutPrefix(strings.TrimSpace(body), "/*"); isComment {
				body = strings.TrimSuffix(comment, "*/")
			} else if duration := strings.TrimSpace(m[5]); duration != "" {
				body = duration + " | " + body
			}
			add(m[3][:dash], m[3][dash+1:], m[2], m[4], m[1], body)
		} else if !strings.HasPrefix(line, "#") {
			require.Regexp(t, graphFrame, line)
		}
	}
	return entries
}

// tracerEvent names one of the events that print no name.
func tracerEvent(text string) string {
	for _, sign := range [][2]string{
		{"<stack trace>", "kernel_stack"}, {" + [", "wakeup"}, {" ==> [", "context_switch"},
		{"()", "funcgraph_entry"}, {"}", "funcgraph_exit"},
	} {
		if strings.Contains(text, sign[0]) {
			return sign[1]
		}
	}
	return "function"
}
