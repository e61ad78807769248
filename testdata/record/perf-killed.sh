# What perf record leaves when it is killed, with the times of the samples that perf finds once the header is mended.
. /in/lib.sh
mkdir killed
cd killed

# word FILE OFFSET VALUE: store a little-endian number of 8 bytes.
word() {
	for shift in 0 8 16 24 32 40 48 56; do printf "\\$(printf %o $(($3 >> shift & 255)))"; done |
		dd of=$1 bs=1 seek=$2 conv=notrunc 2>/dev/null
}
killed() {
	local name=$1; shift
	step $name
	perf record --no-bpf-event -N -a -m 2 -e sched:sched_switch -e cpu-clock/freq=99/ "$@" -o $name.data \
		sh -c 'load mix 150 1; kill -KILL $PPID' >/dev/null 2>&1
	cp $name.data /tmp/mended
	word /tmp/mended 48 $(($(stat -c %s $name.data) - $(od -An -td8 -j40 -N8 $name.data)))
	word /tmp/mended 72 0
	perf report -D -i /tmp/mended 2>/dev/null | awk '/PERF_RECORD_SAMPLE/ { print $1, $2 }' >$name.samples
}
killed plain
killed zstd -z
