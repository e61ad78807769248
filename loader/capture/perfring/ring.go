package perfring

import (
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/cpu"
)

const (
	// The places of data_head and data_tail in the control page.
	headOffset = 1024
	tailOffset = 1032

	// maxRingBytes keeps distances within a ring well inside 32 bits.
	maxRingBytes = 1 << 30
	// maxRecordBytes is the most that the kernel lets a tracepoint's sample take.
	maxRecordBytes = 8<<10 + 64
	// maxNesting counts the writers that can interrupt one another: task, softirq, irq and NMI.
	maxNesting = 4
)

// ring is the memory that one CPU writes records into.
type ring struct {
	// head is the low half of data_head. A 32-bit kernel counts in no more, so
	// only differences of that half mean the same on every kernel.
	head *atomic.Uint32
	tail *atomic.Uint64
	data []byte

	// seen is the head when it was last looked at, and unread how far it has moved since the last read.
	seen   uint32
	unread uint64
}

// newRing lays a ring over a control page and a power of two of data.
func newRing(memory []byte, pageSize int) *ring {
	low := headOffset
	if cpu.IsBigEndian {
		low += 4
	}
	return &ring{
		head: (*atomic.Uint32)(unsafe.Pointer(&memory[low])),
		tail: (*atomic.Uint64)(unsafe.Pointer(&memory[tailOffset])),
		data: memory[pageSize:],
	}
}

func (r *ring) size() uint64 { return uint64(len(r.data)) }

// readForward appends the unread records to dst, oldest first, and gives their
// room back. A head that is more than a ring ahead is an overrun, which leaves
// nothing that can be trusted.
func (r *ring) readForward(dst []byte) (records []byte, overrun bool) {
	tail := r.tail.Load()
	n := uint64(r.head.Load() - uint32(tail))
	if overrun = n > r.size(); !overrun {
		dst = r.appendBytes(dst, uint32(tail), n)
	}
	r.tail.Store(tail + n)
	return dst, overrun
}

// watchBackward follows a head that counts down, and returns how much is unread.
// It must be called before the head has moved by 4 GB.
func (r *ring) watchBackward() uint64 {
	head := r.head.Load()
	r.unread += uint64(r.seen - head)
	r.seen = head
	return r.unread
}

// readBackward appends what was written to a paused ring since the last read,
// newest first. If the oldest was overwritten, the last record may be torn.
func (r *ring) readBackward(dst []byte) (records []byte, overwritten bool) {
	// Pausing does not wait for writers that have begun, and they write over the oldest bytes.
	safe := r.size() - min(r.size()/4, maxNesting*maxRecordBytes)
	unread, start := r.watchBackward(), len(dst)
	r.unread = 0
	dst = r.appendBytes(dst, r.seen, min(unread, safe))
	intact := min(unread, safe, r.size()-min(r.size(), r.watchBackward()))
	return dst[:start+int(intact)], intact < unread
}

func (r *ring) appendBytes(dst []byte, from uint32, n uint64) []byte {
	first := r.data[uint64(from)&(r.size()-1):]
	first = first[:min(n, uint64(len(first)))]
	return append(append(dst, first...), r.data[:n-uint64(len(first))]...)
}
