package cli_test

import (
	"encoding/csv"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
)

// waitsIn returns each task's waits in a file, the worst first, and that worst's pid.
func waitsIn(t *testing.T, path string) (byPID map[string][]int, worst string) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(run(t, "latency", "--format", "csv", path).stdout)).ReadAll()
	require.NoError(t, err)
	require.Greater(t, len(rows), 1, path)
	byPID = map[string][]int{}
	for _, row := range rows[1:] {
		latency, err := strconv.Atoi(row[5])
		require.NoError(t, err)
		byPID[row[0]] = append(byPID[row[0]], latency)
	}
	return byPID, rows[1][0]
}

func TestNoWaitIsMeasuredAcrossAGap(t *testing.T) {
	blank := testrecordings.Path("gaps/blank-page.dat.zst")
	exported := filepath.Join(t.TempDir(), "exported.dat")
	run(t, "export", "-o", exported, blank)
	for path, want := range map[string]struct {
		pid   string
		worst int
	}{
		blank: {"361", 23_748_100}, exported: {"361", 23_748_100},
		filepath.Join("..", "..", "loader", "tracedat", "testdata", "clock-step.dat.zst"): {"361", 23_748_100},
		testrecordings.Path("gaps/seen-running.txt"):                                      {"30", 10_000},
		testrecordings.Path("gaps/wakeup-tracer.txt"):                                     {"400", 904_000},
	} {
		waits, pid := waitsIn(t, path)
		assert.Equal(t, []any{want.pid, want.worst}, []any{pid, waits[pid][0]}, path)
	}
	waits, pid := waitsIn(t, testrecordings.Path("gaps/wrapped.txt.zst"))
	assert.Less(t, waits[pid][0], 60_920_000, "the whole recording's worst")
}

func TestAFilterThatTheFileDoesNotTellOfIsRecognised(t *testing.T) {
	path := testrecordings.Path("gaps/pid-filtered.dat")
	waits, _ := waitsIn(t, path)
	assert.Empty(t, waits["177"], "the filter hides this task's switches")
	assert.Len(t, waits["180"], 8, "the command's own are all there")
	assert.Contains(t, output(t, "findings", path), "A filter hides events")
}

func TestAReusedPidIsTwoTasks(t *testing.T) {
	_, tasks, _ := strings.Cut(output(t, "latency", testrecordings.Path("gaps/pid-reuse.txt")), "of 2 tasks")
	assert.Regexp(t, `(?s)alpha-500 +1 .*beta-500 +2 `, tasks)
}
