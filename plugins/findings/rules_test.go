package findings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	tm "github.com/tracefin/tracefin/plugins/internal/testmachine"
	"github.com/tracefin/tracefin/stream"
)

var (
	app     = tm.Task{PID: 10, Comm: "app", Priority: 120}
	rival   = tm.Task{PID: 11, Comm: "rival", Priority: 120}
	control = tm.Task{PID: 12, Comm: "control", Priority: 39}
	hog     = tm.Task{PID: 13, Comm: "hog", Priority: 9}
	pacer   = tm.Task{PID: 14, Comm: "pacer", Priority: 120}
)

// machine returns one whose wakeups usually take some microseconds, on a CPU 3 that is otherwise left alone.
func machine(latency int64) *tm.Machine {
	m := new(tm.Machine)
	for i := range int64(30) {
		m.At(3, i*i*200).In("h").Wake(pacer, 3).In(".").At(i*i*200+latency).Switch("R", pacer).Switch("S", tm.Idle)
	}
	return m
}

const quick, emulated = 3, 60

// expect takes a pattern for each finding, as "KIND: SUMMARY".
func expect(t *testing.T, s *stream.Stream, patterns ...string) {
	t.Helper()
	_, found := find(t, s)
	require.Len(t, summaries(found), len(patterns))
	for i, summary := range summaries(found) {
		assert.Regexp(t, patterns[i], summary)
	}
}

func TestAHostsStallIsNoLongInterrupt(t *testing.T) {
	for _, test := range []struct {
		task            tm.Task
		latency, length int64
		function        string
		want            []string
	}{
		{control, quick, 6000, "tick_sched_timer", []string{`^long-irq: control-12 .* by local_timer, which ran for 6\.001 ms\.$`}},
		{app, quick, 6000, "tick_sched_timer", nil},
		{control, emulated, 6000, "tick_sched_timer", nil},
		{app, emulated, 40000, "tick_sched_timer", []string{`^long-irq: `}},
		{app, emulated, 6000, "poll_fan", []string{`^long-irq: .*, mostly in poll_fan\.$`}},
	} {
		m := machine(test.latency)
		m.At(0, 0).Switch("R", test.task).At(1000).Timer(test.function, tm.Until(1000+test.length)).Switch("S", tm.Idle)
		expect(t, m.Stream(t), test.want...)
	}
}

func TestManyTimersAtOnceAreALongInterrupt(t *testing.T) {
	m := machine(emulated)
	m.At(0, 0).Switch("R", app).At(1000).Timer("timerfd_tmrproc", func(c *tm.CPU) {
		for i := range int64(99) {
			c.Event("timer:hrtimer_expire_exit hrtimer=1").At(1100 + i*60).Event("timer:hrtimer_expire_entry hrtimer=1 now=0 function=timerfd_tmrproc")
		}
	}).Switch("S", tm.Idle)
	expect(t, m.Stream(t), `^long-irq: .*, serving 100 timers\.$`)
}

func TestOneHandlerIsOneFindingWhoeverItHits(t *testing.T) {
	m := machine(quick)
	m.At(0, 0).Switch("R", app).At(1000).IRQ("nic", tm.Until(4000)).Switch("S", rival).At(9000).IRQ("nic", tm.Until(11000)).Switch("S", tm.Idle)
	expect(t, m.Stream(t), `^long-irq: app-10 .*irq 9 nic.*the worst of 2, 5 ms in all`)
}

func TestOneCulpritIsOneFindingThatNamesItsOtherVictims(t *testing.T) {
	m := machine(quick)
	m.At(0, 0).Switch("R", hog).At(1000).Wake(app, 0).Wake(control, 0).At(21000).Switch("S", control).Switch("S", app).Switch("S", tm.Idle)
	expect(t, m.Stream(t), `^slow-wakeup: control-12 \(FIFO 60\) waited 20 ms .*: hog-13 \(FIFO 90\) kept it off CPU 0; the same cause delayed app-10\.$`)
}

func TestARealTimeTasksShortWaitCountsBehindAnotherButMayBeAStallBehindAnOrdinaryOne(t *testing.T) {
	for holder, want := range map[tm.Task][]string{hog: {`^slow-wakeup: control-12 `}, app: nil, {PID: 28, Comm: "ktimers/0", Priority: 98}: nil} {
		m := machine(emulated)
		m.At(0, 0).Switch("R", holder).At(1000).Wake(control, 0).At(4000).Switch("S", control).Switch("S", tm.Idle)
		expect(t, m.Stream(t), want...)
	}
}

func TestThrottlingIsFoundOnABusyCPU(t *testing.T) {
	for _, test := range []struct {
		turn, wait, times int64
		want              []string
	}{{4000, 80000, 3, []string{`^throttled: app-10 .*rival-11.*the worst of 3`}}, {4000, 80000, 1, nil}, {4000, 12000, 9, nil}, {80000, 80000, 4, nil}} {
		m := machine(quick)
		c := m.At(0, 0).Switch("R", app)
		for i := range test.times {
			c.At(i*(test.wait+test.turn)+test.turn).Switch("R", rival).At((i+1)*(test.wait+test.turn)).Switch("R", app)
		}
		expect(t, m.Stream(t), test.want...)
	}
}

func TestShortTurnsBesideAnIdleCPUAddUp(t *testing.T) {
	for ranThere, want := range map[bool][]string{true: {`^idle-while-waiting: app-10 .*rival-11.*while CPU 1, which it also runs on, idled`}, false: nil} {
		m, first := machine(quick), map[bool]tm.Task{true: app, false: hog}[ranThere]
		m.At(1, 0).Switch("R", first).At(100).Switch("S", tm.Idle).At(200000).Switch("R", hog)
		c := m.At(0, 1000).Wake(app, 0).Switch("R", app)
		for i := range int64(10) {
			c.At(i*8000+4000).Switch("R", rival).At(i*8000+8000).Switch("R", app)
		}
		expect(t, m.Stream(t), want...)
	}
}

// cycles wakes a task every 5 ms, but for some time in its twelfth cycle. late says what goes on until it is done then.
func cycles(task tm.Task, wake func(*tm.CPU), late func(c *tm.CPU, until int64)) *tm.Machine {
	m := machine(quick)
	for at := int64(5000); at < 150000; at += 5000 {
		c := m.At(0, at)
		if wake(c); at == 60000 {
			at += 20000
			late(c.Switch("R", task), at+1000)
		} else {
			c.Switch("R", task).At(at + 300)
		}
		c.Switch("S", tm.Idle)
	}
	return m
}

func TestAPeriodIsMissedOnlyByATaskThatATimerPaces(t *testing.T) {
	byTimer := func(c *tm.CPU) { c.Timer("hrtimer_wakeup", tm.Waking(app)) }
	computes := func(c *tm.CPU, until int64) { c.At(until) }
	expect(t, cycles(app, byTimer, computes).Stream(t), `^missed-period: app-10 \(nice 0\) missed 4 periods of 5 ms .* in a cycle that took 21 ms: for 21 ms it ran\.$`)

	byPacket := func(c *tm.CPU) {
		c.Softirq(3, func(c *tm.CPU) { c.Event("net:netif_receive_skb skbaddr=7 name=eth0").Wake(app, 0) })
	}
	expect(t, cycles(app, byPacket, computes).Stream(t))

	// An event loop that ticks for a while, and then waits for another task, which sleeps.
	expect(t, cycles(app, byTimer, func(c *tm.CPU, until int64) {
		c.Switch("S", rival).Switch("S", tm.Idle).At(until-50).Timer("hrtimer_wakeup", tm.Waking(rival)).Switch("R", rival).Wake(app, 0).Switch("S", app)
	}).Stream(t))
}

func TestASlowSliceIsJudgedNetOfFairTurnsAndOfWaitsForWork(t *testing.T) {
	sleeps := func(c *tm.CPU) {
		c.Switch("S", tm.Idle).At(65000).Timer("hrtimer_wakeup", tm.Waking(app)).Switch("R", app)
	}
	for _, test := range []struct {
		name string
		slow func(*tm.CPU)
		want []string
	}{
		{"frame", tm.Until(53500), []string{`^slow-slice: app-10 \(nice 0\) took 3\.5 ms for slice "frame", which usually takes 200 µs: for 3\.5 ms it ran\.$`}},
		{"frame", sleeps, []string{`^slow-slice: .*: it slept until its timer\.$`}},
		{"waitForWork", sleeps, nil},
		{"frame", func(c *tm.CPU) { c.Switch("R", rival).At(62000).Switch("S", app) }, nil},
		{"frame", func(c *tm.CPU) { c.Switch("R", rival).At(55000).Switch("S", app).At(60000) }, []string{`^slow-slice: `}},
	} {
		m := machine(quick)
		c := m.At(0, 0).Switch("R", app)
		for i := range int64(9) {
			c.At(i*1000+10).Event("print buf=B|10|%s", test.name).At(i*1000 + 210).Event("print buf=E|10")
		}
		test.slow(c.At(50000).Event("print buf=B|10|%s", test.name))
		c.Event("print buf=E|10").Switch("S", tm.Idle)
		expect(t, m.Stream(t), test.want...)
	}
}

func TestManyShortWaitsForALockAreOneFindingThatNamesAHolder(t *testing.T) {
	for waits, want := range map[int64][]string{40: {`^lock-contention: app-10 .* at 0x7: .* of rival-11 .*the worst of 40`}, 5: nil} {
		m := machine(quick)
		m.At(0, 0).Switch("R", app)
		m.At(1, 0).Switch("R", rival)
		for at := int64(1000); at <= waits*1000; at += 1000 {
			m.At(1, at+800).Wake(app, 0)
			m.At(0, at).Event("lock:contention_begin lock_addr=7").Switch("D", tm.Idle).At(at+803).Switch("R", app).Event("lock:contention_end lock_addr=7")
		}
		expect(t, m.Stream(t), want...)
	}
}

func TestADiskThatIsAlwaysRatherSlowTakesRepeats(t *testing.T) {
	for reads, want := range map[int64][]string{8: {`^slow-disk: app-10 .*disk 8,0, where the longest request took 8 ms \(the worst of 8`}, 2: nil} {
		m := machine(quick)
		c := m.At(0, 0).Switch("R", app)
		for i := range reads {
			const request = "dev=8388608 sector=8 nr_sector=8 rwbs=R"
			c.At(i*9000+10).Event("block:block_rq_issue "+request).Switch("D", tm.Idle).At(i*9000+8009).
				IRQ("hba", func(c *tm.CPU) { c.Event("block:block_rq_complete "+request).Wake(app, 0) }).Switch("R", app)
		}
		expect(t, m.Stream(t), want...)
	}
}

func TestInterruptsOffShowInTheirEventsOrInALateTimer(t *testing.T) {
	m := machine(quick)
	m.At(0, 0).Switch("R", app).At(1000).Event("preemptirq:irq_disable").At(5000).Event("preemptirq:irq_enable").Switch("S", tm.Idle)
	expect(t, m.Stream(t), `^irqs-off: app-10 kept interrupts off on CPU 0 for 4 ms\.$`)

	m = machine(quick)
	m.At(0, 0).Switch("R", control).Event("timer:hrtimer_start hrtimer=1 expires=2000000").Switch("S", app).
		At(7999).Timer("hrtimer_wakeup", tm.Waking(control)).Switch("R", control).Switch("S", app)
	expect(t, m.Stream(t), `^irqs-off: control-12 \(FIFO 60\) was woken 6 ms late: app-10 \(nice 0\) had CPU 0`)
}

func TestALatencyBuffersWorstCaseIsItsFinding(t *testing.T) {
	m := new(tm.Machine)
	m.At(1, 0).Event("other").At(900).Event("other")
	s := m.Stream(t)
	for name, value := range map[string]string{"tracer": "irqsoff", "task": "a-b-7", "latency": "900 µs", "latency CPU": "1", "started at": "lock", "ended at": "unlock"} {
		s.Details = append(s.Details, stream.Detail{Name: name, Value: value})
	}
	expect(t, s, `^irqs-off: a-b-7 kept interrupts off on CPU 1 for 900 µs, the worst that the irqsoff tracer saw: from lock to unlock\.$`)
}

func TestTracersAndGapsOfRealRecordings(t *testing.T) {
	for name, want := range map[string]string{
		"latency-graph.dat":    `^slow-wakeup: kept-waiting-155 waited 7\.923 ms .* wakeup_rt tracer saw: busy-peer-156 \(FIFO 90\) kept it off CPU 0\.$`,
		"timerlat.dat":         `^irqs-off: timerlat/0-358 .* 5\.22 ms after its timer was due: interrupt delay under load-372 5\.124 ms \(98\.2 %\)`,
		"osnoise.dat":          `^slow-wakeup: osnoise/0-590 .* for 4\.483 ms: thread sleep-592 3\.97 ms`,
		"hwlat.dat":            `^irqs-off: The hardware or the firmware took CPU 1 for 4\.419 ms`,
		"lost-overwritten.dat": `^gap: Events were lost on CPU 1 for 8\.642 ms.*the longest of 3`,
	} {
		_, found := find(t, testrecordings.Open(t, name)...)
		require.NotEmpty(t, found, name)
		assert.Regexp(t, want, summaries(found)[0])
	}
}

func TestAnOrdinaryTaskThatPollsEveryFewSecondsHasNoDeadline(t *testing.T) {
	polls := func(task tm.Task) *tm.Machine {
		m := new(tm.Machine)
		c := m.At(0, 0).Switch("R", tm.Idle)
		for cycle := range int64(14) {
			start, busy := (cycle+1)*2_000_000, int64(100)
			if cycle == 10 {
				busy = 3_000_000
			} else if cycle == 11 {
				continue
			}
			c.At(start).Timer("hrtimer_wakeup", tm.Waking(task)).Switch("R", task).At(start+busy).Switch("S", tm.Idle)
		}
		return m
	}
	expect(t, polls(app).Stream(t))
	expect(t, polls(tm.Task{PID: 10, Comm: "app", Priority: 9}).Stream(t), `^missed-period: `)
}

func TestARealTimeTaskThatMayHaveMovedIsNotThrottled(t *testing.T) {
	for next, want := range map[int][]string{0: {`^throttled: control-12`}, 1: nil} {
		m := machine(quick)
		m.At(0, 0).Switch("R", control).At(1000).Switch("R", hog).At(1100).Switch("S", app)
		m.At(1, 0).Switch("R", tm.Idle)
		m.At(next, 9000).Switch("S", control).At(9100).Switch("S", tm.Idle)
		expect(t, m.Stream(t), want...)
	}
}

func TestAMissedCycleHasThePriorityThatItWasLateAt(t *testing.T) {
	m, lent := machine(quick), tm.Task{PID: app.PID, Comm: app.Comm, Priority: control.Priority}
	for i := range int64(20) {
		if at := i * 10_000; i < 12 || i > 16 {
			m.At(0, at).In("h").Wake(lent, 0).In(".").Switch("R", lent).Switch("S", tm.Idle)
		} else if i == 12 {
			m.At(0, at).In("h").Wake(lent, 0).In(".").Switch("R", lent).Switch("R", hog).At(at+42_000).Switch("S", app).At(at+42_100).Switch("S", tm.Idle)
		}
	}
	_, found := find(t, m.Stream(t))
	require.NotEmpty(t, found)
	assert.Regexp(t, `^missed-period: app-10 \(nice 0\)`, summaries(found)[0])
}
