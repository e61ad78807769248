package textevent

import "strings"

// ftraceSystem holds the tracers' own events.
const ftraceSystem = "ftrace"

// The events that the package treats in a way of their own.
const (
	messageName = "print"
	entryName   = "funcgraph_entry"
	exitName    = "funcgraph_exit"
	enterPrefix = "sys_enter_"
	exitPrefix  = "sys_exit_"
)

const (
	previousTask = "prev_comm={prev_comm:task} prev_pid={prev_pid:int} prev_prio={prev_prio:int} prev_state={prev_state:word}"
	nextTask     = " next_comm={next_comm:task} next_pid={next_pid:int} next_prio={next_prio:int}"
	namedTask    = "comm={comm:task} pid={pid:int} prio={prio:int}"
	tracerFrom   = "{prev_pid:int}:~{prev_prio:int}:{prev_state:word}~"
	tracerTo     = " [{next_cpu:int}]~{next_pid:int}:~{next_prio:int}:{next_state:word} {next_comm:rest}"
	reportedTo   = " {next_pid:int}:{next_prio:int}:{next_state:word} [{next_cpu:int}]"
	noiseSpan    = "start {start:seconds} duration {duration:uint} ns"
)

var (
	wakeups = patterns(
		namedTask+" target_cpu={target_cpu:int}",
		namedTask+" success={success:int} target_cpu={target_cpu:int}",
		"{comm:task}:{pid:int} [{prio:int}] CPU:{target_cpu:int}",
		"{comm:task}:{pid:int} [{prio:int}] success={success:int} CPU:{target_cpu:int}",
		"{comm:task}:{pid:int} [{prio:int}]<CANT FIND FIELD success> CPU:{target_cpu:int}")
	softirqs    = patterns("vec={vec:uint} [action={:phrase}]", "vec={vec:uint}")
	powerStates = patterns("state={state:uint} cpu_id={cpu_id:uint}")
	vectors     = patterns("vector={vector:int}")
	messages    = patterns("{ip:symbol}: {buf:rest}", "{ip:symbol}:{buf:rest}", "ip={ip:symbol} buf={buf:rest}", "{buf:rest}")
	results     = patterns("{:word} -> {ret:result}", "{ret:result}", "__syscall_nr={__syscall_nr:int} ret={ret:result}")
)

// knownPatterns gives events the names and kinds of their binary fields, from the
// kernel's text and from trace-cmd's. An event that does not print its name has
// the kernel's text first. Any other text is read as name=value pairs.
var knownPatterns = map[string][]pattern{
	"sched_switch": patterns(previousTask+" ==>"+nextTask, previousTask+nextTask,
		"{prev_comm:task}:{prev_pid:int} [{prev_prio:int}] {prev_state:word} ==> {next_comm:task}:{next_pid:int} [{next_prio:int}]"),
	"sched_waking": wakeups, "sched_wakeup": wakeups, "sched_wakeup_new": wakeups,
	"sched_migrate_task": patterns(namedTask + " orig_cpu={orig_cpu:int} dest_cpu={dest_cpu:int}"),
	"sched_process_exit": patterns(namedTask), "sched_process_free": patterns(namedTask), "sched_process_wait": patterns(namedTask),
	"sched_process_fork": patterns("comm={parent_comm:task} pid={parent_pid:int} child_comm={child_comm:task} child_pid={child_pid:int}"),
	"sched_process_exec": patterns("filename={filename:phrase} pid={pid:int} old_pid={old_pid:int}"),
	"task_newtask":       patterns("pid={pid:int} comm={comm:task} clone_flags={clone_flags:hex} oom_score_adj={oom_score_adj:int}"),
	"task_rename":        patterns("pid={pid:int} oldcomm={oldcomm:task} newcomm={newcomm:task} oom_score_adj={oom_score_adj:int}"),

	"irq_handler_entry": patterns("irq={irq:int} name={name:rest}"),
	"irq_handler_exit":  patterns("irq={irq:int} ret={ret:choice}"),
	"softirq_raise":     softirqs, "softirq_entry": softirqs, "softirq_exit": softirqs,
	"cpu_idle": powerStates, "cpu_frequency": powerStates,

	"sys_enter": patterns("NR {id:int} ({args:arguments})"),
	"sys_exit":  patterns("NR {id:int} = {ret:status}", "id={id:int} ret={ret:status}"),

	"kvm_entry": patterns("vcpu {vcpu_id:uint}, rip {rip:hex}{:rest}", "vcpu {vcpu_id:uint} rip {rip:hex}{:rest}", "vcpu {vcpu_id:uint}",
		"PC: {vcpu_pc:hex}"),
	"kvm_exit": patterns(
		"vcpu {vcpu_id:uint} reason {exit_reason:phrase} rip {guest_rip:hex} info1 {info1:hex} info2 {info2:hex} "+
			"intr_info {intr_info:hex} error_code {error_code:hex}{:rest}",
		"reason {exit_reason:phrase} rip {guest_rip:hex} info {info1:hex} {info2:hex}",
		"{ret:phrase}: HSR_EC: {esr_ec:hex} ({:task}), PC: {vcpu_pc:hex}"),

	"irq_noise":        patterns("{desc:phrase}:{vector:int} " + noiseSpan),
	"softirq_noise":    patterns("{:task}:{vector:int} " + noiseSpan),
	"thread_noise":     patterns("{comm:task}:{pid:int} " + noiseSpan),
	"nmi_noise":        patterns(noiseSpan),
	"sample_threshold": patterns(noiseSpan + " interference {interference:uint}"),
}

// tracerPatterns is knownPatterns for the tracers' own events.
var tracerPatterns = map[string][]pattern{
	messageName: messages, "bprint": messages, "bputs": messages,
	"function":       patterns("{ip:symbol} <-{parent_ip:symbol}", "{ip:symbol} <-- {parent_ip:symbol}", "{ip:symbol}"),
	"wakeup":         patterns(tracerFrom+"+"+tracerTo, tracerFrom+"==+"+reportedTo),
	"context_switch": patterns(tracerFrom+"==>"+tracerTo, tracerFrom+"==>"+reportedTo),
	"kernel_stack":   patterns("<stack trace~>~{caller:rest}", "{caller:rest}"),
	"user_stack":     patterns("<user stack trace>~{caller:rest}", "{caller:rest}"),
	"raw_data":       patterns("# {id:hex} buf:{:rest}", "id:{id:hex}{:rest}"),
	"timerlat": patterns("#{seqnum:uint}~context~{context:choice} timer_latency~{timer_latency:uint} ns",
		"seq:{seqnum:uint}~context:{context:int}~timer_latency:{timer_latency:uint}"),
	"osnoise": patterns(
		"{runtime:uint}~{noise:uint}~{:seconds}~{max_sample:uint}~{hw_count:uint}~{nmi_count:uint}~{irq_count:uint}~{softirq_count:uint}~{thread_count:uint}",
		"noise:{noise:uint}~max_sample:{max_sample:uint}~hw:{hw_count:uint}~nmi:{nmi_count:uint}~irq:{irq_count:uint}~"+
			"softirq:{softirq_count:uint}~thread:{thread_count:uint}"),
	"hwlat": patterns("#{seqnum:uint}~inner/outer(us):~{duration:uint}/{outer_duration:uint}~ts:{tv_sec:int}.{tv_nsec:int}{:rest}",
		"cnt:{seqnum:uint}~ts:{tv_sec:int}.{tv_nsec:int}~inner:{duration:uint}~outer:{outer_duration:uint}{:rest}"),
	// All but the first of each match what Call.appendFacts writes.
	entryName: patterns("--> {func:symbol} ({depth:int})", "@{func:symbol} {depth:int}"),
	exitName: patterns("<-- {func:symbol} ({depth:int}) (start: {calltime:hex}~end: {rettime:hex}) over: {overrun:int}",
		"@{func:symbol} {depth:int} {calltime:uint} {rettime:uint}", "@{func:symbol} {depth:int}",
		"@ {depth:int} {calltime:uint} {rettime:uint}", "@ {depth:int}"),
}

// nameless lists the events whose name the kernel does not print.
var nameless = []string{"function", "kernel_stack", "user_stack", "wakeup", "context_switch", "timerlat", "osnoise", "hwlat", "raw_data"}

// systemsByPrefix tells the system, which no text holds, of well-known events.
var systemsByPrefix = [][2]string{
	{"sched_", "sched"}, {"task_newtask", "task"}, {"task_rename", "task"}, {"signal_", "signal"},
	{enterPrefix, "syscalls"}, {exitPrefix, "syscalls"}, {"sys_enter", "raw_syscalls"}, {"sys_exit", "raw_syscalls"},
	{"irq_noise", "osnoise"}, {"softirq_noise", "osnoise"}, {"thread_noise", "osnoise"}, {"nmi_noise", "osnoise"}, {"sample_threshold", "osnoise"},
	{"irq_handler_", "irq"}, {"softirq_", "irq"}, {"tasklet_", "irq"}, {"ipi_", "ipi"},
	{"irq_enable", "preemptirq"}, {"irq_disable", "preemptirq"}, {"preempt_enable", "preemptirq"}, {"preempt_disable", "preemptirq"},
	{"cpu_idle", "power"}, {"cpu_frequency", "power"}, {"clock_set_rate", "power"}, {"clock_enable", "power"}, {"clock_disable", "power"},
	{"suspend_resume", "power"}, {"timer_", "timer"}, {"hrtimer_", "timer"}, {"itimer_", "timer"}, {"tick_stop", "timer"},
	{"workqueue_", "workqueue"}, {"block_", "block"}, {"ext4_", "ext4"}, {"f2fs_", "f2fs"}, {"binder_", "binder"}, {"rcu_", "rcu"},
	{"kvm_entry", "kvm"}, {"kvm_exit", "kvm"}, {"kvm_userspace_exit", "kvm"}, {"kvm_vcpu_wakeup", "kvm"},
}

// describe returns an event's system, or "", and its patterns.
func describe(name string, text []byte) (system string, known []pattern) {
	if known = tracerPatterns[name]; known != nil {
		return ftraceSystem, known
	}
	if strings.HasPrefix(name, exitPrefix) {
		return "syscalls", results
	}
	if (strings.HasSuffix(name, "_entry") || strings.HasSuffix(name, "_exit")) && vectors[0].matches(text, new(captures)) {
		return "irq_vectors", vectors
	}
	for _, entry := range systemsByPrefix {
		if strings.HasPrefix(name, entry[0]) {
			return entry[1], knownPatterns[name]
		}
	}
	return "", nil
}
