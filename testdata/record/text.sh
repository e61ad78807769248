# The text that tracefs and the kernel log give, in each layout, beside the same buffer as a trace.dat.
. /in/lib.sh
show() { # FILE [OPTION=VALUE]...: save the trace file, with some options changed
	local file=$1 o; shift
	for o; do echo ${o#*=} >$T/options/${o%=*}; done
	cat $T/trace >$file
	for o; do echo $((1 - ${o#*=})) >$T/options/${o%=*}; done
}
SWITCHES="sched/sched_switch sched/sched_waking sched/sched_wakeup sched/sched_wakeup_new sched/sched_migrate_task sched/sched_process_exec"

echo 1 >$T/options/record-tgid
on $SWITCHES irq irq_vectors power/cpu_idle syscalls/sys_enter_openat syscalls/sys_exit_openat
load mix 4 1; echo "B|1|first" >$T/trace_marker; printf 'two\nlines\n' >$T/trace_marker; echo "E|1" >$T/trace_marker; stop
show mixed-tgid.txt
echo 0 >$T/options/record-tgid
show mixed-no-flags.txt irq-info=0
show mixed-latency.txt latency-format=1
show mixed-verbose.txt latency-format=1 verbose=1
both mixed "sched irq irq_vectors power syscalls"
mv mixed.kernel.txt mixed.txt

echo 8 >$T/buffer_size_kb; on sched raw_syscalls
load mix 300 2 &
for i in 1 2 3 4; do sleep 0.2; dd if=$T/trace_pipe bs=4096 count=4 2>/dev/null; done >pipe-lost.txt
wait; stop; reset

# A dump empties the buffer, so the trace file is saved first.
echo 1 >$T/options/stacktrace; on sched/sched_switch; load mix 2 3; stop
show dump.txt
dmesg -c >/dev/null; echo z >/proc/sysrq-trigger; dmesg >dump-log.txt
echo 0 >$T/options/stacktrace; reset

funcs; mkfifo /tmp/silent
stop; echo function_graph >$T/current_tracer; echo 4 >$T/max_graph_depth
on sched/sched_switch; for i in 1 2 3; do read -t 0.01 <>/tmp/silent; done; echo mark >$T/trace_marker; stop
show graph-plain.txt
show graph-times.txt funcgraph-abstime=1
show graph-tasks.txt funcgraph-abstime=1 funcgraph-proc=1 funcgraph-tail=1 latency-format=1
both graph sched
rm graph.kernel.txt
