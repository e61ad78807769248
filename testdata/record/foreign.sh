# 32-bit, big-endian and 64 KB-page kernels.
. /in/lib.sh
arch=$(uname -m)
WORK='for i in 1 2 3; do /bin/dd if=/dev/zero bs=4k count=20 | /bin/gzip | /bin/wc & /bin/sleep 0.15; echo "step $i" >/sys/kernel/tracing/trace_marker; done; wait'
echo stacktrace >$T/events/sched/sched_process_exit/trigger
on sched irq timer raw_syscalls; try sh -c "$WORK"
both arch-$arch "sched irq timer raw_syscalls"
echo '!stacktrace' >$T/events/sched/sched_process_exit/trigger
symbols none
record arch-$arch-v6.dat $V6 -s 300000 $SCHED -B small -b 8 -e raw_syscalls -e kmem sh -c "$WORK"
