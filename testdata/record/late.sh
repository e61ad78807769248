# PREEMPT_RT: a task that is late because of a planted hog.
. /in/lib.sh
stop
for call in read write openat clock_nanosleep; do
	for side in enter exit; do echo 1 >$T/events/syscalls/sys_${side}_$call/enable; done
done
on sched/sched_switch sched/sched_waking sched/sched_wakeup sched/sched_wakeup_new sched/sched_migrate_task irq irq_vectors power/cpu_idle
load late
both rt-hog "sched irq irq_vectors power syscalls"
