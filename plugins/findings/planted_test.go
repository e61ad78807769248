package findings_test

import (
	"encoding/csv"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/findings"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream"
)

func find(t *testing.T, streams ...*stream.Stream) ([]*tables.Set, []findings.Finding) {
	t.Helper()
	sets, err := engine.Analyse(t.Context(), stream.NewView(streams, stream.Options{}), nil)
	require.NoError(t, err)
	found, err := findings.Find(t.Context(), sets, findings.Options{})
	require.NoError(t, err)
	return sets, found
}

func summaries(found []findings.Finding) (all []string) {
	for _, f := range found {
		all = append(all, string(f.Kind)+": "+f.Summary)
	}
	return all
}

// questionOf reads the arguments of "tracefin why" as truth.tsv has them.
func questionOf(t *testing.T, set *tables.Set, arguments []string) why.Question {
	if arguments[0] == "--slice" {
		questions, err := why.Slices(t.Context(), set, arguments[1], model.AllTime(), func(tables.Slice) bool { return true }, false)
		require.NoError(t, err)
		return questions[0]
	}
	from, err := model.Nanoseconds.Parse(arguments[3])
	require.NoError(t, err)
	to, err := model.Nanoseconds.Parse(arguments[5])
	require.NoError(t, err)
	lives := why.Lives(set, model.Span{First: from, Last: to}, func(_ model.PID, comm string) bool { return comm == arguments[1] })
	return why.Question{PID: lives[0].PID, From: from, To: to}
}

func TestEachPlantedFaultIsTheFirstFindingAndHasItsTime(t *testing.T) {
	file, err := os.Open(testrecordings.Path("planted/truth.tsv"))
	require.NoError(t, err)
	defer func() { _ = file.Close() }()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	rows, err := reader.ReadAll()
	require.NoError(t, err)
	require.Greater(t, len(rows), 70)
	for _, row := range rows[1:] {
		name, kind, victim, culprit, arguments, causeKind, causeName := row[0], row[2], row[3], row[4], row[5], row[6], row[7]
		t.Run(name, func(t *testing.T) {
			sets, found := find(t, testrecordings.Open(t, "planted/"+name)...)
			if kind == "none" {
				assert.Empty(t, summaries(found))
			} else if assert.NotEmpty(t, found) {
				assert.Equal(t, []string{kind, victim}, []string{string(found[0].Kind), found[0].Comm}, summaries(found))
				assert.Contains(t, found[0].Summary, strings.TrimPrefix(culprit, "-"))
				assert.Len(t, summaries(found), 1, "one cause is one finding")
			}
			if causeKind == "-" {
				return
			}
			answer, err := why.Explain(t.Context(), sets[0], questionOf(t, sets[0], strings.Fields(arguments)))
			require.NoError(t, err)
			var time float64
			for _, cause := range answer.Causes {
				if string(cause.Kind) == causeKind && strings.Contains(cause.Name, causeName) {
					time += float64(cause.Time)
				}
			}
			planted, err := strconv.ParseFloat(row[8], 64)
			require.NoError(t, err)
			assert.InEpsilon(t, planted, time, 0.1, answer.Summary)
			assert.Empty(t, answer.Missing)
		})
	}
}

// without returns a recording that lacks all the events of some types, and does not say so.
func without(t *testing.T, name string, patterns ...string) *stream.Stream {
	s := testrecordings.Open(t, "planted/"+name)[0]
	for i, eventType := range s.Types {
		if slices.ContainsFunc(patterns, eventType.Matches) {
			s.Types[i] = &model.EventType{Name: "other", Decoder: eventType.Decoder}
		}
	}
	return s
}

func TestFaultsAreFoundWithFewerEvents(t *testing.T) {
	const calls, markers = "sys_*", "print"
	for _, test := range []struct {
		scenario string
		lacks    []string
		want     findings.Kind
	}{
		{"inversion", []string{calls, markers}, findings.PriorityInversion},
		{"inversion", []string{calls, markers, "sched_waking", "irq*:*", "timer:*"}, findings.PriorityInversion},
		{"inheritance", []string{calls, markers, "sched_pi_setprio"}, ""},
		{"inversion-twin", []string{calls, markers}, ""},
		{"missed-period", []string{markers, "irq*:*", "timer:*"}, findings.MissedPeriod},
		{"missed-period", []string{markers, "sched_wakeup"}, findings.MissedPeriod},
		{"disk", []string{markers}, findings.SlowDisk},
		{"disk", []string{markers, "block:*"}, findings.SlowDisk},
		{"disk", []string{markers, "sched:*"}, findings.SlowDisk},
		{"futex", []string{markers}, findings.LockContention},
		{"futex", []string{calls}, findings.SlowSlice},
		{"chain-pipe", []string{"sched:*"}, findings.SlowSlice},
		{"long-irq", []string{markers, "sched:*"}, findings.LongIRQ},
		{"rt-throttled", []string{markers, "irq*:*", "timer:*"}, findings.Throttled},
		{"cgroup-throttled", []string{markers, "irq*:*", "timer:*"}, findings.Throttled},
	} {
		for _, kernel := range []string{".plain.dat", ".rt.dat"} {
			var first findings.Kind
			_, found := find(t, without(t, test.scenario+kernel, test.lacks...))
			if len(found) > 0 {
				first = found[0].Kind
			}
			assert.Equal(t, test.want, first, "%s%s without %v: %v", test.scenario, kernel, test.lacks, summaries(found))
		}
	}
}
