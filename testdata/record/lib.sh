# Sourced by every recipe, inside the guest.
T=/sys/kernel/tracing
SCHED="-e sched_switch -e sched_waking -e sched_wakeup -e sched_wakeup_new -e sched_migrate_task -e sched_process_*"
V6="--file-version 6"
V7="--file-version 7 --compression none"
ZSTD="--file-version 7 --compression zstd"
set -f

# try COMMAND...: run it quietly; a failure is printed and noted in the file FAILED.
try() { timeout 60 "$@" >/tmp/log 2>&1 || { echo "FAILED $*" | tee -a /out/FAILED; tail -n 5 /tmp/log; }; }
# Each step first saves what there is, in case the guest hangs.
step() { tar cf /dev/vda -C /out .; sync; echo "$(cut -d. -f1 /proc/uptime)s $1"; }
record() { step "$1"; try trace-cmd record -o "$@"; }
extract() { step "$1"; try trace-cmd extract -o "$@"; }
convert() { local from=$1; shift; step "$1"; try trace-cmd convert -i "$from" -o "$@"; }
start() { try trace-cmd start "$@"; }
stop() { echo 0 >$T/tracing_on; }
reset() { echo nop >$T/current_tracer; echo 0 >$T/events/enable; echo 1408 >$T/buffer_size_kb; : >$T/trace; }

# symbols full | none | used TEXT: choose what trace-cmd finds in /proc/kallsyms, since the table is most
# of a small file. "used" keeps the symbols named in TEXT, each with the next one, which gives its size.
symbols() {
	umount /proc/kallsyms 2>/dev/null
	case $1 in
	full) return ;;
	none) : >/tmp/symbols ;;
	used)
		{ echo _stext; tr -cs 'A-Za-z0-9_.' '\n' <"$2" | grep '^[A-Za-z_]'; } | sort -u >/tmp/words
		awk 'NR == FNR { want[$1]; next }
			$3 in want || $4 == "[printk_demo]" { print; last = $1 ""; next }
			last != "" && last != $1 "" { print; last = "" }' /tmp/words /proc/kallsyms >/tmp/symbols ;;
	esac
	mount --bind /tmp/symbols /proc/kallsyms
}

# formats all | SYSTEM...: choose the event systems that trace-cmd sees, since extract saves all it can.
formats() {
	local dir
	for dir in $(awk -v events=$T/events/ 'index($2, events) == 1 { print $2 }' /proc/mounts); do umount $dir; done
	[ "$1" = all ] && return
	mkdir -p /tmp/nothing
	for dir in $(ls $T/events); do
		case " ftrace enable header_event header_page $* " in
		*" $dir "*) ;;
		*) mount --bind /tmp/nothing $T/events/$dir ;;
		esac
	done
}

# both NAME SYSTEMS [OPTION]...: stop, then save the buffer twice: as the kernel's own text in
# NAME.kernel.txt, and as NAME.dat with the formats of SYSTEMS and the symbols it needs.
both() {
	local name=$1 systems=$2; shift 2
	stop
	cat $T/trace >$name.kernel.txt
	symbols used $name.kernel.txt
	formats $systems
	extract $name.dat "$@"
	formats all
	reset
}

# funcs: limit function tracers to a subset, since patching every function takes minutes under emulation.
# The filter is set by line number, which is far quicker than by name.
funcs() {
	[ -f /tmp/funcs ] || grep -nE '^(vfs_|do_sys|do_filp_open|path_|lookup_|walk_component|ksys_|_*schedule$|ttwu_|try_to_wake_up|update_curr|handle_mm_fault|hrtimer_|__sysvec_apic_timer|tick_sched_|kmem_cache_alloc|pipe_|mutex_(un)?lock$)|_task_(fair|rt)$' \
		$T/available_filter_functions | cut -d: -f1 >/tmp/funcs
	cat /tmp/funcs >$T/set_ftrace_filter
}

# on EVENT...: enable events (SYSTEM or SYSTEM/NAME) and start tracing.
on() { local e; stop; for e; do echo 1 >$T/events/$e/enable; done; : >$T/trace; echo 1 >$T/tracing_on; }

# latency FILE OPTION... sh /tmp/traced COMMAND: record with a latency tracer and the functions above.
# trace-cmd record clears the function filter, so /tmp/traced turns function tracing on itself.
latency() {
	cat >/tmp/traced <<-'W'
		. /in/lib.sh
		funcs; echo 1 >$T/options/function-trace; echo 0 >$T/tracing_max_latency
		eval "$1"
		stop; echo 0 >$T/options/function-trace
	W
	funcs; echo 0 >$T/options/function-trace
	record "$@"
}
