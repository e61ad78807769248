package perfring

import (
	"bytes"
	"sync"
)

const (
	testPageSize = 4096
	testEventID  = 300
	testTID      = 42
)

func newRecord(kind uint32, misc uint16, body []byte) record {
	body = append(body, make([]byte, -len(body)&7)...)
	header := native.AppendUint16(native.AppendUint16(native.AppendUint32(nil, kind), misc), uint16(headerBytes+len(body)))
	return append(header, body...)
}

func lostRecord(count uint64) record {
	return newRecord(recordLost, 0, native.AppendUint64(make([]byte, 8), count))
}

func sampleRecord(layout sampleLayout, s sample) record {
	var body []byte
	if layout.hasIP {
		body = native.AppendUint64(body, s.ip)
	}
	body = native.AppendUint64(native.AppendUint32(native.AppendUint32(body, 1), uint32(s.tid)), s.time)
	if layout.hasCounter {
		body = native.AppendUint64(body, s.counter)
	}
	body = append(native.AppendUint32(native.AppendUint64(body, s.period), uint32(len(s.raw))), s.raw...)
	misc := uint16(1)
	if s.user {
		misc = miscModeUser
	}
	return newRecord(recordSample, misc, body)
}

// numbered returns a payload whose every byte follows from its number and size.
func numbered(n uint64, size int) []byte {
	payload := native.AppendUint32(append(native.AppendUint16(nil, testEventID), 0, 0), testTID)
	payload = native.AppendUint64(payload, n)
	return append(payload, bytes.Repeat([]byte{byte(n) | 1}, size-len(payload))...)
}

func numberOf(payload []byte) uint64 { return native.Uint64(payload[8:]) }

func numberedRecord(n uint64, size int) record {
	return sampleRecord(sampleLayout{}, sample{time: 1000 + n, tid: testTID, raw: numbered(n, size)})
}

// writer fills a ring on plain memory by the kernel's rules. The lock stands for
// the kernel's side alone: a forward reader gets the records through head and tail.
type writer struct {
	ring     *ring
	backward bool

	mu      sync.Mutex
	head    uint64
	paused  bool
	untold  uint64
	counted counts
}

// newWriter starts the head at a place of the caller's choosing, so that tests can see 32 bits wrap.
func newWriter(size int, backward bool, head uint64) *writer {
	w := &writer{ring: newRing(make([]byte, testPageSize+size), testPageSize), backward: backward, head: head}
	w.counted = counts{allHits: true, hasDropped: true}
	w.ring.head.Store(uint32(head))
	w.ring.tail.Store(head)
	w.ring.seen = uint32(head)
	return w
}

func (w *writer) write(r record) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.counted.hits++
	if w.untold > 0 {
		r = append(lostRecord(w.untold), r...)
	}
	n, at := uint64(len(r)), w.head
	if w.paused || !w.backward && w.head+n-w.ring.tail.Load() >= w.ring.size() {
		w.untold++
		w.counted.dropped++
		return
	}
	if w.untold, w.head = 0, at+n; w.backward {
		w.head, at = at-n, at-n
	}
	copy(w.ring.data, r[copy(w.ring.data[at%w.ring.size():], r):])
	w.ring.head.Store(uint32(w.head))
}

func (w *writer) pause(paused bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.paused = paused
	return nil
}

func (w *writer) counts() (counts, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	counted := w.counted
	if !counted.hasDropped {
		counted.dropped = 0
	}
	return counted, nil
}
