package cli_test

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTextHasTraceCmdsLayout(t *testing.T) {
	// trace-cmd knows one name a task, or none, so only the width of names is compared.
	withoutName := func(line string) string {
		if m := eventLine.FindStringSubmatchIndex(line); m != nil && !strings.Contains(line, "<idle>-0") {
			const nameWidth = 16
			return line[:m[4]-1-nameWidth] + line[m[4]:]
		}
		return line
	}
	for _, trace := range []string{instances, counter, lossy} {
		want, got := strings.Split(traceCmdReport(t, trace), "\n"), strings.Split(output(t, "report", "-t", trace), "\n")
		require.Len(t, got, len(want), trace)
		for i := range want {
			if want[i] != got[i] {
				require.Equal(t, withoutName(want[i]), withoutName(got[i]), trace)
			}
		}
	}
}

func TestJSONLAndCSV(t *testing.T) {
	want, jsonl := expectedEvents(t, mono), output(t, "report", "--format", "jsonl", mono)
	require.Equal(t, want, decodeLines[event](t, jsonl))
	table, err := csv.NewReader(strings.NewReader(output(t, "report", "--format", "csv", mono))).ReadAll()
	require.NoError(t, err)
	require.Len(t, table, len(want)+1)
	assert.Equal(t, []string{"ts", "stream", "cpu", "pid", "comm", "system", "event", "flags", "info"}, table[0])
	for i, row := range decodeLines[map[string]any](t, jsonl) {
		require.Equal(t, []string{"comm", "cpu", "event", "fields", "flags", "info", "pid", "stream", "system", "ts"}, slices.Sorted(maps.Keys(row)))
		e := want[i]
		require.Equal(t, fmt.Sprintln(e.TS, "top", e.CPU, e.PID, row["comm"], "sched", e.Event, row["flags"], e.Info), strings.Join(table[i+1], " ")+"\n")
		if fields, _ := row["fields"].(map[string]any); e.Event == "sched_switch" {
			require.EqualValues(t, e.PID, fields["prev_pid"])
			require.Equal(t, row["comm"] == "<idle>", fields["prev_comm"] != row["comm"])
		}
	}
}

func TestRawFields(t *testing.T) {
	for line := range strings.SplitSeq(strings.TrimSpace(output(t, "report", "-R", "--event", "sched_switch", mono)), "\n") {
		require.Regexp(t, `\.\d{6}: sched_switch: +prev_comm=.* prev_state=\d+ next_comm=`, line)
	}
}

func seconds(ns int64) string { return fmt.Sprintf("%d.%09d", ns/1e9, ns%1e9) }

func TestSelectFlags(t *testing.T) {
	all := expectedEvents(t, mono)
	from, to := all[100].TS, all[300].TS
	busy := all[slices.IndexFunc(all, func(e event) bool { return e.Event == "sched_process_fork" })].PID
	for _, c := range []struct {
		flags []string
		picks func(event) bool
	}{
		{[]string{"--from", seconds(from), "--to", seconds(to)}, func(e event) bool { return e.TS >= from && e.TS <= to }},
		{[]string{"--from", seconds(from + 1)}, func(e event) bool { return e.TS > from }},
		{[]string{"--to", seconds(to - 1)}, func(e event) bool { return e.TS < to }},
		{[]string{"--cpu", "0,2-3"}, func(e event) bool { return e.CPU != 1 }},
		{[]string{"--pid", "0", "--pid", strconv.Itoa(busy)}, func(e event) bool { return e.PID == 0 || e.PID == busy }},
		{[]string{"--event", "sched:*wak*,sched_switch"}, func(e event) bool { return strings.Contains(e.Event, "wak") || e.Event == "sched_switch" }},
		{[]string{"--grep", "state=S"}, func(e event) bool { return strings.Contains(e.Info, "state=S") }},
		{[]string{"--filter", "next_pid == 0", "--filter", "cpu != 1"}, func(e event) bool { return strings.Contains(e.Info, "next_pid=0 ") && e.CPU != 1 }},
		{[]string{"--filter", `common_comm == "<idle>"`, "--cpu", "2"}, func(e event) bool { return e.PID == 0 && e.CPU == 2 }},
	} {
		want := slices.DeleteFunc(slices.Clone(all), func(e event) bool { return !c.picks(e) })
		require.NotEmpty(t, want, c.flags)
		require.Equal(t, want, decodeLines[event](t, output(t, append([]string{"report", "--format", "jsonl", mono}, c.flags...)...)), c.flags)
		assert.Equal(t, fmt.Sprintln(len(want)), output(t, append([]string{"report", "--count", mono}, c.flags...)...), c.flags)
	}
}

func TestAPastedTimeIncludesItsEvent(t *testing.T) {
	all := output(t, "report", mono)
	for _, m := range regexp.MustCompile(`\] +([\d.]+): `).FindAllStringSubmatch(all, 20) {
		assert.Equal(t, fmt.Sprintln(strings.Count(all, " "+m[1]+": ")), output(t, "report", "--count", "--from", m[1], "--to", m[1], mono))
	}
}

func TestStreamFlag(t *testing.T) {
	want := slices.DeleteFunc(expectedEvents(t, instances), func(e event) bool { return e.Stream != "irqs" })
	assert.Equal(t, want, decodeLines[event](t, output(t, "report", "--format", "jsonl", "--stream", "irqs", instances)))
}

func TestLikelySlipsAreWarnedOf(t *testing.T) {
	assert.Equal(t, result{0, "0\n", "tracefin: no event type matches \"swich\"\n"}, run(t, "report", "--count", "--event", "swich", mono))
	assert.Equal(t, result{0, "0\n", "tracefin: no event has a field \"pdi\"\n"}, run(t, "report", "--count", "--filter", "pdi == 1", mono))
}

func TestSeveralFilesAreMergedByTime(t *testing.T) {
	const global = "../../testdata/clock-global.dat"
	var want []event
	for _, trace := range []string{mono, global} {
		for _, e := range expectedEvents(t, trace) {
			e.Stream = trace + ":top"
			want = append(want, e)
		}
	}
	slices.SortStableFunc(want, func(a, b event) int { return cmp.Compare(a.TS, b.TS) })
	got := run(t, "report", "--format", "jsonl", "--stream", "top", mono, global)
	assert.Zero(t, got.status)
	assert.Contains(t, got.stderr, "different clocks (mono, global)")
	require.Equal(t, want, decodeLines[event](t, got.stdout))
	assert.Equal(t, fmt.Sprintln(len(expectedEvents(t, global))), output(t, "report", "--count", "--stream", global+":top", mono, global))
}
