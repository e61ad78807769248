package loader_test

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

func TestEventsMatchTheKernel(t *testing.T) {
	forEachExpected(t, kernelText, func(t *testing.T, name, text string) {
		entries := loadRecording(t, name).entries
		if strings.HasPrefix(text, "# tracer: function_graph") {
			checkCallGraph(t, entries, text)
			return
		}
		pairs := pairWithKernel(t, entries, text)
		for _, p := range pairs {
			ours, theirs := p.ours, p.kernel
			if (ours.time+500)/1000*1000 != theirs.time || ours.pid != theirs.pid || ours.flags != theirs.flags || !agreesWithKernel(ours, theirs.text) {
				require.Failf(t, "the events differ", "tracefin: %+v\nkernel:   %+v", ours, theirs)
			}
		}
		checkTaskNames(t, pairs)
	})
}

func TestTimerFlagsAreTheKernelsAndNotTraceCmds(t *testing.T) {
	flagsOf := func(text string) string { return text[strings.LastIndex(text, "flags="):] }
	for _, name := range []string{"all-events", "all-events-6.12", "arch-s390x", "arch-armv7l"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kernels, traceCmds := map[string]bool{}, map[string]bool{}
			for _, p := range pairWithKernel(t, loadRecording(t, name).entries, string(readPacked(t, expectedPath(name, kernelText)))) {
				if p.ours.name == "timer_start" {
					require.Equal(t, flagsOf(p.kernel.text), flagsOf(p.ours.text))
					kernels[flagsOf(p.kernel.text)] = true
				}
			}
			for _, e := range parseReport(string(readPacked(t, expectedPath(name, traceCmdReport)))) {
				if e.name == "timer_start" {
					traceCmds[flagsOf(e.text)] = true
				}
			}
			assert.Equal(t, map[string]bool{"flags=D|P|I": true}, traceCmds)
			delete(kernels, "flags=D|P|I")
			assert.NotEmpty(t, kernels, "the kernel shows other flags")
		})
	}
}

type eventPair struct {
	ours, kernel *entry
}

// pairWithKernel returns the events in our order. The kernel's text shows no losses.
func pairWithKernel(t *testing.T, entries []entry, text string) (pairs []eventPair) {
	t.Helper()
	rest := byLane(parseKernelText(text))
	for i := range entries {
		if e := &entries[i]; e.name != lossName {
			if len(rest[e.lane]) == 0 {
				require.Failf(t, "an event too many", "%+v", e)
			}
			pairs, rest[e.lane] = append(pairs, eventPair{e, rest[e.lane][0]}), rest[e.lane][1:]
		}
	}
	require.NotEmpty(t, pairs)
	require.Empty(t, slices.Concat(slices.Collect(maps.Values(rest))...), "events are missing")
	return pairs
}

// checkTaskNames uses the two places where the kernel tells a name at a time.
// Its name column is not one: that has the task's last name on every line.
func checkTaskNames(t *testing.T, pairs []eventPair) {
	t.Helper()
	last := map[model.PID]eventPair{}
	for _, p := range pairs {
		last[p.ours.pid] = p
		if p.ours.name == "sched_switch" && p.ours.pid != model.Idle &&
			!strings.HasPrefix(p.kernel.text, "sched_switch: prev_comm="+p.ours.comm+" prev_pid=") {
			require.Failf(t, "wrong name at a switch", "%q at %q", p.ours.comm, p.kernel.text)
		}
	}
	for pid, p := range last {
		if p.kernel.comm != "<...>" {
			assert.Equal(t, p.kernel.comm, strings.TrimLeft(p.ours.comm, " "), "the last name of %d", pid)
		}
	}
}

// unknowableWords holds, by event, what marks the one word of a text that
// depends on something that the file lacks.
var unknowableWords = map[string]string{
	"hrtimer_start": "mode=", "hrtimer_init": "mode=", "mm_page_*": "page=",
	"writeback_single_inode*": "age=", "block_rq_*": ",0,", "block_io_*": ",0,",
}

// unlikeTheKernel lists the events whose texts have another form altogether.
var unlikeTheKernel = []string{"raw_data", "timerlat", "osnoise", "hwlat", "jbd2_run_stats", "jbd2_checkpoint_stats"}

func agreesWithKernel(e *entry, theirs string) bool {
	ours := strings.TrimSpace(e.text)
	theirs = strings.TrimSpace(strings.TrimPrefix(theirs, e.name+":"))
	switch {
	case ours == theirs, slices.Contains(unlikeTheKernel, e.name):
		return true
	case e.name == "kernel_stack":
		ours = "<stack trace> " + ours
	case e.name == "function":
		ours = strings.Replace(ours, "<-- ", "<-", 1)
	case strings.HasPrefix(e.name, "sys_enter_"):
		ours = "sys_" + e.name[len("sys_enter_"):] + "(" + ours + ")"
	case strings.HasPrefix(e.name, "sys_exit_"):
		ours = "sys_" + e.name[len("sys_exit_"):] + " -> " + ours
	case e.system == "synthetic":
		ours = strings.ReplaceAll(ours, ",", "")
	case e.system == "demo":
		ours, theirs = withoutProbePlace(ours), withoutProbePlace(theirs)
	}
	return slices.EqualFunc(strings.Fields(ours), slices.DeleteFunc(strings.Fields(theirs), isModule), func(a, b string) bool {
		return a == b || plainAddresses(a) == plainAddresses(b) || isUnknowable(e.name, a)
	})
}

func withoutProbePlace(text string) string {
	if strings.HasPrefix(text, "(") {
		_, text, _ = strings.Cut(text, ")")
	}
	return text
}

// isModule reports whether a word names a module that the recipes load.
func isModule(word string) bool {
	return slices.Contains([]string{"[ext4]", "[jbd2]", "[loop]", "[mbcache]", "[virtio_blk]", "[printk_demo]"}, word)
}

func isUnknowable(event, word string) bool {
	for pattern, mark := range unknowableWords {
		if matches, _ := path.Match(pattern, event); matches && strings.Contains(word, mark) {
			return true
		}
	}
	return false
}

// plainAddresses drops a symbol's size, and a number's "0x" and leading zeros.
func plainAddresses(word string) string {
	word, _, _ = strings.Cut(strings.Replace(word, "(nil)", "0", 1), "/0x")
	at := strings.LastIndexAny(word, "=([") + 1
	return word[:at] + strings.TrimLeft(strings.TrimPrefix(word[at:], "0x"), "0")
}

// checkCallGraph follows the function_graph layout, which prints a call with no
// others inside it as one line, and any other event as a comment.
func checkCallGraph(t *testing.T, entries []entry, text string) {
	t.Helper()
	rest := byLane(entries)
	for where, events := range rest {
		rest[where] = slices.DeleteFunc(events, func(e *entry) bool { return e.name == lossName })
	}
	for line := range strings.Lines(text) {
		columns := strings.SplitN(line, "|", 4)
		if len(columns) < 4 || line[0] == '#' || strings.Contains(columns[2], "=====") {
			continue
		}
		cpu, task, _ := strings.Cut(strings.TrimSpace(columns[1]), ")")
		number, _ := strconv.Atoi(cpu)
		where := lane{"top", number}
		take := func() *entry {
			if len(rest[where]) == 0 {
				require.Fail(t, "an event is missing", line)
			}
			e := rest[where][0]
			rest[where] = rest[where][1:]
			return e
		}
		e, call := take(), strings.TrimSpace(columns[3])
		agrees := strings.HasPrefix(model.Nanoseconds.Format(e.time), strings.TrimSpace(columns[0])) &&
			strings.HasSuffix(task, "-"+strconv.Itoa(int(e.pid)))
		if comment, isComment := strings.CutPrefix(call, "/* "); isComment {
			agrees = agrees && agreesWithKernel(e, strings.TrimSuffix(comment, "*/"))
		} else if closed, isExit := strings.CutPrefix(call, "} /* "); isExit {
			agrees = agrees && strings.HasPrefix(e.text, "<-- "+strings.Fields(closed)[0]+" (")
		} else {
			function, ending, _ := strings.Cut(call, "()")
			agrees = agrees && strings.HasPrefix(e.text, "--> "+function+" (") &&
				(ending != ";" || strings.HasPrefix(take().text, "<-- "+function+" ("))
		}
		if !agrees {
			require.Failf(t, "the events differ", "tracefin: %+v\nkernel:   %s", e, line)
		}
	}
	assert.Empty(t, slices.Concat(slices.Collect(maps.Values(rest))...), "events too many")
}
