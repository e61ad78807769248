package cli_test

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/dustin/go-humanize"
	"github.com/stretchr/testify/assert"
)

type info struct {
	Events  int
	Streams []struct {
		Name         string
		Events, Lost int
	}
}

func TestInfoCountsEachStream(t *testing.T) {
	events, want, got := expectedEvents(t, instances), map[string]int{}, map[string]int{}
	for _, e := range events {
		want[e.Stream]++
	}
	all := decodeLines[info](t, output(t, "info", "--json", instances))[0]
	assert.Len(t, events, all.Events)
	assert.Len(t, all.Streams, len(want)+1, "the empty instance is listed too")
	text := output(t, "info", instances)
	for _, s := range all.Streams {
		if s.Events > 0 {
			got[s.Name] = s.Events
			assert.Regexp(t, "stream "+s.Name+"\n  events +"+humanize.Comma(int64(want[s.Name]))+"\n", text)
		}
	}
	assert.Equal(t, want, got)
}

func TestLossesAreRowsButNotEvents(t *testing.T) {
	var want, got []int
	total := 0
	for _, m := range regexp.MustCompile(`\[(\d+) EVENTS DROPPED`).FindAllStringSubmatch(traceCmdReport(t, lossy), -1) {
		n, _ := strconv.Atoi(m[1])
		want, total = append(want, n), total+n
	}
	assert.Positive(t, total)
	all, events := decodeLines[info](t, output(t, "info", "--json", lossy))[0], len(expectedEvents(t, lossy))
	assert.Equal(t, events, all.Events)
	assert.Equal(t, total, all.Streams[0].Lost)
	assert.Equal(t, strconv.Itoa(events)+"\n", output(t, "report", "--count", lossy))

	type loss struct{ Fields struct{ Count int } }
	for _, row := range decodeLines[loss](t, output(t, "report", "--format", "jsonl", "--event", "lost_events", lossy)) {
		if row.Fields.Count > 0 {
			got = append(got, row.Fields.Count)
		}
	}
	assert.Equal(t, want, got)
}

func TestATraceWithNoEvents(t *testing.T) {
	assert.Contains(t, output(t, "info", empty), "no events")
	assert.Empty(t, output(t, "report", empty))
	assert.Equal(t, "0\n", output(t, "report", "--count", empty))
	assert.Contains(t, output(t, "render", "-o", "-", empty), "PNG")
}
