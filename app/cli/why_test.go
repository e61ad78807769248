package cli_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	inversion     = "../../testdata/planted/inversion.plain.dat"
	inversionTwin = "../../testdata/planted/inversion-twin.plain.dat"
	oddlyNamed    = "../../testdata/names.dat"
)

func TestWhysJSONTilesItsRangeAndAddsUp(t *testing.T) {
	var answer struct {
		Comm, Summary string
		From, To      int64
		Causes        []struct {
			Kind, Name string
			PID, Time  int64
		}
		Path    []struct{ From, To int64 }
		Missing []string
	}
	require.NoError(t, json.Unmarshal([]byte(output(t, "why", "--slice", "request", "--format", "json", inversion)), &answer))
	at, total := answer.From, int64(0)
	for _, part := range answer.Path {
		require.Equal(t, at, part.From)
		at = part.To
	}
	for _, cause := range answer.Causes {
		total += cause.Time
	}
	assert.Equal(t, []int64{answer.To, answer.To - answer.From}, []int64{at, total})
	assert.Equal(t, []string{"control", "preempted", "backup"}, []string{answer.Comm, answer.Causes[0].Kind, answer.Causes[0].Name})
	assert.Equal(t, []string{}, answer.Missing)
}

func TestAFindingHasItsKeysAndACommandThatExplainsIt(t *testing.T) {
	var finding map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(output(t, "findings", "--format", "jsonl", inversion)), &finding))
	assert.Equal(t, []string{"comm", "cost", "count", "from", "kind", "pid", "stream", "summary", "to"}, slices.Sorted(maps.Keys(finding)))

	command := strings.Fields(strings.Split(output(t, "findings", inversion), "\n")[1])
	assert.Regexp(t, `which backup-\d+ \(FIFO 40\) kept off CPU 0`, output(t, append(command[1:], inversion)...))

	assert.Equal(t, "Nothing stands out.\n", output(t, "findings", inversionTwin))
	assert.Empty(t, output(t, "findings", "--format", "jsonl", inversionTwin))
	assert.Empty(t, output(t, "findings", "--format", "jsonl", "--pid", "1", inversion))
}

func TestWhyAndFindingsRefuseWhatTheyCannotAnswer(t *testing.T) {
	for arguments, want := range map[string]string{
		"why":                                "say what to explain",
		"why --task a --pid 1":               "not both",
		"why --pid 0":                        "above 0",
		"why --task=":                        "cannot be empty",
		"why --task control --all":           "--all needs --slice",
		"why --task control --format csv":    `no format "csv"`,
		"why --task nobody":                  `no task of the trace is named "nobody"`,
		"why --slice nothing":                `slice named "nothing"`,
		"why --task control --from 1 --to 2": "only from",
		"findings --top -1":                  "0 or more",
		"findings --format json":             `no format "json"`,
	} {
		got := run(t, append(strings.Fields(arguments), inversion)...)
		assert.NotZero(t, got.status, arguments)
		assert.Contains(t, got.stderr, want)
		assert.Empty(t, got.stdout, arguments)
	}
}

func TestWhyKeepsOddNamesAsText(t *testing.T) {
	for pid, comm := range map[string]string{"387": "<idle>", "391": "tab\there", "392": "new\nline", "393": `%s%n"\`} {
		var answer struct{ Comm string }
		require.NoError(t, json.Unmarshal([]byte(output(t, "why", "--pid", pid, "--format", "json", oddlyNamed)), &answer))
		assert.Equal(t, comm, answer.Comm)
		for _, format := range []string{"text", "markdown"} {
			assert.NotRegexp(t, "\t|new\nline|%!", output(t, "why", "--pid", pid, "--format", format, oddlyNamed))
		}
	}
	assert.NotRegexp(t, `(^|[^\\])<idle`, output(t, "why", "--pid", "387", "--format", "markdown", oddlyNamed))
}
