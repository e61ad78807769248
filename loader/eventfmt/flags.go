package eventfmt

import "github.com/tracefin/tracefin/loader/eventfmt/printf"

// The bits of common_flags that mean the same in every kernel that sets them.
const (
	irqsOffFlag        = 0x01
	needReschedFlag    = 0x04
	hardIRQFlag        = 0x08
	softIRQFlag        = 0x10
	preemptReschedFlag = 0x20
)

// flagLayout is how one kernel records and shows the state of a CPU.
type flagLayout struct {
	flags, preemptCount *Layout
	// Only real-time kernels, or those from 2.6.32 to 2.6.38, have these.
	lazyCount, migrateDisable, lockDepth *Layout

	// These bits have moved between kernels. One that a kernel lacks is 0.
	unsupportedFlag, lazyFlag, nmiFlag, bhOffFlag int64

	// realTime gives lazy preemption two columns of its own.
	realTime bool
	// oneResched says that the kernel has one need-resched bit, shown as N.
	oneResched bool
	// packsMigrate says that the upper half of preemptCount is the migrate-disable depth.
	packsMigrate bool
	// showsMigrate gives that depth a column even when it is zero.
	showsMigrate bool
}

func (f *Format) newFlagLayout() flagLayout {
	v := f.kernel.version
	l := flagLayout{
		flags:          f.find("common_flags"),
		preemptCount:   f.find("common_preempt_count"),
		lazyCount:      f.find("common_preempt_lazy_count"),
		migrateDisable: f.find("common_migrate_disable"),
		lockDepth:      f.find("common_lock_depth"),
		nmiFlag:        0x40,
		oneResched:     v.before(3, 13),
	}
	l.realTime = l.lazyCount != nil || l.migrateDisable != nil
	l.packsMigrate = l.migrateDisable == nil && !v.before(5, 15)
	l.showsMigrate = l.realTime || l.packsMigrate && v.known()
	switch {
	case l.realTime && v.before(4, 6):
		l.unsupportedFlag, l.lazyFlag, l.nmiFlag = 0x02, 0x40, 0
	case l.migrateDisable != nil, l.realTime && v.before(5, 17):
		l.unsupportedFlag, l.lazyFlag = 0x02, 0x80
	case !l.realTime && v.before(6, 6):
		l.unsupportedFlag, l.bhOffFlag = 0x02, 0x80
	case l.realTime:
		// With no bit left, the lazy flag takes that of preemptReschedFlag.
		l.unsupportedFlag, l.lazyFlag, l.bhOffFlag = 0x02, 0x20, 0x80
	default:
		l.lazyFlag, l.bhOffFlag = 0x02, 0x80
	}
	return l
}

func (l *flagLayout) append(dst, payload []byte) []byte {
	if l.flags == nil || l.preemptCount == nil || l.preemptCount.Offset >= len(payload) {
		return dst
	}
	flags, depth := l.flags.Int(payload), l.preemptCount.Int(payload)
	var migrate int64
	if l.packsMigrate {
		depth, migrate = depth&0xf, depth>>4
	} else if l.migrateDisable != nil {
		migrate = l.migrateDisable.Int(payload)
	}

	dst = append(dst, l.interruptLetter(flags))
	if l.realTime {
		dst = append(dst, l.reschedLetter(flags&^l.lazyFlag), ".L"[bit(flags, l.lazyFlag)])
	} else {
		dst = append(dst, l.reschedLetter(flags))
	}
	dst = appendDepth(append(dst, l.contextLetter(flags)), depth)
	if l.lazyCount != nil {
		dst = appendDepth(dst, l.lazyCount.Int(payload))
	} else if l.realTime {
		dst = append(dst, '.')
	}
	if l.showsMigrate || migrate != 0 {
		dst = appendDepth(dst, migrate)
	}
	if l.lockDepth == nil {
		return dst
	}
	// The big kernel lock counts from 0, and is -1 when it is not held.
	if held := l.lockDepth.Int(payload); held >= 0 {
		return printf.AppendSigned(dst, held)
	}
	return append(dst, '.')
}

// bit returns 1 if flags has the given one, and otherwise 0.
func bit(flags, flag int64) int {
	if flags&flag != 0 {
		return 1
	}
	return 0
}

func (l *flagLayout) interruptLetter(flags int64) byte {
	if flags&(irqsOffFlag|l.bhOffFlag) == 0 && flags&l.unsupportedFlag != 0 {
		return 'X'
	}
	return ".dbD"[bit(flags, irqsOffFlag)|bit(flags, l.bhOffFlag)<<1]
}

func (l *flagLayout) reschedLetter(flags int64) byte {
	if l.oneResched {
		return ".N"[bit(flags, needReschedFlag)]
	}
	return ".npNlbLB"[bit(flags, needReschedFlag)|bit(flags, preemptReschedFlag)<<1|bit(flags, l.lazyFlag)<<2]
}

func (l *flagLayout) contextLetter(flags int64) byte {
	return ".hsHzZzZ"[bit(flags, hardIRQFlag)|bit(flags, softIRQFlag)<<1|bit(flags, l.nmiFlag)<<2]
}

func appendDepth(dst []byte, depth int64) []byte {
	if depth == 0 {
		return append(dst, '.')
	}
	return printf.AppendHex(dst, uint64(depth), 0)
}
