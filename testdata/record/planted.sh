# Each scenario of planted.c and its twin. planted-all.sh boots the guests for it.
. /in/lib.sh
case $(uname -r) in *-rt-*) kernel=rt ;; *) kernel=plain ;; esac
EVENTS="sched/sched_switch sched/sched_waking sched/sched_wakeup sched/sched_wakeup_new sched/sched_migrate_task
	sched/sched_process_fork sched/sched_process_exec sched/sched_process_exit sched/sched_pi_setprio
	block/block_rq_insert block/block_rq_issue block/block_rq_complete net/net_dev_queue net/netif_receive_skb
	power/cpu_idle syscalls/sys_enter_futex syscalls/sys_exit_futex
	$(cd $T/events; find irq lock workqueue -mindepth 1 -type d; find timer -mindepth 1 -type d | grep -vE 'init|itimer|tick_stop'
	find irq_vectors -mindepth 1 -type d | grep -E 'local_timer|reschedule|call_function|irq_work')"

# The interrupt is requested while CPU 0 is the only one, so that it lands there.
insmod /in/planted_faults.ko || exit
echo 1 >/sys/devices/system/cpu/cpu1/online
mkdir /cgroup /cpuset
mount -t cgroup -o cpuset cpuset /cpuset
mount -t cgroup2 cgroup /cgroup
echo +cpu >/cgroup/cgroup.subtree_control
mkdir /cgroup/limited
cp /proc/kallsyms /tmp/kallsyms

# trace-cmd saves every format and symbol that it finds, so it is shown only these.
show() { for event; do mkdir -p /tmp/events/$event; cp $T/events/$event/format /tmp/events/$event; done; }
show ftrace/print $EVENTS
cp $T/events/header_page $T/events/header_event /tmp/events
save() {
	{ echo _stext; echo tracing_mark_write; grep -oE '(function|fn)[= ][A-Za-z_][A-Za-z0-9_.]*' $T/trace | sed 's/.*[= ]//'; } | sort -u >/tmp/words
	grep -wFf /tmp/words -A1 /tmp/kallsyms | grep -v '^--' >/tmp/symbols
	mount --bind /tmp/symbols /proc/kallsyms
	mount --bind /tmp/events $T/events
	try trace-cmd extract -o $1
	umount $T/events /proc/kallsyms
}

tracer=nop
# plant SCENARIO [twin]
plant() {
	local file=$1${2:+-twin}.$kernel.dat
	step $file
	# trace-cmd extract undoes these.
	stop; echo mono >$T/trace_clock; echo $tracer >$T/current_tracer; echo $EVENTS | tr / : >$T/set_event; : >$T/trace
	printf '%s\t%s\t%s\n' $file $kernel "$(timeout 20 planted "$@")" >>truth.$kernel.tsv
	save $file
}
pair() { plant $1; plant $1 twin; }

# Let what the boot started come to rest.
sleep 3
for scenario in chain-pipe chain-tcp inversion missed-period slow-wakeup slow-slice futex kernel-lock disk work-slow long-irq irqs-off; do
	pair $scenario
done
plant inheritance
plant work-behind
# On PREEMPT_RT a softirq is a thread, which does not delay the victim.
[ $kernel = rt ] || pair long-softirq

echo 0 >/cpuset/cpuset.sched_load_balance
pair idle-cpu
plant idle-cpu-pinned
echo 1 >/cpuset/cpuset.sched_load_balance

plant cgroup-throttled twin
echo 25000 50000 >/cgroup/limited/cpu.max
plant cgroup-throttled

plant rt-throttled twin
echo 50000 >/proc/sys/kernel/sched_rt_runtime_us; echo 80000 >/proc/sys/kernel/sched_rt_period_us
# The period that is under way has the old length.
sleep 3
plant rt-throttled
echo 1000000 >/proc/sys/kernel/sched_rt_period_us; echo 950000 >/proc/sys/kernel/sched_rt_runtime_us

grep -qw timerlat $T/available_tracers || exit 0
echo 0 >$T/osnoise/cpus; echo 2000 >$T/osnoise/timerlat_period_us
tracer=timerlat EVENTS="$EVENTS $(cd $T/events; find osnoise -mindepth 1 -type d)"
show ftrace/timerlat $EVENTS
pair timerlat-irqs-off
plant timerlat-blocked
