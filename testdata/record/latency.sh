# Latency buffers in each file version, on a PREEMPT_RT kernel.
. /in/lib.sh
WORK='load mix 150 1 & cyclictest -q -t 2 -p 80 -i 5000 -l 20; wait'
symbols none
latency latency-v6.dat $V6 -p wakeup_rt sh /tmp/traced "$WORK"
latency latency-v7.dat $V7 -p wakeup_rt sh /tmp/traced "$WORK"
latency latency-v7-zstd.dat $ZSTD -p wakeup_rt -e sched -e irq -e timer sh /tmp/traced "$WORK"
convert latency-v6.dat latency-v6-converted-zstd.dat $ZSTD
latency latency-wakeup-v7-zstd.dat $ZSTD -p wakeup -e sched sh /tmp/traced 'load mix 50 1'
latency rt-wakeup-dl.dat $ZSTD -p wakeup_dl -e sched sh /tmp/traced 'load deadline 20'
