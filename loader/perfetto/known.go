package perfetto

// The numbers of the events that the package treats in a way of their own.
const (
	printEvent     = 3
	switchEvent    = 4
	wakeupEvent    = 17
	wakingEvent    = 20
	wakeupNewEvent = 114
	newTaskEvent   = 235
	renameEvent    = 236
	execEvent      = 237
	genericEvent   = 327
)

// knownEvent names what the file only numbers.
type knownEvent struct {
	system, name string
	// fields lists name:kind in the order of their numbers, with _ for a number that is
	// not used. The kinds are the keys of [fieldKinds].
	fields string
	// text is the kernel's way to print the event, with fields in braces, or "" for name=value.
	text string
}

const (
	taskFields    = "comm:s pid:i prio:i"
	clockFields   = "name:s state:u cpu_id:u"
	clockText     = "{name} state={state} cpu_id={cpu_id}"
	softirqText   = "vec={#vec} [action={vec}]"
	requestFields = "dev:dev sector:u nr_sector:u bytes:u rwbs:s comm:s cmd:s"
	requestText   = "{dev} {rwbs} {bytes} ({cmd}) {sector} + {nr_sector} [{comm}]"
	resultFields  = "dev:dev sector:u nr_sector:u errors:i rwbs:s cmd:s error:i"
	resultText    = "{dev} {rwbs} ({cmd}) {sector} + {nr_sector} [{errors}{error}]"
	bioFields     = "dev:dev sector:u nr_sector:u rwbs:s comm:s"
	bioText       = "{dev} {rwbs} {sector} + {nr_sector} [{comm}]"
	fenceFields   = "context:u driver:s seqno:u timeline:s"
	pageFields    = "pfn:x i_ino:u index:u s_dev:dev page:x"
)

var knownEvents = map[uint32]knownEvent{
	printEvent: {"ftrace", "print", "ip:x buf:line", "{buf}"},
	437:        {"ftrace", "funcgraph_entry", "depth:i func:symbol", "--> {func} ({depth})"},
	438:        {"ftrace", "funcgraph_exit", "calltime:u depth:i func:symbol overrun:u rettime:u", "<-- {func} ({depth})"},
	408:        {"printk", "console", "msg:line", "{msg}"},

	switchEvent:    {system: "sched", name: "sched_switch"},
	wakingEvent:    {system: "sched", name: "sched_waking"},
	wakeupEvent:    {system: "sched", name: "sched_wakeup"},
	wakeupNewEvent: {system: "sched", name: "sched_wakeup_new"},
	18:             {"sched", "sched_blocked_reason", "pid:i caller:symbol io_wait:u", "pid={pid} iowait={io_wait} caller={caller}"},
	19:             {"sched", "sched_cpu_hotplug", "affected_cpu:i error:i status:i", ""},
	execEvent:      {"sched", "sched_process_exec", "filename:s pid:i old_pid:i", ""},
	238:            {"sched", "sched_process_exit", "comm:s pid:i tgid:i prio:i", ""},
	239: {"sched", "sched_process_fork", "parent_comm:s parent_pid:i child_comm:s child_pid:i",
		"comm={parent_comm} pid={parent_pid} child_comm={child_comm} child_pid={child_pid}"},
	240:          {"sched", "sched_process_free", taskFields, ""},
	241:          {"sched", "sched_process_hang", "comm:s pid:i", ""},
	242:          {"sched", "sched_process_wait", taskFields, ""},
	353:          {"sched", "sched_pi_setprio", "comm:s newprio:i oldprio:i pid:i", "comm={comm} pid={pid} oldprio={oldprio} newprio={newprio}"},
	491:          {"sched", "sched_migrate_task", taskFields + " orig_cpu:i dest_cpu:i running:i load:u", ""},
	newTaskEvent: {"task", "task_newtask", "pid:i comm:s clone_flags:x oom_score_adj:i", ""},
	renameEvent:  {"task", "task_rename", "pid:i oldcomm:s newcomm:s oom_score_adj:i", ""},
	324:          {"signal", "signal_deliver", "code:i sa_flags:x sig:i", ""},
	325:          {"signal", "signal_generate", "code:i comm:s group:i pid:i result:i sig:i", ""},

	21: {"ipi", "ipi_entry", "reason:s", "({reason})"},
	22: {"ipi", "ipi_exit", "reason:s", "({reason})"},
	23: {"ipi", "ipi_raise", "target_cpus:x reason:s", "target_mask={target_cpus} ({reason})"},
	24: {"irq", "softirq_entry", "vec:softirq", softirqText},
	25: {"irq", "softirq_exit", "vec:softirq", softirqText},
	26: {"irq", "softirq_raise", "vec:softirq", softirqText},
	36: {"irq", "irq_handler_entry", "irq:i name:s handler:x", ""},
	37: {"irq", "irq_handler_exit", "irq:i ret:handled", ""},

	11:  {"power", "cpu_frequency", "state:u cpu_id:u", ""},
	12:  {"power", "cpu_frequency_limits", "min_freq:u max_freq:u cpu_id:u", "min={min_freq} max={max_freq} cpu_id={cpu_id}"},
	13:  {"power", "cpu_idle", "state:u cpu_id:u", ""},
	14:  {"power", "clock_enable", clockFields, clockText},
	15:  {"power", "clock_disable", clockFields, clockText},
	16:  {"power", "clock_set_rate", clockFields, clockText},
	113: {"power", "suspend_resume", "action:s val:i start:u", ""},
	332: {"power", "gpu_frequency", "gpu_id:u state:u", ""},
	404: {"power", "wakeup_source_activate", "name:s state:x", "{name} state={state}"},
	405: {"power", "wakeup_source_deactivate", "name:s state:x", "{name} state={state}"},
	320: {"clk", "clk_enable", "name:s", "{name}"},
	321: {"clk", "clk_disable", "name:s", "{name}"},
	322: {"clk", "clk_set_rate", "name:s rate:u", "{name} {rate}"},
	341: {"thermal", "thermal_temperature", "id:i temp:i temp_prev:i thermal_zone:s", ""},
	343: {"cpuhp", "cpuhp_exit", "cpu:u idx:i ret:i state:i", ""},
	344: {"cpuhp", "cpuhp_multi_enter", "cpu:u fun:x idx:i target:i", ""},
	345: {"cpuhp", "cpuhp_enter", "cpu:u fun:x idx:i target:i", ""},

	45:  {"block", "block_rq_issue", requestFields, requestText},
	126: {"block", "block_rq_insert", requestFields, requestText},
	124: {"block", "block_rq_abort", resultFields, resultText},
	125: {"block", "block_rq_complete", resultFields, resultText},
	129: {"block", "block_rq_requeue", resultFields, resultText},
	128: {"block", "block_rq_remap", "dev:dev sector:u nr_sector:u old_dev:dev old_sector:u nr_bios:u rwbs:s", ""},
	115: {"block", "block_bio_backmerge", bioFields, bioText},
	116: {"block", "block_bio_bounce", bioFields, bioText},
	117: {"block", "block_bio_complete", "dev:dev sector:u nr_sector:u error:i rwbs:s", "{dev} {rwbs} {sector} + {nr_sector} [{error}]"},
	118: {"block", "block_bio_frontmerge", bioFields, bioText},
	119: {"block", "block_bio_queue", bioFields, bioText},
	120: {"block", "block_bio_remap", "dev:dev sector:u nr_sector:u old_dev:dev old_sector:u rwbs:s", ""},
	122: {"block", "block_getrq", bioFields, bioText},
	130: {"block", "block_sleeprq", bioFields, bioText},
	131: {"block", "block_split", "dev:dev sector:u new_sector:u rwbs:s comm:s", ""},
	121: {"block", "block_dirty_buffer", "dev:dev sector:u size:u", ""},
	132: {"block", "block_touch_buffer", "dev:dev sector:u size:u", ""},
	123: {"block", "block_plug", "comm:s", "[{comm}]"},
	133: {"block", "block_unplug", "nr_rq:i comm:s", "[{comm}] {nr_rq}"},

	56: {"workqueue", "workqueue_activate_work", "work:x", "work struct {work}"},
	57: {"workqueue", "workqueue_execute_end", "work:x function:symbol", ""},
	58: {"workqueue", "workqueue_execute_start", "work:x function:symbol", "work struct {work}: function {function}"},
	59: {"workqueue", "workqueue_queue_work", "work:x function:symbol workqueue:x req_cpu:u cpu:u", ""},

	551: {"timer", "hrtimer_start", "hrtimer:x function:symbol expires:l softexpires:l mode:u", ""},
	552: {"timer", "hrtimer_cancel", "hrtimer:x", ""},
	553: {"timer", "hrtimer_expire_entry", "hrtimer:x now:l function:symbol", "hrtimer={hrtimer} function={function} now={now}"},
	554: {"timer", "hrtimer_expire_exit", "hrtimer:x", ""},

	329: {"raw_syscalls", "sys_enter", "id:l args:array", "NR {id} {args}"},
	330: {"raw_syscalls", "sys_exit", "id:l ret:l", "NR {id} = {ret}"},

	50: {"binder", "binder_transaction", "debug_id:i target_node:i to_proc:i to_thread:i reply:i code:x flags:x",
		"transaction={debug_id} dest_node={target_node} dest_proc={to_proc} dest_thread={to_thread} reply={reply} flags={flags} code={code}"},
	51:  {"binder", "binder_transaction_received", "debug_id:i", "transaction={debug_id}"},
	52:  {"binder", "binder_set_priority", "proc:i thread:i old_prio:u new_prio:u desired_prio:u", ""},
	53:  {"binder", "binder_lock", "tag:s", ""},
	54:  {"binder", "binder_locked", "tag:s", ""},
	55:  {"binder", "binder_unlock", "tag:s", ""},
	323: {"binder", "binder_transaction_alloc_buf", "data_size:u debug_id:i offsets_size:u extra_buffers_size:u", ""},
	485: {"binder", "binder_command", "cmd:x", ""},
	486: {"binder", "binder_return", "cmd:x", ""},

	46:  {"vmscan", "mm_vmscan_direct_reclaim_begin", "order:i may_writepage:i gfp_flags:x", ""},
	47:  {"vmscan", "mm_vmscan_direct_reclaim_end", "nr_reclaimed:u", ""},
	48:  {"vmscan", "mm_vmscan_kswapd_wake", "nid:i order:i zid:i", ""},
	49:  {"vmscan", "mm_vmscan_kswapd_sleep", "nid:i", ""},
	97:  {"filemap", "mm_filemap_add_to_page_cache", pageFields, ""},
	98:  {"filemap", "mm_filemap_delete_from_page_cache", pageFields, ""},
	313: {"kmem", "rss_stat", "member:i size:l curr:u mm_id:u", ""},
	359: {"synthetic", "rss_stat_throttled", "curr:u member:i mm_id:u size:l", ""},
	326: {"oom", "oom_score_adj_update", "comm:s oom_score_adj:i pid:i", ""},
	334: {"oom", "mark_victim", "pid:i", ""},
	67:  {"cgroup", "cgroup_attach_task", "dst_root:i dst_id:i pid:i comm:s cname:s dst_level:i dst_path:s", ""},
	360: {"net", "netif_receive_skb", "len:u name:s skbaddr:x", ""},
	361: {"net", "net_dev_xmit", "len:u name:s rc:i skbaddr:x", ""},
	414: {"dma_fence", "dma_fence_init", fenceFields, ""},
	415: {"dma_fence", "dma_fence_emit", fenceFields, ""},
	416: {"dma_fence", "dma_fence_signaled", fenceFields, ""},
	417: {"dma_fence", "dma_fence_wait_start", fenceFields, ""},
	418: {"dma_fence", "dma_fence_wait_end", fenceFields, ""},
}

// systemsByPrefix tells the system of the well-known events that name only themselves.
var systemsByPrefix = [][2]string{
	{"sched_", "sched"}, {"task_", "task"}, {"sys_enter_", "syscalls"}, {"sys_exit_", "syscalls"}, {"contention_", "lock"},
	{"hrtimer_", "timer"}, {"timer_", "timer"}, {"tick_stop", "timer"}, {"workqueue_", "workqueue"}, {"block_", "block"},
	{"binder_", "binder"}, {"ipi_", "ipi"}, {"tasklet_", "irq"}, {"rcu_", "rcu"}, {"kvm_", "kvm"},
	{"irq_enable", "preemptirq"}, {"irq_disable", "preemptirq"}, {"preempt_", "preemptirq"},
	{"local_timer_", "irq_vectors"}, {"reschedule_", "irq_vectors"}, {"call_function_", "irq_vectors"}, {"irq_work_", "irq_vectors"},
	{"irq_noise", "osnoise"}, {"softirq_noise", "osnoise"}, {"thread_noise", "osnoise"}, {"nmi_noise", "osnoise"},
}
