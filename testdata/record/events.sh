# Every event at once, probes and user stacks.
. /in/lib.sh
mkdir /mnt; try mount -o loop /in/ext4.img /mnt
echo 16384 >$T/buffer_size_kb
on .
load net; head -c 100000 /bin/busybox >/mnt/a; mkdir /mnt/d; mv /mnt/a /mnt/d/b; sync; echo 3 >/proc/sys/vm/drop_caches
cat /mnt/d/b >/dev/null; rm -r /mnt/d; sync; ping -c 1 127.0.0.1 >/dev/null
both all-events all

echo 'p:demo/open do_sys_openat2 dfd=%di:s32 path=+0(%si):ustring flags=+0(%dx):x64 how=+0(%dx):u32[4] who=$comm ret_to=$stack0:symbol' >>$T/kprobe_events
echo 'r:demo/open_ret do_sys_openat2 fd=$retval:s32' >>$T/kprobe_events
echo 'e:demo/switched sched.sched_switch to=$next_pid:u32' >>$T/dynamic_events
echo 'wakeup_latency u64 lat; pid_t pid; char comm[16]' >>$T/synthetic_events
echo 'hist:keys=pid:ts0=common_timestamp.usecs' >>$T/events/sched/sched_waking/trigger
echo 'hist:keys=next_pid:lat=common_timestamp.usecs-$ts0:onmatch(sched.sched_waking).wakeup_latency($lat,next_pid,next_comm)' >>$T/events/sched/sched_switch/trigger
on demo synthetic sched/sched_switch sched/sched_waking; load mix 30 3; cat /nonexistent 2>/dev/null
both probes "demo synthetic sched"

symbols none
record user-stacks.dat $ZSTD -s 100000 -O userstacktrace --proc-map -e sched_switch -e hrtimer_start -F load spin 200
