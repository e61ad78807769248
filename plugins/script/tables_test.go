package script_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/internal/testsched"
	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/plugintest"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/plugins/script"
	"github.com/tracefin/tracefin/stream"
)

// column returns one column of a table as text.
func column(rows []plugintest.Row, name string) (texts []string) {
	for _, row := range rows {
		texts = append(texts, row[name].String())
	}
	return texts
}

func marksAt(times ...model.Time) *stream.Stream {
	var events []testtrace.Event
	for i, at := range times {
		events = append(events, testtrace.Event{Time: at, PID: testtrace.Alpha, Type: testtrace.Mark, Value: int64(i)})
	}
	return testtrace.Stream("top", events)
}

const declaring = `
t = declare_table("halves", {"half": "float", "name": "text", "start": "time", "odd": "int"})
on("mark", lambda e: t.add(100 - e.time, 100, half=e.value / 2, name="n%d" % e.value, start=e.time, odd=True if e.value % 2 else None))
derive("mark", "third", lambda e: e.value / 3 if e.value else None)
`

func TestAScriptFillsATableInAnyOrder(t *testing.T) {
	rows := run(t, declaring, marksAt(10, 20, 30)).Rows("halves")
	for name, want := range map[string][]string{
		"ts": {"90", "80", "70"}, "dur": {"10", "20", "30"}, "half": {"0", "0.5", "1"}, "name": {"n0", "n1", "n2"}, "start": {"10", "20", "30"}, "odd": {"", "1", ""},
	} {
		assert.Equal(t, want, column(rows, name), name)
	}
}

func TestAScriptReadsWhatEarlierOnesMade(t *testing.T) {
	reader := script.Load(save(t, `
out = declare_table("out", {"text": "text"})
out.add(0, text=str([r.name for r in stream.rows("halves")]))
out.add(0, text=str(stream.rows("halves", start=75, end=85, where={"odd": None})))
on("mark", lambda e: out.add(0, text=str(e.third)))
on_end(lambda end: out.add(0, text=str(len(stream.rows("out")))))
`))
	assert.Equal(t, []string{
		`["n2", "n1", "n0"]`, `[halves: ts=70 dur=30 half=1.0 name="n2" start=30 odd=None]`, "None", "0.3333333333333333", "0.6666666666666666", "5",
	}, column(plugintest.RunAfter(t, []*plugins.Plugin{script.Load(save(t, declaring))}, reader, marksAt(10, 20, 30)).Rows("out"), "text"))
	assert.ErrorContains(t, faultOf(t, reader), `there is no table "halves"`)
}

func TestAScriptReadsTheTrueWaits(t *testing.T) {
	m := testsched.Run(testsched.Options{Seed: 1})
	pid := m.Waits[len(m.Waits)-1].PID
	plugin := script.Load(save(t, `
pid, since = param("pid", 0), param("since", 0)
listed, scanned, derived = [declare_table(name, {"comm": "text"}) for name in ["listed", "scanned", "derived"]]
def copy(to, r):
    if r.ts > since:
        to.add(r.ts, r.ts + r.dur, comm=r.comm)
[copy(listed, r) for r in stream.rows("wait", where={"pid": pid})]
on_end(lambda end: stream.scan("wait", lambda r: copy(scanned, r), where={"pid": pid}))
def switch(e):
    if e.next_pid == pid and e.wakeup_latency != None and e.time - e.wakeup_latency > since:
        derived.add(e.time - e.wakeup_latency, e.time, comm=e.next_comm)
on("sched_switch", switch)
`))
	plugin.Params = map[string]string{"pid": fmt.Sprint(pid), "since": fmt.Sprint(int64(m.Settled))}
	var want []plugintest.Row
	for _, w := range m.Waits {
		if w.PID == pid && w.Woken > m.Settled {
			want = append(want, plugintest.Row{"ts": model.IntValue(int64(w.Woken)), "dur": model.IntValue(int64(w.Ran - w.Woken)), "comm": model.TextValue([]byte(w.Comm))})
		}
	}
	require.NotEmpty(t, want)
	result := plugintest.RunAfter(t, []*plugins.Plugin{sched.Plugin()}, plugin, m.Stream)
	for _, name := range []string{"listed", "scanned", "derived"} {
		assert.Equal(t, want, result.Rows(name), name)
	}
}

func TestRowsKeepToTheLimitsAndAScanNeedsNone(t *testing.T) {
	many := &plugins.Plugin{Name: "many", Attach: func(s plugins.Stream) error {
		rows, err := s.DeclareTable(plugins.TableSpec{Name: "many"})
		for i := range model.Time(100_000) {
			rows.Add(i, i)
		}
		return err
	}}
	faults := func(source string) []error {
		view := stream.NewView([]*stream.Stream{marksAt(1)}, stream.Options{})
		require.NoError(t, view.Index(t.Context()))
		results, err := engine.RunAll(t.Context(), view, []*plugins.Plugin{many, script.LoadSmall(save(t, source), io.Discard)}, nil)
		require.NoError(t, err)
		return results.Faults()
	}
	assert.Contains(t, fmt.Sprint(faults(`stream.rows("many")`)), "ask for fewer rows, or use scan")
	assert.Contains(t, fmt.Sprint(faults("kept = []\non_end(lambda _: stream.scan('many', kept.append))")), "its values take more than")
	assert.Empty(t, faults("last = [0]\ndef see(r):\n  last[0] = r.ts\ndef end(_):\n  stream.scan('many', see)\n  last[0] == 99999 or fail()\non_end(end)"))
}

func TestParametersTakeTheTypeOfTheirDefault(t *testing.T) {
	plugin := script.Load(save(t, `declare_table("out", {"text": "text"}).add(0, text=str(
  [param("a", 1), param("b", 1.0), param("c", False), param("d"), param("e", None), param("f", 7)]))`))
	plugin.Params = map[string]string{"a": "010", "b": "2", "c": "true", "d": "5"}
	assert.Equal(t, []string{`[10, 2.0, True, "5", None, 7]`}, column(plugintest.Run(t, plugin, marksAt(1)).Rows("out"), "text"))
	plugin.Params["a"] = "many"
	assert.ErrorContains(t, faultOf(t, plugin), `mine.star:2: param: a is "many", want int`)
}

func TestEventsOfOneTimeAndCPUHaveTheirOwnIDs(t *testing.T) {
	const count = 3 * testtrace.BlockSize
	events := run(t, `
values = {}
on("mark", lambda e: values.update({e.common_id: e.value}))
derive("mark", "kept", lambda e: values[e.common_id])
`, marksAt(slices.Repeat([]model.Time{5}, count)...)).Events("kept >= 1")
	require.Len(t, events, count-1)
	for _, e := range events {
		assert.Equal(t, e.Field("value").Int(), e.Derived["kept"].Int())
	}
}

func TestAScriptKnowsATasksProcess(t *testing.T) {
	s := marksAt(5, 20)
	s.Tasks.SetProcess(testtrace.Alpha, 7, 0)
	s.Tasks.SetProcess(testtrace.Alpha, 8, 10)
	assert.Equal(t, []string{"(7, 8, 7, None)", "(8, 8, 7, None)"}, column(run(t, `
out = declare_table("out", {"text": "text"})
on("mark", lambda e: out.add(0, text=str((e.common_tgid, stream.process(10), stream.process(10, 5), stream.process(99)))))
`, s).Rows("out"), "text"))
}

func TestAStacksFramesAreThoseOfItsText(t *testing.T) {
	rows := run(t, `
out = declare_table("out", {"frames": "text", "text": "text"})
on("kernel_stack", lambda e: out.add(0, frames=" ".join([f.function for f in e.common_stack if f.kernel and f.address]), text=e.text))
`, testrecordings.Open(t, "stacks.dat")...).Rows("out")
	require.NotEmpty(t, rows)
	for _, row := range rows {
		frames, text := strings.Fields(row["frames"].String()), row["text"].String()
		require.NotEmpty(t, frames)
		for _, function := range frames {
			_, rest, found := strings.Cut(text, "=> "+function)
			require.True(t, found, "%s in %s", function, text)
			text = rest
		}
	}
}
