package printfmt

// knownConstant gives the value of a name that is the same in every kernel.
// Kernels before 4.1 leave all enumerators as names, and later ones some.
func knownConstant(name string) (uint64, bool) {
	switch name {
	case "false", "NULL", "HI_SOFTIRQ", "HRTIMER_NORESTART", "DUMP_PREFIX_NONE":
		return 0, true
	case "true", "TIMER_SOFTIRQ", "HRTIMER_RESTART", "DUMP_PREFIX_ADDRESS":
		return 1, true
	case "NET_TX_SOFTIRQ", "DUMP_PREFIX_OFFSET":
		return 2, true
	case "NET_RX_SOFTIRQ":
		return 3, true
	case "BLOCK_SOFTIRQ":
		return 4, true
	case "IRQ_POLL_SOFTIRQ", "BLOCK_IOPOLL_SOFTIRQ":
		return 5, true
	case "TASKLET_SOFTIRQ":
		return 6, true
	case "SCHED_SOFTIRQ":
		return 7, true
	case "HRTIMER_SOFTIRQ":
		return 8, true
	case "RCU_SOFTIRQ":
		return 9, true
	}
	return 0, false
}
