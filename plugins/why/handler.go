package why

import (
	"regexp"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/lookup"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// These tell the kernel's threads that do an interrupt's work. Only their names say so.
func runsSoftirqs(comm string) bool {
	return strings.HasPrefix(comm, "ksoftirqd/") || strings.HasPrefix(comm, "ktimers/") || strings.HasPrefix(comm, "ktimersoftd/")
}

func servesDevice(comm string) bool {
	return strings.HasPrefix(comm, "irq/") || strings.HasPrefix(comm, "napi/")
}

// RunsHandlers reports whether a task is one of the kernel's threads for softirqs or interrupts.
func RunsHandlers(comm string) bool { return runsSoftirqs(comm) || servesDevice(comm) }

// storage matches the names that disks' drivers give to their interrupts and timers.
var storage = regexp.MustCompile(`\b(?:nvme\d|ahci|ata_piix|sata_|mmc\d|ufshcd|virtio\d+-req|blkif|mpt3sas|megasas|null_cmd_|sdebug_q_cmd_|handle_delayed_timer)`)

// device emits a wait for what has an interrupt or a timer of some name.
func (w *Walker) device(name string, blocked bool, from, to model.Time) {
	kind := Device
	if w.task().forIO || storage.MatchString(name) {
		kind = Disk
	}
	if blocked || kind == Disk {
		w.lacks(record.BlockComplete, "block:block_rq_complete")
	}
	w.emit(w.start(kind, name, from, to))
}

// isDrivers reports whether the function of a timer that ended an uninterruptible sleep is known, and is not a sleep's own.
func isDrivers(function string) bool {
	return function != "" && !strings.HasPrefix(function, "0x") && !strings.HasPrefix(function, "hrtimer_wakeup") &&
		!strings.HasPrefix(function, "process_timeout") && !strings.HasPrefix(function, "delayed_work_timer_fn")
}

// handlerReach is how long after a handler, or after a mark, an event can still be its doing where nothing else says so.
const handlerReach = 200_000

// handlerOf returns the run of the handler that a wakeup came from, and corrects its context by that.
func (w *Walker) handlerOf(by *tables.Waker) (run tables.IRQ, found bool) {
	if by.Context != tables.InTask {
		if run, found = w.HandlerAt(by.CPU, by.Time, by.Context); found {
			if by.Context = tables.InIRQ; run.Handler == tables.Soft {
				by.Context = tables.InSoftIRQ
			}
			return run, true
		}
		// Another instance can have the handlers that the wakeup's own lacks.
		if by.Context == tables.UnknownContext && w.Interrupts != nil && w.Interrupts != w.Set && w.Interrupts.Kinds&record.Of(record.VectorExit, record.TimerExit) != 0 {
			by.Context = tables.InTask
		}
	}
	if by.Context > tables.InTask || by.PID != model.Idle && !runsSoftirqs(w.task().Comm) {
		return run, false
	}
	// The kernel wakes a softirq's thread as it leaves the interrupt, which by then counts as over.
	if w.Interrupts != nil {
		runs := w.cursors.of(w.Interrupts.Series(tables.IRQs, int64(by.CPU)))
		runs.After(by.Time)
		if row := runs.Previous(); row != nil && by.Time-row.End() <= handlerReach {
			if run, by.Time, by.Context = tables.IRQOf(row), row.End(), tables.InIRQ; run.Handler == tables.Soft {
				by.Context = tables.InSoftIRQ
			}
			return run, true
		}
	}
	if by.PID == model.Idle || w.Interrupts == nil {
		by.Context = tables.InIRQ
	}
	return run, false
}

func (w *Walker) lacksHandlers() {
	w.lacks(record.LineEnter, "irq:irq_handler_entry")
	w.lacks(record.LineExit, "irq:irq_handler_exit")
	w.lacks(record.SoftEnter, "irq:softirq_entry")
	w.lacks(record.SoftExit, "irq:softirq_exit")
	w.lacks(record.TimerEnter, "timer:hrtimer_expire_entry")
	w.lacks(record.TimerExit, "timer:hrtimer_expire_exit")
}

// markBefore returns the last thing that a waker's own context did on its CPU since a time, and the set that tells of it.
func (w *Walker) markBefore(by tables.Waker, since model.Time) (last *tables.Mark, in *tables.Set) {
	for _, set := range w.Set.Machine {
		marks := set.MarksOf(tables.CauseMarks, int64(by.CPU))
		if marks == nil {
			continue
		}
		cursor := w.cursors.of(marks)
		cursor.After(by.Time)
		for row := cursor.Previous(); row != nil && row.Start() >= since; row = cursor.Previous() {
			mark := tables.MarkOf(row)
			if mark.Kind != tables.NetRaised && (mark.PID == by.PID || mark.PID == model.NoPID) && (mark.Context == by.Context || mark.Context == tables.UnknownContext) {
				if last == nil || mark.Time > last.Time {
					w.mark, last, in = mark, &w.mark, set
				}
				break
			}
		}
	}
	return last, in
}

// fromHandler emits the wait for what made a handler run. run is nil if the trace lacks it.
func (w *Walker) fromHandler(by tables.Waker, run *tables.IRQ, blocked bool, from, to model.Time) {
	comm := w.comm(by.PID, by.Time)
	// A thread that runs the handler may itself have had to wait.
	threaded := by.Context != tables.InIRQ && RunsHandlers(comm) && by.PID != w.task().PID
	since, served := by.Time-handlerReach, by.Time
	if threaded {
		served = w.awakeSince(by)
		since = served
	}
	if run != nil {
		if since = run.Start - run.Earlier; threaded {
			served = max(served, w.previousEnd(run))
		}
	}
	found, set := w.markBefore(by, since)
	if !threaded {
		served = to
	}
	served = min(max(served, from), to)
	switch {
	case found == nil:
		w.byHandlerAlone(by, run, blocked, from, served)
	case found.Kind == tables.DiskDone:
		s := w.start(Disk, set.Text(found.Name), from, served)
		if found.A != table.Null {
			s.Served, s.Queued = model.Time(found.A), model.Time(found.B-found.A)
		}
		w.emit(s)
	case found.Kind == tables.TimerFired && blocked && isDrivers(set.Text(found.Name)):
		w.device(set.Text(found.Name), blocked, from, served)
	case found.Kind == tables.TimerFired:
		mark := *found
		if threaded && mark.A != table.Null {
			// The thread's time before the timer was due held nothing up.
			served, mark.A = min(max(served, mark.Time-model.Time(mark.A)), to), min(mark.A, int64(served-mark.Time)+mark.A)
			mark.Time = served
		}
		w.timer(by.CPU, &mark, from, served)
	case found.B != table.Null:
		// A packet on loopback is its sender's doing.
		sender, sent, device := model.PID(found.B), found.Time-model.Time(found.A), set.Text(found.Name)
		until := served
		if sender != by.PID {
			until = min(max(sent, from), served)
		}
		w.follow(sender, sent, from, until)
		w.emit(w.start(Network, device, until, served))
	default:
		w.emit(w.start(Network, set.Text(found.Name), from, served))
	}
	w.follow(by.PID, by.Time, served, to)
}

// previousEnd returns when a softirq last ran before. What it does now was not pending earlier than that.
func (w *Walker) previousEnd(run *tables.IRQ) model.Time {
	const maxRuns = 64
	runs := w.cursors.of(w.Interrupts.Series(tables.IRQs, int64(run.CPU)))
	runs.After(run.Start)
	for row, n := runs.Previous(), 0; row != nil && n < maxRuns; row, n = runs.Previous(), n+1 {
		if earlier := tables.IRQOf(row); earlier.Name == run.Name && !earlier.Paused {
			return earlier.End
		}
	}
	return model.MinTime
}

// VeryLate is a timer's lateness that no interrupt's own latency explains. Less is left with
// the timer, since it would blame whichever task the interrupt happened to land on.
const VeryLate = 2_000_000

// timer emits a sleep until a timer. One that was very late was held up by what had its CPU.
func (w *Walker) timer(cpu int, fired *tables.Mark, from, to model.Time) {
	var late model.Time
	if fired != nil {
		late = model.Time(max(fired.A, 0))
	}
	asleep := func(from, to model.Time) {
		s := w.start(Timer, w.task().Comm, from, to)
		s.Named, s.Priority, s.Late = s.PID, w.task().Priority, late
		w.emit(s)
	}
	if late < VeryLate {
		asleep(from, to)
		return
	}
	due, until := min(max(fired.Time-late, from), to), min(max(fired.Time, from), to)
	asleep(from, due)
	w.Turns(cpu, due, until, func(turn *lookup.Turn) {
		s := w.segmentOf(turn, nil)
		s.Late = late
		w.onHost(s)
	})
	asleep(until, to)
}

// byHandlerAlone goes by a handler's name, where no event tells what it did.
func (w *Walker) byHandlerAlone(by tables.Waker, run *tables.IRQ, blocked bool, from, to model.Time) {
	if run == nil {
		if w.lacksHandlers(); blocked {
			w.lacks(record.BlockComplete, "block:block_rq_complete")
		}
		w.unknown([...]string{tables.InSoftIRQ: "a softirq woke it", tables.InIRQ: "an interrupt woke it"}[by.Context], from, to)
		return
	}
	name := w.Interrupts.Text(run.Name)
	switch isTimer := strings.HasSuffix(name, "TIMER") || strings.Contains(name, "timer") || strings.Contains(name, "Timer"); {
	case isTimer && blocked && w.Set.With(1<<record.BlockComplete) == nil:
		// Some disks complete their requests from a timer.
		w.lacks(record.BlockComplete, "block:block_rq_complete")
		w.lacks(record.TimerEnter, "timer:hrtimer_expire_entry")
		w.unknown(name+" woke it", from, to)
	case isTimer:
		w.timer(by.CPU, nil, from, to)
	case name == "softirq BLOCK":
		w.lacks(record.BlockComplete, "block:block_rq_complete")
		w.emit(w.start(Disk, name, from, to))
	case name == "softirq NET_RX" && w.raisedByTask(run):
		w.follow(run.PID, by.Time, from, to)
	case name == "softirq NET_RX", name == "softirq NET_TX":
		w.lacks(record.NetReceive, "net:netif_receive_skb")
		w.emit(w.start(Network, name, from, to))
	case name == "softirq RCU", name == "softirq SCHED":
		w.unknown(name+" woke it", from, to)
	case run.Handler == tables.Vector, strings.HasSuffix(name, " IPI"):
		// Another CPU asked for it, and only sched_waking is recorded there.
		w.lacks(record.Waking, "sched:sched_waking")
		w.unknown(name+" woke it", from, to)
	default:
		w.device(name, blocked, from, to)
	}
}

// raisedByTask reports whether the task that a softirq for packets ran in asked for
// it itself, by sending on loopback, and was not just interrupted.
func (w *Walker) raisedByTask(run *tables.IRQ) bool {
	if run.PID <= model.Idle || RunsHandlers(w.comm(run.PID, run.Start)) {
		return false
	}
	marks := w.cursors.of(w.Interrupts.MarksOf(tables.CauseMarks, int64(run.CPU)))
	marks.After(run.Start)
	row := marks.Previous()
	if row == nil {
		w.lacks(record.NetSend, "net:net_dev_queue")
		return false
	}
	mark := tables.MarkOf(row)
	return mark.Kind == tables.NetRaised && mark.Context == tables.InTask && mark.PID == run.PID && run.Start-mark.Time <= handlerReach
}
