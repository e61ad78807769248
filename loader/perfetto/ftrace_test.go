package perfetto_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

func variousEvents() []byte {
	descriptor := msg(11, num(1, 65536), msg(2, text(1, "contention_begin"),
		msg(2, text(1, "lock_addr"), num(3, 1), num(5, 4)), msg(2, text(1, "ret"), num(3, 2), num(5, 5))))
	return packet(2, cleared, msg(12, interned(26, 1, "io_schedule")), bundle(1,
		event(100, 7, msg(4, text(1, "a name of over sixteen bytes"), num(2, 7), num(3, 120), num(4, 2), text(5, "b"), num(6, 8), num(7, 98))),
		event(101, 8, msg(17, text(1, "a"), num(2, 7), num(3, 120), num(4, 1), num(5, 12))),
		event(102, 8, msg(18, num(1, 7), num(2, 1), num(3, 1))),
		event(103, 8, msg(24, num(1, 3)), num(5, 0x10)),
		event(104, 8, msg(45, num(1, 259<<8|0x100<<12|0x2c), num(2, 2048), num(3, 8), num(4, 4096), text(5, "WS"), text(6, "b"))),
		event(105, 8, msg(329, num(1, 202), num(2, 1), num(2, 255))),
		event(106, 8, msg(330, num(1, 202), num(2, -11))),
		marker(107, 8, "B|6|work\n"),
		event(108, 8, msg(331, num(1, 4), text(2, "level"), num(3, 1), num(4, -5))),
		event(109, 8, msg(348, num(1, 6), text(4, "flip"), num(5, int('B')))),
		event(110, 8, msg(331, num(1, 64))),
		event(111, 8, msg(327, text(1, "sched_stat_wait"), msg(2, text(1, "comm"), text(3, "a")), msg(2, text(1, "delay"), num(5, 9)))),
		event(112, 8, msg(65536, num(1, 64), num(2, -1))),
		event(113, 8, msg(900, num(1, -3), text(4, "x"))),
		event(114, 8, msg(13, num(1, 1), num(2, 1), num(9, 77))),
		descriptor))
}

func TestEventsHaveTheKernelsNames(t *testing.T) {
	r := read(t, variousEvents())
	var got [][2]string
	for _, row := range r.rows {
		got = append(got, [2]string{row.Name, row.Text})
	}
	require.Equal(t, [][2]string{
		{"sched:sched_switch", "prev_comm=a name of over sixteen bytes prev_pid=7 prev_prio=120 prev_state=D ==> next_comm=b next_pid=8 next_prio=98"},
		{"sched:sched_wakeup", "comm=a pid=7 prio=120 target_cpu=012"},
		{"sched:sched_blocked_reason", "pid=7 iowait=1 caller=io_schedule"},
		{"irq:softirq_entry", "vec=3 [action=NET_RX]"},
		{"block:block_rq_issue", "259,300 WS 4096 () 2048 + 8 [b]"},
		{"raw_syscalls:sys_enter", "NR 202 {0x1,0xff}"},
		{"raw_syscalls:sys_exit", "NR 202 = -11"},
		{"ftrace:print", "B|6|work"},
		{"ftrace:print", "C|1|level|-5"},
		{"ftrace:print", "B|6|flip"},
		{"ftrace_331", "f1=64"},
		{"sched:sched_stat_wait", "comm=a delay=9"},
		{"lock:contention_begin", "lock_addr=64 ret=-1"},
		{"ftrace_900", "f1=-3 f4=x"},
		{"power:cpu_idle", "state=1 cpu_id=1 f9=77"},
	}, got)
	assert.Equal(t, "io_schedule", nameOf(r.events[2], "caller"))
	assert.Equal(t, "NET_RX", nameOf(r.events[3], "vec"))
	assert.Equal(t, "..s", r.events[3].Flags())
	assert.EqualValues(t, 259<<20|300, r.events[4].Field("dev").Uint())
	assert.Equal(t, "B|6|work", r.events[7].Field("buf").String())
	assert.EqualValues(t, 9, r.events[11].Field("delay").Uint())
	assert.Equal(t, "x", r.events[13].Field("f4").String())
	assert.Equal(t, "b", r.Streams()[0].Tasks.Name(8, 105))
}

func TestSymbolIdsStartAgainAtAReset(t *testing.T) {
	blocked := func(time int) []byte { return bundle(0, event(time, 1, msg(18, num(1, 7), num(2, 1)))) }
	r := read(t,
		packet(2, blocked(1), cleared, msg(12, interned(26, 1, "first"))), packet(2, blocked(2)),
		packet(2, blocked(3), cleared, msg(12, interned(26, 1, "second"))), packet(3, blocked(4)), packet(2, blocked(5), dropped))
	var got []string
	for _, e := range r.events {
		if !e.IsLoss() {
			got = append(got, e.Field("caller").String())
		}
	}
	assert.Equal(t, []string{"first", "first", "second", "0x1", "0x1"}, got)
}

func TestLosses(t *testing.T) {
	r := read(t,
		packet(2, dropped, bundle(0, marker(10, 1, "a"))), packet(2, bundle(1, marker(11, 1, "b"))),
		packet(2, bundle(0, num(3, 1))), packet(2, bundle(0, marker(20, 1, "c"))),
		packet(2, dropped, bundle(0, marker(30, 1, "d"))))
	const lost = "an unknown number of events lost"
	assert.Equal(t, []string{"a", "b", lost, lost, "c", lost, "d"}, r.texts(), "a dropped packet may be of any CPU, but a sequence's first is no loss")
	assert.Equal(t, 1, r.rows[2].CPU)
	assert.Empty(t, r.faults())
}

func TestProcesses(t *testing.T) {
	newTask := func(time, parent, pid, flags int) []byte {
		return event(time, parent, msg(235, num(1, pid), text(2, "new"), num(3, flags)))
	}
	tasks := read(t,
		packet(2, bundle(0, marker(5, 31, "B|30|a"), marker(6, 11, "B|99|in a container"), newTask(10, 11, 12, 0x10000), newTask(20, 12, 13, 0x10000), newTask(30, 11, 12, 0))),
		packet(3, msg(2, msg(1, num(1, 10), text(3, "/system/bin/pump"), text(3, "-v")), msg(2, num(1, 11), text(2, "worker"), num(3, 10))))).Streams()[0].Tasks
	assert.Equal(t, []string{"pump", "worker"}, []string{tasks.Name(10, 0), tasks.Name(11, 0)})
	assert.Equal(t, []model.PID{10, 10, 10, 12, 30}, []model.PID{tasks.Process(11, 0), tasks.Process(12, 15), tasks.Process(13, 25), tasks.Process(12, 35), tasks.Process(31, 0)})
}

func TestAnotherFtraceClockIsMovedToBootTime(t *testing.T) {
	at := func(time, own, boot int) []byte {
		return packet(2, bundle(0, marker(time, 1, "a"), num(5, 3), num(6, own), num(7, boot)))
	}
	r := read(t, at(1000, 1100, 6100), at(2000, 2100, 7090), at(3200, 3100, 9_008_100))
	assert.Equal(t, []model.Time{6000, 7000, 9_008_200}, []model.Time{r.rows[0].Time, r.rows[1].Time, r.rows[2].Time}, "jitter is ignored, and a suspend is not")
	assert.Equal(t, "boot", r.Streams()[0].Clock)
	assert.Equal(t, "local", read(t, packet(2, bundle(0, marker(1, 1, "a"), num(5, 3)))).Streams()[0].Clock)
}

func TestAGuestHasStreamsAndTasksOfItsOwn(t *testing.T) {
	streams := read(t, packet(2, bundle(0, marker(1, 1, "a"))), packet(3, num(98, 7), num(8, 5), msg(11, num(9, 3)))).Streams()
	require.Len(t, streams, 2)
	assert.Equal(t, []string{"top", "machine7/track"}, []string{streams[0].Name, streams[1].Name})
	assert.NotSame(t, streams[0].Tasks, streams[1].Tasks)
}
