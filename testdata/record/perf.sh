# perf.data in its several forms, each with what perf script makes of it here, where symbols resolve.
. /in/lib.sh
SWITCH="-e sched:sched_switch -e sched:sched_waking"

script() {
	local common=comm,tid,time,event chain=
	perf evlist -v -i $1.data 2>/dev/null >/tmp/events
	grep -q 'sample_type: [A-Z_|]*CPU' /tmp/events && common=$common,cpu
	grep -v dummy /tmp/events | grep 'type: 2,' | grep -q CALLCHAIN && chain=,ip,sym,symoff,dso
	perf script -i $1.data --ns --no-inline --show-lost-events --show-switch-events \
		-F trace:$common,trace$chain -F sw:$common,period,ip,sym,symoff,dso >$1.script 2>/tmp/log ||
		{ echo "FAILED script $1" | tee -a /out/FAILED; cat /tmp/log; }
}
sample() { local name=$1; shift; step $name; try perf record --no-bpf-event -o $name.data "$@"; script $name; }
piped() { local name=$1; shift; step $name; perf record --no-bpf-event -o - "$@" 2>/dev/null | cat >$name.data; script $name; }

if [ "$(uname -m)" != x86_64 ]; then
	export PATH=$PATH:/opt/perf LD_LIBRARY_PATH=/opt/perf
	work='/bin/dd if=/dev/zero bs=4k count=100 2>/dev/null | /bin/gzip >/dev/null'
	sample "$(uname -m)" -N -a $SWITCH -e cpu-clock/freq=199,call-graph=fp/ --switch-events sh -c "$work"
	piped "$(uname -m)-pipe" -a $SWITCH -e cpu-clock/freq=199/ sh -c "$work"
	exit
fi

sample sched -N -a -k CLOCK_MONOTONIC -e sched:* -e irq:* -e timer:hrtimer_start load mix 60 1
sample chains -a -g -e cpu-clock -F 299 sh -c 'load spin 200 & load mix 200 2; wait'
sample overwrite -N -a --overwrite -m 8 $SWITCH load mix 300 3
sample zstd -N -a -z -m 16 $SWITCH -e irq:* load mix 200 4
sample mixed -N -a -e sched:sched_switch/call-graph=fp/ -e cpu-clock/freq=299/ -e page-faults/period=20/ -d --switch-events load mix 60 5
sample switches -N -a -e cpu-clock -F 99 --switch-events load mix 100 6
sample task -N -m 4 -e cpu-clock -F 999 --switch-events sh -c 'load spin 300 & load spin 300; wait'
sample group -N -e '{cpu-clock,page-faults}:S' -F 299 -g load spin 100
sample lost -N -a -m 1 -e raw_syscalls:* -e sched:sched_switch load mix 40 7
sample threads -N -a --threads -z $SWITCH load mix 60 8
piped pipe -a $SWITCH -e cpu-clock/freq=299/ load mix 60 9
piped pipe-zstd -a -z $SWITCH load mix 60 10

# The symbols that the call chains need, where perf keeps them.
{ echo _text; cat chains.script mixed.script; } >/tmp/named
symbols used /tmp/named
cp /tmp/symbols "kallsyms-$(ls "$HOME/.debug/[kernel.kallsyms]")"
