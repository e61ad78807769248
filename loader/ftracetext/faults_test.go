package ftracetext_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ftracetext"
)

const (
	switched = lead + "sched_switch: prev_comm=a prev_pid=12 prev_prio=120 prev_state=S ==> next_comm=b next_pid=1234 next_prio=120\n"
	onCPU2   = "            bash-13      [002] d..2.     5.000002: a: x\n"
	counted  = "# tracer: nop\n# entries-in-buffer/entries-written: 3/9\n"
)

func TestSyntheticDamageIsNamedAndCostsOnlyItself(t *testing.T) {
	zeros := strings.Repeat("\x00", 10)
	for name, c := range map[string]struct {
		text, fault string
		events      int
	}{
		"cut in a field":     {switched + switched[:130], "CPU 1: line 2 (byte 160) is cut short", 1},
		"cut in the name":    {switched + lead + "sched_sw", "line 2 (byte 160) is cut short", 1},
		"cut after the name": {switched + lead + "sched_waking:", "line 2 (byte 160) is cut short", 1},
		"cut before the time": {
			onCPU2 + switched + onCPU2[:32], "CPU 2: line 3 (byte 216) is cut short", 2},
		"cut page":             {"<html>\n<script class=\"trace-data\">\n" + switched, "the page is cut short", 1},
		"a bad time":           {onCPU2 + switched + strings.Replace(onCPU2, "5.0", "5,0", 1) + switched, "CPU 2: line 3 (byte 216) is corrupt", 3},
		"noise":                {switched + "\xff\x01\xfe\n" + onCPU2, "line 2 (byte 160) is corrupt", 2},
		"noise in a field":     {switched + strings.Replace(switched, "prev_pid", "\xff\x01", 1), "line 2 (byte 160) is corrupt", 2},
		"a hole in two lines":  {switched + switched[:90] + zeros + switched[100:] + onCPU2, "line 2 (byte 160) is corrupt", 2},
		"a hole before a line": {switched + zeros + onCPU2, "line 2 (byte 160) is corrupt", 2},
		"zeros to the end":     {switched + switched[:158] + zeros, "line 2 (byte 160) is corrupt", 1},
		"a long event":         {switched + lead + strings.Repeat("x", 2<<20) + "\n" + onCPU2, "is longer than the limit of 1 MiB", 2},
		"a huge CPU":           {switched + strings.Replace(onCPU2, "002", "4000000000", 1), "has a CPU over the limit of 65535", 1},
	} {
		t.Run(name, func(t *testing.T) {
			text, err := ftracetext.Read(t.Context(), strings.NewReader(c.text))
			require.NoError(t, err)
			rows, damage := rowsOf(t, text)
			assert.Len(t, rows, c.events)
			require.Len(t, damage, 1)
			assert.ErrorContains(t, damage[0], c.fault)
			assert.Empty(t, text.Damage(), "a lane reports it")
		})
	}
}

func TestSyntheticWholeLastLineNeedsNoNewline(t *testing.T) {
	for _, text := range []string{counted + switched + switched + switched, lead + "first\n" + lead + "second\n", onCPU2 + "root@board:~# \n"} {
		rows, _ := readText(t, strings.TrimSuffix(text, "\n"))
		assert.Len(t, rows, strings.Count(text, "bash-"))
	}
}

func TestSyntheticFailingInputKeepsItsWholeLines(t *testing.T) {
	broken := errors.New("broken")
	text, err := ftracetext.Read(t.Context(), io.MultiReader(strings.NewReader(switched+switched[:158]), iotest.ErrReader(broken)))
	require.NoError(t, err)
	rows, damage := rowsOf(t, text)
	assert.Len(t, rows, 1)
	assert.ErrorIs(t, errors.Join(damage...), broken)
}

func TestSyntheticWreckedTextHasBoundedFaults(t *testing.T) {
	var lines strings.Builder
	for i := range 1200 {
		fmt.Fprintf(&lines, "i%d: %s", i, onCPU2)
	}
	text, err := ftracetext.Read(t.Context(), strings.NewReader(lines.String()))
	require.NoError(t, err)
	rows, damage := rowsOf(t, text)
	assert.Len(t, rows, 1024)
	assert.Len(t, damage, 101)
	assert.ErrorContains(t, errors.Join(damage...), "over the limit of 1024 instances")
}
