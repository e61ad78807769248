// Package testtext serves the plugins' tests: it parses trace-cmd's text of a
// recording without the loader, and makes streams from lines of text.
package testtext

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/plugintest"
)

// Lost is the name of a [Line] that stands for a loss. It has only a CPU.
const Lost = "lost"

// Line is one event of a report.
type Line struct {
	Time model.Time
	CPU  int
	PID  model.PID
	// Text has any further lines too.
	Name, Text string
}

var lossLine = regexp.MustCompile(`^CPU:(\d+) \[.*EVENTS DROPPED\]$`)

// parseEvent reads "comm-pid [cpu] seconds: name: text". A regular expression would
// take most of the tests' time under the race detector.
func parseEvent(t testing.TB, text string) (Line, bool) {
	task, rest, _ := strings.Cut(text, " [")
	cpu, rest, _ := strings.Cut(rest, "] ")
	seconds, rest, _ := strings.Cut(rest, ": ")
	name, rest, named := strings.Cut(rest, ":")
	dash := strings.LastIndexByte(task, '-')
	if !named || dash < 0 || len(cpu) != len("000") {
		return Line{}, false
	}
	return Line{
		Time: model.Time(Int(t, strings.Replace(strings.TrimSpace(seconds), ".", "", 1))), CPU: int(Int(t, cpu)),
		PID: model.PID(Int(t, strings.TrimSpace(task[dash+1:]))), Name: name, Text: strings.TrimLeft(rest, " "),
	}, true
}

// Report returns trace-cmd's events of a recording, such as "rt-hog".
func Report(t testing.TB, name string) (lines []Line) {
	t.Helper()
	for text := range strings.SplitSeq(strings.TrimSpace(testrecordings.Expected(t, name+".report")), "\n") {
		if line, ok := parseEvent(t, text); ok {
			lines = append(lines, line)
		} else if m := lossLine.FindStringSubmatch(text); m != nil {
			lines = append(lines, Line{CPU: int(Int(t, m[1])), Name: Lost})
		} else if len(lines) > 0 {
			lines[len(lines)-1].Text += "\n" + text
		}
	}
	return lines
}

// Run runs a plugin over the recording of a [Report].
func Run(t testing.TB, plugin *plugins.Plugin, name string) *plugintest.Result {
	t.Helper()
	return plugintest.Run(t, plugin, testrecordings.Open(t, name+".dat")...)
}

// RunLines runs a plugin over the [Stream] of some lines.
func RunLines(t testing.TB, plugin *plugins.Plugin, lines ...string) *plugintest.Result {
	t.Helper()
	return plugintest.Run(t, plugin, Stream(t, lines...))
}

// Int parses a decimal number.
func Int(t testing.TB, text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// After returns the word that follows a prefix in the line's text, or "".
func (l Line) After(prefix string) string {
	_, rest, _ := strings.Cut(l.Text, prefix)
	if words := strings.Fields(rest); len(words) > 0 {
		return words[0]
	}
	return ""
}

// Span is what tests compare of a span.
type Span struct {
	Start, End model.Time
	Row        int
	Label      string
}

// NewSpan returns one.
func NewSpan(start, end model.Time, row int, label string) Span { return Span{start, end, row, label} }

// Spans returns those of each owner's lanes, in the order of [Sorted]. One with no
// label has the name of its style. If styles are named, it takes only those.
func Spans(result *plugintest.Result, styles ...string) map[plugins.Owner][]Span {
	all := map[plugins.Owner][]Span{}
	for _, lane := range result.Lanes() {
		for _, span := range lane.Spans {
			if len(styles) == 0 || slices.Contains(styles, span.Style.Name) {
				all[lane.Owner] = append(all[lane.Owner], Span{span.Start, span.End, span.Row, cmp.Or(span.Label, span.Style.Name)})
			}
		}
	}
	return Sorted(all)
}

// Sorted puts each owner's spans in order of their start and row.
func Sorted(all map[plugins.Owner][]Span) map[plugins.Owner][]Span {
	for _, spans := range all {
		slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Or(cmp.Compare(a.Start, b.Start), a.Row-b.Row) })
	}
	return all
}

// Numbers returns the counts and durations in each row of a table, by its first cell.
func Numbers(table plugins.Table) Sums {
	rows := Sums{}
	for _, row := range table.Rows {
		for _, cell := range row.Cells {
			if cell.Kind == plugins.CountCell || cell.Kind == plugins.DurationCell {
				rows[row.Cells[0].Text] = append(rows[row.Cells[0].Text], cell.Number)
			}
		}
	}
	return rows
}

// Hold ends the last of a counter's steps, and adds one that lasts until an end.
func Hold(steps []plugintest.Step, t model.Time, level float64, end model.Time) []plugintest.Step {
	if len(steps) > 0 {
		steps[len(steps)-1].End = t
	}
	return append(steps, plugintest.Step{Start: t, End: end, Level: level})
}

// Sums is the expected rows of a table of counts, totals and worst times, as [Numbers] has them.
type Sums map[string][]int64

// Add counts a span.
func (s Sums) Add(name string, length model.Time) {
	if s[name] == nil {
		s[name] = make([]int64, 3)
	}
	s[name] = []int64{s[name][0] + 1, s[name][1] + int64(length), max(s[name][2], int64(length))}
}

// Derived returns the values of a derived field, by the time of their event.
func Derived(result *plugintest.Result, field string) map[model.Time]string {
	values := map[model.Time]string{}
	for _, e := range result.Events(field + ` ~ "*" || ` + field + " >= 0") {
		if value, has := e.Derived[field]; has {
			values[e.Time] = value.String()
		}
	}
	return values
}

// RequireSame fails at the first difference. A diff of everything can take a minute.
func RequireSame[Key, Item comparable](t testing.TB, want, got map[Key][]Item) {
	t.Helper()
	require.NotEmpty(t, want)
	for key, items := range want {
		for i := range min(len(items), len(got[key])) {
			if items[i] != got[key][i] {
				require.Equal(t, items[i], got[key][i], "item %d of %v", i, key)
			}
		}
		require.Equal(t, len(items), len(got[key]), "the number of items of %v", key)
	}
	require.Equal(t, len(want), len(got), "the number of keys")
}
