package loader_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

func entriesOfText(t *testing.T, text string) ([]entry, []string) {
	t.Helper()
	trace, err := loader.OpenBytes(t.Context(), "text", []byte(text))
	require.NoError(t, err)
	defer func() { assert.NoError(t, trace.Close()) }()
	view := stream.NewView(trace.Streams(), stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	return entriesOf(view), trace.Notes()
}

func rowsOfText(t *testing.T, text string) []stream.Row {
	t.Helper()
	path := filepath.Join(t.TempDir(), "text")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	rows, _ := openedRows(t, path)
	return rows
}

func firstLinesOf(t *testing.T, name string, count int) string {
	t.Helper()
	return strings.Join(strings.SplitAfter(string(readPacked(t, textPath(name))), "\n")[:count], "")
}

func TestTextAsPeoplePassItOn(t *testing.T) {
	const marker = "              sh-106     [001] .....   999.000000: tracing_mark_write: the end\n"
	clean := firstLinesOf(t, "dump", 150) + marker
	want, notes := entriesOfText(t, clean)
	require.Greater(t, len(want), 10)
	require.Empty(t, notes)

	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		encoded, err := unicode.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		require.NoError(t, err)
		return encoded
	}
	stamped := func(stamp string) string {
		return stamp + strings.ReplaceAll(clean[:len(clean)-1], "\n", "\n"+stamp) + "\n"
	}
	headerless := regexp.MustCompile(`(?m)^#.*\n`).ReplaceAllString(clean, "")
	const viewer = "<!DOCTYPE html>\n<html>\n<script>\n// A sample: bash-1 [000] 1.0: sample: x\n"
	for name, form := range map[string]struct{ text, note string }{
		"CRLF":              {text: strings.ReplaceAll(clean, "\n", "\r\n")},
		"adb's line ends":   {text: strings.ReplaceAll(clean, "\n", "\r\r\n")},
		"CR alone":          {text: strings.ReplaceAll(clean, "\n", "\r")},
		"byte-order mark":   {text: "\ufeff" + headerless},
		"UTF-16":            {text: utf16(unicode.LittleEndian, unicode.UseBOM)},
		"big-endian UTF-16": {text: utf16(unicode.BigEndian, unicode.UseBOM)},
		"a mail":            {text: stamped("> ")},
		"a log in a reply":  {text: stamped("> > [   39.321856] ")},
		"blank lines":       {text: "\n\n" + strings.ReplaceAll(clean, "\n", "  \n\n")},
		"no header":         {text: headerless},
		"no last newline":   {text: strings.TrimSuffix(headerless, "\n")},
		"no last newline, and fewer events than counted": {strings.TrimSuffix(clean, "\n"), "after 26 of the 516 events"},
		"atrace":               {text: "capturing trace... done\nTRACE:\n" + clean},
		"dmesg":                {text: stamped("[   39.321856] ")},
		"dmesg -T":             {text: stamped("[Fri Dec 25 14:20:26 2026] ")},
		"dmesg in colour":      {text: stamped("\x1b[32m[   39.321856] \x1b[0m")},
		"pstore with a caller": {text: stamped("<0>[   39.321856][  T106] ")},
		"journal":              {text: stamped("Dec 25 14:20:26 board kernel: ")},
		"syslog":               {text: stamped("2026-12-25T14:20:26.1+00:00 board kernel: [   39.321856] ")},
		"systrace": {text: viewer + "</script>\n  <script class=\"trace-data\" type=\"application/text\">\n" + clean +
			"  </script>\n</html>\n"},
		"early systrace":  {text: viewer + "  var linuxPerfData = \"\\\n" + strings.ReplaceAll(clean, "\n", "\\n\\\n") + "\\n\";\n</script>\n"},
		"no-break spaces": {text: strings.ReplaceAll(clean, " ", "\u00a0")},
		"systrace with JSON": {text: viewer + "<script class=\"trace-data\">\n{\"a\": \"" + strings.Repeat("x", 3<<20) + "\"}</script>\n" +
			"<script class=\"trace-data\">\n" + clean + "</script>\n<script class=\"trace-data\">\n{}  </script>\n"},
		"systrace with other data": {viewer + "<script class=\"trace-data\">\n" + clean + "</script>\n<script class=\"trace-data\">\nvolts  </script>\n",
			`1 line was not understood: line 159 "volts"`},
		"title":             {"Trace of the stall\n\n" + clean, `1 line was not understood: line 1 "Trace of the stall"`},
		"prompts":           {"root@board:~# cat trace\n" + clean + "root@board:~# \n", `2 lines were not understood: line 1 "root@board:~# cat trace", line 153`},
		"cut first line":    {"_pid=0 next_prio=120\n" + headerless, `line 1 "_pid=0 next_prio=120"`},
		"a console's zeros": {text: strings.ReplaceAll(headerless, "\n", "\r\x00\n\x00")},
	} {
		t.Run(name, func(t *testing.T) {
			got, notes := entriesOfText(t, form.text)
			assert.Equal(t, want, got)
			if form.note == "" {
				assert.Empty(t, notes)
			} else {
				assert.Contains(t, strings.Join(notes, "\n"), form.note)
			}
		})
	}
}

func TestAWholeLastLineNeedsNoNewline(t *testing.T) {
	paths, err := filepath.Glob(textPath("*"))
	require.NoError(t, err)
	for _, path := range append(paths, filepath.Join(testdata, "perf", "mixed.script.zst"), expectedPath("all-events", kernelText)) {
		lines := strings.SplitAfterN(string(readPacked(t, path)), "\n", 151)[:150]
		for count := 30; count <= len(lines); count += 3 {
			trace, err := loader.OpenBytes(t.Context(), path, []byte(strings.TrimSuffix(strings.Join(lines[:count], ""), "\n")))
			require.NoError(t, err)
			view := stream.NewView(trace.Streams(), stream.Options{})
			require.NoError(t, view.Index(t.Context()))
			require.Empty(t, append(trace.Damage(), view.Damage()...), "%s: %q", path, lines[count-1])
			require.NoError(t, trace.Close())
		}
	}
}

func TestADumpInTheKernelLogHoldsTheTraceFile(t *testing.T) {
	want, _ := entriesOfText(t, string(readPacked(t, textPath("dump"))))
	got, notes := entriesOfText(t, string(readPacked(t, textPath("dump-log"))))
	assert.Equal(t, []string{`text: 1 line was not understood: line 1 "sysrq: Dump ftrace buffer"`}, notes)
	require.Equal(t, len(want), len(got))
	// The dump counts from the buffer's start, which may order a tie otherwise.
	start, found := want[0].time-got[0].time, byLane(got)
	for key, entries := range byLane(want) {
		for i, e := range entries {
			dumped := *found[key][i]
			require.InDelta(t, int64(e.time), int64(dumped.time+start), 2000)
			dumped.time = e.time
			require.Equal(t, *e, dumped)
		}
	}
}

func TestTextLossesKeepTheirCounts(t *testing.T) {
	for path, loss := range map[string]*regexp.Regexp{
		textPath("pipe-lost"):                            regexp.MustCompile(`CPU:(\d+) \[LOST (\d+) EVENTS\]`),
		expectedPath("lost-overwritten", traceCmdReport): regexp.MustCompile(`CPU:(\d+) \[(\d*) ?EVENTS DROPPED\]`),
	} {
		text := string(readPacked(t, path))
		var want, got []string
		for _, match := range loss.FindAllStringSubmatch(text, -1) {
			want = append(want, match[1]+" "+match[2])
		}
		entries, notes := entriesOfText(t, text)
		for _, e := range entries {
			if e.name == lossName {
				got = append(got, strconv.Itoa(e.cpu)+" "+e.text)
			}
		}
		require.NotEmpty(t, want)
		assert.ElementsMatch(t, want, got)
		assert.Empty(t, notes)
	}
}

func TestGraphTextNamesEachCallAndTimesIt(t *testing.T) {
	binary, _ := openedRows(t, testdata+"/text/graph.dat")
	for _, name := range []string{"graph-plain", "graph-times", "graph-tasks", "graph-report"} {
		rows, _ := openedRows(t, textPath(name))
		found, exits := eventsByLane(rows), 0
		for key, wanted := range eventsByLane(binary) {
			for i, want := range wanted {
				got := found[key][i]
				if !strings.HasPrefix(want.Type.Name, "funcgraph_") {
					continue
				}
				// Only a call that began before the recording may have no name.
				if function := got.Field("func"); function.Kind() != model.KindNone || i > 20 {
					require.Equal(t, strings.Fields(want.Text())[1], function.String(), name)
				}
				if want.Type.Name == "funcgraph_exit" {
					exits++
					// A long duration loses its decimals.
					require.InDelta(t, want.Field("rettime").Int()-want.Field("calltime").Int(), got.Field("rettime").Int()-got.Field("calltime").Int(), 100, name)
				}
			}
		}
		assert.Greater(t, exits, 100)
	}
}
