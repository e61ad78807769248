package why_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	tm "github.com/tracefin/tracefin/plugins/internal/testmachine"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream"
)

var (
	client    = tm.Task{PID: 10, Comm: "client", Priority: 120}
	server    = tm.Task{PID: 11, Comm: "server", Priority: 120}
	bystander = tm.Task{PID: 12, Comm: "bystander", Priority: 120}
	hog       = tm.Task{PID: 13, Comm: "hog", Priority: 9}
)

const netRX = 3

// asleep returns a machine whose client leaves CPU 0 idle at 1 ms, and whose CPU 1 runs a task from the start.
func asleep(state string, other tm.Task) *tm.Machine {
	m := new(tm.Machine)
	m.At(0, 0).Switch("R", client).At(1000).Switch(state, tm.Idle)
	m.At(1, 0).Switch("R", other)
	return m
}

// pathUntil lets the client run at a time, and asks about its time from 1 ms until then. It
// returns the path's segments of 0.5 ms or more, as "TASK KIND NAME MILLISECONDS".
func pathUntil(t *testing.T, m *tm.Machine, until int64, hosts ...*stream.Stream) (path []string, answer *why.Answer) {
	t.Helper()
	m.At(0, until).Switch("R", client).At(until+100).Switch("S", tm.Idle)
	s := m.Stream(t)
	for _, host := range hosts {
		host.Guests = []stream.Guest{{Stream: s, CPUs: map[model.PID]int{50: 1}}}
	}
	sets, err := engine.Analyse(t.Context(), stream.NewView(append([]*stream.Stream{s}, hosts...), stream.Options{}), nil)
	require.NoError(t, err)
	answer, err = why.Explain(t.Context(), sets[0], why.Question{PID: client.PID, From: 1_000_000, To: model.Time(until) * 1000})
	require.NoError(t, err)
	at, total := answer.From, model.Time(0)
	for _, part := range answer.Path {
		require.Equal(t, at, part.From, "the path tiles the range")
		if at = part.To; part.Length() >= 500_000 {
			path = append(path, fmt.Sprintf("%s %s %s %.0f", part.Comm, part.Kind, part.Name, float64(part.Length())/1e6))
		}
	}
	for _, cause := range answer.Causes {
		total += cause.Time
	}
	require.Equal(t, []model.Time{answer.To, answer.To - answer.From}, []model.Time{at, total})
	return path, answer
}

func wakesClient(c *tm.CPU) { c.Wake(client, 0) }

func TestAHandlerIsToldByWhatItDidAndNotByTheTaskUnderIt(t *testing.T) {
	const complete = "block:block_rq_complete"
	for name, test := range map[string]struct {
		state   string
		wake    func(*tm.CPU)
		want    string
		missing string
	}{
		"device":        {"S", func(c *tm.CPU) { c.IRQ("i8042", wakesClient) }, "device irq 9 i8042", ""},
		"disk's line":   {"D", func(c *tm.CPU) { c.IRQ("nvme0q1", wakesClient) }, "disk irq 9 nvme0q1", complete},
		"sleep":         {"S", func(c *tm.CPU) { c.Timer("hrtimer_wakeup", wakesClient) }, "timer client", ""},
		"kernel sleep":  {"D", func(c *tm.CPU) { c.Timer("hrtimer_wakeup", wakesClient) }, "timer client", ""},
		"disk's timer":  {"D", func(c *tm.CPU) { c.Timer("null_cmd_timer_expired", wakesClient) }, "disk null_cmd_timer_expired", complete},
		"another timer": {"D", func(c *tm.CPU) { c.Timer("sensor_poll", wakesClient) }, "device sensor_poll", complete},
		"flags alone":   {"S", func(c *tm.CPU) { c.In("h").Wake(client, 0).In(".") }, "unknown an interrupt woke it", "irq:irq_handler_entry"},
		"some timer": {"D", func(c *tm.CPU) {
			c.In("h").Event("irq_vectors:local_timer_entry vector=1").Wake(client, 0).Event("irq_vectors:local_timer_exit vector=1").In(".")
		}, "unknown local_timer woke it", complete},
		"outside packet": {"S", func(c *tm.CPU) {
			c.Softirq(netRX, func(c *tm.CPU) { c.Event("net:netif_receive_skb skbaddr=7 name=eth0").Wake(client, 0) })
		}, "network eth0", ""},
	} {
		t.Run(name, func(t *testing.T) {
			m := asleep(test.state, bystander)
			test.wake(m.At(1, 9000))
			path, answer := pathUntil(t, m, 9020)
			assert.Equal(t, []string{"client " + test.want + " 8"}, path)
			if test.missing == "" {
				assert.Empty(t, answer.Missing)
			} else {
				assert.Contains(t, answer.Missing, test.missing)
			}
		})
	}
}

func TestAWakerInAnUnknownContextIsNotBlamed(t *testing.T) {
	for noFlags, want := range map[bool]string{false: "server running server 8", true: "client unknown an interrupt may have woken it 8"} {
		m := asleep("S", server)
		m.NoFlags = noFlags
		m.At(1, 9000).Wake(client, 0)
		path, answer := pathUntil(t, m, 9020)
		assert.Equal(t, []string{want}, path)
		assert.Equal(t, noFlags, len(answer.Missing) > 0)
	}
}

func TestALoopbackPacketLeadsToItsSender(t *testing.T) {
	m := asleep("S", server)
	m.At(1, 9000).Event("net:net_dev_queue skbaddr=7 name=lo").Softirq(netRX, func(c *tm.CPU) {
		c.Event("net:netif_receive_skb skbaddr=7 name=lo").Wake(client, 0)
	})
	path, _ := pathUntil(t, m, 9020)
	assert.Equal(t, []string{"server running server 8"}, path)
}

func TestAHandlersThreadIsFollowedBackToItsInterrupt(t *testing.T) {
	for thread, serve := range map[string]func(*tm.CPU){
		"irq/9-eth0": func(c *tm.CPU) { c.Event("net:netif_receive_skb skbaddr=7 name=eth0").Wake(client, 0) },
		"ksoftirqd/1": func(c *tm.CPU) {
			c.Softirq(netRX, func(c *tm.CPU) { c.Event("net:netif_receive_skb skbaddr=7 name=eth0").Wake(client, 0) })
		},
	} {
		handler, m := tm.Task{PID: 20, Comm: thread, Priority: 49}, asleep("S", tm.Task{PID: 20, Comm: thread, Priority: 49})
		serve(m.At(1, 500).Switch("S", hog).At(6000).IRQ("eth0", tm.Waking(handler)).At(9000).Switch("S", handler))
		path, _ := pathUntil(t, m, 9020)
		assert.Equal(t, []string{"client network eth0 5", thread + " preempted hog 3"}, path)
	}
}

func TestAWorkItemIsNamedAndNotItsBarrier(t *testing.T) {
	worker := tm.Task{PID: 20, Comm: "kworker/1:1", Priority: 120}
	m := asleep("D", hog)
	m.At(0, 900).Event("workqueue:workqueue_queue_work work=2").Wake(worker, 1)
	m.At(1, 9000).Switch("S", worker).Event("workqueue:workqueue_execute_start work=1 function=refresh").Event("workqueue:workqueue_execute_end work=1").
		Event("workqueue:workqueue_execute_start work=2 function=wq_barrier_func").Wake(client, 0).Event("workqueue:workqueue_execute_end work=2")
	_, answer := pathUntil(t, m, 9020)
	assert.Contains(t, answer.Summary, "the work item refresh on kworker/1:1-20 (nice 0), which hog-13 (FIFO 90) kept off CPU 1")
}

func TestALockIsFollowedThroughItsHolders(t *testing.T) {
	for address, want := range map[string][]string{
		// The last holder came later, and got the lock first.
		"7": {"server running server 2", "server running server 3", "bystander running bystander 3"},
		// Nothing shows that the two waited for one lock.
		"hidden": {"bystander running bystander 2", "server running server 3", "bystander running bystander 3"},
	} {
		const begin, end = "lock:contention_begin lock_addr=%s", "lock:contention_end lock_addr=%s"
		m := new(tm.Machine)
		m.At(0, 0).Switch("R", client).At(990).Event(begin, address).At(1000).Switch("D", tm.Idle)
		m.At(1, 0).Switch("R", server).At(6000).Wake(bystander, 2)
		m.At(2, 0).Switch("R", bystander).At(3000).Event(begin, address).Switch("D", tm.Idle).At(6005).Switch("R", bystander).Event(end, address).At(9000).Wake(client, 0)
		m.At(0, 9010).Switch("R", client).Event(end, address).Switch("R", tm.Idle)
		path, answer := pathUntil(t, m, 9020)
		assert.Equal(t, want, path)
		assert.Contains(t, answer.Summary, "it waited for a lock (")
	}
}

func TestAVeryLateTimerIsChargedToWhatHadItsCPU(t *testing.T) {
	for due, want := range map[int][]string{4000: {"client timer client 3", "client preempted hog 5"}, 8000: {"client timer client 8"}} {
		m := asleep("S", hog)
		m.At(1, 900).Event("timer:hrtimer_start hrtimer=1 expires=%d", due*1000).At(9000).Timer("hrtimer_wakeup", wakesClient)
		path, _ := pathUntil(t, m, 9020)
		assert.Equal(t, want, path)
	}
}

func TestAGuestsTaskIsFollowedOntoTheHost(t *testing.T) {
	vCPU, host := tm.Task{PID: 50, Comm: "vcpu", Priority: 120}, new(tm.Machine)
	host.At(0, 0).Switch("R", vCPU).At(3000).Switch("R", hog).At(7000).Switch("S", vCPU).At(20000).Switch("S", tm.Idle)
	m := asleep("S", server)
	m.At(1, 9000).Wake(client, 0)
	path, _ := pathUntil(t, m, 9020, host.Stream(t))
	assert.Equal(t, []string{"server running server 2", "server host hog 4", "server running server 2"}, path)
}

func TestAPathStopsAtAGap(t *testing.T) {
	m := asleep("S", server)
	m.At(1, 2000).Event("other").At(6000).Event("lost").Event("other").At(9000).Wake(client, 0)
	_, answer := pathUntil(t, m, 9020)
	assert.Equal(t, "a gap: events were lost", answer.Causes[0].Name)
}

func TestAnIdleCPUShowsThrottlingOnlyIfTheTaskStayed(t *testing.T) {
	for left, want := range map[int]string{0: why.Throttling, 1: "it had left that CPU's queue"} {
		m := new(tm.Machine)
		m.At(left, 0).Switch("R", client).At(1000).Switch("R", hog).At(2000).Switch("S", tm.Idle)
		_, answer := pathUntil(t, m, 9000)
		assert.Equal(t, want, answer.Causes[0].Name)
	}
}

func TestOneLateInterruptShowsNoThrottling(t *testing.T) {
	for second, want := range map[int64]string{4020: why.IdleExit, 6000: why.Throttling} {
		m := asleep("S", server)
		m.At(1, 1500).Wake(client, 0)
		m.At(0, 4000).IRQ("kick", tm.Until(4010)).At(second).IRQ("tick", tm.Until(second+10))
		_, answer := pathUntil(t, m, 20_000)
		assert.Equal(t, want, answer.Causes[0].Name)
	}
}

func TestATaskWhoseSwitchesAreMissingIsNotSaidToBeThrottled(t *testing.T) {
	m := new(tm.Machine)
	m.At(0, 0).Switch("R", client).At(1000).Switch("R", hog).At(2000).Switch("S", tm.Idle)
	// Its next wakeup is missing, though others' are there.
	m.At(1, 0).Switch("R", server).At(100).Wake(bystander, 1).At(20_000).Switch("R", client)
	_, answer := pathUntil(t, m, 9000)
	assert.Equal(t, why.Unknown, answer.Causes[0].Kind)
}

func TestANewTaskWithNoWakeupStillLeadsToItsParent(t *testing.T) {
	m := new(tm.Machine)
	m.At(0, 0).Switch("R", tm.Idle)
	m.At(1, 0).Switch("R", server).At(8000).Event("sched_process_fork child_pid=%d", client.PID)
	path, _ := pathUntil(t, m, 10_000)
	assert.Equal(t, []string{"server running server 7", "client unknown before the task's first event 2"}, path)
}

func TestTheReportsPathIsNotCutAtEachTick(t *testing.T) {
	m := asleep("S", server)
	m.At(1, 4000).IRQ("tick", tm.Until(4010)).At(8000).IRQ("slow", tm.Until(12_000)).At(20_000).Wake(client, 0)
	_, answer := pathUntil(t, m, 20_000)
	tables := answer.Report(12).Tables
	var kinds []string
	for _, row := range tables[len(tables)-1].Rows {
		kinds = append(kinds, row.Cells[3].Text)
	}
	assert.Equal(t, []string{"running", "irq", "running"}, kinds)
}
