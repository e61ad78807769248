package sched_test

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/plugintest"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/stream"
)

// line is an event as trace-cmd printed it.
type line struct {
	pid, cpu    int
	time        model.Time
	event, text string
}

var linePattern = regexp.MustCompile(`(?m)^ *\S.*?-(\d+) +\[(\d+)\] +(\d+)\.(\d{9}): (\w+): *(.*)$`)

func atoi(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func reportOf(t *testing.T, name string) (lines []line) {
	for _, m := range linePattern.FindAllStringSubmatch(testrecordings.Expected(t, name+".report"), -1) {
		lines = append(lines, line{atoi(m[1]), atoi(m[2]), model.Time(atoi(m[3]))*1e9 + model.Time(atoi(m[4])), m[5], m[6]})
	}
	require.NotEmpty(t, lines)
	return lines
}

func (l line) word(key string) string {
	_, rest, _ := strings.Cut(" "+l.text, " "+key+"=")
	word, _, _ := strings.Cut(rest, " ")
	return word
}

func (l line) number(key string) int { return atoi(l.word(key)) }

// plainWaits applies the definition to a report that has no losses.
func plainWaits(lines []line) (waits []sched.Wait) {
	woken, waking, running := map[int]sched.Wait{}, map[int]line{}, map[int]bool{}
	for _, l := range lines {
		switch pid := l.number("pid"); l.event {
		case "sched_waking":
			waking[pid] = l
		case "sched_wakeup", "sched_wakeup_new":
			by, found := waking[pid]
			if delete(waking, pid); !found {
				by = l
			}
			if _, waits := woken[pid]; !waits && !running[pid] && pid != l.pid {
				woken[pid] = sched.Wait{
					PID: model.PID(pid), Woken: l.time, Target: l.number("target_cpu"),
					Waker: plugins.Point{Time: by.time, CPU: by.cpu, PID: model.PID(by.pid)},
				}
			}
		case "sched_switch":
			prev, next := l.number("prev_pid"), l.number("next_pid")
			if w, found := woken[next]; found {
				w.Ran, w.CPU, w.Priority = l.time, l.cpu, l.number("next_prio")
				waits = append(waits, w)
			}
			running[prev], running[next] = false, true
			delete(woken, prev)
			delete(woken, next)
		}
	}
	return waits
}

// waitsOf also returns the stream as the plugin had it.
func waitsOf(t *testing.T, streams ...*stream.Stream) (waits []sched.Wait, attached plugins.Stream) {
	plugintest.Run(t, &plugins.Plugin{Name: "waits", Trusted: true, Attach: func(s plugins.Stream) error {
		if sched.Waits(s, nil, func(w sched.Wait) { waits = append(waits, w) }) {
			attached = s
		}
		return nil
	}}, streams...)
	return waits, attached
}

var recordings = []string{"rt-hog", "sched-v7-zstd", "rt", "arch-s390x", "arch-armv7l", "subbuf-16k-v7-zstd"}

func TestWaitsAreThoseOfTheReport(t *testing.T) {
	for _, name := range recordings {
		want := plainWaits(reportOf(t, name))
		got, _ := waitsOf(t, testrecordings.Open(t, name+".dat")...)
		require.Greater(t, len(want), 20, name)
		require.Equal(t, want, got, name)
	}
}

func TestStatesAreThoseOfTheReport(t *testing.T) {
	names := map[string]string{"R": "preempted", "R+": "preempted", "S": "sleeping", "I": "sleeping", "D": "blocked"}
	seen := map[string]bool{}
	for _, name := range recordings {
		type start struct {
			pid  model.PID
			time model.Time
		}
		states := map[start][]string{}
		for _, lane := range plugintest.Run(t, sched.Plugin(), testrecordings.Open(t, name+".dat")...).Lanes() {
			pid, _ := lane.Owner.Task()
			for _, span := range lane.Spans {
				states[start{pid, span.Start}] = append(states[start{pid, span.Start}], span.Style.Name)
				require.NotEqual(t, "unknown", span.Style.Name, name)
			}
		}
		for _, l := range reportOf(t, name) {
			if next := model.PID(l.number("next_pid")); l.event == "sched_switch" && next > 0 {
				require.Contains(t, states[start{next, l.time}], "running", "%s %v", name, l)
			}
			if state, prev := names[l.word("prev_state")], model.PID(l.number("prev_pid")); state != "" && prev > 0 {
				require.Contains(t, states[start{prev, l.time}], state, "%s %v", name, l)
				seen[state] = true
			}
		}
	}
	assert.Len(t, seen, 3)
}

func worstOf(waits []sched.Wait, s plugins.Source, comm string) sched.Wait {
	own := slices.DeleteFunc(slices.Clone(waits), func(w sched.Wait) bool { return s.TaskName(w.PID, w.Ran) != comm })
	return slices.MaxFunc(own, func(a, b sched.Wait) int { return cmp.Compare(a.Latency(), b.Latency()) })
}

func TestWhyLateNamesThePlantedHog(t *testing.T) {
	waits, s := waitsOf(t, testrecordings.Open(t, "rt-hog.dat")...)
	w := worstOf(waits, s, "actuator")
	why, err := sched.Explain(t.Context(), s, w)
	require.NoError(t, err)

	// Within the wait only the hog runs on its CPU, less the timer's interrupts.
	var ticks, entered model.Time
	for _, l := range reportOf(t, "rt-hog") {
		if l.cpu == w.CPU && l.event == "local_timer_entry" {
			entered = l.time
		} else if l.cpu == w.CPU && l.event == "local_timer_exit" {
			ticks += max(min(l.time, w.Ran)-max(entered, w.Woken), 0)
		}
	}
	held := map[string]model.Time{}
	for _, h := range why.Holders {
		held[h.Name] = h.Time
	}
	assert.Equal(t, "planted-hog", why.Holders[0].Name)
	assert.Equal(t, ticks, held["local_timer"])
	assert.InDelta(t, float64(w.Latency()-ticks), float64(held["planted-hog"]), 5e5, "but for the odd call from the other CPU")
	assert.Contains(t, why.Answer().Text, "planted-hog-")

	var chain []string
	for _, link := range why.Wakers {
		chain = append(chain, cmp.Or(link.Interrupt, link.Comm))
	}
	assert.Equal(t, []string{"smoother", "sensor", "local_timer"}, chain)
}

func TestHoldersAddUpToEveryWait(t *testing.T) {
	for _, name := range []string{"rt-hog.dat", "instances-v7-zstd.dat", "lost-live.dat"} {
		for _, one := range testrecordings.Open(t, name) {
			waits, s := waitsOf(t, one)
			for i := 0; i < len(waits); i += len(waits)/15 + 1 {
				why, err := sched.Explain(t.Context(), s, waits[i])
				require.NoError(t, err)
				var total model.Time
				for _, h := range why.Holders {
					total += h.Time
					require.NotEqual(t, waits[i].PID, h.PID)
				}
				require.Equal(t, waits[i].Latency(), total, "%s %v", name, waits[i])
			}
		}
	}
}

func TestTablesAndCommandsAgreeWithTheReport(t *testing.T) {
	want := plainWaits(reportOf(t, "rt-hog"))
	streams := testrecordings.Open(t, "rt-hog.dat")
	result := plugintest.Run(t, sched.Plugin(), streams...)
	slices.SortStableFunc(want, func(a, b sched.Wait) int { return cmp.Compare(b.Latency(), a.Latency()) })

	worst := result.Table(sched.WorstTable)
	require.Len(t, worst.Rows, len(want))
	_, s := waitsOf(t, streams...)
	for i, row := range worst.Rows {
		require.Equal(t, plugins.Duration(want[i].Latency()), row.Cells[0])
		if i%25 == 0 {
			opened, err := row.Open(t.Context())
			require.NoError(t, err)
			why, err := sched.Explain(t.Context(), s, want[i])
			require.NoError(t, err)
			require.Equal(t, why.Answer(), opened, "a wait that is read back from its lane is the same")
		}
	}

	byTask, under := map[model.PID][]model.Time{}, map[model.Time]int64{}
	for _, w := range slices.Backward(want) {
		byTask[w.PID] = append(byTask[w.PID], w.Latency())
		limit := model.Time(1000)
		for limit <= w.Latency() {
			limit *= 2
		}
		under[limit]++
	}
	tasks := result.Table("Wake-up latency by task")
	require.Len(t, tasks.Rows, len(byTask))
	for _, row := range tasks.Rows {
		own := byTask[row.Place.PID]
		assert.Equal(t, []plugins.Cell{plugins.Count(int64(len(own))), plugins.Duration(own[(len(own)-1)/2])}, row.Cells[1:3])
		assert.Equal(t, plugins.Duration(own[len(own)-1]), row.Cells[5])
	}
	for _, row := range result.Table("Wake-up latency histogram").Rows {
		assert.Equal(t, under[model.Time(row.Cells[1].Number)], row.Cells[2].Number)
		delete(under, model.Time(row.Cells[1].Number))
	}
	assert.Empty(t, under)

	w := want[2]
	late := result.Events("wakeup_latency == " + strconv.FormatInt(int64(w.Latency()), 10))
	require.Len(t, late, 1)
	onSwitch := plugins.Target{Point: plugins.Point{Time: w.Ran, CPU: w.CPU, PID: late[0].PID}, Event: &late[0].Event}
	onLane := plugins.Target{Point: plugins.Point{Time: w.Woken + 1, CPU: -1, PID: w.PID}}
	for _, target := range []plugins.Target{onSwitch, onLane} {
		assert.Equal(t, &plugins.Place{Start: w.Woken, End: w.Ran, CPU: w.CPU, PID: w.PID}, result.Command(sched.WhyLateCommand, target).Place)
		assert.Equal(t, &plugins.Place{Start: w.Waker.Time, End: w.Waker.Time, CPU: w.Waker.CPU, PID: w.Waker.PID}, result.Command(sched.WakerCommand, target).Place)
	}
	assert.Contains(t, result.Lane("state", plugins.OfTask(w.PID)).Arrows, plugintest.Arrow{From: w.Waker, To: w.Ran})
	assert.Contains(t, result.Command(sched.WhyLateCommand, plugins.Target{}).Text, "No task is there")
}
