# CTF: LTTng's kernel and user-space traces, converted perf data, and the shared memory of a killed producer.
. /in/lib.sh
mkdir -p /etc /var/run; echo 'root:x:0:0::/tmp:/bin/sh' >/etc/passwd; printf 'root:x:0:\ntracing:x:99:\n' >/etc/group
export LTTNG_UST_REGISTER_TIMEOUT=30000 LTTNG_APP_SOCKET_TIMEOUT=30
try lttng-sessiond --kmod-probes sched,irq,statedump --consumerd64-path /usr/local/bin/lttng-consumerd --daemonize

session() { step $1; try lttng create $1 --output /out/$1 $2; }
user() { # CHANNEL_OPTIONS [EVENTS]
	try lttng enable-channel -u $1 main
	try lttng add-context -u -c main -t vpid -t vtid -t procname
	try lttng enable-event -u -c main "${2:-demo:*}"
}
kernel() { # CHANNEL CHANNEL_OPTIONS EVENT_OPTIONS...
	local channel=$1 options=$2; shift 2
	try lttng enable-channel -k $options $channel
	try lttng enable-event -k -c $channel "$@"
}
trace() { try lttng start; eval "$1"; try lttng stop; try lttng destroy; }
SWITCHES=sched_switch,sched_waking,sched_wakeup,sched_wakeup_new,sched_process_*

# One channel with large packets and no context, beside a user-space trace.
session kernel
kernel all "--subbuf-size 1M" "$SWITCHES,irq_*,lttng_statedump_process_state"
try lttng enable-event -k -c all --syscall --all
user "--subbuf-size 16k --num-subbuf 8"
trace 'load mix 100 1; ust-app 10 500'

# The system calls have a tid context, against which the tasks worked out from the other channel can be checked.
session kernel-channels
kernel sched "--subbuf-size 256k" "$SWITCHES"
kernel irq "--subbuf-size 4k --num-subbuf 64" 'irq_*'
kernel calls "--subbuf-size 256k" --syscall --all
try lttng add-context -k -c calls -t tid -t procname
trace 'load mix 80 2'

session kernel-discarded
kernel all "--subbuf-size 4k --num-subbuf 2 --read-timer 100000" "$SWITCHES"
try lttng enable-event -k -c all --syscall --all
trace 'load mix 300 3'

session ust
user "--subbuf-size 16k --num-subbuf 8"
try lttng enable-channel -u state; try lttng enable-event -u -c state 'lttng_ust_statedump:*'
trace 'ust-app 100 500; sleep 5; ust-app 30 500'

session ust-rotated
user "--buffers-pid --subbuf-size 4k --num-subbuf 16 --tracefile-size 8192"
trace 'ust-app 60 8000 & ust-app 60 9000 & sleep 0.8; try lttng rotate; wait'

session ust-discarded
user "--subbuf-size 4k --num-subbuf 2 --read-timer 200000"
trace 'ust-app 3000 0; sleep 0.5; ust-app 20 500'

session ust-calls
user "" 'lttng_ust_cyg_profile:*'
trace 'LD_PRELOAD=/in/cyg-profile.so ust-calls'

session ust-snapshots --snapshot
user "--subbuf-size 4k --num-subbuf 16"
trace 'for i in 1 2; do ust-app 10 500; try lttng snapshot record; done'

step perf
try perf record -N -o /tmp/perf.data -a -g -e sched:sched_switch -e sched:sched_wakeup -e cpu-clock/freq=499/ load mix 60 4
try perf data convert -i /tmp/perf.data --to-ctf /out/perf

session crash-wrapped "--snapshot --shm-path /dev/shm/crash-wrapped"
user "--overwrite --subbuf-size 8k --num-subbuf 4"; try lttng start
session crash-partial "--snapshot --shm-path /dev/shm/crash-partial"
user "--overwrite --subbuf-size 256k --num-subbuf 4"; try lttng start
session crash-consumed "--shm-path /dev/shm/crash-consumed"
user "--subbuf-size 16k --num-subbuf 4"; try lttng start
ust-app -1 3000 & sleep 2.5
daemons="$(pidof lttng-sessiond lttng-consumerd)"
kill -STOP $daemons; sleep 0.05; kill -KILL $! $daemons; sleep 1
for name in crash-wrapped crash-partial crash-consumed; do rm -rf /out/$name; cp -a /dev/shm/$name /out/; done
