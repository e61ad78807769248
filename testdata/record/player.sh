# A media player, one recording in three file versions, and losses in the middle of a recording.
. /in/lib.sh
symbols none
cat >/tmp/work <<'W'
mark() { echo "$1" >/sys/kernel/tracing/trace_marker; }
load demo &
cyclictest -q -t 1 -a 3 -p 80 -i 10000 -l 70 --default-system >/dev/null 2>&1 &
sleep 0.1; mark "pipeline starts"
/usr/bin/seq 4000 | /bin/gzip | /usr/bin/md5sum >/dev/null
sleep 0.5; mark "hackbench starts"
hackbench -g 1 -f 3 -l 25 -p >/dev/null
wait
W
for name in irqs syscalls; do mkdir $T/instances/$name; echo 0 >$T/instances/$name/tracing_on; done
for buffer in $T $T/instances/irqs $T/instances/syscalls; do echo mono >$buffer/trace_clock; done
echo 1 >$T/instances/irqs/events/irq/enable
echo 1 >$T/instances/irqs/events/irq_vectors/enable
echo 1 >$T/instances/syscalls/events/syscalls/enable
# Emulation has no fast clock, so busy loops would flood the buffer with clock reads.
for side in enter exit; do echo 0 >$T/instances/syscalls/events/syscalls/sys_${side}_clock_gettime/enable; done
on sched/sched_switch sched/sched_waking sched/sched_wakeup sched/sched_wakeup_new sched/sched_migrate_task \
	sched/sched_process_fork sched/sched_process_exec sched/sched_process_exit task/task_rename
for name in irqs syscalls; do echo 1 >$T/instances/$name/tracing_on; done
sh /tmp/work
for name in irqs syscalls; do echo 0 >$T/instances/$name/tracing_on; done
stop
echo tracing_mark_write >/tmp/used; symbols used /tmp/used
formats sched task irq irq_vectors syscalls
extract player.dat -t -B irqs -B syscalls
formats all
rmdir $T/instances/irqs $T/instances/syscalls 2>/dev/null
reset; echo local >$T/trace_clock

on sched irq irq_vectors timer power
try sh -c 'cyclictest -q -t 4 -a -p 80 -i 4000 -l 20 & hackbench -g 1 -f 2 -l 20; /bin/ls / | /bin/wc; load mix 40 1; wait'
both sched-v7-zstd "sched irq irq_vectors timer power"
convert sched-v7-zstd.dat sched-v6.dat $V6
convert sched-v7-zstd.dat sched-v7.dat $V7

# The readers are held up three times while the small buffer overflows.
symbols none
record lost-live.dat $V6 -b 16 -s 1000 $SCHED sh -c \
	'readers=$(pidof trace-cmd); for i in 1 2 3; do load mix 10 $i; kill -STOP $readers; load mix 150 $i; kill -CONT $readers; sleep 0.1; done'
