package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// In the slower run, the server's encode stage takes 20 % longer. The client's request waits for it.
const (
	runBefore = "../../testdata/diff/before.dat"
	runSlower = "../../testdata/diff/slower.dat"
	runAgain  = "../../testdata/diff/rerun.dat"
)

type diffRow struct {
	Table, Name, Metric string
	Before, After       *int64
	Significant         bool
	Causes              []struct {
		Kind, Name    string
		Before, After int64
	}
}

func significantSlices(t *testing.T, before, after string) map[string]diffRow {
	found := map[string]diffRow{}
	for _, row := range decodeLines[diffRow](t, output(t, "diff", "--format", "jsonl", before, after)) {
		if row.Significant && row.Table == "slice" {
			found[row.Name] = row
		}
	}
	return found
}

func TestDiffFindsAPlantedSlowdownAndItsCause(t *testing.T) {
	found := significantSlices(t, runBefore, runSlower)
	require.Len(t, found, 2)
	extra := *found["encode"].After - *found["encode"].Before
	assert.InDelta(t, 0.2, float64(extra)/float64(*found["encode"].Before), 0.03)
	cause := found["request"].Causes[0]
	assert.Equal(t, "running server", cause.Kind+" "+cause.Name)
	assert.InEpsilon(t, extra, cause.After-cause.Before, 0.25)

	assert.Regexp(t, `(?m)^\| slice \| encode \| median \| .* \| \+2\d\.\d % \|`, output(t, "diff", "--format", "markdown", runBefore, runSlower))
	assert.Contains(t, output(t, "diff", runBefore, runAgain), "No significant change")
}

func TestDiffListsWhatOneSideLacks(t *testing.T) {
	rows := decodeLines[diffRow](t, output(t, "diff", "--format", "jsonl", runBefore, empty))
	require.NotEmpty(t, rows)
	for _, row := range rows {
		assert.True(t, row.Before != nil && row.After == nil && !row.Significant, row.Name)
	}
	assert.Regexp(t, `slice +request +after +100 `, output(t, "diff", empty, runBefore))
}

func TestDiffIsAGate(t *testing.T) {
	for _, test := range []struct {
		percent, before, after string
		status                 int
	}{
		{"10", runBefore, runSlower, 4}, {"30", runBefore, runSlower, 0}, {"10", runSlower, runBefore, 0}, {"0", runBefore, runAgain, 0},
		{"10", runBefore, empty, 1}, {"10", mono, counter, 1}, {"10", runBefore, "missing.dat", 1}, {"-1", runBefore, runSlower, 2},
	} {
		assert.Equal(t, test.status, run(t, "diff", "--fail-over", test.percent, test.before, test.after).status, test)
	}
}
