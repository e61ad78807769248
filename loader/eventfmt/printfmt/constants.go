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

// moreConstants are used for the names of fields only, since the text keeps to trace-cmd's, which lacks them.
var moreConstants = map[string]uint64{
	"HRTIMER_MODE_ABS": 0, "HRTIMER_MODE_REL": 1, "HRTIMER_MODE_ABS_PINNED": 2, "HRTIMER_MODE_REL_PINNED": 3,
	"HRTIMER_MODE_ABS_SOFT": 4, "HRTIMER_MODE_REL_SOFT": 5, "HRTIMER_MODE_ABS_PINNED_SOFT": 6, "HRTIMER_MODE_REL_PINNED_SOFT": 7,
	"HRTIMER_MODE_ABS_HARD": 8, "HRTIMER_MODE_REL_HARD": 9, "HRTIMER_MODE_ABS_PINNED_HARD": 10, "HRTIMER_MODE_REL_PINNED_HARD": 11,
	"IOPRIO_CLASS_NONE": 0, "IOPRIO_CLASS_RT": 1, "IOPRIO_CLASS_BE": 2, "IOPRIO_CLASS_IDLE": 3, "IOPRIO_CLASS_INVALID": 7,
}
