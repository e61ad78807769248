package cli_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

const hog = "../../testdata/rt-hog.dat"

type wait struct {
	PID, CPU, Prio      int
	Comm                string
	Woken, Ran, Latency int64
	WakerPID            int `json:"waker_pid"`
	Holders             []struct {
		Kind, Name string
		Time       int64
	}
	Wakers []struct{ Comm, Interrupt string }
}

func waits(t *testing.T, args ...string) (all []wait) {
	t.Helper()
	for line := range strings.Lines(output(t, append([]string{"latency", "--format", "jsonl", hog}, args...)...)) {
		var w wait
		require.NoError(t, json.Unmarshal([]byte(line), &w))
		all = append(all, w)
	}
	return all
}

func TestLatencyListsTheWorstFirstAndSelects(t *testing.T) {
	all := waits(t)
	require.Greater(t, len(all), 100)
	for i, w := range all {
		require.Equal(t, w.Ran-w.Woken, w.Latency)
		require.LessOrEqual(t, w.Latency, all[max(i-1, 0)].Latency)
	}
	assert.Equal(t, all[:7], waits(t, "--top", "7"))
	one := all[2]
	from, to := model.Nanoseconds.Format(model.Time(one.Woken)), model.Nanoseconds.Format(model.Time(one.Ran))
	for flags, passes := range map[string]func(wait) bool{
		"--pid " + strconv.Itoa(one.PID): func(w wait) bool { return w.PID == one.PID },
		"--cpu 1":                        func(w wait) bool { return w.CPU == 1 },
		"--filter next_prio<50":          func(w wait) bool { return w.Prio < 50 },
		"--grep next_comm=actuator":      func(w wait) bool { return w.Comm == "actuator" },
		"--from " + from + " --to " + to: func(w wait) bool { return w.Woken >= one.Woken && w.Ran <= one.Ran },
	} {
		want := slices.DeleteFunc(slices.Clone(all), func(w wait) bool { return !passes(w) })
		require.NotEmpty(t, want, flags)
		assert.Equal(t, want, waits(t, strings.Fields(flags)...), flags)
	}
	rows, err := csv.NewReader(strings.NewReader(output(t, "latency", "--format", "csv", hog))).ReadAll()
	require.NoError(t, err)
	assert.Len(t, rows, len(all)+1)
	assert.Equal(t, fmt.Sprint(one.PID, " ", one.Comm, " ", one.CPU, one.Woken, one.Ran, one.Latency, one.WakerPID, one.Prio, " top"), strings.Join(rows[3], " "))
	assert.Contains(t, output(t, "latency", hog), fmt.Sprintf("The worst 10 of %d waits", len(all)))
}

func TestExplainNamesTheHog(t *testing.T) {
	w := waits(t, "--explain", "--top", "1", "--grep", "next_comm=actuator")[0]
	assert.Equal(t, "planted-hog", w.Holders[0].Name)
	for _, h := range w.Holders {
		w.Latency -= h.Time
	}
	assert.Zero(t, w.Latency)
	assert.Equal(t, "local_timer", w.Wakers[2].Interrupt)
	assert.Regexp(t, `\(FIFO 1\) waited .* planted-hog-\d+ held CPU 1(?s:.*)task, FIFO 90`, output(t, "latency", "--explain", "--top", "1", hog))
}

func TestLatencySaysWhatItLacks(t *testing.T) {
	got := run(t, "latency", "--format", "jsonl", empty)
	assert.Equal(t, result{0, "", got.stderr}, got)
	assert.Contains(t, got.stderr, "no stream has sched_switch")
	for _, flags := range []string{"--top -1", "--format xml", "--explain --format csv", "--plugin nonesuch"} {
		assert.Equal(t, 2, run(t, append(strings.Fields("latency "+flags), hog)...).status, flags)
	}
}

func script(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "mine.star")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestPluginsDecorateAReport(t *testing.T) {
	notes := script(t, `decorate("sched_switch", lambda e: decoration(text="to " + e.next_comm, notes=["=\x1b"]))`)
	report := func(format string) string {
		return output(t, "report", "--plugin", notes, "--plugin", "sched", "--filter", "wakeup_latency > 50000000 && next_prio < 50", "--format", format, hog)
	}
	assert.Regexp(t, `^[^\n]*sched_switch: +to actuator  \[wakeup_latency=\d+\]  \[=\\x1b\]\n$`, report("text"))
	assert.Regexp(t, `"info":"prev_comm=[^"]*","text":"to actuator","notes":\["=\\u001b"\],"derived":\{"wakeup_latency":\d+\}\}\n$`, report("jsonl"))
	assert.Regexp(t, `info,notes\n.*next_prio=\d+,to actuator  \[wakeup`, report("csv"))
}

func TestEachOfSeveralFiltersSeesDerivedFields(t *testing.T) {
	const derived, plain = "wakeup_latency > 50000000", "next_prio < 50"
	want := output(t, "report", "--plugin", "sched", "--filter", derived+" && "+plain, hog)
	require.NotEmpty(t, want)
	assert.Equal(t, want, output(t, "report", "--plugin", "sched", "--filter", derived, "--filter", plain, hog))
}

func TestAFailingPluginDoesNotCostTheOutput(t *testing.T) {
	got := run(t, "report", "--plugin", script(t, "\ndecorate('*', lambda e: 1 // 0)"), hog)
	assert.Equal(t, 1, got.status)
	assert.Contains(t, got.stderr, "mine.star:2: ")
	assert.Equal(t, output(t, "report", hog), got.stdout)
}

func TestRenderDrawsAPluginsLanes(t *testing.T) {
	lanes := script(t, `on("sched_switch", lambda e: lane("all").add(e.time, e.time + 1000000, "", style("", color="#12fe34")))`)
	picture, err := png.Decode(strings.NewReader(output(t, "render", "--plugin", lanes, "-o", "-", hog)))
	require.NoError(t, err)
	green := 0
	for i := range picture.Bounds().Dx() * picture.Bounds().Dy() {
		if r, g, b, _ := picture.At(i%picture.Bounds().Dx(), i/picture.Bounds().Dx()).RGBA(); [3]uint32{r >> 8, g >> 8, b >> 8} == [3]uint32{0x12, 0xfe, 0x34} {
			green++
		}
	}
	assert.Greater(t, green, 1000)
}
