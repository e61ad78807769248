# Runs inside the guest. /in/run holds the pattern of the checks to run.
export TRACEFIN_GUEST=1
uname -srvm
# Reading every symbol takes an emulated kernel many seconds, for us and for trace-cmd.
head -n 200 /proc/kallsyms >/tmp/symbols
mount --bind /tmp/symbols /proc/kallsyms
# The guest with one CPU counts instructions, and is for measuring cost.
if [ "$(nproc)" = 1 ]; then exec guestcheck.test -test.v -test.run Cost; fi
status=0
guestcheck.test -test.v -test.timeout 0 -test.run "$(cat /in/run)" -test.skip 'Lockdown|Cost|Planted' || status=1
# There is no way back from lockdown.
if echo TestLockdown | grep -Eq "$(cat /in/run)"; then guestcheck.test -test.v -test.run Lockdown || status=1; fi
exit $status
