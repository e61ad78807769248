package loader_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// What a cut remembers that it lacks.

func faultFixture(t *testing.T, name string) []byte {
	return readPacked(t, filepath.Join("tracedat", "testdata", name+".zst"))
}

// withBlankPage is a recording of cyclictest in which one page was never written.
func withBlankPage(t *testing.T) cutSource {
	data := faultFixture(t, "sched.dat")
	clear(data[258048:][:4096])
	return openToCut(t, writtenInput(t, data))
}

func gapsOf(view *stream.View) (gaps []model.Gap) {
	for _, gap := range view.Gaps() {
		gaps = append(gaps, gap.Gap)
	}
	return gaps
}

func spanOf(first, last model.Time) *model.Span { return &model.Span{First: first, Last: last} }

func (s cutSource) cutBy(t *testing.T, selection model.Selection) cutSource {
	t.Helper()
	return s.reopened(t, s.whole.Select(selection))
}

func (s cutSource) omits() stream.Omissions { return s.Streams()[0].Omits }

func TestDamageIsStillAGapInAnExportAndInItsCuts(t *testing.T) {
	source := withBlankPage(t)
	want := gapsOf(source.whole)
	require.Len(t, want, 1)
	require.Equal(t, model.GapDamage, want[0].Reason)

	whole := source.reopened(t, source.whole)
	assert.Equal(t, want, gapsOf(whole.whole))
	assert.Equal(t, want, gapsOf(whole.reopened(t, whole.whole).whole), "a copy of it")
	around := whole.cutBy(t, model.Selection{Span: spanOf(want[0].Span.Last-1e8, want[0].Span.Last+1e8)})
	assert.Equal(t, want, gapsOf(around.whole))
	assert.Equal(t, want, gapsOf(around.cutBy(t, model.Selection{Events: []string{"sched_switch"}}).whole), "a cut of a cut")
	assert.Empty(t, gapsOf(around.cutBy(t, model.Selection{Span: spanOf(want[0].Span.Last+1, model.MaxTime)}).whole))
}

func TestALossIsOneGapWhetherOrNotItsRowIsKept(t *testing.T) {
	source := openToCut(t, recordingPath(t, "lost-live"))
	want := gapsOf(source.whole)
	require.NotEmpty(t, want)
	for _, gap := range want {
		require.Equal(t, model.GapLost, gap.Reason, "a loss that a page marks is no wrapped buffer")
	}
	var all []string
	for _, eventType := range source.Streams()[0].Types {
		all = append(all, eventType.FullName())
	}
	last := source.whole.Extent().Last
	assert.Equal(t, want, gapsOf(source.cutBy(t, model.Selection{Span: spanOf(model.MinTime, last-1)}).whole))
	assert.ElementsMatch(t, want, gapsOf(source.cutBy(t, model.Selection{Span: spanOf(model.MinTime, last-1), Events: all}).whole))
}

func TestEventsFromBehindAClockStepStayInDoubt(t *testing.T) {
	source := openToCut(t, writtenInput(t, faultFixture(t, "clock-step.dat")))
	steps := gapsOf(source.whole)
	require.NotEmpty(t, steps)
	var stepped []model.Time
	latest := model.MinTime
	require.NoError(t, source.whole.Select(model.Selection{CPUs: []int{steps[0].CPU}}).Visit(t.Context(), func(*stream.Stream, *model.EventType) stream.Visitor {
		return func(row *stream.Row) {
			if latest = max(latest, row.Recorded().Time); row.Recorded().Time < latest {
				stepped = append(stepped, row.Recorded().Time)
			}
		}
	}, nil))
	require.NotEmpty(t, stepped)
	for _, at := range []model.Time{stepped[0], stepped[len(stepped)-1]} {
		gaps := gapsOf(source.cutBy(t, model.Selection{Span: spanOf(at-1e6, at)}).whole)
		assert.True(t, slices.ContainsFunc(gaps, func(gap model.Gap) bool {
			return gap.CPU == steps[0].CPU && gap.Reason == model.GapClockStep && gap.Span.Contains(at)
		}), "%v in %v", at, gaps)
	}
}

func TestACutKnowsWhatWasNotSelected(t *testing.T) {
	source := openToCut(t, writtenInput(t, faultFixture(t, "sched.dat")))
	assert.Zero(t, source.cutBy(t, model.Selection{Span: source.middle()}).omits(), "a stretch of time lacks nothing")

	oneCPU := source.cutBy(t, model.Selection{CPUs: []int{1}})
	for _, cut := range []cutSource{oneCPU, oneCPU.cutBy(t, model.Selection{Span: oneCPU.middle()})} {
		assert.Contains(t, cut.omits().Gaps, model.Gap{CPU: 0, Span: model.AllTime(), Reason: model.GapLeftOut})
		assert.False(t, slices.ContainsFunc(cut.omits().Gaps, func(gap model.Gap) bool { return gap.CPU == 1 }))
		assert.Empty(t, cut.omits().Filtered)
	}

	switches := source.cutBy(t, model.Selection{Events: []string{"sched_switch"}})
	assert.Contains(t, switches.omits().Filtered, "sched:sched_wakeup")
	assert.NotContains(t, switches.omits().Filtered, "sched:sched_switch")
	urgent, err := model.ParseFilter("next_prio < 100")
	require.NoError(t, err)
	assert.Subset(t, switches.cutBy(t, model.Selection{Filter: urgent}).omits().Filtered, []string{"sched:sched_switch", "sched:sched_wakeup"})

	oneTask := source.cutBy(t, model.Selection{PIDs: []model.PID{361}})
	for _, cut := range []cutSource{oneTask, oneTask.cutBy(t, model.Selection{Span: oneTask.middle()})} {
		assert.True(t, cut.omits().ByTask)
		assert.Empty(t, cut.omits().Tasks, "its wakeups are other tasks' events")
	}
}

func TestTheStatisticsTellOfAWrappedBufferAndAMissingCPU(t *testing.T) {
	reasons := func(data []byte) map[int]model.GapReason {
		found := map[int]model.GapReason{}
		for _, gap := range gapsOf(openToCut(t, writtenInput(t, data)).whole) {
			found[gap.CPU] = gap.Reason
		}
		return found
	}
	data := readRecording(t, "sched-v6")
	assert.Empty(t, reasons(data))
	assert.Equal(t, map[int]model.GapReason{0: model.GapWrapped}, reasons(bytes.Replace(data, []byte("\noverrun: 0"), []byte("\noverrun: 7"), 1)))
	assert.Equal(t, map[int]model.GapReason{0: model.GapLost}, reasons(bytes.Replace(data, []byte("dropped events: 0"), []byte("dropped events: 7"), 1)))

	unlisted := slices.Clone(data)
	clear(unlisted[bytes.Index(data, []byte("flyrecord\x00"))+10+3*16+8:][:8])
	assert.Equal(t, map[int]model.GapReason{3: model.GapLeftOut}, reasons(unlisted[:layoutOf(t, data).firstOf(3)]))

	// trace-cmd describes a version 7 buffer after its data.
	data = readRecording(t, "sched-v7")
	assert.Equal(t, map[int]model.GapReason{1: model.GapCutShort, 2: model.GapCutShort, 3: model.GapCutShort},
		reasons(data[:layoutOf(t, data).firstOf(1)+6000]))
}

// firstOf returns where a CPU's data starts.
func (l *datLayout) firstOf(cpu int) int {
	return l.units[slices.IndexFunc(l.units, func(u datUnit) bool { return u.cpu == cpu })].start
}

func TestVersion1OfTheOwnOptionOpensAndANewerOneIsNotTrusted(t *testing.T) {
	data, err := os.ReadFile(filepath.Join("tracedat", "testdata", "own-option-v1.dat"))
	require.NoError(t, err)
	recorded := openToCut(t, writtenInput(t, data))
	require.Empty(t, recorded.Damage())
	omits := recorded.omits()
	assert.True(t, omits.ByTask && omits.Children)
	require.Len(t, omits.Tasks, 1)
	assert.Equal(t, []string{"sched:sched_waking"}, omits.Filtered)
	tgid := recorded.Streams()[0].Tasks.Process(omits.Tasks[0], 0)
	assert.True(t, tgid > 0 && tgid < omits.Tasks[0], "the recorder's thread is in process %d", tgid)

	var forks []stream.Row
	for _, row := range recorded.whole.Rows(0, int(recorded.whole.RowCount())) {
		if row.Type.Name == "sched_process_fork" {
			forks = append(forks, row)
		}
	}
	child := model.PID(forks[0].Field("child_pid").Int())
	assert.Contains(t, recorded.cutBy(t, model.Selection{Span: spanOf(forks[0].Time+1, model.MaxTime)}).omits().Tasks, child,
		"a child stays whole though its fork is left out")

	newer := openToCut(t, writtenInput(t, bytes.Replace(data, []byte(`{"version":1`), []byte(`{"version":9`), 1)))
	require.Len(t, newer.Damage(), 1)
	assert.ErrorContains(t, newer.Damage()[0], "version 9")
	assert.Equal(t, []model.Gap{{CPU: model.AllCPUs, Span: model.AllTime(), Reason: model.GapDamage}}, gapsOf(newer.whole))
}
