package query_test

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/stream/query/internal/testcatalog"
	"github.com/tracefin/tracefin/stream/table"
)

type span = testcatalog.Span

// The columns of span.
const (
	ts = iota
	dur
	pid
	cpu
	name
	tgid
	streamName
)

func tableOf(t *testing.T, c *query.Catalog, name string) *query.Table {
	found, err := c.Table(name)
	require.NoError(t, err)
	return found
}

func spanOf(value func(int) model.Value) span {
	return span{TS: value(ts).Int(), Dur: value(dur).Int(), PID: value(pid).Int(), CPU: value(cpu).Int(), Name: value(name).String(), Stream: value(streamName).String()}
}

func requireSpans(t *testing.T, want []span, from *query.Table) {
	t.Helper()
	var got []span
	require.NoError(t, from.Each(t.Context(), func(row query.Row) bool {
		got = append(got, spanOf(row.Value))
		return true
	}))
	require.NotEmpty(t, want)
	require.True(t, slices.Equal(want, got), "want %d rows, got %d", len(want), len(got))
	count, err := from.Count(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, len(want), count)
}

func those(spans []span, keep func(span) bool) []span {
	return slices.DeleteFunc(slices.Clone(spans), func(s span) bool { return !keep(s) })
}

func printed(t *testing.T, layout query.Layout, result query.Result) string {
	var text strings.Builder
	printer := query.NewPrinter(&text, layout, query.Format{}, result.Columns())
	printer.PrintAll(result)
	require.NoError(t, printer.Close())
	return text.String()
}

func filter(t *testing.T, text string) model.Selection {
	f, err := model.ParseFilter(text)
	require.NoError(t, err)
	return model.Selection{Filter: f}
}

func TestRowsComeInOrderOfTime(t *testing.T) {
	c, spans := testcatalog.New(t, 60_000, 0, nil)
	all := tableOf(t, c, "span")
	assert.Equal(t, []string{"ts", "dur", "pid", "cpu", "name", "tgid", "stream"}, query.ColumnNames(all.Columns()))
	requireSpans(t, spans, all)
	requireSpans(t, those(spans, func(s span) bool { return s.PID == 3 }), all.Equal(tgid, model.IntValue(2)))
	assert.Empty(t, all.Covers())
}

func TestSelect(t *testing.T) {
	c, spans := testcatalog.New(t, 20_000, 0, nil)
	edge := those(spans[3000:], func(s span) bool { return s.Dur > 0 })[0]
	times := model.Span{First: model.Time(edge.TS + edge.Dur), Last: model.Time(spans[15_000].TS)}
	for _, test := range []struct {
		selection model.Selection
		keep      func(span) bool
	}{
		{model.Selection{Span: &times}, func(s span) bool { return s.TS <= int64(times.Last) && s.TS+max(s.Dur, 1) > int64(times.First) }},
		{model.Selection{PIDs: []model.PID{4, 0, 4}, CPUs: []int{1}}, func(s span) bool { return (s.PID == 4 || s.PID == 0) && s.CPU == 1 }},
		{model.Selection{Streams: []string{"irqs"}, Text: "b"}, func(s span) bool { return s.Stream == "irqs" && s.Name == "cab" }},
		{filter(t, `dur > 900 && cpu == 2 && name ~ "*a*" && stream == top`), func(s span) bool {
			return s.Dur > 900 && s.CPU == 2 && strings.Contains(s.Name, "a") && s.Stream == "top"
		}},
	} {
		narrow, ignored := tableOf(t, c, "span").Select(test.selection)
		assert.Empty(t, ignored)
		assert.NotEmpty(t, narrow.Covers())
		requireSpans(t, those(spans, test.keep), narrow)
	}
	requireSpans(t, those(spans, func(s span) bool { return s.Name == "B" || s.Name == "cab" }), tableOf(t, c, "span").Search("b"))

	narrow, ignored := tableOf(t, c, "span").Select(filter(t, "ret > 0"))
	assert.Equal(t, []string{"span has no column ret"}, ignored)
	assert.Contains(t, narrow.Covers(), ignored[0])
}

func TestGroupsLeadToTheirRows(t *testing.T) {
	c, spans := testcatalog.New(t, 5000, 0, nil)
	groups, err := tableOf(t, c, "span").Group(t.Context(), []int{name, cpu}, dur)
	require.NoError(t, err)
	require.Equal(t, 20, groups.Len())
	for i := range groups.Len() {
		own := those(spans, func(s span) bool { return s.Name == groups.Value(i, 0).String() && s.CPU == groups.Value(i, 1).Int() })
		requireSpans(t, own, groups.Rows(i))
		var sum int64
		for _, s := range own {
			sum += s.Dur
		}
		assert.Equal(t, []int64{int64(len(own)), sum}, []int64{groups.Value(i, 2).Int(), groups.Value(i, 3).Int()})
		assert.LessOrEqual(t, sum, groups.Value(max(i-1, 0), 3).Int())
		worst := slices.MaxFunc(own, func(a, b span) int { return cmp.Compare(a.Dur, b.Dur) })
		place, found, err := groups.Worst(t.Context(), i)
		require.NoError(t, err)
		require.True(t, found)
		assert.Equal(t, worst, span{
			TS: int64(place.Start), Dur: int64(place.End - place.Start), PID: int64(place.PID), CPU: int64(place.CPU), Name: worst.Name, Stream: place.Stream.Name,
		})
	}
	_, err = tableOf(t, c, "span").Group(t.Context(), nil, name)
	assert.ErrorIs(t, err, query.ErrNotNumeric)
}

func TestEventsAndTheirFields(t *testing.T) {
	c, _ := testcatalog.New(t, 0, 0, nil)
	marks := tableOf(t, c, c.View().Streams()[0].Types[testtrace.Mark].FullName())
	assert.Equal(t, []string{"ts", "cpu", "common_pid", "common_comm", "value", "half", "tgid", "stream"}, query.ColumnNames(marks.Columns()))

	// half is now a whole number, and now a float.
	groups, err := marks.Group(t.Context(), []int{3}, 5)
	require.NoError(t, err)
	assert.Equal(t, "common_comm,count,sum,min,mean,p50,p90,p99,max\nbeta,10,22.5,0,2.25,2,4,4.5,4.5\n", printed(t, query.CSV, groups))

	narrow, _ := marks.Select(filter(t, "half >= 3.5"))
	groups, err = narrow.Group(t.Context(), []int{5}, query.NoColumn)
	require.NoError(t, err)
	assert.Equal(t, "{\"half\":3.5,\"count\":1}\n{\"half\":4,\"count\":1}\n{\"half\":4.5,\"count\":1}\n", printed(t, query.JSONLines, groups))

	groups, err = tableOf(t, c, "event").Group(t.Context(), []int{1, 2}, query.NoColumn)
	require.NoError(t, err)
	assert.Equal(t, "stream  cpu  count\ntop       0     94\ntop       1     12\nirqs      0     10\n", printed(t, query.Aligned, groups))
	page, err := groups.Rows(2).Page(t.Context(), query.Order{}, 0, 1)
	require.NoError(t, err)
	assert.Equal(t, testtrace.At(6.5)+testcatalog.Shift, page.Places[0].Start)

	list, err := c.List(t.Context(), model.Selection{CPUs: []int{1}})
	require.NoError(t, err)
	assert.Contains(t, printed(t, query.CSV, list), "\nevent,12,ts stream cpu pid comm system event flags info tgid,any event\n")
}

func TestPagesTileTheSortedTable(t *testing.T) {
	c, spans := testcatalog.New(t, 3000, 0, nil)
	slices.SortFunc(spans, func(a, b span) int {
		return cmp.Or(cmp.Compare(b.Name, a.Name), cmp.Compare(a.TS, b.TS), cmp.Compare(b.Dur, a.Dur),
			cmp.Compare(a.PID, b.PID), cmp.Compare(a.CPU, b.CPU), cmp.Compare(a.Stream, b.Stream))
	})
	var got []span
	for skip := 0; skip < len(spans)+37; skip += 37 {
		page, err := tableOf(t, c, "span").Page(t.Context(), query.Order{Column: name, Descending: true}, skip, 37)
		require.NoError(t, err)
		require.EqualValues(t, len(spans), page.Total)
		for row := range page.Len() {
			got = append(got, spanOf(func(column int) model.Value { return page.Value(row, column) }))
		}
	}
	assert.True(t, slices.Equal(spans, got))
}

func TestHistogramsAndHeatMapsLeadToTheirRows(t *testing.T) {
	c, spans := testcatalog.New(t, 3000, 0, nil)
	all := tableOf(t, c, "span")
	histogram, err := all.Histogram(t.Context(), []int{streamName}, dur)
	require.NoError(t, err)
	require.Equal(t, 8, histogram.Len())
	for i := range histogram.Len() {
		own := those(spans, func(s span) bool {
			return s.Stream == []string{"irqs", "top"}[i/4] && s.Dur >= 1000*(1<<(i%4)>>1) && s.Dur < 1000<<(i%4)
		})
		assert.EqualValues(t, len(own), histogram.Value(i, 3).Int())
		requireSpans(t, own, histogram.Rows(i, i))
	}

	first := spans[500].TS
	heat, err := all.HeatMap(t.Context(), cpu, query.Grid{Times: model.Span{First: model.Time(first), Last: model.Time(first + 2999)}, Width: 3, Height: 4})
	require.NoError(t, err)
	for i, count := range heat.Counts {
		x, y := i%3, i/3
		own := those(spans, func(s span) bool { return s.TS >= first && (s.TS-first)/1000 == int64(x) && s.CPU == int64(y) })
		assert.EqualValues(t, len(own), count)
		requireSpans(t, own, heat.Rows(x, y, x, y))
	}
}

func TestCompare(t *testing.T) {
	ordered := []model.Value{
		{}, model.FloatValue(math.Inf(-1)), model.IntValue(math.MinInt64), model.FloatValue(-0.5), model.UintValue(0), model.FloatValue(1 << 60),
		model.IntValue(1<<60 + 1), model.AddressValue(1 << 63), query.Text(""), query.Text("0"),
	}
	for i, a := range ordered {
		for j, b := range ordered {
			assert.Equal(t, cmp.Compare(i, j), query.Compare(a, b), "%v and %v", a, b)
		}
	}
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, errors.ErrUnsupported }

func TestPrinterKeepsTextText(t *testing.T) {
	columns := []query.Column{{Name: `a"`, Type: table.Text}, {Name: "d", Type: table.Duration}}
	for layout, want := range map[query.Layout]string{
		query.Aligned: "a\"      d\n=\\x1b,  -\n", query.CSV: "\"a\"\"\",d\n\"'=\\x1b,\",\n", query.JSONLines: `{"a\"":"=\u001b,","d":null}` + "\n",
	} {
		var text strings.Builder
		printer := query.NewPrinter(&text, layout, query.Format{}, columns)
		printer.Print(func(column int) model.Value { return []model.Value{query.Text("=\x1b,"), {}}[column] })
		require.NoError(t, printer.Close())
		assert.Equal(t, want, text.String())
	}
	assert.ErrorIs(t, query.NewPrinter(failingWriter{}, query.CSV, query.Format{}, columns).Close(), errors.ErrUnsupported)
}

func TestAFullDiskOrACancelIsAnError(t *testing.T) {
	c, _ := testcatalog.New(t, 100, 0, nil)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, name := range []string{"span", "event"} {
		require.ErrorIs(t, tableOf(t, c, name).Each(ctx, func(query.Row) bool { return true }), context.Canceled)
	}

	t.Setenv("TMPDIR", t.TempDir()+"/missing")
	c, _ = testcatalog.New(t, 100_000, 256<<10, nil)
	spans := tableOf(t, c, "span")
	require.ErrorContains(t, spans.Each(t.Context(), func(query.Row) bool { return assert.Fail(t, "a row was shown") }), "do not fit")
	_, err := spans.Group(t.Context(), nil, dur)
	require.ErrorContains(t, err, "do not fit")
}

type namedFields struct {
	model.Decoder
	fields []model.Field
}

func (n namedFields) Fields() []model.Field { return n.fields }

func TestNamesNeverClash(t *testing.T) {
	const alike = 20_000
	s := testtrace.Machine()[0]
	fields := []model.Field{{Name: "CPU"}, {Name: "stream"}, {Name: "tgid"}, {Name: "count"}}
	for i := range alike {
		fields = append(fields, model.Field{Name: string(rune(0x4e00 + i))})
	}
	mark := s.Types[testtrace.Mark]
	mark.System, mark.Name, mark.Decoder, s.Types[testtrace.Switch].Name = "my", "Wait", namedFields{mark.Decoder, fields}, "event"
	view := stream.NewView([]*stream.Stream{s}, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	c := query.New(view, query.Options{Reserved: []string{"wait"}})
	assert.Equal(t, []string{"event", "my_Wait", "sched_event"}, []string{c.Tables()[0].Name, c.Tables()[1].Name, c.Tables()[2].Name})
	marks := tableOf(t, c, "my:Wait")
	got := query.ColumnNames(marks.Columns())
	assert.Equal(t, []string{"fields_CPU", "fields_stream", "tgid", "count", "_", "fields__", "fields___2"}, got[4:11])
	assert.Equal(t, []string{"fields___19999", "common_tgid", "stream"}, got[len(got)-3:])
	own, err := marks.Column("fields.cpu")
	require.NoError(t, err)
	assert.Equal(t, 4, own)
	groups, err := marks.Where("", func(query.Row) bool { return false }).Group(t.Context(), []int{7}, query.NoColumn)
	require.NoError(t, err)
	assert.Equal(t, []string{"by_count", "count"}, query.ColumnNames(groups.Columns()))
}
