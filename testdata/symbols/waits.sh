# shellcheck shell=sh
# Makes waits.data and waits.script: ../record/guest --bin perf waits.sh OUT, and then zstd -19 each.
mkfifo pipe
perf record --no-bpf-event -N -q -o waits.data -a -g -e sched:sched_switch -e sched:sched_waking -e cpu-clock/freq=499/ \
	sh -c 'cat pipe >/dev/null & exec >pipe; for i in 1 2 3; do sleep 0.02; dd if=/dev/zero of=/dev/null bs=4k count=1500 2>/dev/null; echo; done'
perf script -i waits.data --no-inline --ns -F comm,tid,cpu,time,period,event,trace,ip,sym,dso >waits.script
rm pipe
