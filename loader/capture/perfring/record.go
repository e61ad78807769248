package perfring

import (
	"encoding/binary"
	"slices"
)

// The kinds of record that are read.
const (
	recordLost     = 2
	recordComm     = 3
	recordThrottle = 5
	recordFork     = 7
	recordSample   = 9
	recordMmap2    = 10
)

const (
	headerBytes = 8
	// commonBytes is the size of the fields that lead every tracepoint's payload.
	commonBytes = 8

	miscModeMask = 7
	miscModeUser = 2
	miscExec     = 1 << 13
)

var native = binary.NativeEndian

// record is a header and what follows it.
type record []byte

func (r record) kind() uint32 { return native.Uint32(r) }
func (r record) misc() uint16 { return native.Uint16(r[4:]) }
func (r record) body() []byte { return r[headerBytes:] }

// splitRecords appends the records of data to dst, and reports whether they fill it.
// There is no finding the next record after one whose size is wrong.
func splitRecords(dst []record, data []byte) (records []record, whole bool) {
	for len(data) >= headerBytes {
		size := int(native.Uint16(data[6:]))
		if size < headerBytes || size%8 != 0 || size > len(data) {
			break
		}
		dst, data = append(dst, data[:size]), data[size:]
	}
	return dst, len(data) == 0
}

// oldestFirst orders the records of a backward ring. The kernel writes the
// record of a loss in one piece with the next, so those two are in order already.
func oldestFirst(records []record) {
	slices.Reverse(records)
	for i := 1; i < len(records); i++ {
		if records[i].kind() == recordLost {
			records[i-1], records[i] = records[i], records[i-1]
		}
	}
}

// sampleLayout says which of the optional fields a ring's samples have.
type sampleLayout struct {
	hasIP, hasCounter, hasChain bool
}

type sample struct {
	time, ip, period uint64
	// counter tells which task's copy of the event took the sample.
	counter   uint64
	tid, tgid int32
	user      bool
	// raw is a tracepoint's payload, and nil in a sample of the clock.
	raw []byte
	// chain is the addresses of its stacks, 8 bytes each.
	chain []byte
}

// parse reads a sample, and reports false if the record is too short for one.
func (l sampleLayout) parse(r record) (s sample, ok bool) {
	body, ok := r.body(), true
	take := func(n uint32) []byte {
		if uint64(n) > uint64(len(body)) {
			ok = false
			return make([]byte, 8)
		}
		taken := body[:n]
		body = body[n:]
		return taken
	}
	if l.hasIP {
		s.ip = native.Uint64(take(8))
	}
	ids := take(8)
	s.tgid, s.tid = int32(native.Uint32(ids)), int32(native.Uint32(ids[4:]))
	s.time = native.Uint64(take(8))
	if l.hasCounter {
		s.counter = native.Uint64(take(8))
	}
	s.period = native.Uint64(take(8))
	if l.hasChain {
		s.chain = take(8 * uint32(min(native.Uint64(take(8)), 1<<16)))
	}
	s.user = r.misc()&miscModeMask == miscModeUser
	if raw := take(native.Uint32(take(4))); len(raw) >= commonBytes {
		s.raw = raw
	}
	return s, ok && (s.raw != nil || l.hasIP)
}

// eventID and pid read the common fields of a payload.
func eventID(payload []byte) uint16 { return native.Uint16(payload) }
func pid(payload []byte) int32      { return int32(native.Uint32(payload[4:])) }
