package loader_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryRecordingHasExpectedOutput(t *testing.T) {
	var used []string
	for _, name := range recordings(t) {
		assert.NotEqual(t, hasExpected(name, traceCmdReport), hasExpected(name, latencyText),
			"%s needs either a report or a latency text", name)
		used = append(used, expectedPath(name, traceCmdReport), expectedPath(name, kernelText), expectedPath(name, latencyText))
	}
	present, err := filepath.Glob(filepath.Join(testdata, "expected", "*"))
	require.NoError(t, err)
	assert.Subset(t, used, present, "expected output with no recording")
}

func TestEventsMatchTraceCmd(t *testing.T) {
	forEachExpected(t, traceCmdReport, func(t *testing.T, name, report string) {
		ours, theirs := byLane(loadRecording(t, name).entries), byLane(parseReport(report))
		require.ElementsMatch(t, slices.Collect(maps.Keys(theirs)), slices.Collect(maps.Keys(ours)))
		for lane, wanted := range theirs {
			require.Equal(t, len(wanted), len(ours[lane]), "%v", lane) //nolint:testifylint // Len would print every event.
			for i, want := range wanted {
				got := ours[lane][i]
				if got.time != want.time || got.pid != want.pid || got.name != want.name || !agreesWithTraceCmd(got, want.text) {
					require.Failf(t, "the events differ", "tracefin:  %+v\ntrace-cmd: %+v", got, want)
				}
			}
		}
	})
}

func TestEventsAreMergedByTime(t *testing.T) {
	forEachExpected(t, traceCmdReport, func(t *testing.T, name, _ string) {
		assert.True(t, slices.IsSortedFunc(loadRecording(t, name).entries, func(a, b entry) int { return int(a.time - b.time) }))
	})
}

// demoProbe is the kprobe, with an array argument, that testdata/record/events.sh makes.
const demoProbe = "open"

// traceCmdFaults holds, by event, how a text may differ from trace-cmd's.
// [TestEventsMatchTheKernel] shows which of the two is right.
var traceCmdFaults = map[string]func(ours, theirs string) bool{
	"timer_start": func(ours, theirs string) bool { return sameBefore(" flags=", ours, theirs) },
	demoProbe: func(ours, theirs string) bool {
		return sameBefore(" how={", ours, theirs) && sameAfter("}", ours, theirs)
	},
	"sys_exit": negatedIn32Bits,
	"bprint": func(ours, theirs string) bool {
		return gaveUp(ours, theirs) || sameBefore(" padded ", ours, theirs)
	},
	"ma_read":  gaveUp,
	"ma_write": gaveUp,
	"kernel_stack": func(ours, theirs string) bool {
		a, b := stackFrames(ours), stackFrames(theirs)
		shared := min(len(a), len(b))
		return shared > 0 && slices.Equal(a[:shared], b[:shared])
	},
	"user_stack": func(ours, theirs string) bool {
		const printed = 8
		return slices.Equal(append(stackFrames(ours), slices.Repeat([]string{"0x0"}, printed)...)[:printed], stackFrames(theirs))
	},
}

func agreesWithTraceCmd(got *entry, theirs string) bool {
	ours := strings.TrimSpace(got.text)
	if ours == theirs {
		return true
	}
	if raw, found := strings.CutPrefix(theirs, failedToParse); found && sameRawFields(ours, raw) {
		return true
	}
	fault := traceCmdFaults[got.name]
	return fault != nil && fault(ours, theirs)
}

const failedToParse = "[FAILED TO PARSE]"

func gaveUp(_, theirs string) bool { return strings.HasPrefix(theirs, failedToParse) }

// sameRawFields compares two lists of name=number, each number in any base.
func sameRawFields(ours, theirs string) bool {
	return slices.EqualFunc(strings.Fields(ours), strings.Fields(theirs), func(a, b string) bool {
		nameA, valueA, _ := strings.Cut(a, "=")
		nameB, valueB, _ := strings.Cut(b, "=")
		numberA, errA := strconv.ParseUint(valueA, 0, 64)
		numberB, errB := strconv.ParseUint(valueB, 0, 64)
		return a == b || nameA == nameB && errA == nil && errB == nil && numberA == numberB
	})
}

func negatedIn32Bits(ours, theirs string) bool {
	call, result, _ := strings.Cut(ours, " = ")
	n, err := strconv.ParseInt(result, 10, 32)
	return err == nil && theirs == fmt.Sprintf("%s = %d", call, uint32(n))
}

func sameBefore(mark, a, b string) bool {
	a, _, inA := strings.Cut(a, mark)
	b, _, inB := strings.Cut(b, mark)
	return inA && inB && a == b
}

func sameAfter(mark, a, b string) bool {
	_, a, inA := strings.Cut(a, mark)
	_, b, inB := strings.Cut(b, mark)
	return inA && inB && a == b
}

func stackFrames(text string) (frames []string) {
	for _, frame := range strings.Split(text, "=>")[1:] {
		frames = append(frames, strings.TrimSpace(frame))
	}
	return frames
}

func TestDifferencesAreDocumented(t *testing.T) {
	page, err := os.ReadFile("../docs/event-text.md")
	require.NoError(t, err)
	_, rest, _ := strings.Cut(string(page), "## Differences from trace-cmd")
	fromTraceCmd, fromKernel, _ := strings.Cut(rest, "## Differences from the kernel")
	for name := range traceCmdFaults {
		if name != demoProbe {
			assert.Contains(t, fromTraceCmd, "`"+name+"`")
		}
	}
	for _, pattern := range slices.Concat(slices.Collect(maps.Keys(unknowableWords)), unlikeTheKernel) {
		assert.Contains(t, fromKernel, "`"+pattern+"`")
	}
}

func TestFileVersionsHoldTheSame(t *testing.T) {
	for original, copies := range map[string][]string{
		"sched-v7-zstd": {"sched-v6", "sched-v7"},
		"instances-v6":  {"instances-v6-converted-zstd"},
		"latency-v6":    {"latency-v6-converted-zstd"},
	} {
		for _, name := range copies {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				want, got := loadRecording(t, original).entries, loadRecording(t, name).entries
				require.NotEmpty(t, want)
				assert.True(t, slices.Equal(want, got))
			})
		}
	}
}
