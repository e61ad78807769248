# Latency buffers of a task kept waiting by one of higher priority: many chunks, and the graph layout.
. /in/lib.sh
symbols none
latency latency-long-v7-zstd.dat $ZSTD -b 4096 -p wakeup_rt -e sched -e raw_syscalls sh /tmp/traced 'load inversion 150'
echo 1 >$T/options/display-graph
latency latency-graph.dat $ZSTD -p wakeup_rt sh /tmp/traced 'load inversion 5'
