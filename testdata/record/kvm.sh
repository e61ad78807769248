# The host's side of a virtual machine, and system calls by number.
. /in/lib.sh
on sched/sched_switch sched/sched_wakeup kvm/kvm_entry kvm/kvm_exit raw_syscalls
load vm 20
both kvm "sched kvm raw_syscalls"
