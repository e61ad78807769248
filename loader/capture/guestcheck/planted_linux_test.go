package guestcheck

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func withPlantedFaults(t *testing.T) {
	inGuest(t)
	if _, err := os.Stat("/dev/planted"); err != nil {
		t.Skip("needs the guest that has the planted faults")
	}
	t.Setenv("RECORDED", "1")
}

// setFor changes a kernel's setting until the test ends.
func setFor(t *testing.T, path, value string) {
	was, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, []byte(value), 0))
	t.Cleanup(func() { assert.NoError(t, os.WriteFile(path, was, 0)) })
}

func firstOf[T finding | answer](t *testing.T, lines string) (first T) {
	require.NoError(t, json.NewDecoder(strings.NewReader(lines)).Decode(&first), lines)
	return first
}

type finding struct {
	Kind, Summary, Comm string
	From, To, PID       int64
}

type answer struct {
	Summary string
	Missing []string
	Causes  []struct {
		Kind, Name string
		Time       float64
	}
}

func TestPlantedFaultsAreExplainedFromAPlainRecording(t *testing.T) {
	withPlantedFaults(t)
	for _, scenario := range strings.Fields(`chain-pipe chain-tcp inversion missed-period slow-wakeup slow-slice futex kernel-lock disk
		work-slow work-behind long-irq long-softirq irqs-off idle-cpu idle-cpu-pinned cgroup-throttled rt-throttled`) {
		t.Run(scenario, func(t *testing.T) {
			switch scenario {
			case "idle-cpu", "idle-cpu-pinned":
				setFor(t, "/cpuset/cpuset.sched_load_balance", "0")
			case "cgroup-throttled":
				setFor(t, "/cgroup/limited/cpu.max", "25000 50000")
			case "rt-throttled":
				setFor(t, "/proc/sys/kernel/sched_rt_runtime_us", "50000")
				setFor(t, "/proc/sys/kernel/sched_rt_period_us", "80000")
				time.Sleep(3 * time.Second) // The period that is under way has the old length.
			}
			r, status := record(t, "-o", "/out/"+scenario+".dat", "--", "planted", scenario)
			require.Zero(t, status, r.output())
			truth := strings.Split(strings.Split(r.output(), "\n")[0], "\t")
			require.Len(t, truth, 7, r.output())
			kind, victim, culprit, question, causeKind, causeName := truth[0], truth[1], truth[2], strings.Fields(truth[3]), truth[4], truth[5]

			all := output(t, "tracefin", "findings", "--no-cache", "--format", "jsonl", r.file)
			first := firstOf[finding](t, all)
			assert.Equal(t, []string{kind, victim}, []string{first.Kind, first.Comm}, all)
			assert.Contains(t, first.Summary, strings.TrimPrefix(culprit, "-"))
			if question[0] != "--slice" {
				// The program's times are of another clock.
				seconds := func(ns int64) string { return fmt.Sprintf("%d.%09d", ns/1e9, ns%1e9) }
				question = []string{"--pid", fmt.Sprint(first.PID), "--from", seconds(first.From), "--to", seconds(first.To)}
			}
			got := firstOf[answer](t, output(t, "tracefin", slices.Concat([]string{"why", "--no-cache", "--format", "json"}, question, []string{r.file})...))
			var explained float64
			for _, cause := range got.Causes {
				if cause.Kind == causeKind && strings.Contains(cause.Name, causeName) {
					explained += cause.Time
				}
			}
			assert.InEpsilon(t, number(truth[6]), explained, 0.1, got.Summary)
			assert.Empty(t, got.Missing)
		})
	}
}

func TestPlantedRareFaultIsCaughtByASnapshot(t *testing.T) {
	withPlantedFaults(t)
	// The fault comes after two minutes. The guest skips the time that it is idle.
	const script = `for i in $(seq 12); do planted inversion twin; sleep 10; done; planted inversion; sleep 20; planted inversion twin`
	r := newRun(t, "tracefin", "-o", "/out/rare.dat", "--mode", "flight", "--snapshot-slice", "10ms", "--", "sh", "-c", script)
	require.NoError(t, r.Run(), r.output())
	assert.Regexp(t, `(?s)snapshot 1: the slice "request".*the findings of snapshot 1, from [^\n]*\n[^\n]*1\. priority-inversion: [^\n]*backup.*none\t.*, 1 snapshot\n`, r.output())
	assert.Regexp(t, `priority-inversion: control-.*backup`, output(t, "tracefin", "findings", "--no-cache", "--top", "0", r.file))
}
