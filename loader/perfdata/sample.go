package perfdata

// The bits of read_format, which say what is stored with a counter's value.
const (
	readTimeEnabled = 1 << 0
	readTimeRunning = 1 << 1
	readID          = 1 << 2
	readGroup       = 1 << 3
	readLost        = 1 << 4
)

// sample is the parts of a sample that are shown. One that it lacks is empty.
type sample struct {
	// head is laid out by [attr.head].
	head []byte
	// counts holds an entry of [attr.countSize] for each counter, its value first.
	counts, chain, raw []byte
	// rest is whatever follows those.
	rest  []byte
	short bool
}

// split accepts any bytes as a record.
func (a *attr) split(order byteOrder, record []byte) (s sample) {
	c := cursor{order: order, rest: record}
	c.take(1, recordHeaderSize)
	s.head = c.take(1, a.head.size)
	if a.has(sampleRead) {
		counters := uint64(1)
		if a.readFormat&readGroup != 0 {
			counters = c.uint64()
			c.take(1, a.readSize(readTimeEnabled)+a.readSize(readTimeRunning))
		}
		s.counts = c.take(counters, a.countSize())
	}
	if a.has(sampleCallchain) {
		s.chain = c.take(c.uint64(), 8)
	}
	if a.has(sampleRaw) {
		s.raw = c.take(uint64(c.uint32()), 1)
	}
	s.rest, s.short = c.rest, c.short
	return s
}

func (a *attr) readSize(bit uint64) int {
	if a.readFormat&bit == 0 {
		return 0
	}
	return 8
}

func (a *attr) countSize() int {
	size := 8 + a.readSize(readID) + a.readSize(readLost)
	if a.readFormat&readGroup == 0 {
		size += a.readSize(readTimeEnabled) + a.readSize(readTimeRunning)
	}
	return size
}

// A call chain has these among its addresses, to say whose the next ones are.
const (
	lowestContext = 1<<64 - 4095
	kernelContext = 1<<64 - 128
	userContext   = 1<<64 - 512
	// deferredContext is followed by a number that stands for the user's frames.
	deferredContext = 1<<64 - 640
)

// frame is an address in the kernel's or a process's code, or with no mode in a guest's.
type frame struct {
	address uint64
	mode    uint16
}

// eachFrame visits a call chain from the innermost frame.
func (o byteOrder) eachFrame(chain []byte, mode uint16, visit func(frame)) {
	for ; len(chain) >= 8; chain = chain[8:] {
		switch address := o.uint64(chain); {
		case address < lowestContext:
			visit(frame{address, mode})
		case address == kernelContext:
			mode = modeKernel
		case address == userContext:
			mode = modeUser
		case address == deferredContext:
			return
		default:
			mode = 0
		}
	}
}
