package capture

// Preset is a ready choice of events.
type Preset struct {
	// Name is for the command line, and Title for the window.
	Name, Title string
	Instance    Instance
}

// Presets returns them all.
func Presets() []Preset {
	return []Preset{
		{"sched", "Scheduling", Instance{Events: optional("sched:sched_switch", "sched:sched_waking", "sched:sched_wakeup",
			"sched:sched_wakeup_new", "sched:sched_migrate_task", "sched:sched_process_fork", "sched:sched_process_exec",
			"sched:sched_process_exit", "task:task_rename")}},
		{"irq", "Interrupts", Instance{Events: optional("irq:irq_handler_entry", "irq:irq_handler_exit", "irq:softirq_raise",
			"irq:softirq_entry", "irq:softirq_exit", "irq_vectors:*_entry", "irq_vectors:*_exit", "ipi:ipi_entry", "ipi:ipi_exit")}},
		{"syscalls", "System calls", Instance{Events: optional("raw_syscalls:sys_enter", "raw_syscalls:sys_exit")}},
		{"block", "Block I/O", Instance{Events: optional("block:block_bio_queue", "block:block_rq_insert", "block:block_rq_issue",
			"block:block_rq_complete")}},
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
