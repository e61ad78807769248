# What trace-cmd record leaves behind when it is killed, and when its disk fills.
# usage: guest --file lib.sh interrupted.sh OUT
. /in/lib.sh
symbols none
formats sched irq
busy() { for i in $(seq "$1"); do ls / | wc -l >/dev/null; done; }

mkdir killed
step killed
# The buffers are small, since the recorder reads only those that are half full.
trace-cmd record -o killed/trace.dat -b 16 $SCHED -B irqs -b 16 -e irq -e sched_waking >/tmp/log 2>&1 &
for try in $(seq 40); do
	[ -s killed/trace.dat.irqs.cpu0 ] && [ -s killed/trace.dat.irqs.cpu1 ] && break
	sleep 0.3; busy 3
done
kill -KILL $(pidof trace-cmd)
stop
try trace-cmd restore -c -o killed/trace-partial.dat
try trace-cmd restore -i killed/trace-partial.dat -o restored.dat killed/trace.dat.cpu0 killed/trace.dat.cpu1
try trace-cmd restore -i killed/trace-partial.dat -o restored-irqs.dat killed/trace.dat.irqs.cpu0 killed/trace.dat.irqs.cpu1
rmdir $T/instances/irqs
reset

# The disk holds the CPUs' files, and only part of the trace.dat that is made of them.
full() { # NAME KILOBYTES OPTION...
	local name=$1 room=$2; shift 2
	step $name
	mkdir /tmp/$name
	mount -t tmpfs -o size=4m small /tmp/$name
	cat >/tmp/fill <<-W
		for i in \$(seq 15); do ls / | wc -l >/dev/null; done
		echo 0 >$T/tracing_on; sleep 1
		mount -o remount,size=\$((\$(du -sk /tmp/$name | cut -f1) + $room))k /tmp/$name
	W
	trace-cmd record -o /tmp/$name/trace.dat "$@" $SCHED sh /tmp/fill 2>&1 | tail -n 4
	cp -r /tmp/$name $name
	reset
}
full full-zstd 24 $ZSTD
full full-v7 84 $V7
full full-v6 84 $V6
ls -lR
