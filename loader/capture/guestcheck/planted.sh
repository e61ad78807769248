# Runs inside the guest of testdata/record/planted-guest.sh.
export TRACEFIN_GUEST=1
uname -srvm
# The interrupt is requested while CPU 0 is the only one, so that it lands there.
insmod /in/planted_faults.ko || exit
echo 1 >/sys/devices/system/cpu/cpu1/online
mkdir /cgroup /cpuset
mount -t cgroup -o cpuset cpuset /cpuset
mount -t cgroup2 cgroup /cgroup
echo +cpu >/cgroup/cgroup.subtree_control
mkdir /cgroup/limited
# Reading every symbol takes an emulated kernel many seconds.
grep -A1 -E ' _stext|timer|tick_|wakeup|planted|tracing_mark|_work$|_workfn$' /proc/kallsyms | grep -v '^--' >/tmp/symbols
mount --bind /tmp/symbols /proc/kallsyms
# Let what the boot started come to rest.
sleep 3
exec guestcheck.test -test.v -test.timeout 0 -test.run Planted
