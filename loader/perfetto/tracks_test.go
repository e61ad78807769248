package perfetto_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

func descriptor(uuid int, parts ...[]byte) []byte {
	return packet(1, msg(60, num(1, uuid), slices.Concat(parts...)))
}

func thread(uuid, pid, tid int, name string) []byte {
	return descriptor(uuid, msg(4, num(1, pid), num(2, tid), text(5, name)))
}

func trackEvent(sequence, time int, parts ...[]byte) []byte {
	return packet(sequence, num(8, time), needsState, msg(11, parts...))
}

func reset(sequence, track int, parts ...[]byte) []byte {
	return packet(sequence, cleared, msg(59, msg(11, num(11, track))), slices.Concat(parts...))
}

var begin, end, instant, counter = num(9, 1), num(9, 2), num(9, 3), num(9, 4)

func variousTracks() []byte {
	annotations := slices.Concat(
		msg(4, num(1, 1), num(17, 1)),
		msg(4, text(10, "list"), msg(12, num(4, -1)), msg(12, double(5, 0.5)), msg(12, msg(11, text(10, "on"), num(2, 1)))))
	return slices.Concat(
		reset(5, 1, msg(12, interned(1, 1, "gfx"), interned(2, 1, "draw"), interned(3, 1, "what"), interned(29, 1, "a \"b\""))),
		trackEvent(5, 100, begin, num(10, 1), num(3, 1), text(22, "ui"), fixed(47, 9), annotations),
		trackEvent(5, 300, end),
		reset(5, 1, msg(12, interned(2, 1, "again"))),
		trackEvent(5, 200, instant, num(10, 1), fixed(48, 9)),
		trackEvent(5, 400, begin, num(11, 3), text(23, "fetch")),
		trackEvent(5, 410, begin, num(11, 4), text(23, "fetch")),
		trackEvent(5, 420, instant, num(11, 2), text(23, "gc")),
		trackEvent(5, 500, counter, num(11, 6), num(30, 2)),
		trackEvent(5, 510, counter, num(11, 6), num(30, 3)),
		trackEvent(5, 520, instant, text(23, "tick"), packed(45, 7), double(46, 1.5)),
		trackEvent(5, 600, instant, num(11, 8), text(23, "other")),
		// Descriptors may follow their events and their children.
		descriptor(3, num(5, 2), text(2, "net")), descriptor(4, num(5, 2), text(2, "net")),
		descriptor(6, num(5, 2), text(2, "bytes"), msg(8, num(4, 1024), num(5, 1))), descriptor(7, num(5, 7), text(2, "load"), msg(8)),
		descriptor(2, msg(3, num(1, 10), text(6, "app"))), thread(1, 10, 11, "render"), thread(8, 20, 11, "same tid"))
}

func TestTrackEvents(t *testing.T) {
	r := read(t, variousTracks())
	assert.Equal(t, []shown{
		{100, -1, 11, "track:slice_begin", `draw category=gfx,ui args={"what":"a \"b\"","list":[-1,0.5,{"on":true}]} flows={9}`},
		{200, -1, 11, "track:instant", "again ending_flows={9}"},
		{300, -1, 11, "track:slice_end", ""},
		{400, -1, 10, "track:slice_begin", "fetch track=net #3"},
		{410, -1, 10, "track:slice_begin", "fetch track=net #4"},
		{420, -1, 10, "track:instant", "gc track=process 10"},
		{500, -1, 10, "track:counter", "bytes track=bytes value=2048"},
		{510, -1, 10, "track:counter", "bytes track=bytes value=5120"},
		{520, -1, -1, "track:counter", "load track=load value=1.5"},
		{520, -1, 11, "track:instant", "tick"},
		{600, -1, 20, "track:instant", "other track=thread 11 of process 20"},
	}, r.rows)
	tasks := r.Streams()[0].Tasks
	assert.Equal(t, []string{"app", "render"}, []string{tasks.Name(10, 0), tasks.Name(11, 0)})
	assert.EqualValues(t, 10, tasks.Process(11, 0))
	assert.Equal(t, model.TextValue(nil).Kind(), r.events[0].Field("track").Kind())
}

func TestLegacyEvents(t *testing.T) {
	legacy := func(time int, phase rune, parts ...[]byte) []byte {
		return trackEvent(5, time, text(23, "n"), text(22, "c"), num(11, 0), msg(6, num(2, int(phase)), slices.Concat(parts...)))
	}
	r := read(t, thread(1, 10, 11, "main"), reset(5, 1),
		legacy(1, 'b', num(10, 255)), legacy(2, 'e', num(11, 255)),
		trackEvent(5, 3, text(23, "short"), msg(6, num(2, int('X')), num(3, 1))),
		trackEvent(5, 3, text(23, "long"), msg(6, num(2, int('X')), num(3, 2))),
		trackEvent(5, 4, text(23, "heap"), msg(4, text(10, "used"), num(3, 7)), msg(6, num(2, int('C')))),
		packet(6, cleared, msg(44, num(1, 10), num(2, 12), num(6, 5))), packet(6, msg(11, num(1, 2), instant)), packet(6, msg(11, num(1, 1), instant)))
	assert.Equal(t, []shown{
		{1, -1, 10, "track:slice_begin", "n category=c track=c #0xff of process 10"},
		{2, -1, -1, "track:slice_end", "n track=c #0xff"},
		{3, -1, 11, "track:slice", "long dur=2000"},
		{3, -1, 11, "track:slice", "short dur=1000"},
		{4, -1, 10, "track:counter", "heap used track=heap used of process 10 value=7"},
		{7000, -1, 12, "track:instant", ""},
		{8000, -1, 12, "track:instant", ""},
	}, r.rows)
}

func TestIncrementalClocksGoThroughALateSnapshot(t *testing.T) {
	clock := func(id, value int, more ...[]byte) []byte {
		return msg(1, num(1, id), num(2, value), slices.Concat(more...))
	}
	r := read(t,
		packet(5, cleared, msg(59, num(58, 64)), msg(6, clock(3, 5_000_000), clock(64, 1000, num(3, 1), num(4, 1000)))),
		trackEvent(5, 2, instant), packet(5, num(8, 10), msg(60, num(1, 1))), trackEvent(5, 3, instant),
		packet(5, num(8, 5_000_001), num(58, 3), msg(11, instant)),
		packet(1, msg(6, clock(6, 100_000_000), clock(3, 0))))
	assert.Equal(t, []model.Time{105_000_001, 105_002_000, 105_015_000}, []model.Time{r.rows[0].Time, r.rows[1].Time, r.rows[2].Time})
	assert.Equal(t, "boot", r.Streams()[0].Clock)
}

func TestEventsAfterALossWaitForAReset(t *testing.T) {
	named := func(name string) []byte { return reset(5, 0, msg(12, interned(2, 1, name))) }
	r := read(t, named("old"), trackEvent(5, 1, instant, num(10, 1)),
		packet(5, dropped), trackEvent(5, 2, instant, num(10, 1)), named("new"), trackEvent(5, 3, instant, num(10, 1)))
	assert.Equal(t, []string{"old track=global", "an unknown number of events lost", "new track=global"}, r.texts())
	require.Len(t, r.Notes(), 1)
	assert.Contains(t, r.Notes()[0], "1 event is left out")
}

func variousSamples() []byte {
	stacks := msg(12, interned(17, 1, "kernel"), interned(17, 2, "usr"), interned(17, 3, "app"), interned(5, 1, "schedule"),
		msg(19, num(1, 1), num(7, 1)), msg(19, num(1, 2), num(4, 0x7000), num(8, 0x1000), num(6, 0x100), packed(7, 2, 3)),
		msg(6, num(1, 1), num(2, 1), num(3, 1)), msg(6, num(1, 2), num(3, 2), num(4, 0x1120)), msg(6, num(1, 3), num(3, 2), num(4, 0x1130)),
		msg(7, num(1, 1), packed(2, 3, 2, 1)))
	return slices.Concat(
		packet(9, cleared, msg(59, msg(12, msg(1, num(2, 100), num(4, 1))))),
		packet(9, num(8, 50), stacks, msg(66, num(1, 2), num(2, 10), num(3, 11), num(4, 1))),
		packet(9, num(8, 60), msg(66, num(1, 2), num(17, 4))),
		packet(9, num(8, 70), msg(66, num(1, 2), num(2, 10), num(3, 11), num(18, 1))),
		packet(1, msg(61, text(1, "/usr/app"), msg(3, num(1, 0x1130), msg(2, text(1, "inlined")), msg(2, text(1, "main"))))))
}

func TestSamples(t *testing.T) {
	r := read(t, variousSamples())
	require.Equal(t, []shown{
		{50, 2, 11, "perf:cpu-clock", "period=10000000 tgid=10\n=> schedule\n=> /usr/app+0x1020\n=> main"},
		{60, 2, -1, "ftrace:lost_events", "4 events lost"},
	}, r.rows)
	assert.Equal(t, []model.Frame{
		{Function: "schedule", Kernel: true},
		{Address: 0x7020, Module: "/usr/app", Offset: 0x1020},
		{Address: 0x7030, Module: "/usr/app", Offset: 0x1030, Function: "main"},
	}, r.events[0].AppendStack(nil))
}
