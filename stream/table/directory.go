package table

import "sync"

// directory finds the positions of a table's series. One goroutine enters them, and
// any other must hold the lock to read. The zero value is empty.
type directory struct {
	mu sync.RWMutex
	// plain holds the series that have no lane and no row. A trace can have millions of
	// those, and a map of numbers costs a fraction of the other two.
	plain  map[int64]int32
	others map[Key]int32
	byID   map[int64][]int32
}

func (d *directory) find(key Key) (position int32, found bool) {
	if key == (Key{ID: key.ID}) {
		position, found = d.plain[key.ID]
	} else {
		position, found = d.others[key]
	}
	return position, found
}

func (d *directory) enter(key Key, position int32) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.plain == nil {
		d.plain, d.others, d.byID = map[int64]int32{}, map[Key]int32{}, map[int64][]int32{}
	}
	if key == (Key{ID: key.ID}) {
		d.plain[key.ID] = position
	} else {
		d.others[key], d.byID[key.ID] = position, append(d.byID[key.ID], position)
	}
}
