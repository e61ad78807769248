package ringbuf

import "encoding/binary"

// Builder fills pages with events, as the kernel would.
type Builder struct {
	layout Layout
	order  binary.AppendByteOrder
	size   int

	entries     []byte
	start, last uint64
	lost        bool
	lostCount   uint64
}

// NewBuilder returns a builder of pages of the given size.
func NewBuilder(layout Layout, pageSize int) *Builder {
	b := &Builder{layout: layout, order: binary.LittleEndian, size: pageSize}
	if layout.BigEndian {
		b.order = binary.BigEndian
	}
	return b
}

// Empty reports whether the page holds no event yet.
func (b *Builder) Empty() bool { return len(b.entries) == 0 }

// MarkLost notes that events were dropped before the page, which must still be
// empty. A count of 0 leaves the number untold.
func (b *Builder) MarkLost(count uint64) { b.lost, b.lostCount = true, count }

// Add appends an event, padding its payload to whole words. It reports false,
// and changes nothing, if the event needs a new page.
func (b *Builder) Add(time uint64, payload []byte) bool {
	if b.Empty() {
		b.start, b.last = time, time
	}
	entries, delta := b.entries, time-b.last
	switch {
	case time < b.last && time>>absoluteBits == b.last>>absoluteBits && b.last-time <= 1<<(absoluteBits-1):
		entries, delta = b.appendTime(entries, typeAbsolute, time), 0
	case time < b.last || delta>>absoluteBits != 0:
		return false
	case delta>>deltaBits != 0:
		entries, delta = b.appendTime(entries, typeExtend, delta), 0
	}
	words := (len(payload) + wordSize - 1) / wordSize
	if words == 0 || words > typeMaxShort {
		entries = b.order.AppendUint32(b.appendHeader(entries, typeLong, delta), uint32(words+1)*wordSize)
	} else {
		entries = b.appendHeader(entries, uint32(words), delta)
	}
	entries = append(append(entries, payload...), make([]byte, words*wordSize-len(payload))...)

	room := b.size - b.layout.DataOffset
	if b.lostCount > 0 {
		room -= b.layout.LongSize
	}
	if len(entries) > room {
		return false
	}
	b.entries, b.last = entries, time
	return true
}

// Flush appends the page to dst, and starts an empty one.
func (b *Builder) Flush(dst []byte) []byte {
	begin, commit := len(dst), uint64(len(b.entries))
	if b.lost {
		commit |= commitLost
	}
	if b.lostCount > 0 {
		commit |= commitLostStored
	}
	dst = b.appendLong(b.order.AppendUint64(dst, b.start), commit)
	dst = append(append(dst, make([]byte, begin+b.layout.DataOffset-len(dst))...), b.entries...)
	if b.lostCount > 0 {
		dst = b.appendLong(dst, b.lostCount)
	}
	b.entries, b.lost, b.lostCount = b.entries[:0], false, 0
	return append(dst, make([]byte, begin+b.size-len(dst))...)
}

func (b *Builder) appendTime(dst []byte, kind uint32, time uint64) []byte {
	return b.order.AppendUint32(b.appendHeader(dst, kind, time&(1<<deltaBits-1)), uint32(time>>deltaBits))
}

func (b *Builder) appendHeader(dst []byte, kind uint32, delta uint64) []byte {
	if b.layout.BigEndian {
		return b.order.AppendUint32(dst, kind<<deltaBits|uint32(delta))
	}
	return b.order.AppendUint32(dst, kind|uint32(delta)<<typeBits)
}

func (b *Builder) appendLong(dst []byte, n uint64) []byte {
	if b.layout.LongSize == wordSize {
		return b.order.AppendUint32(dst, uint32(n))
	}
	return b.order.AppendUint64(dst, n)
}
