package fold

// Pending holds what waits for a later record. One that never comes must not fill
// the memory, so the oldest are forgotten. The zero value is empty.
type Pending[Key comparable, Value any] struct {
	newer, older map[Key]Value
}

// maxPending is the number that a Pending always remembers.
const maxPending = 1 << 16

// Put adds a value, or replaces one.
func (p *Pending[Key, Value]) Put(key Key, value Value) {
	if p.newer == nil || len(p.newer) >= maxPending {
		p.newer, p.older = map[Key]Value{}, p.newer
	}
	if p.newer[key] = value; p.older != nil {
		delete(p.older, key)
	}
}

// Take removes a value and returns it.
func (p *Pending[Key, Value]) Take(key Key) (value Value, found bool) {
	for _, all := range [...]map[Key]Value{p.newer, p.older} {
		if value, found = all[key]; found {
			delete(all, key)
			break
		}
	}
	return value, found
}
