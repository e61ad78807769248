package perfdata

import "github.com/tracefin/tracefin/stream"

// The sizes of perf_event_attr in its first version, and up to the last field that is read.
const (
	minAttrSize  = 64
	usedAttrSize = 96
)

// The bits of sample_type, which say what a sample holds.
const (
	sampleIP         = 1 << 0
	sampleTID        = 1 << 1
	sampleTime       = 1 << 2
	sampleAddr       = 1 << 3
	sampleRead       = 1 << 4
	sampleCallchain  = 1 << 5
	sampleID         = 1 << 6
	sampleCPU        = 1 << 7
	samplePeriod     = 1 << 8
	sampleStreamID   = 1 << 9
	sampleRaw        = 1 << 10
	sampleBranches   = 1 << 11
	sampleRegisters  = 1 << 12
	sampleStack      = 1 << 13
	sampleIdentifier = 1 << 16
	// sampleShown holds those that events show.
	sampleShown = sampleRaw<<1 - 1 | sampleIdentifier
)

// The positions of some of perf_event_attr's one-bit fields.
const (
	flagInherit     = 1
	flagFrequency   = 10
	flagSampleIDAll = 18
	flagUseClockID  = 25
	flagBackward    = 27
)

// attr is one event that perf was asked to record.
type attr struct {
	// kind is the kernel's source of the event, and config its number there.
	kind       uint32
	config     uint64
	sampleType uint64
	readFormat uint64
	// period is 0 if it varies.
	period uint64
	// branchType and registerMask say what a sample's branches and user registers hold.
	branchType, registerMask uint64
	// overwrites is set if its ring keeps the newest records.
	frequency, inherited, overwrites bool
	// counters is how many were opened for it: one for each CPU and thread.
	counters int
	clock    string
	// name is as perf shows it, or empty.
	name string
	// offCPU is set for the event of `perf record --off-cpu`.
	offCPU bool
	// filtered is set if only some of its events were recorded.
	filtered bool

	// head lays out the start of a sample, and trailer the end of any other record.
	head, trailer layout
	// index is the event's among the stream's types.
	index stream.TypeIndex
	// schedSwitch is set if the event is that tracepoint.
	schedSwitch *switchFields
}

func (a *attr) has(bit uint64) bool { return a.sampleType&bit != 0 }

func (a *attr) setName(name string) {
	a.name, a.offCPU = name, a.kind == kindSoftware && name == offCPUName
}

// layout holds the offsets of the fields that have a fixed size, each -1 if it is absent.
type layout struct {
	id, ip, task, time, addr, cpu, period int
	size                                  int
}

// newLayout lays out those of some fields that a sample type holds, at 8 bytes each.
func newLayout(sampleType uint64, order ...uint64) layout {
	l := layout{id: -1, ip: -1, task: -1, time: -1, addr: -1, cpu: -1, period: -1}
	offsets := map[uint64]*int{
		sampleIP: &l.ip, sampleTID: &l.task, sampleTime: &l.time, sampleAddr: &l.addr,
		sampleCPU: &l.cpu, samplePeriod: &l.period, sampleStreamID: new(int), sampleID: &l.id, sampleIdentifier: &l.id,
	}
	if sampleType&sampleIdentifier != 0 {
		offsets[sampleID] = new(int)
	}
	for _, bit := range order {
		if sampleType&bit != 0 {
			*offsets[bit] = l.size
			l.size += 8
		}
	}
	return l
}

func parseAttr(order byteOrder, stored []byte) *attr {
	var b [usedAttrSize]byte
	copy(b[:], stored)
	flag := func(position int) bool {
		// A big-endian compiler fills a bit field from its top.
		if order.big {
			return b[40+position/8]&(0x80>>(position%8)) != 0
		}
		return b[40+position/8]&(1<<(position%8)) != 0
	}
	a := &attr{
		kind: order.uint32(b[0:]), config: order.uint64(b[8:]), sampleType: order.uint64(b[24:]), readFormat: order.uint64(b[32:]),
		branchType: order.uint64(b[72:]), registerMask: order.uint64(b[80:]), frequency: flag(flagFrequency), overwrites: flag(flagBackward),
		inherited: flag(flagInherit), clock: defaultClock, trailer: newLayout(0),
	}
	if !a.frequency {
		a.period = order.uint64(b[16:])
	}
	if flag(flagUseClockID) {
		a.clock = clockName(order.uint32(b[92:]))
	}
	a.head = newLayout(a.sampleType,
		sampleIdentifier, sampleIP, sampleTID, sampleTime, sampleAddr, sampleID, sampleStreamID, sampleCPU, samplePeriod)
	if flag(flagSampleIDAll) {
		a.trailer = newLayout(a.sampleType, sampleTID, sampleTime, sampleID, sampleStreamID, sampleCPU, sampleIdentifier)
	}
	return a
}
