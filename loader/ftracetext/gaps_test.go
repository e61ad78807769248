package ftracetext_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ftracetext"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// at returns the line of an event with a known layout, on a CPU at some second.
func at(cpu, second int) string {
	return fmt.Sprintf("            bash-12      [%03d] d..2. %d.000000: irq_handler_exit: irq=1 ret=handled\n", cpu, second)
}

func gapsOf(t *testing.T, lines string) (gaps []string) {
	t.Helper()
	text, err := ftracetext.Read(t.Context(), strings.NewReader(lines))
	require.NoError(t, err)
	rowsOf(t, text)
	streams, err := text.Streams(t.Context())
	require.NoError(t, err)
	scan := stream.NewScan(stream.NewView(streams, stream.Options{}), func(int, *stream.Block, *struct{}) {})
	require.NoError(t, scan.Run(t.Context(), true, func(round *stream.Round[struct{}]) error {
		for _, g := range round.Gaps {
			gaps = append(gaps, fmt.Sprintf("%v cpu%d %d-%d", g.Reason, g.CPU, max(g.Span.First, 0)/1e9, g.Span.Last/1e9))
		}
		return nil
	}, nil))
	return gaps
}

func TestSyntheticGaps(t *testing.T) {
	const (
		header = "# tracer: nop\n# entries-in-buffer/entries-written: 3/%d   #P:2\n"
		logged = "[    9.000000] "
	)
	wrapped, between := []string{"wrapped cpu0 0-1", "wrapped cpu1 0-3"}, []string{"left out cpu-1 1-3"}
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"whole":                  {fmt.Sprintf(header, 3) + at(0, 1) + at(1, 3) + at(0, 4), nil},
		"more were written":      {fmt.Sprintf(header, 9) + at(0, 1) + at(1, 3) + at(0, 4), wrapped},
		"a buffer started":       {at(0, 1) + "##### CPU 1 buffer started ####\n" + at(1, 3), wrapped},
		"a title and a prompt":   {"The stall\n" + at(0, 1) + at(0, 3) + "root@board:~#\n", nil},
		"an ellipsis":            {at(0, 1) + "[...]\n" + at(1, 3), between},
		"one after a marker":     {strings.Replace(at(0, 1), "irq_handler_exit", "tracing_mark_write", 1) + "...\n" + at(1, 3), between},
		"prose":                  {at(0, 1) + "and much later:\n" + at(1, 3), between},
		"a second piece":         {at(0, 1) + "# tracer: nop\n" + at(1, 3), between},
		"an earlier piece":       {at(0, 3) + at(0, 4) + "# tracer: nop\n" + at(0, 1), []string{"left out cpu0 1-3"}},
		"another CPU's file":     {at(0, 1) + at(0, 4) + "# tracer: nop\n" + at(1, 3), nil},
		"a vendor's second line": {strings.Replace(at(0, 1), "irq_handler_exit", "vendor_dump", 1) + "0000: 01 02\n" + at(1, 3), nil},
		"a message of the log":   {logged + at(0, 1) + "[    9.000001] usb 1-1: reset\n" + logged + at(1, 3), nil},
		"a log that dropped":     {logged + at(0, 1) + "[    9.000001] ** 12 printk messages dropped **\n" + logged + at(1, 3), between},
		"noise":                  {at(0, 1) + "\xff\x01\n" + at(1, 3) + at(0, 4), []string{"damage cpu-1 1-3", "damage cpu0 1-4"}},
	} {
		assert.ElementsMatch(t, c.want, gapsOf(t, c.text), name)
	}
}

func TestSyntheticEstimatedTimesAreMarked(t *testing.T) {
	for lines, estimated := range map[string]bool{" 0)   2.000 us    |  leaf();\n": true, " 5.000001 |   0)   2.000 us    |  leaf();\n": false} {
		s := ftracetext.ReadLatency(t.Context(), []byte(lines), ftracetext.Machine{})
		assert.Equal(t, estimated, s.Omits.Times)
	}
}

func TestSyntheticRowsTellTheirLines(t *testing.T) {
	lines := []string{"# tracer: wakeup\n", at(0, 1), "CPU:1 [LOST 2 EVENTS]\n", " 2.000000 |   1)   2.000 us    |  leaf();\n", at(0, 3)}
	text, got := strings.Join(lines, ""), map[int][]string{}
	ftracetext.ReadLatency(t.Context(), []byte(text), ftracetext.Machine{Names: map[model.PID]string{}, OnRow: func(cpu int, offset int64) {
		got[cpu] = append(got[cpu], strings.SplitAfter(text[offset:], "\n")[0])
	}})
	assert.Equal(t, map[int][]string{0: {lines[1], lines[4]}, 1: {lines[2], lines[3], lines[3]}}, got)
}
