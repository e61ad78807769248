package textevent

import (
	"slices"
	"strings"
)

// ftraceSystem holds the tracers' own events.
const ftraceSystem = "ftrace"

// The events that the package treats in a way of their own.
const (
	messageName = "print"
	entryName   = "funcgraph_entry"
	// calledEntryName is an entry with its return address.
	calledEntryName = "fgraph_retaddr_entry"
	exitName        = "funcgraph_exit"
	enterPrefix     = "sys_enter_"
	exitPrefix      = "sys_exit_"
)

const (
	previousTask = "prev_comm={prev_comm:task} prev_pid={prev_pid:int} prev_prio={prev_prio:int} prev_state={prev_state:state}"
	nextTask     = " next_comm={next_comm:task} next_pid={next_pid:int} next_prio={next_prio:int}"
	namedTask    = "comm={comm:task} pid={pid:int} prio={prio:int}"
	tracerFrom   = "{prev_pid:int}:~{prev_prio:int}:{prev_state:word}~"
	tracerTo     = " [{next_cpu:int}]~{next_pid:int}:~{next_prio:int}:{next_state:word} {next_comm:rest}"
	reportedTo   = " {next_pid:int}:{next_prio:int}:{next_state:word} [{next_cpu:int}]"
	printedEntry = "--> {func:symbol} ({depth:int})"
	printedExit  = "<-- {func:symbol} ({depth:int}) (start: {calltime:hex}~end: {rettime:hex}) over: {:int}"
	noiseSpan    = "start {start:seconds} duration {duration:uint} ns"
)

var (
	wakeups = patterns(
		namedTask+" target_cpu={target_cpu:int}",
		namedTask+" success={success:int} target_cpu={target_cpu:int}",
		"{comm:task}:{pid:int} [{prio:int}] CPU:{target_cpu:int}",
		"{comm:task}:{pid:int} [{prio:int}] success={success:int} CPU:{target_cpu:int}",
		"{comm:task}:{pid:int} [{prio:int}]<CANT FIND FIELD success> CPU:{target_cpu:int}")
	softirqs    = patterns("vec={vec:uint} [action={vec:label}]", "vec={vec:uint}")
	powerStates = patterns("state={state:uint} cpu_id={cpu_id:uint}")
	vectors     = patterns("vector={vector:int}")
	messages    = patterns("{ip:symbol}: {buf:rest}", "{ip:symbol}:{buf:rest}", "ip={ip:symbol} buf={buf:rest}", "ip={ip:symbol} fmt={fmt:int} buf={:rest}",
		"{buf:rest}")
	entries = slices.Concat(entryFacts, combinations(printedEntry, " <- {retaddr:symbol}", " {args:parameters}"))
	results = patterns("{:word} -> {ret:result}", "{ret:result}", "__syscall_nr={__syscall_nr:int} ret={ret:result}")
)

// knownPatterns comes before the catalog. It holds what no print format tells, the
// layouts of trace-cmd's plugins, and those of older kernels and Android's. An
// event that does not print its name has the kernel's text first.
var knownPatterns = map[string][]pattern{
	"sched_switch": patterns(previousTask+" ==>"+nextTask, previousTask+nextTask,
		"{prev_comm:task}:{prev_pid:int} [{prev_prio:int}] {prev_state:reported} ==> {next_comm:task}:{next_pid:int} [{next_prio:int}]"),
	"sched_waking": wakeups, "sched_wakeup": wakeups, "sched_wakeup_new": wakeups,
	"sched_migrate_task": patterns(namedTask + " orig_cpu={orig_cpu:int} dest_cpu={dest_cpu:int}"),
	"sched_process_exit": patterns(namedTask), "sched_process_free": patterns(namedTask), "sched_process_wait": patterns(namedTask),
	"sched_process_fork": patterns("comm={parent_comm:task} pid={parent_pid:int} child_comm={child_comm:task} child_pid={child_pid:int}"),
	"sched_process_exec": patterns("filename={filename:phrase} pid={pid:int} old_pid={old_pid:int}"),
	"task_newtask":       patterns("pid={pid:int} comm={comm:task} clone_flags={clone_flags:hex} oom_score_adj={oom_score_adj:int}"),
	"task_rename":        patterns("pid={pid:int} oldcomm={oldcomm:task} newcomm={newcomm:task} oom_score_adj={oom_score_adj:int}"),

	"sched_blocked_reason": patterns("pid={pid:int} iowait={io_wait:int} caller={caller:symbol}"),

	"workqueue_execute_end": patterns("work struct {work:pointer}"),
	"binder_transaction": patterns("transaction={debug_id:int} dest_node={target_node:int} dest_proc={to_proc:int} " +
		"dest_thread={to_thread:int} reply={reply:int} flags={flags:int/u32} code={code:int/u32}"),
	"binder_transaction_received": patterns("transaction={debug_id:int}"),
	"tlb_flush":                   patterns("pages={pages:int/u64} reason={reason:label} ({reason:int})"),

	"irq_handler_entry": patterns("irq={irq:int} name={name:rest}"),
	"irq_handler_exit":  patterns("irq={irq:int} ret={ret:word}"),
	"softirq_raise":     softirqs, "softirq_entry": softirqs, "softirq_exit": softirqs,
	"cpu_idle": powerStates, "cpu_frequency": powerStates,

	"sys_enter": patterns("NR {id:int} ({args:arguments})"),
	"sys_exit":  patterns("NR {id:int} = {ret:status}", "id={id:int} ret={ret:status}"),

	"kvm_entry": patterns("vcpu {vcpu_id:uint}, rip {rip:hex}{:rest}", "vcpu {vcpu_id:uint} rip {rip:hex}{:rest}", "vcpu {vcpu_id:uint}",
		"PC: {vcpu_pc:hex}"),
	"kvm_exit": patterns(
		"vcpu {vcpu_id:uint} reason {exit_reason:label} rip {guest_rip:hex} info1 {info1:hex} info2 {info2:hex} "+
			"intr_info {intr_info:hex} error_code {error_code:hex}{:rest}",
		"reason {exit_reason:label} rip {guest_rip:hex} info {info1:hex} {info2:hex}",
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
	"function": patterns("{ip:symbol} <-{parent_ip:symbol}", "{ip:symbol}{args:parameters} <-{parent_ip:symbol}", "{ip:symbol}",
		"{ip:symbol} <-- {parent_ip:symbol}", "{ip:symbol}{args:parameters} <-- {parent_ip:symbol}", "{ip:symbol}{args:parameters}",
		"{ip:symbol} <-- {parent_ip:symbol} {args:parameters}"),
	"func_repeats":   patterns("{ip:symbol} <-{parent_ip:symbol}~(repeats:~{count:uint}{:rest}"),
	"wakeup":         patterns(tracerFrom+"+"+tracerTo, tracerFrom+"==+"+reportedTo),
	"context_switch": patterns(tracerFrom+"==>"+tracerTo, tracerFrom+"==>"+reportedTo),
	"kernel_stack":   patterns("<stack trace~>~{caller:rest}", "{caller:rest}"),
	"user_stack":     patterns("<user stack trace>~{caller:rest}", "{caller:rest}"),
	"raw_data":       patterns("# {id:hex} buf:{:rest}", "id:{id:hex}{:rest}"),
	"timerlat": patterns("#{seqnum:uint}~context~{context:word} timer_latency~{timer_latency:uint} ns",
		"seq:{seqnum:uint}~context:{context:int}~timer_latency:{timer_latency:uint}"),
	"osnoise": patterns(
		"{runtime:uint}~{noise:uint}~{:seconds}~{max_sample:uint}~{hw_count:uint}~{nmi_count:uint}~{irq_count:uint}~{softirq_count:uint}~{thread_count:uint}",
		"noise:{noise:uint}~max_sample:{max_sample:uint}~hw:{hw_count:uint}~nmi:{nmi_count:uint}~irq:{irq_count:uint}~"+
			"softirq:{softirq_count:uint}~thread:{thread_count:uint}"),
	"hwlat": patterns("#{seqnum:uint}~inner/outer(us):~{duration:uint}/{outer_duration:uint}~ts:{tv_sec:int}.{tv_nsec:int}{:rest}",
		"cnt:{seqnum:uint}~ts:{tv_sec:int}.{tv_nsec:int}~inner:{duration:uint}~outer:{outer_duration:uint}{:rest}"),
	entryName:       entries,
	calledEntryName: entries,
	exitName:        slices.Concat(exitFacts, patterns(printedExit, printedExit+" retval: {retval:hex}")),
}

// nameless lists the events whose name the kernel does not print.
var nameless = []string{"function", "kernel_stack", "user_stack", "wakeup", "context_switch", "timerlat", "osnoise", "hwlat", "raw_data", "func_repeats"}

// namelessPatterns holds the kernel's text of each.
var namelessPatterns = func() (first []pattern) {
	for _, name := range nameless {
		first = append(first, tracerPatterns[name][0])
	}
	return first
}()

// systemsByPrefix tells the system, which no text holds, of well-known events that the catalog lacks.
var systemsByPrefix = [][2]string{
	{"sched_", "sched"}, {"ipi_", "ipi"}, {"block_", "block"}, {"ext4_", "ext4"}, {"f2fs_", "f2fs"}, {"binder_", "binder"}, {"rcu_", "rcu"},
	{"irq_noise", "osnoise"}, {"softirq_noise", "osnoise"}, {"thread_noise", "osnoise"}, {"nmi_noise", "osnoise"}, {"sample_threshold", "osnoise"},
	{"irq_enable", "preemptirq"}, {"irq_disable", "preemptirq"}, {"preempt_enable", "preemptirq"}, {"preempt_disable", "preemptirq"},
	{"timer_", "timer"}, {"hrtimer_", "timer"}, {"workqueue_", "workqueue"},
}

// describe takes an event's name and the first text of it. The system is "" if it is not known.
func describe(name string, text []byte) description {
	d := catalogued(name)
	switch {
	case tracerPatterns[name] != nil:
		return description{ftraceSystem, tracerPatterns[name], d.binary}
	case strings.HasPrefix(name, enterPrefix):
		return description{"syscalls", nil, []string{"__syscall_nr"}}
	case strings.HasPrefix(name, exitPrefix):
		return description{"syscalls", results, []string{"__syscall_nr"}}
	case d.system != "":
	case (strings.HasSuffix(name, "_entry") || strings.HasSuffix(name, "_exit")) && vectors[0].matches(text, new(captures)):
		return description{system: "irq_vectors", patterns: vectors}
	default:
		if i := slices.IndexFunc(systemsByPrefix, func(entry [2]string) bool { return strings.HasPrefix(name, entry[0]) }); i >= 0 {
			d.system = systemsByPrefix[i][1]
		}
	}
	d.patterns = slices.Concat(knownPatterns[name], d.patterns)
	return d
}
