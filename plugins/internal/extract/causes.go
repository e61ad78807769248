package extract

import (
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/stream/table"
)

// causes reads what a task can be waiting for: timers, disks, packets, work items and locks.
func (w *worker) causes(t *model.EventType) (record.Kind, reader) {
	switch t.Name {
	case "hrtimer_start", "timer_hrtimer_start":
		return record.TimerStart, w.numbers(t, fieldOf(t, "hrtimer"), fieldOf(t, "expires"), nil)
	case "hrtimer_expire_entry", "timer_hrtimer_expire_entry":
		return record.TimerEnter, w.numbers(t, fieldOf(t, "hrtimer"), fieldOf(t, "now"), w.symbols(fieldOf(t, "function")))
	case "timer_expire_entry":
		return record.TimerEnter, w.numbers(t, fieldOf(t, "timer"), fieldOf(t), w.symbols(fieldOf(t, "function")))
	case "hrtimer_expire_exit", "timer_hrtimer_expire_exit", "timer_expire_exit":
		return record.TimerExit, func(*record.Record, []byte) bool { return true }
	case "irq_disable":
		return record.IRQsOff, func(*record.Record, []byte) bool { return true }
	case "irq_enable":
		return record.IRQsOn, func(*record.Record, []byte) bool { return true }
	case "block_rq_insert":
		return record.BlockInsert, w.requests(t)
	case "block_rq_issue":
		return record.BlockIssue, w.requests(t)
	case "block_rq_complete":
		return record.BlockComplete, w.requests(t)
	case "net_dev_queue":
		return record.NetSend, w.numbers(t, fieldOf(t, "skbaddr"), fieldOf(t), w.symbols(fieldOf(t, "name")))
	case "netif_receive_skb", "net_if_receive_skb":
		return record.NetReceive, w.numbers(t, fieldOf(t, "skbaddr"), fieldOf(t), w.symbols(fieldOf(t, "name")))
	case "workqueue_queue_work":
		return record.WorkQueue, w.numbers(t, fieldOf(t, "work"), fieldOf(t), nil)
	case "workqueue_execute_start":
		return record.WorkStart, w.numbers(t, fieldOf(t, "work"), fieldOf(t), w.symbols(fieldOf(t, "function")))
	case "workqueue_execute_end":
		return record.WorkEnd, w.numbers(t, fieldOf(t, "work"), fieldOf(t), nil)
	case "contention_begin":
		return record.LockBegin, w.numbers(t, fieldOf(t, "lock_addr"), fieldOf(t), w.lockKinds(fieldOf(t, "flags")))
	case "contention_end":
		return record.LockEnd, w.numbers(t, fieldOf(t, "lock_addr"), fieldOf(t), nil)
	case "binder_transaction":
		return record.BinderSend, aboutTask(fieldOf(t, "to_thread"), fieldOf(t, "reply"), w.numbers(t, fieldOf(t, "to_proc"), fieldOf(t), nil))
	case "sched_blocked_reason":
		return record.BlockedIn, aboutTask(fieldOf(t, "pid"), fieldOf(t, "io_wait"), w.numbers(t, fieldOf(t), fieldOf(t), w.symbols(fieldOf(t, "caller"))))
	default:
		return 0, nil
	}
}

// numbers reads an event's context, two numbers, and a name unless that is nil.
func (w *worker) numbers(t *model.EventType, a, b *field, name func([]byte) table.TextID) reader {
	context := w.contexts(t)
	return func(r *record.Record, payload []byte) bool {
		if r.A, r.B, r.Context = a.number(payload), b.number(payload), context(payload); name != nil {
			r.Name = name(payload)
		}
		return true
	}
}

// aboutTask adds a task, and a flag as the mode, to what a reader reads.
func aboutTask(task, flag *field, read reader) reader {
	return func(r *record.Record, payload []byte) bool {
		if r.Task = task.pid(payload); flag.number(payload) > 0 {
			r.Mode = 1
		}
		return read(r, payload) && r.Task != model.NoPID
	}
}

func (w *worker) requests(t *model.EventType) reader {
	sectors, letters := fieldOf(t, "nr_sector"), fieldOf(t, "rwbs")
	kind := func(payload []byte) table.TextID {
		value := letters.value(payload)
		if value.Kind() == model.KindText || value.Kind() == model.KindNone {
			return w.intern(value.Bytes())
		}
		// LTTng has a bit for each letter.
		w.text = w.text[:0]
		for bit, letter := range []byte("WDRABSME") {
			if value.Uint()&(1<<bit) != 0 {
				w.text = append(w.text, letter)
			}
		}
		return w.intern(w.text)
	}
	read := w.numbers(t, fieldOf(t, "dev"), fieldOf(t, "sector"), kind)
	return func(r *record.Record, payload []byte) bool {
		r.Task = model.PID(sectors.value(payload).Int())
		return read(r, payload) && r.A != table.Null
	}
}

// lockKinds names a lock by the flags of contention_begin.
func (w *worker) lockKinds(flags *field) func([]byte) table.TextID {
	const spin, read, write, rt, perCPU, mutex = 1, 2, 4, 8, 16, 32
	var known memo[table.TextID]
	return func(payload []byte) table.TextID {
		bits := flags.number(payload)
		if id := known.get(bits); id != 0 {
			return id
		}
		name := "lock"
		switch {
		case bits&mutex != 0:
			name = "mutex"
		case bits&perCPU != 0:
			name = "percpu rwsem"
		case bits&(read|write) != 0 && bits&spin != 0:
			name = "rwlock"
		case bits&(read|write) != 0:
			name = "rwsem"
		case bits&rt != 0:
			name = "rt mutex"
		case bits&spin != 0:
			name = "spinlock"
		case bits == 0:
			name = "semaphore"
		}
		return known.put(bits, w.texts.Intern(strings.TrimSpace(name+" "+[...]string{"", "read", "write", ""}[bits>>1&3])))
	}
}
