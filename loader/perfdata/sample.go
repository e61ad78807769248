package perfdata

import "math/bits"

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
	// task and period are set for a sample that keeps them in its raw data.
	task, period []byte
	// registers and stack are the user's, if they are those of a 64-bit program.
	registers, stack []byte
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
	if a.offCPU {
		s.unpackOffCPU(order)
	}
	if a.savesStack() {
		a.splitStack(&s, c)
	}
	return s
}

// savesStack is true with `--call-graph dwarf`.
func (a *attr) savesStack() bool { return a.has(sampleRegisters) && a.has(sampleStack) }

// splitStack leaves a sample as it is if the rest is not laid out as the kernel does.
func (a *attr) splitStack(s *sample, c cursor) {
	const branchIndex, branchCounters, abi64 = 1 << 17, 1 << 19, 2
	if a.has(sampleBranches) {
		count := c.uint64()
		c.take(a.branchType&branchIndex/branchIndex, 8)
		c.take(count, 24+int(a.branchType&branchCounters/branchCounters)*8)
	}
	abi := c.uint64()
	registers := c.take(min(abi, 1), 8*bits.OnesCount64(a.registerMask))
	stack := c.take(c.uint64(), 1)
	if len(stack) > 0 {
		stack = stack[:min(c.uint64(), uint64(len(stack)))]
	}
	if abi == abi64 && !c.short {
		s.registers, s.stack, s.rest = registers, stack, c.rest
	}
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
	// caller is set for a return address.
	caller bool
}

// eachFrame visits a call chain from the innermost frame.
func (o byteOrder) eachFrame(chain []byte, mode uint16, visit func(frame)) {
	for caller := false; len(chain) >= 8; chain = chain[8:] {
		address := o.uint64(chain)
		switch {
		case address < lowestContext:
			visit(frame{address, mode, caller})
		case address == kernelContext:
			mode = modeKernel
		case address == userContext:
			mode = modeUser
		case address == deferredContext:
			return
		default:
			mode = 0
		}
		caller = address < lowestContext
	}
}
