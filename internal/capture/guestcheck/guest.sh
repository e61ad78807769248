# Runs inside the guest. /in/run holds the pattern of the checks to run.
export TRACEFIN_GUEST=1
uname -srvm
# Reading every symbol takes an emulated kernel many seconds, for us and for trace-cmd.
head -n 200 /proc/kallsyms >/tmp/symbols
mount --bind /tmp/symbols /proc/kallsyms
status=0
guestcheck.test -test.v -test.run "$(cat /in/run)" -test.skip Lockdown || status=1
# There is no way back from lockdown.
if echo TestLockdown | grep -Eq "$(cat /in/run)"; then guestcheck.test -test.v -test.run Lockdown || status=1; fi
exit $status
