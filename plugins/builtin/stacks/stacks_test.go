package stacks_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/builtin/stacks"
	"github.com/tracefin/tracefin/plugins/internal/testtext"
	"github.com/tracefin/tracefin/plugins/plugintest"
)

type moment struct {
	time model.Time
	cpu  int
}

func notesOf(result *plugintest.Result) (notes map[moment][]string, folded int) {
	notes = map[moment][]string{}
	for _, e := range result.Events("") {
		if len(e.Decoration.Notes) > 0 {
			notes[moment{e.Time, e.CPU}] = e.Decoration.Notes
		}
		if e.Folded {
			folded++
		}
	}
	return notes, folded
}

func TestStacksFollowTheReport(t *testing.T) {
	frame := regexp.MustCompile(`=> (\S+)`)
	// trace-cmd prints only eight frames of the kernel's stacks.
	inKernel := map[int][]string{}
	for _, m := range regexp.MustCompile(`\[(\d+)\].*<stack trace>((?:\n => .*)+)`).FindAllStringSubmatch(testrecordings.Expected(t, "stacks.kernel"), -1) {
		cpu := int(testtext.Int(t, m[1]))
		inKernel[cpu] = append(inKernel[cpu], m[2])
	}
	for _, name := range []string{"stacks", "user-stacks"} {
		// Each event has a stack, so they pair like brackets where an interrupt came between.
		want, count, waiting := map[moment][]string{}, 0, map[int][]moment{}
		for _, l := range testtext.Report(t, name) {
			title, isStack := map[string]string{"kernel_stack": "stack: ", "user_stack": "user stack: "}[l.Name]
			if !isStack {
				waiting[l.CPU] = append(waiting[l.CPU], moment{l.Time, l.CPU})
				continue
			}
			if l.Name == "kernel_stack" {
				l.Text, inKernel[l.CPU] = inKernel[l.CPU][0], inKernel[l.CPU][1:]
			}
			var frames []string
			for _, m := range frame.FindAllStringSubmatch(l.Text, -1) {
				if m[1] != "0x0" {
					frames = append(frames, m[1])
				}
			}
			last := len(waiting[l.CPU]) - 1
			if count++; len(frames) > 0 {
				want[waiting[l.CPU][last]] = []string{title + strings.Join(frames, " < ")}
			}
			waiting[l.CPU] = waiting[l.CPU][:last]
		}
		require.Greater(t, len(want), 20)
		notes, folded := notesOf(testtext.Run(t, stacks.Plugin(), name))
		testtext.RequireSame(t, want, notes)
		require.Equal(t, count, folded, name)
	}
}

func TestAStackGoesOnlyToItsOwnEvent(t *testing.T) {
	result := testtext.RunLines(t, stacks.Plugin(), "1 0 5 e first", "1 0 5 e second", "1 0 5 kernel_stack => a", "2 0 5 user_stack => b",
		"3 0 5 e third", "9 0 0 lost", "9 0 5 kernel_stack => c", "10 0 5 e fourth", "11 0 5 kernel_stack => a")
	var notes [][]string
	for _, e := range result.Events("event == e") {
		notes = append(notes, e.Decoration.Notes)
	}
	require.Equal(t, [][]string{nil, {"stack: a", "user stack: b"}, nil, {"stack: a"}}, notes)
}

func TestStacksOfNoEventStayInTheList(t *testing.T) {
	notes, folded := notesOf(testtext.RunLines(t, stacks.Plugin(), "1 0 5 kernel_stack => a", "2 0 5 kernel_stack => b"))
	require.Empty(t, notes)
	require.Zero(t, folded)
}

func TestEachSampleIsInItsTasksLane(t *testing.T) {
	result := plugintest.Run(t, stacks.Plugin(), testrecordings.Open(t, "symbols/waits.script.zst")...)
	want, got := map[plugins.Owner][]model.Time{}, map[plugins.Owner][]model.Time{}
	for _, e := range result.Events(`event == "cpu-clock" && common_pid > 0`) {
		require.Len(t, e.Decoration.Notes, 1)
		want[plugins.OfTask(e.PID)] = append(want[plugins.OfTask(e.PID)], e.Time)
	}
	for owner, spans := range testtext.Spans(result) {
		for _, span := range spans {
			got[owner] = append(got[owner], span.Start)
		}
	}
	require.Greater(t, len(want), 3)
	require.Equal(t, want, got)
}
