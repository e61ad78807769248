# For a diff: a run of stages.c, one whose encode stage is 20 % slower, and ten reruns of the first.
# It wants --icount 2 --cpus 1, so that the host's load is not in the times.
. /in/lib.sh
symbols none
formats sched task irq irq_vectors timer
run() {
	on sched/sched_switch sched/sched_waking sched/sched_wakeup sched/sched_wakeup_new sched/sched_process_fork \
		task/task_rename irq irq_vectors/local_timer_entry irq_vectors/local_timer_exit timer/hrtimer_expire_entry
	stages "$2" "$3"
	stop
	extract "$1.dat"
}
run before 100 100
run slower 200 120
for seed in 1 2 3 4 5 6 7 8 9 10; do run "rerun$seed" "$seed" 100; done
