// Package testsched simulates a Linux machine, to give the scheduling analyses a
// truth to be tested against. [Run] returns the machine's trace, and beside it what
// really happened, which is noted as it happens and never read back from the events.
// [Load] and the methods of [Recording] remove events from that or any other stream.
//
// # The trace
//
// It is synthetic. Events have the systems, names, fields and flags of Linux 6.1 on
// x86, and no two have the same time. A change of state has the time of its event.
// Spans include From and exclude To. The first tasks are on run queues when the trace
// starts, so the events tell everything only from [Machine.Settled] on. At the end
// every task sleeps, and every request has been answered.
//
// # States and waits
//
// An idle kworker ("I") is sleeping, not blocked.
// A sleep runs from the switch out to the sched_wakeup, though the sched_waking may
// come before either. A task that is woken before it has left its CPU does not sleep
// and has no wait. A task's life runs from its sched_process_fork to its last switch
// out, and its states start at its sched_wakeup_new. A handler runs from its entry
// event to its exit event, and an hrtimer is no handler of its own. A wait runs from
// sched_wakeup or sched_wakeup_new to the switch in. The context of a wakeup is that
// of its sched_waking, and one from a handler has no waker.
//
// # The critical path
//
//   - A task that runs is "running", named after itself, less the handlers that
//     interrupt it, which are "irq" and "softirq". The innermost handler counts.
//   - A task that wants a CPU is charged to what is on the CPU whose run queue it is on:
//     the innermost handler, else another task ("preempted"), else "idle", named
//     "idle exit". sched_migrate_task changes the queue.
//   - From sched_waking, or the switch out if that is later, to sched_wakeup, the woken
//     task wants the CPU that is the target_cpu of the sched_wakeup.
//   - Before that, a sleep that a task ends is that task's own path.
//   - If that task is a kworker in a work item, it is the kworker's path back to the
//     item's workqueue_queue_work, through any items ahead of it, and before that the
//     path of whoever queued it. A kworker that is asked about itself keeps its own path.
//   - A sleep that a handler ends is the sleeper's: "timer", named after the sleeper,
//     "disk", named as in "8,0", or "device", named after the interrupt.
//   - Before its sched_wakeup_new, a task's path is its parent's.
//   - A sleep that nothing ends, and the time after a task's death, are "unknown", with
//     no name.
//
// Neighbouring segments that differ only in their times are joined.
package testsched
