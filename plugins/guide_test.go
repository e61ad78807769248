package plugins_test

import (
	"image/color"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/plugintest"
	"github.com/tracefin/tracefin/plugins/script"
)

const guideRecording = "all-events.dat"

// saveGuide writes the files of docs/plugins.md into a new folder, and returns its transcripts too.
func saveGuide(t *testing.T) (folder string, transcripts []string) {
	page, err := os.ReadFile("../docs/plugins.md")
	require.NoError(t, err)
	folder = t.TempDir()
	for _, block := range regexp.MustCompile("(?s)```(\\w+) ?(\\S*)\n(.*?)```").FindAllStringSubmatch(strings.ReplaceAll(string(page), "\r", ""), -1) {
		switch language, name, text := block[1], block[2], block[3]; language {
		case "console":
			transcripts = append(transcripts, text)
		case "python", "go":
			require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600), "each example has a file's name")
		}
	}
	return folder, transcripts
}

// reportedRequests returns the disk requests in trace-cmd's report, by their start.
func reportedRequests(t *testing.T) (requests []plugins.Span) {
	line := regexp.MustCompile(`(\S+)-\d+ +\[\d+\] +([\d.]+): block_rq_(issue|complete): .*\(\) (\d+ \+ [1-9]\d*)`)
	open := map[string]int{}
	for _, parts := range line.FindAllStringSubmatch(testrecordings.Expected(t, "all-events.report"), -1) {
		at, err := model.Nanoseconds.Parse(parts[2])
		require.NoError(t, err)
		if parts[3] == "issue" {
			open[parts[4]], requests = len(requests), append(requests, plugins.Span{Start: at, Label: parts[1]})
		} else {
			requests[open[parts[4]]].End = at
		}
	}
	require.Len(t, requests, 23)
	return requests
}

func TestTheGuidesScriptsAgreeWithTraceCmd(t *testing.T) {
	folder, _ := saveGuide(t)
	streams, requests := testrecordings.Open(t, guideRecording), reportedRequests(t)
	run := func(name string) *plugintest.Result {
		return plugintest.Run(t, script.Load(filepath.Join(folder, name)), streams...)
	}

	large := run("size.star").Events(`event == block_rq_issue && bytes == 100352`)
	assert.Equal(t, plugins.Decoration{Notes: []string{"98 KiB"}, Color: color.RGBA{0xff, 0xc0, 0x80, 0xff}}, large[0].Decoration)

	steps := run("queue.star").Lane("disk requests", plugins.Owner{}).Steps
	require.Len(t, steps, 2*len(requests))
	for _, step := range steps {
		open := slices.DeleteFunc(slices.Clone(requests), func(r plugins.Span) bool { return r.Start > step.Start || r.End <= step.Start })
		assert.Len(t, open, int(step.Level), "at %d", step.Start)
	}

	slow := slices.DeleteFunc(slices.Clone(requests), func(r plugins.Span) bool { return r.End-r.Start <= 500_000 })
	var listed []plugins.Span
	for _, row := range run("slow.star").Rows("slow_io") {
		start := model.Time(row["ts"].Int())
		if row["kib"].Float() > 0 { // The report's flushes are not among the requests.
			listed = append(listed, plugins.Span{Start: start, End: start + model.Time(row["dur"].Int()), Label: row["comm"].String()})
		}
	}
	require.NotEmpty(t, slow)
	assert.Equal(t, slow, listed)

	disk := run("disk.star")
	var drawn []plugins.Span
	for _, span := range disk.Lane("disk", plugins.Owner{}).Spans {
		drawn = append(drawn, plugins.Span{Start: span.Start, End: span.End, Label: span.Label})
	}
	assert.ElementsMatch(t, requests, drawn)
	worst := slices.MaxFunc(requests, func(a, b plugins.Span) int { return int((a.End - a.Start) - (b.End - b.Start)) })
	rows := disk.Table("Slowest disk requests").Rows
	require.Len(t, rows, 10)
	assert.Equal(t, []plugins.Cell{plugins.Text(worst.Label), plugins.Duration(worst.End - worst.Start)}, rows[0].Cells)
	assert.Equal(t, []model.Time{worst.Start, worst.End}, []model.Time{rows[0].Place.Start, rows[0].Place.End})
}
