# shellcheck shell=sh
# The guest's part of record.sh.
profile() {
	name=$1 && shift
	perf record --no-bpf-event -q -o "$name.data" -e cpu-clock "$@"
	perf script -i "$name.data" --ns --no-inline -F tid,time,ip,sym,dso >"$name.script"
}
trace() { name=$1 && shift && perf record --no-bpf-event -N -q -o "$name.data" "$@"; }

if [ -d /p ]; then
	export LD_LIBRARY_PATH=/p/usr/lib/aarch64-linux-gnu:/p/lib/aarch64-linux-gnu PATH="$PATH:/p/usr/bin"
	profile arm-dwarf -F 199 --call-graph dwarf,8192 env -u LD_LIBRARY_PATH /opt/arm/shapes 10000
	exit
fi
profile cc-dwarf -F 199 --call-graph dwarf,4096 /opt/x86/shapes 15000
profile cc-fp -F 499 -g /opt/fp/shapes 15000

trace cmd -e sched:sched_switch -e sched:sched_waking sh -c 'sleep 0.01; sleep 0.01'
trace cpu1 -C 1 -e sched:sched_switch -e sched:sched_waking taskset -c 1 sleep 0.02
trace filter -a -e sched:sched_switch -e sched:sched_waking --filter 'pid > 50' sleep 0.02
trace c10 -c 10 -e raw_syscalls:sys_enter dd if=/dev/zero of=/dev/null count=500
trace c10np -c 10 --no-period -e raw_syscalls:sys_enter dd if=/dev/zero of=/dev/null count=500
trace freq -F 100 -e raw_syscalls:sys_enter dd if=/dev/zero of=/dev/null count=500
echo 500 >/proc/sys/kernel/perf_event_max_sample_rate
trace throttle -e cpu-clock -c 300000 /opt/x86/shapes 3000
