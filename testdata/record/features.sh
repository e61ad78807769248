# trace_printk, kernel stacks and the function tracers.
. /in/lib.sh
[ -f /in/printk_demo.ko ] && {
	on sched/sched_switch module; insmod /in/printk_demo.ko
	both printk "sched module"
}
echo 1 >$T/options/stacktrace; on sched/sched_switch sched/sched_waking; load mix 20 2
both stacks sched
echo 0 >$T/options/stacktrace

funcs
stop; echo function >$T/current_tracer; on sched/sched_switch; load mix 10 9
both function sched
stop; echo function_graph >$T/current_tracer; echo 5 >$T/max_graph_depth
for option in abstime proc tail; do echo 1 >$T/options/funcgraph-$option; done
on sched/sched_switch irq; load mix 10 1
both function-graph "sched irq"
