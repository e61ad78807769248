package chromejson_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/chromejson"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

type shown struct {
	Time       model.Time
	PID        model.PID
	Name, Text string
}

type reading struct {
	*chromejson.File
	streams []*stream.Stream
	rows    []shown
}

func tryRead(t testing.TB, text string, chunkSize int64) (*reading, error) {
	t.Helper()
	file, err := chromejson.OpenInChunks(t.Context(), strings.NewReader(text), int64(len(text)), chunkSize)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { require.NoError(t, file.Close()) })
	r := &reading{File: file}
	if r.streams, err = file.Streams(t.Context()); err != nil {
		return nil, err
	}
	view := stream.NewView(r.streams, stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	return r, view.Visit(t.Context(), func(*stream.Stream, *model.EventType) stream.Visitor {
		return func(row *stream.Row) { r.rows = append(r.rows, shown{row.Time, row.PID, row.Type.Name, row.Text()}) }
	}, nil)
}

func read(t testing.TB, text string) *reading {
	t.Helper()
	r, err := tryRead(t, text, 1<<20)
	require.NoError(t, err)
	return r
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile("../../testdata/json/" + name)
	require.NoError(t, err)
	return string(data)
}

func TestTimesKeepTheirNanoseconds(t *testing.T) {
	for text, want := range map[string]model.Time{
		"18246962775941.127": 18246962775941127, `"12.5"`: 12500, "1.5e3": 1_500_000, "15E-4": 2, "-0.001": -1, "0": 0,
		"1727743122000000.123456789": 1727743122000000123, "0.9999999999999999": 1000, "1e-99": 0,
	} {
		got, ok := chromejson.Nanoseconds([]byte(text))
		assert.True(t, ok, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "null", "-", ".", "1e", "1x3", "1e99", "9300000000000000", "1.2.3"} {
		_, ok := chromejson.Nanoseconds([]byte(text))
		assert.False(t, ok, text)
	}
}

const phases = `[
{"ph":"M","pid":1,"tid":2,"name":"thread_name","args":{"name":"w\u00e9"}}, {},
{"ph":"B","pid":1,"tid":2,"ts":1,"name":"a\"b","cat":"c","args":{ "k" : [1, "x y"] }},
{"ph":"E","pid":1,"tid":2,"ts":2},
{"ph":"b","pid":1,"tid":2,"ts":3,"name":"load","cat":"net","id":"0x1"},
{"ph":"e","pid":3,"tid":4,"ts":4,"name":"load","cat":"net","id":"0x1"},
{"ph":"n","pid":1,"ts":5,"name":"step","cat":"net","id2":{"local":5}},
{"ph":"S","pid":1,"ts":6,"name":"old","id":7},
{"ph":"C","pid":1,"ts":7,"name":"heap","args":{"used":3,"share":0.5,"note":"x"}},
{"ph":"i","pid":1,"tid":2,"ts":8,"name":"p","s":"p"},
{"ph":"X","pid":3,"tid":2,"ts":9,"dur":1,"name":"same tid","bind_id":"0x10","flow_out":true},
{"ph":"X","pid":1,"tid":2,"ts":10,"name":"unfinished"},
{"ph":"O","pid":1,"ts":11,"name":"object"},
{"ph":"i","pid":1,"name":"untimed"},`

func TestPhases(t *testing.T) {
	r := read(t, phases)
	assert.Equal(t, []shown{
		{1000, 2, "slice_begin", `a"b category=c args={"k":[1,"x y"]}`},
		{2000, 2, "slice_end", ""},
		{3000, 1, "slice_begin", "load category=net track=net #0x1"},
		{4000, 3, "slice_end", "load track=net #0x1"},
		{5000, 1, "instant", "step category=net track=net #5 of process 1"},
		{6000, 1, "slice_begin", "old track=old #7 of process 1"},
		{7000, 1, "counter", "heap used track=heap used of process 1 value=3"},
		{7000, 1, "counter", "heap share track=heap share of process 1 value=0.5"},
		{8000, 1, "instant", "p track=process 1"},
		{9000, 3, "slice", "same tid track=thread 2 of process 3 dur=1000 flows={16}"},
		{10000, 2, "other", "unfinished phase=X"},
		{11000, 1, "other", "object phase=O"},
	}, r.rows)
	assert.Equal(t, "wé", r.streams[0].Tasks.Name(2, 0))
	assert.EqualValues(t, 1, r.streams[0].Tasks.Process(2, 0))
	assert.Empty(t, r.Damage(), "an array may end with a comma")
	assert.Equal(t, []string{"1 event has no time, and is left out"}, r.Notes())
}

func TestWriters(t *testing.T) {
	r := read(t, fixture(t, "synthetic-pytorch.json"))
	const base, gpu = 18246962775_000_000, "track=stream 7 (thread 7 of process 0)"
	assert.Equal(t, []shown{
		{base + 900_000, -1, "slice", "PyTorch Profiler (0) category=Trace track=thread PyTorch Profiler of process Spans dur=200000"},
		{base + 941_127, 500, "slice", "aten::linear category=cpu_op dur=60000"},
		{base + 941_127, 500, "slice", `aten::mm category=cpu_op dur=40500 args={"External id":2,"Input Dims":[[2,2],[2,2]]}`},
		{base + 950_000, 500, "flow_start", "ac2g category=ac2g flows={9}"},
		{base + 990_000, -1, "flow_end", "ac2g category=ac2g " + gpu + " ending_flows={9}"},
		{base + 990_000, -1, "slice", "gemm category=kernel " + gpu + " dur=5000"},
		{base + 1_100_000, -1, "instant", "Record Window End track=global"},
	}, r.rows)
	assert.Equal(t, "python", r.streams[0].Tasks.Name(500, 0))

	r = read(t, fixture(t, "uftrace.json"))
	require.Len(t, r.rows, 20)
	assert.Equal(t, shown{2373336921585, 3942, "slice_begin", "worker"}, r.rows[10])
	assert.Equal(t, "pump", r.streams[0].Tasks.Name(3942, 0))
	assert.EqualValues(t, 3940, r.streams[0].Tasks.Process(3942, 0))

	assert.Len(t, read(t, fixture(t, "node.json")).rows, 9)
	assert.EqualValues(t, 5_000_001_000, read(t, `{"traceEvents":[{"ph":"i","ts":1}],"otherData":{"origin":"5000000000"}}`).rows[0].Time)
}

// madeUp returns events in no order, with arguments that look like events.
func madeUp(count int) (events []string, want []shown) {
	random := rand.New(rand.NewPCG(uint64(count), 0))
	durations := map[string]int{}
	for i := range count {
		time, duration, tid := random.IntN(count/4), random.IntN(5), 1+random.IntN(4)
		args := []string{`{"a":1}`, `{"a":[{"ph":"i","ts":1},{"ph":"i","ts":2}]}`, `{"a":"},{\"ph\":\"i\"}]}\\"}`}[random.IntN(3)]
		events = append(events, fmt.Sprintf(`{"name":"e%d","args":%s,"ph":"X","pid":1,"tid":%d,"ts":%d,"dur":%d}`, i, args, tid, time, duration))
		want = append(want, shown{model.Time(1000 * time), model.PID(tid), "slice", fmt.Sprintf("e%d dur=%d args=%s", i, 1000*duration, args)})
		durations[want[i].Text] = duration
	}
	slices.SortStableFunc(want, func(a, b shown) int { return cmp.Or(cmp.Compare(a.Time, b.Time), durations[b.Text]-durations[a.Text]) })
	return events, want
}

func TestAnyChunksGiveTheSameRowsInOrder(t *testing.T) {
	for count, sizes := range map[int][]int64{40: {1, 7, 64}, 20_000: {5000, 200_000, 1 << 30}} {
		events, want := madeUp(count)
		text := `{"traceEvents":[` + strings.Join(events, ",") + `],"later":[{"ph":"i","ts":3}],"metadata":{"clock-domain":"LINUX_CLOCK_MONOTONIC"}}`
		for _, size := range sizes {
			r, err := tryRead(t, text, size)
			require.NoError(t, err)
			require.Empty(t, r.Damage())
			require.True(t, slices.Equal(want, r.rows), "%d events in chunks of %d", count, size)
			assert.Equal(t, "mono", r.streams[0].Clock)
			assert.Greater(t, r.streams[0].CPUs[0].Source.Blocks(), count/20_000)
		}
	}
}

func plain(count int) (events []string) {
	for i := range count {
		events = append(events, fmt.Sprintf(`{"name":"e%d","ph":"i","pid":1,"ts":%d,"args":{"a":[1]}}`, i, i))
	}
	return events
}

func TestDamageCostsOnlyItsEvent(t *testing.T) {
	events := plain(6)
	whole := "[" + strings.Join(events, ",") + "]"
	want, start := slices.Delete(read(t, whole).rows, 2, 3), strings.Index(whole, events[2])
	for at := start; at < start+len(events[2]); at++ {
		for _, value := range []string{"\x00", `"`, "]", "{", "}", `\`} {
			text := whole[:at] + value + whole[at+1:]
			r, err := tryRead(t, text, 50)
			require.NoError(t, err)
			require.Subset(t, r.rows, want, text)
			if !json.Valid([]byte(text)) && len(r.rows) < len(events) && strings.Contains(text, `"ph":"i","pid":1,"ts":2,`) {
				require.NotEmpty(t, r.Damage(), text)
			}
		}
	}
}

func TestACutKeepsEveryWholeEvent(t *testing.T) {
	events := plain(3)
	for _, opening := range []string{"[", `{"traceEvents":[`} {
		for size := 1; size < len(events[2]); size++ {
			r := read(t, opening+events[0]+","+events[1]+","+events[2][:size])
			require.Len(t, r.rows, 2)
			require.Len(t, r.Damage(), 1)
			require.ErrorContains(t, r.Damage()[0], "the file is cut short within the event at byte")
		}
	}
	assert.ErrorContains(t, read(t, `{"traceEvents":[`+events[0]).Damage()[0], "the file is cut short")
}

const withSystem = `{"systemTraceEvents":"# tracer: nop\n  p\u00fcmp-10 [000] d..2 5.000100: tracing_mark_write: \"\ud83d\ude00\\\n",
"traceEvents":[{"ph":"i","pid":9,"tid":10,"ts":5000200,"name":"a"}]}`

func TestSystemTraceEvents(t *testing.T) {
	r := read(t, withSystem)
	require.Len(t, r.rows, 2)
	assert.Contains(t, r.rows[0].Text, `"😀\`)
	assert.Same(t, r.streams[0].Tasks, r.streams[1].Tasks)
	assert.Equal(t, "pümp", r.streams[1].Tasks.Name(10, r.rows[1].Time))
	assert.EqualValues(t, 9, r.streams[0].Tasks.Process(10, 0))
}

func TestOtherJSONIsRefused(t *testing.T) {
	for _, text := range []string{`{}`, `[]`, `[{"a":1}]`, `{"a":{"traceEvents":[]}}`, `{"a":`} {
		_, err := tryRead(t, text, 100)
		assert.ErrorIs(t, err, chromejson.ErrNoEvents, text)
	}
	assert.Empty(t, read(t, `{"traceEvents":[]}`).rows)
}

func FuzzJSON(f *testing.F) {
	events, _ := madeUp(8)
	for _, seed := range []string{phases, withSystem, fixture(f, "synthetic-pytorch.json"), "[" + strings.Join(events, ",")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		whole, err := tryRead(t, text, 1<<20)
		inParts, errInParts := tryRead(t, text, 97)
		if require.Equal(t, err == nil, errInParts == nil); err == nil {
			require.Equal(t, whole.rows, inParts.rows)
		}
	})
}
