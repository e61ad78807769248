package perfdata

import "github.com/tracefin/tracefin/model"

const (
	recordHeaderSize = 8
	maxRecordSize    = 1<<16 - 1
)

type recordKind uint32

// The kernel's records come first, and from 64 on perf's own.
const (
	recordMmap        recordKind = 1
	recordLost        recordKind = 2
	recordComm        recordKind = 3
	recordExit        recordKind = 4
	recordThrottle    recordKind = 5
	recordUnthrottle  recordKind = 6
	recordFork        recordKind = 7
	recordSample      recordKind = 9
	recordMmap2       recordKind = 10
	recordLostSamples recordKind = 13
	recordSwitch      recordKind = 14
	recordCPUSwitch   recordKind = 15
	recordKsymbol     recordKind = 17

	recordAttr          recordKind = 64
	recordTracingData   recordKind = 66
	recordBuildID       recordKind = 67
	recordFinishedRound recordKind = 68
	recordIDIndex       recordKind = 69
	recordAuxTrace      recordKind = 71
	recordThreadMap     recordKind = 73
	recordStat          recordKind = 76
	recordEventUpdate   recordKind = 78
	recordFeature       recordKind = 80
	recordCompressed    recordKind = 81
	recordCompressed2   recordKind = 83

	// lastRecordKind leaves room for kinds to come, which are skipped.
	lastRecordKind recordKind = 127
)

// The low bits of a record's misc field tell whose addresses it holds.
const (
	modeMask   = 7
	modeKernel = 1
	modeUser   = 2
)

// The meaning of the high bits depends on the record's kind.
const (
	miscDataMap     = 1 << 13
	miscMadeUpFork  = 1 << 13
	miscSwitchOut   = 1 << 13
	miscPreempted   = 1 << 14
	miscMapBuildID  = 1 << 14
	miscBuildIDSize = 1 << 15
	miscFiltered    = 1 << 15
)

// record is one record, header included. It has at least that header.
type record struct {
	bytes []byte
	kind  recordKind
	misc  uint16
}

func (o byteOrder) record(b []byte) record {
	return record{b, recordKind(o.uint32(b)), o.uint16(b[4:])}
}

func (r record) body() []byte { return r.bytes[recordHeaderSize:] }

// noCPU stands where the records do not tell the CPU.
const noCPU = -1

// stamp is when, where and in which task a record was written.
type stamp struct {
	attr         *attr
	time         model.Time
	cpu          int
	pid, process model.PID
}

// stampOf reports false for a record that is damaged.
func (f *File) stampOf(r record) (stamp, bool) {
	s, fields := stamp{cpu: noCPU, pid: model.NoPID, process: model.NoPID}, r.body()
	var l *layout
	if r.kind == recordSample {
		if s.attr = f.attrs.ofSample(f.order, fields); s.attr == nil {
			return s, false
		}
		l = &s.attr.head
	} else {
		if s.attr = f.attrs.ofOther(f.order, fields); s.attr == nil {
			return s, false
		}
		l = &s.attr.trailer
		fields = fields[max(len(fields)-l.size, 0):]
	}
	if len(fields) < l.size {
		return s, false
	}
	if l.time >= 0 {
		s.time = model.Time(f.order.uint64(fields[l.time:]))
	}
	if l.task >= 0 {
		s.process, s.pid = f.order.pid(fields[l.task:]), f.order.pid(fields[l.task+4:])
	}
	if l.cpu >= 0 {
		s.cpu = int(int32(f.order.uint32(fields[l.cpu:])))
	}
	if r.kind == recordSample && (s.attr.offCPU || isTotal(s.time)) {
		f.placeOffCPU(&s, r)
	}
	return s, s.cpu >= noCPU && s.cpu < maxCPUs
}

// isRow reports whether a kind of record is shown.
func (k recordKind) isRow() bool {
	return k == recordSample || k == recordSwitch || k == recordCPUSwitch || k.isLoss()
}

func (k recordKind) isLoss() bool { return k == recordLost || k == recordLostSamples }

// isPlaced reports whether a record that is shown has a place on the timeline.
// The totals of losses that perf adds at the end have no time, and what a BPF
// filter dropped on purpose is no loss.
func (r record) isPlaced(s stamp) bool {
	return !r.kind.isLoss() || s.time != 0 && r.misc&miscFiltered == 0
}

func (o byteOrder) lostCount(r record) uint64 {
	c := cursor{order: o, rest: r.body()}
	if r.kind == recordLost {
		c.uint64()
	}
	return c.uint64()
}
