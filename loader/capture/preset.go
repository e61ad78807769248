package capture

import "slices"

// Preset is a ready choice of events.
type Preset struct {
	// Name is for the command line, and Title for the window.
	Name, Title string
	Instance    Instance
}

// Presets returns them all. The first is what is recorded if nothing is chosen.
func Presets() []Preset {
	sched := optional("sched:sched_switch", "sched:sched_waking", "sched:sched_wakeup", "sched:sched_wakeup_new", "sched:sched_migrate_task",
		"sched:sched_process_fork", "sched:sched_process_exec", "sched:sched_process_exit", "task:task_rename", "task:task_newtask",
		"sched:sched_pi_setprio")
	irq := optional("irq:irq_handler_entry", "irq:irq_handler_exit", "irq:softirq_raise", "irq:softirq_entry", "irq:softirq_exit",
		"irq_vectors:*_entry", "irq_vectors:*_exit", "ipi:ipi_entry", "ipi:ipi_exit")
	requests := optional("block:block_rq_insert", "block:block_rq_issue", "block:block_rq_complete")
	locks := optional("lock:contention_begin", "lock:contention_end", "syscalls:sys_enter_futex*", "syscalls:sys_exit_futex*")
	usual := slices.Concat(sched, irq, requests, locks, optional("timer:hrtimer_start", "timer:hrtimer_expire_entry", "timer:hrtimer_expire_exit",
		"timer:timer_expire_entry", "timer:timer_expire_exit", "workqueue:workqueue_queue_work", "workqueue:workqueue_execute_start",
		"workqueue:workqueue_execute_end", "net:net_dev_queue", "net:netif_receive_skb", "power:cpu_idle", "ftrace:print"))
	realTime := optional("preemptirq:*", "nmi:nmi_handler", "exceptions:page_fault_user", "power:cpu_frequency",
		"syscalls:sys_enter_clock_nanosleep", "syscalls:sys_exit_clock_nanosleep")
	return []Preset{
		{"default", "Causes of delays", Instance{Events: usual}},
		{"locks", "Locks", Instance{Events: slices.Concat(sched, locks, optional("ftrace:print"))}},
		{"rt", "Real-time work", Instance{Events: slices.Concat(usual, realTime)}},
		{"sched", "Scheduling", Instance{Events: sched}},
		{"irq", "Interrupts", Instance{Events: irq}},
		{"syscalls", "System calls", Instance{Events: optional("raw_syscalls:sys_enter", "raw_syscalls:sys_exit")}},
		{"block", "Block I/O", Instance{Events: slices.Concat(optional("block:block_bio_queue"), requests)}},
		{"function-graph", "Function graph", Instance{Events: optional("sched:sched_switch"), Tracer: "function_graph"}},
	}
}

func optional(names ...string) []Event {
	events := make([]Event, len(names))
	for i, name := range names {
		events[i] = Event{Name: name, Optional: true}
	}
	return events
}
