package extract

import (
	"bytes"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/stream/table"
)

// LTTng says tid for pid, and counts priorities from -100.
const lttngPriority = 100

func (w *worker) scheduler(t *model.EventType) (record.Kind, reader) {
	switch t.Name {
	case "sched_switch":
		return record.Switch, w.switches(t)
	case "sched_waking":
		return record.Waking, w.wakeups(t)
	case "sched_wakeup":
		return record.Wakeup, w.wakeups(t)
	case "sched_wakeup_new":
		return record.WakeupNew, w.wakeups(t)
	case "context_switch", "wakeup":
		// The wakeup tracers record the one wait that they measure.
		if !fieldOf(t, "next_cpu").exists() {
			return 0, nil
		} else if t.Name == "wakeup" {
			return record.Wakeup, byTracer(w.wakeups(t))
		}
		return record.Switch, byTracer(w.switches(t))
	case "sched_migrate_task":
		from, to := fieldOf(t, "orig_cpu"), fieldOf(t, "dest_cpu")
		return record.Migrate, ofTask(fieldOf(t, "tid", "pid"), func(r *record.Record, payload []byte) {
			r.A, r.B = cpuIn(from, payload), cpuIn(to, payload)
		})
	case "sched_process_fork":
		return record.Fork, ofTask(fieldOf(t, "child_tid", "child_pid"), nil)
	case "task_newtask":
		return record.Fork, ofTask(fieldOf(t, "pid"), nil)
	case "sched_process_exec":
		old, own := fieldOf(t, "old_tid", "old_pid"), fieldOf(t, "tid", "pid")
		return record.Exec, ofTask(old, func(r *record.Record, payload []byte) { r.PID = own.pid(payload) })
	case "sched_process_exit":
		return record.Exit, ofTask(fieldOf(t, "tid", "pid"), nil)
	case "sched_pi_setprio":
		priority := priorities(fieldOf(t, "newprio"), fieldOf(t, "tid"))
		return record.SetPriority, ofTask(fieldOf(t, "tid", "pid"), func(r *record.Record, payload []byte) { r.A = priority(payload) })
	default:
		return 0, nil
	}
}

func byTracer(read reader) reader {
	return func(r *record.Record, payload []byte) bool {
		r.ByTracer = true
		return read(r, payload)
	}
}

// ofTask reads an event about a task other than the idle one. rest may be nil.
func ofTask(pid *field, rest func(*record.Record, []byte)) reader {
	return func(r *record.Record, payload []byte) bool {
		if r.Task = pid.pid(payload); rest != nil {
			rest(r, payload)
		}
		return r.Task > model.Idle
	}
}

// priorities returns what reads one as the kernel counts it. tid exists only in LTTng's events.
func priorities(priority, tid *field) func(payload []byte) int64 {
	if !tid.exists() || !priority.exists() {
		return priority.number
	}
	return func(payload []byte) int64 { return priority.value(payload).Int() + lttngPriority }
}

func (w *worker) wakeups(t *model.EventType) reader {
	pid, cpu, success := fieldOf(t, "tid", "pid", "next_pid"), fieldOf(t, "target_cpu", "cpu", "next_cpu"), fieldOf(t, "success")
	priority, context := priorities(fieldOf(t, "prio", "next_prio"), fieldOf(t, "tid")), w.contexts(t)
	return func(r *record.Record, payload []byte) bool {
		r.Task, r.A, r.B, r.Context = pid.pid(payload), priority(payload), cpuIn(cpu, payload), context(payload)
		// Old kernels also record the attempts to wake a task that was awake.
		return r.Task > model.Idle && success.number(payload) != 0
	}
}

func (w *worker) switches(t *model.EventType) reader {
	prev, next, tid := fieldOf(t, "prev_pid", "prev_tid"), fieldOf(t, "next_pid", "next_tid"), fieldOf(t, "next_tid")
	prevPriority, nextPriority := priorities(fieldOf(t, "prev_prio"), tid), priorities(fieldOf(t, "next_prio"), tid)
	state := fieldOf(t, "prev_state")
	// known holds each state's meaning, plus one.
	var known memo[record.Leaving]
	return func(r *record.Record, payload []byte) bool {
		if r.Task, r.A, r.B = next.pid(payload), prevPriority(payload), nextPriority(payload); prev.exists() {
			r.PID = prev.pid(payload)
		}
		if value := state.value(payload); value.Kind() == model.KindText {
			r.Mode = leavingByLetters(value.Bytes())
		} else if r.Mode = known.get(value.Int()); r.Mode > 0 {
			r.Mode--
		} else {
			// The bits change between kernels, and the letters do not.
			if w.text = state.appendName(w.text[:0], payload); len(w.text) > 0 {
				r.Mode = leavingByLetters(w.text)
			} else {
				r.Mode = leavingByBits(value.Int())
			}
			known.put(value.Int(), r.Mode+1)
		}
		return r.Task != model.NoPID
	}
}

func leavingByLetters(letters []byte) record.Leaving {
	switch {
	case bytes.HasPrefix(letters, []byte("R")), bytes.HasSuffix(letters, []byte("+")):
		return record.Preempted
	case bytes.ContainsAny(letters, "XZx"):
		return record.Dies
	case bytes.HasPrefix(letters, []byte("D")) && !bytes.Contains(letters, []byte("N")):
		return record.Blocks
	default:
		return record.Sleeps
	}
}

// leavingByBits relies only on the bits that every kernel agrees on.
func leavingByBits(bits int64) record.Leaving {
	const uninterruptible, zombie, dead, noLoad = 0x2, 0x30, 0xc0, 0x400
	switch {
	case bits&0xff == 0:
		return record.Preempted
	case bits&zombie != 0:
		return record.Dies
	case bits&uninterruptible != 0 && bits&noLoad == 0:
		return record.Blocks
	case bits&dead != 0:
		return record.DiesOrSleeps
	default:
		return record.Sleeps
	}
}

// cpuIn returns a number that can be a CPU's, or [table.Null].
func cpuIn(f *field, payload []byte) int64 {
	const maxCPU = 1<<16 - 1
	if cpu := f.number(payload); uint64(cpu) <= maxCPU {
		return cpu
	}
	return table.Null
}
