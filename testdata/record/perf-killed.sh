# What perf record leaves when it is killed, with the CPU and time of each sample that perf finds in a mended copy.
. /in/lib.sh
mkdir killed
cd killed
perf record --no-bpf-event -N -a -m 2 -e sched:sched_switch -e cpu-clock/freq=99/ -o plain.data \
	sh -c 'load mix 150 1; kill -KILL $PPID' >/dev/null 2>&1

word() { od -An -td8 -j$1 -N8 plain.data; }
mend() { # OFFSET VALUE
	for shift in 0 8 16 24 32 40 48 56; do printf "\\$(printf %o $(($2 >> shift & 255)))"; done |
		dd of=/tmp/mended bs=1 seek=$1 conv=notrunc 2>/dev/null
}
cp plain.data /tmp/mended
# The size of the records, no further headers, and a software event for the tracepoint, whose format perf would demand.
mend 48 $(($(stat -c %s plain.data) - $(word 40)))
mend 72 0
mend $(word 24) $((128 << 32 | 1))
perf report -D -i /tmp/mended 2>/dev/null | awk '/PERF_RECORD_SAMPLE/ { print $1, $2 }' >plain.samples
