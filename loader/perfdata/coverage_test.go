package perfdata

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtar"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

func TestWhatARecordingLacks(t *testing.T) {
	root, calls := testtar.Unpack(t, "../../testdata/symbols/coverage.tar.zst"), []string{"raw_syscalls:sys_enter"}
	for name, want := range map[string]stream.Omissions{
		"cmd":    {ByTask: true},
		"cpu1":   {Gaps: []model.Gap{{CPU: 0, Span: model.AllTime(), Reason: model.GapLeftOut}}},
		"filter": {Filtered: []string{"sched:sched_waking"}},
		"c10":    {ByTask: true},
		"c10np":  {ByTask: true, Filtered: calls},
		"freq":   {ByTask: true, Filtered: calls},
	} {
		l := loadFile(t, root, name+".data")
		assert.Equal(t, fmt.Sprint(want), fmt.Sprint(l.stream.Omits), name)
		if strings.HasPrefix(name, "c10") {
			assert.Equal(t, want.Filtered == nil, len(l.rows) > 1000, "the command makes over 1,000 calls")
		}
		// An older perf lists neither the threads nor the counters' CPUs.
		l.coverage.cpus = nil
		assert.Equal(t, want.Gaps, l.leftOutCPUs(), name)
	}
	for _, name := range []string{"sched", "mixed", "pipe", "threads", "s390x", "switches"} {
		assert.Equal(t, fmt.Sprint(stream.Omissions{}), fmt.Sprint(loadRecording(t, name).stream.Omits), name)
	}

	l := loadFile(t, root, "throttle.data")
	require.Greater(t, len(l.stream.Omits.Gaps), 5)
	for _, gap := range l.stream.Omits.Gaps {
		// The sample that trips the throttle is still written.
		within := model.Span{First: gap.Span.First + 200_000, Last: gap.Span.Last}
		assert.False(t, slices.ContainsFunc(l.rows, func(r stream.Row) bool { return within.Contains(r.Time) }))
		assert.LessOrEqual(t, gap.Span.Last-gap.Span.First, model.Time(10_000_000))
	}
}

func TestARingThatOverwritesStartsWithAGap(t *testing.T) {
	l := loadRecording(t, "overwrite")
	require.Len(t, l.stream.Omits.Gaps, len(l.stream.CPUs))
	for _, gap := range l.stream.Omits.Gaps {
		first := l.rows[slices.IndexFunc(l.rows, func(r stream.Row) bool { return r.CPU == gap.CPU })]
		assert.Equal(t, model.Gap{CPU: first.CPU, Span: model.Span{First: model.MinTime, Last: first.Time}, Reason: model.GapWrapped}, gap)
	}
}

func TestALossThatWasNeverReportedEndsTheLanes(t *testing.T) {
	l := loadBytes(t, clockFile(madeSample(5, 0, 1, modeUser, 1), made(recordLostSamples, 0, words(9), trailer(0, 0, 0))))
	assert.Equal(t, []model.Gap{{CPU: 1, Span: model.Span{First: 5, Last: model.MaxTime}, Reason: model.GapLost}}, l.stream.Omits.Gaps)
}

func TestAnOldPerfListsEveryProcessOfAWholeMachine(t *testing.T) {
	sample := madeSample(5, 7, 0, modeUser, 1)
	assert.True(t, loadBytes(t, clockFile(madeComm(0, 7, "a"), sample)).stream.Omits.ByTask)
	assert.True(t, loadBytes(t, clockFile(madeComm(0, 1, "init"), sample)).stream.Omits.ByTask)
	assert.False(t, loadBytes(t, clockFile(madeComm(0, 1, "init"), madeComm(0, 7, "a"), sample)).stream.Omits.ByTask)
}

func TestFiltersOnTheCommandLine(t *testing.T) {
	for line, want := range map[string][]bool{
		"-e sched:sched_switch -e irq:* --filter irq==5":    {false, true},
		"-ae sched:sched_s*/period=1/,irq:x --exclude-perf": {true, false},
		"--event={irq:softirq_entry:k,sched:x} --filter=a":  {false, true},
		"-esched:sched_switch -- make --filter x -G":        {false, false},
		"--filter x": {true, true},
	} {
		o, a := parseOptions(strings.Fields(line)), &attr{kind: kindTracepoint}
		assert.Equal(t, want, []bool{
			o.filters(a, &model.EventType{System: "sched", Name: "sched_switch"}), o.filters(a, &model.EventType{System: "irq", Name: "softirq_entry"}),
		}, line)
		assert.False(t, o.byCgroup)
	}
	assert.True(t, parseOptions([]string{"-aG", "web"}).byCgroup)
}

// These files are synthetic: the first is laid out as by perf 6.0, and the second as by perf 6.16.
func TestOffCPUSamples(t *testing.T) {
	const total = 1<<64 - 1<<32
	describe := func(l loaded) (lines []string) {
		require.Empty(t, l.allDamage())
		for _, r := range l.rows {
			frame := r.AppendStack(nil)[0]
			lines = append(lines, fmt.Sprintf("%d cpu%d pid%d %s total=%s %s+%x", r.Time, r.CPU, r.PID, r.Field("period"), r.Field("total"), frame.Module, frame.Offset))
		}
		return lines
	}
	program := madeMapping(1, 7, modeUser, 0x1000, 0x1000, 0, "/a")
	assert.Equal(t, []string{"10 cpu0 pid7 1000 total= /a+1", "20 cpu-1 pid7 1000 total= /a+2", "20 cpu0 pid7 1000 total= /a+3"},
		describe(loadBytes(t, clockFile(program,
			madeSample(10, 7, 0, modeUser, 0x1001), madeSample(total, 7, 0, modeUser, 0x1002), madeSample(20, 7, 0, modeUser, 0x1003)))))

	sample := func(time, task, period uint64) []byte {
		raw := append(words(task, period, 2, userContext, 0x1005, 0), 0, 0, 0, 0)
		return made(recordSample, modeUser, words(0), trailer(time, 99, 1), binary.LittleEndian.AppendUint32(nil, uint32(len(raw))), raw)
	}
	assert.Equal(t, []string{"30 cpu-1 pid8 500 total=0 /a+5", "40 cpu-1 pid8 600 total=0 /a+5", "40 cpu-1 pid8 70 total=1 /a+5"},
		describe(loadBytes(t, piped(madeAttr(kindSoftware, 10, usualSample|sampleRaw, 0, 5), made(recordEventUpdate, 0, words(2, 5), padded(offCPUName)),
			program, made(recordComm, 0, words(pair(7, 8)), padded("thread"), trailer(1, 7, 0)),
			sample(30, pair(8, 7), 500), sample(40, pair(7, 8), 600), sample(total, pair(7, 8), 70)))))
}

func TestACommandLineAsHiperfWritesItIsNoDamage(t *testing.T) {
	data := readPacked(t, "task.data")
	at := bytes.LastIndex(data, []byte("/usr/local/bin/perf\x00")) - 8
	copy(data[at:], append([]byte{64, 0, 0, 0}, "hiperf record -d 1\x00"...))
	l := loadBytes(t, data)
	assert.Empty(t, l.allDamage())
	assert.Len(t, l.rows, len(loadRecording(t, "task").rows))
	assert.Contains(t, l.stream.Details, stream.Detail{Name: "command", Value: "hiperf record -d 1"})
}

func TestDamageIsAGapOnEveryCPU(t *testing.T) {
	sample := func(time uint64, cpu int) []byte { return madeSample(time, 0, cpu, modeUser, 1) }
	run := func(from uint64, cpu int) (records []byte) {
		for time := from; time < from+10; time++ {
			records = append(records, sample(time, cpu)...)
		}
		return records
	}
	l := loadBytes(t, clockFile(sample(5, 3), sample(7, 2), run(10, 0), make([]byte, 80), run(30, 1), sample(50, 0), sample(60, 2)))
	gap := func(cpu int, from, to model.Time, reason model.GapReason) model.Gap {
		return model.Gap{CPU: cpu, Span: model.Span{First: from, Last: to}, Reason: reason}
	}
	assert.Equal(t, []model.Gap{
		gap(1, model.MinTime, 30, model.GapDamage), gap(0, 19, 50, model.GapDamage), gap(2, 7, 60, model.GapDamage), gap(3, 5, model.MaxTime, model.GapCutShort),
	}, l.stream.Omits.Gaps)

	data := readPacked(t, "sched.data")
	l = loadBytes(t, data[:len(data)/2])
	assert.Len(t, l.stream.Omits.Gaps, len(l.stream.CPUs), "a file that is cut short")
}
