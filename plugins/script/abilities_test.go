package script_test

import (
	"fmt"
	"image/color"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/plugintest"
	"github.com/tracefin/tracefin/plugins/script"
	"github.com/tracefin/tracefin/stream"
)

var at = testtrace.At

func TestDecoratingDerivingAndFolding(t *testing.T) {
	result := run(t, `
def dress(e):
    if e.value == 1:
        return decoration(text="one", notes=["a", "b"], color="#ff8001")
    return ["", None, "two"][e.value % 3]
decorate("mark", dress)
derive(["mark", "irq:*"], "odd", lambda e: e.get("value", 0) % 2 == 1)
derive("mark", "word", lambda e: "big" if e.value > 7 else None)
derive("mark", "wide", lambda e: (1 << 63) + e.value if e.value else -1)
fold("irq_entry")
`)
	marks := result.Events(`event == "mark"`)
	assert.Zero(t, marks[0].Decoration)
	assert.Equal(t, plugins.Decoration{Text: "one", Notes: []string{"a", "b"}, Color: color.RGBA{255, 128, 1, 255}}, marks[1].Decoration)
	assert.Equal(t, plugins.Decoration{Notes: []string{"two"}}, marks[2].Decoration)
	assert.Zero(t, marks[4].Decoration)
	assert.Equal(t, map[string]model.Value{"odd": model.IntValue(0), "wide": model.IntValue(-1)}, marks[0].Derived)
	both := result.Events(`odd == 1 && word == "big"`)
	require.Len(t, both, 1)
	assert.Equal(t, model.UintValue(1<<63+9), both[0].Derived["wide"])
	assert.False(t, both[0].Folded)
	assert.True(t, result.Events("irq == 30")[0].Folded)
}

func TestSpansCountersAndArrows(t *testing.T) {
	result := run(t, `
level = counter("level", unit="ns", cpu=1, show="prominent")
def mark(e):
    level.set(e.time, [2, 0.5, None][e.value] if e.value < 3 else None)
    l = lane("marks", pid=e.common_pid)
    if e.value < 2:
        l.begin(e.time, "depth %d" % l.depth(), style("open", color="#010203", hatched=True))
    elif e.value == 2:
        inner = l.end(e.time)
        l.add(inner.start, inner.end, inner.style.name, style("copy", faint=True, value_name="n"), value=inner.row, row=3)
        l.arrow(inner.start, e.time, cpu=0, pid=10)
        lane("secret", show="hidden").add(1, 2, str(lane("empty").end(1)))
on("mark", mark)
def look(target):
    spans = lane("marks", pid=20).over(target.time, target.time) + lane("secret").over() + lane("never").over()
    return ["%s %d %s" % (s.label, s.value, s.style) for s in spans]
command("look", look)
`)
	require.Len(t, result.Lanes(), 2)
	level := result.Lane("level", plugins.OfCPU(1))
	assert.Equal(t, plugins.LaneSpec{Name: "level", Owner: plugins.OfCPU(1), Display: plugins.Prominent, Unit: "ns"}, level.LaneSpec)
	assert.Equal(t, []plugintest.Step{{Start: at(0.5), End: at(10.5), Level: 2}, {Start: at(10.5), End: at(20.5), Level: 0.5}}, level.Steps)

	marks, open := result.Lane("marks", plugins.OfTask(testtrace.Beta)), plugins.Style{Name: "open", Color: color.RGBA{1, 2, 3, 255}, Hatched: true}
	assert.Equal(t, []plugintest.Span{
		{Span: plugins.Span{Start: at(0.5), End: at(99.25), Kind: 1, Label: "depth 0"}, Style: open},
		{Span: plugins.Span{Start: at(10.5), End: at(20.5), Kind: 1, Label: "depth 1", Row: 1}, Style: open},
		{Span: plugins.Span{Start: at(10.5), End: at(20.5), Kind: 2, Label: "open", Row: 3, Value: 1}, Style: plugins.Style{Name: "copy", Faint: true, ValueName: "n"}},
	}, marks.Spans)
	assert.Equal(t, []plugintest.Arrow{{From: plugins.Point{Time: at(10.5), PID: testtrace.Alpha}, To: at(20.5)}}, marks.Arrows)
	assert.Equal(t, "depth 0 0 style open\nNone 0 None", result.Command("look", plugins.Target{Point: plugins.Point{Time: at(50)}}).Text)
}

func TestEachStreamHasItsOwnStateLossesAndEnd(t *testing.T) {
	lossy := testtrace.Stream("lossy", []testtrace.Event{{Time: 1, Type: testtrace.Mark}, {Time: 5, Type: testtrace.Loss}, {Time: 7, Type: testtrace.Mark}})
	result := run(t, `
told = []
on("mark", lambda e: told.append(e.time))
on_loss(lambda loss: told.append((loss.cpu, loss.start, loss.end)))
on_end(lambda end: lane("told").add(stream.start, end, "%s %s" % (stream.name, told)))
`, lossy, testtrace.Stream("whole", []testtrace.Event{{Time: 2, Type: testtrace.Mark}}))
	lanes := result.Lanes()
	require.Len(t, lanes, 2)
	assert.Equal(t, plugins.Span{Start: 1, End: 7, Label: "lossy [1, (0, 1, 5), 7]"}, lanes[0].Spans[0].Span)
	assert.Equal(t, "whole [2]", lanes[1].Spans[0].Label)
}

func TestTablesAndCommands(t *testing.T) {
	result := run(t, `
def rows():
    detail = lambda: ["a", "b", grid(["x"], [(1,)], title="Inner"), place(7)]
    return grid(["name", "n", "long", "when", "part"], [
        row(["one", 2, duration(3), timestamp(4), share(1, 4)], place=place(5, 6, cpu=1, pid=20), open=detail),
        [None, 1.5, 1 << 64],
    ], note="A note")
table("Rows", rows)
command("Tell", lambda t: "%s %s %s %s" % (timestamp(t.time), t.cpu, t.pid, t.event))
command("Read", lambda t: "%s %s %s" % (duration(1500), share(1, 8), math.sqrt(4)))
`)
	table := result.Table("Rows")
	assert.Equal(t, "A note", table.Note)
	assert.Equal(t, []string{"name", "n", "long", "when", "part"}, table.Columns)
	assert.Equal(t, []plugins.Cell{plugins.Text("one"), plugins.Count(2), plugins.Duration(3), plugins.Time(4), plugins.Share(1, 4)}, table.Rows[0].Cells)
	assert.Equal(t, &plugins.Place{Start: 5, End: 6, CPU: 1, PID: 20}, table.Rows[0].Place)
	assert.Equal(t, plugins.Row{Cells: []plugins.Cell{{}, plugins.Text("1.5"), plugins.Text("18446744073709551616"), {}, {}}}, table.Rows[1])
	opened, err := table.Rows[0].Open(t.Context())
	require.NoError(t, err)
	assert.Equal(t, plugins.Answer{
		Text: "a\nb", Place: &plugins.Place{Start: 7, End: 7, CPU: -1, PID: -1},
		Tables: []plugins.Table{{Title: "Inner", Columns: []string{"x"}, Rows: []plugins.Row{{Cells: []plugins.Cell{plugins.Count(1)}}}}},
	}, opened)

	mark := result.Events("value == 3")[0].Event
	assert.Equal(t, "1.000000000 1 20 mark: value=3", result.Command("Tell", plugins.Target{Point: plugins.Point{Time: at(0), CPU: 1, PID: 20}, Event: &mark}).Text)
	assert.Equal(t, "0.000000000 None None None", result.Command("Tell", plugins.Target{Point: plugins.Point{CPU: -1, PID: model.NoPID}}).Text)
	assert.Equal(t, "1.5 µs 12.5 % 2.0", result.Command("Read", plugins.Target{}).Text)
}

func TestReadingOtherTimesAndStreams(t *testing.T) {
	guest := testtrace.Stream("guest", []testtrace.Event{{Time: at(1), Type: testtrace.Mark, Value: 77}})
	streams := append(testtrace.Machine(), guest)
	streams[0].Guests = []stream.Guest{{Stream: guest, CPUs: map[model.PID]int{testtrace.Beta: 3}}}
	answer := run(t, `
def texts(source, events, **where):
    found = []
    source.replay(events, lambda e: found.append(e.text), **where)
    return ",".join(found)
command("Read", lambda t: [
    texts(stream, "*", start=t.time, end=t.time + 20000000, cpus=[1]),
    texts(stream.siblings[0], "irq:*", end=t.time + 10000000),
    texts(stream.guests[0], "mark"),
    str([stream.guests[0].vcpus, stream.has("mark"), stream.has("irq_entry"), stream.task_name(10), stream.unit, stream.end]),
])
`, streams...).Command("Read", plugins.Target{Point: plugins.Point{Time: at(10)}})
	assert.Equal(t, "value=1,value=2\nirq=30,irq=31\nvalue=77\n"+`[{20: 3}, True, False, "alpha", "ns", 1099250000]`, answer.Text)
}

func TestAFrozenScriptRunsOnManyGoroutines(t *testing.T) {
	result, view := host(t, script.Load(save(t, `
marks, spans = {}, lane("marks")
def keep(e):
    marks[e.time] = e
    spans.add(e.time, e.time + 1, "span")
on("mark", keep)
decorate("mark", lambda e: "%d %s" % (len([t for t in marks if t < e.time]), lane("marks").over(e.time, e.time)[0].label))
def rows():
    own = [e.value for e in marks.values()]
    return grid(["n"], [row([1], open=lambda: str([n for n in own for _ in range(500)][-1]))])
table("Rows", rows)
`)))
	decor := engine.Results{result}.Decor()
	table, err := result.Tables[0].Build(t.Context())
	require.NoError(t, err)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for _, row := range view.Rows(0, 200) {
				if row.Type.Name == "mark" {
					assert.Equal(t, []string{fmt.Sprint(row.Field("value"), " span")}, decor.Decorate(&row).Notes)
				}
			}
			_, err := result.Tables[0].Build(t.Context())
			assert.NoError(t, err)
			answer, _ := table.Rows[0].Open(t.Context())
			assert.Equal(t, "9", answer.Text)
		})
	}
	group.Wait()
}
