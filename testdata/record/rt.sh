# PREEMPT_RT: plain events, the noise tracers, and a latency tracer in an instance.
. /in/lib.sh
on sched irq; load mix 30 1 & cyclictest -q -t 2 -p 80 -i 5000 -l 10 >/dev/null; wait
both rt "sched irq"

echo timerlat >$T/current_tracer; on osnoise sched/sched_switch; load mix 60 2
both timerlat "osnoise sched"
echo 50000 >$T/osnoise/runtime_us; echo 100000 >$T/osnoise/period_us
echo osnoise >$T/current_tracer; on osnoise sched/sched_switch; sleep 0.5
both osnoise "osnoise sched"
echo 20000 >$T/hwlat_detector/width; echo 100000 >$T/hwlat_detector/window
echo hwlat >$T/current_tracer; on; sleep 1
both hwlat ftrace

symbols none
record latency-instance.dat $ZSTD -B lat -p wakeup_rt -d load inversion 5
