# The recordings of ../scenes. Build with "gcc -O1 -static -pthread scenes.c -o scenes", and compress the results with zstd.
#   stalled-*: guest --bin scenes scenes.sh OUT, on a busy host
#   counted-*: guest --icount 1 --append maxcpus=1 --bin scenes scenes.sh OUT
T=/sys/kernel/tracing
set -f
events="sched:sched_switch sched:sched_waking sched:sched_wakeup sched:sched_wakeup_new sched:sched_pi_setprio irq:* workqueue:* lock:*
	irq_vectors:local_timer_entry irq_vectors:local_timer_exit timer:hrtimer_start syscalls:sys_enter_futex syscalls:sys_exit_futex"
echo 0 >$T/tracing_on
one() { : >$T/trace; scenes $2 $3; cat $T/trace >$1-$2.$3.txt; }
enable() { for event; do echo $event >>$T/set_event; done; }

if grep -q maxcpus=1 /proc/cmdline; then
	echo 1 >/sys/devices/system/cpu/cpu1/online
	enable $events sched:sched_migrate_task sched:sched_process_fork sched:sched_process_exit sched:sched_process_exec power:cpu_idle \
		timer:hrtimer_expire_entry timer:hrtimer_expire_exit net:net_dev_queue net:netif_receive_skb \
		block:block_rq_insert block:block_rq_issue block:block_rq_complete
	# The CPUs take turns on one thread of the host, so one that never rests would starve the other.
	export CALM=1
	one counted chain-pipe 20; one counted item 25; one counted spawn 60; one counted idle 0
	export EVERY=1
	one counted periodic-abs 8
else
	enable $events
	one stalled chain-tcp 0; one stalled chain-tcp 30; one stalled futex-long 0; one stalled futex-barge 1
	mount -t cgroup2 none /sys/fs/cgroup; echo +cpu >/sys/fs/cgroup/cgroup.subtree_control; mkdir /sys/fs/cgroup/box
	echo 20000 100000 >/sys/fs/cgroup/box/cpu.max
	one stalled throttle-busy 80
fi
