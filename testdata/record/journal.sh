# A capture's journal, and what trace-cmd makes of the file saved from it. Needs --bin tracefin, a static build.
. /in/lib.sh
symbols none
# The second name keeps the journal once the file is saved.
try tracefin record -C mono --all-tasks -e sched_switch -e sched_waking -B irqs -e 'irq:softirq_*' -o saved.dat -- \
	sh -c 'ln saved.dat.journal v1.journal; for i in 1 2 3; do ls / | wc -l; sleep 0.1; done'
trace-cmd report -t -N saved.dat >v1.report
trace-cmd report --stat saved.dat
