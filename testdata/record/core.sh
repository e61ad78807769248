# File versions, instances, task names, markers, losses, long gaps and clocks.
. /in/lib.sh
EVENTS="-e sched -e irq -e irq_vectors -e timer -e power"
record sched-full-v6.dat $V6 -b 4096 -s 100000 $EVENTS \
	sh -c 'cyclictest -q -t 4 -a -p 80 -i 4000 -l 60 & hackbench -g 1 -f 4 -l 40; for i in 1 2 3; do /bin/ls / | /bin/wc; done; load mix 100 1; wait'
convert sched-full-v6.dat sched-full-v7.dat $V7
convert sched-full-v6.dat sched-full-v7-zstd.dat $ZSTD

symbols none
INSTANCES="-B irqs -e irq -B empty -e oom:mark_victim -B calls -C mono -e raw_syscalls"
record instances-v6.dat $V6 -s 100000 $SCHED $INSTANCES load mix 60 2
convert instances-v6.dat instances-v6-converted-zstd.dat $ZSTD
record instances-v7-zstd.dat $ZSTD -s 100000 $SCHED $INSTANCES load mix 60 3
record instances-only-v7-zstd.dat $ZSTD -s 100000 -B one $SCHED -B two -e sched_switch -e irq load mix 60 4
record instances-only-v6.dat $V6 -s 100000 -B one $SCHED -B two -e irq load mix 60 5
trace-cmd reset

start $SCHED -e task; load names
both names "sched task"
start $SCHED; load marks 40
both markers sched

start -b 16 -e sched -e raw_syscalls; load mix 500 7
both lost-overwritten "sched raw_syscalls"

symbols none
record idle-gaps.dat $V6 -s 500000 -M 5 -e sched_process_exec \
	taskset 1 sh -c 'for s in 0.1 0.14 0.3 1 4.5 9; do /bin/sleep $s; done; taskset 4 /bin/true'
trace-cmd reset
for clock in x86-tsc counter tai uptime global perf mono mono_raw boot; do
	record clock-${clock#x86-}.dat $ZSTD -s 100000 -C $clock $SCHED load mix 30 8
done
record clock-tsc2nsec.dat $ZSTD -s 100000 --tsc2nsec $SCHED load mix 30 9
record date.dat $ZSTD -s 100000 -C local --date $SCHED load mix 30 13
record ts-offset.dat $V6 -s 100000 --ts-offset 5000000000 $SCHED load mix 30 14
record empty.dat $ZSTD -e oom:mark_victim true
