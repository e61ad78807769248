// Package bytype maps event types to values, faster than a map does: a look-up is
// made for nearly every field of every event.
package bytype

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/tracefin/tracefin/model"
)

// Map is safe for concurrent use. The zero Map is empty.
type Map[Value any] struct {
	// recent holds entries by some bits of their type's address.
	recent [61]atomic.Pointer[entry[Value]]

	mu  sync.Mutex
	all map[*model.EventType]*entry[Value]
}

type entry[Value any] struct {
	key   *model.EventType
	value Value
}

func (m *Map[Value]) slot(t *model.EventType) *atomic.Pointer[entry[Value]] {
	return &m.recent[uint32(uintptr(unsafe.Pointer(t))>>4)%uint32(len(m.recent))]
}

// Recent returns a type's value if it is at hand. If not, [Map.Load] has it.
func (m *Map[Value]) Recent(t *model.EventType) (value Value, found bool) {
	if e := m.slot(t).Load(); e != nil && e.key == t {
		return e.value, true
	}
	return value, false
}

// Load returns a type's value, which it makes the first time.
func (m *Map[Value]) Load(t *model.EventType, makeValue func() Value) Value {
	m.mu.Lock()
	defer m.mu.Unlock()
	e := m.all[t]
	if e == nil {
		if m.all == nil {
			m.all = map[*model.EventType]*entry[Value]{}
		}
		e = &entry[Value]{t, makeValue()}
		m.all[t] = e
	}
	m.slot(t).Store(e)
	return e.value
}
