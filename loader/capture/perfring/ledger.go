package perfring

// counts is what the kernel has counted for the events of one ring.
type counts struct {
	// hits is how many fired. It is complete only if allHits is set: the clock
	// and a few tracepoints count something else, and are left out.
	hits    uint64
	allHits bool
	// dropped is how many found the ring full or paused, which Linux tells from 6.0 on.
	dropped    uint64
	hasDropped bool
}

// ledger squares what was read from a ring with what the kernel counted.
type ledger struct {
	// read counts samples, of which some were then left out as echoes or as too large.
	read, echoes, tooLarge uint64
	// dropped and overwritten count the losses that have been given a place among the events.
	dropped, overwritten uint64
	// unsure is set once an unknown number has been lost.
	unsure bool
	// kernel is the latest count, which can be ahead of the ring's records.
	kernel counts
}

func (l *ledger) lost() uint64 {
	return max(l.dropped, l.kernel.dropped) + l.overwritten + l.tooLarge
}

func (l *ledger) events() uint64 {
	return max(l.kernel.hits, l.read-l.echoes+l.lost()-l.tooLarge)
}

// settleOverwritten returns how many events are missing before a snapshot,
// once its samples are counted as read. earlier is the kernel's count of drops
// before this pause: their record is the first to be overwritten.
func (l *ledger) settleOverwritten(earlier uint64) (missing uint64, known bool) {
	missing = excess(earlier, l.dropped)
	l.dropped += missing
	if !l.kernel.allHits || !l.kernel.hasDropped {
		l.unsure = true
		return missing, false
	}
	overwritten := excess(l.kernel.hits, l.kernel.dropped+l.read+l.overwritten)
	l.overwritten += overwritten
	return missing + overwritten, true
}

// settleEnd returns how many events were dropped after the last record of a stopped ring.
func (l *ledger) settleEnd() (missing uint64, known bool) {
	switch {
	case l.kernel.hasDropped:
		missing = excess(l.kernel.dropped, l.dropped)
	case l.kernel.allHits && !l.unsure:
		missing = excess(l.kernel.hits, l.read+l.dropped)
	default:
		return 0, false
	}
	l.dropped += missing
	return missing, true
}

func excess(a, b uint64) uint64 { return a - min(a, b) }
