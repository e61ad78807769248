package table

import (
	"math/bits"
	"sync"
)

// keySet numbers the distinct keys of some width, in the order that they come in.
type keySet struct {
	width int
	keys  []int64
	count int
	// slots is an open hash table of numbers plus one, at most half full.
	slots []int32
	shift uint
}

func newKeySet(width int) keySet {
	return keySet{width: width, slots: make([]int32, 64), shift: 64 - 6}
}

func (s *keySet) key(number int) []int64 { return s.keys[number*s.width:][:s.width:s.width] }

// probe returns a key's number, or else -1 and the slot for it.
func (s *keySet) probe(key []int64) (number, slot int) {
	var hash uint64
	for _, cell := range key {
		hash = (bits.RotateLeft64(hash, 29) ^ uint64(cell)) * 0x9e3779b97f4a7c15
	}
	for slot = int(hash >> (s.shift & 63)); ; slot = (slot + 1) & (len(s.slots) - 1) {
		if number = int(s.slots[slot]) - 1; number < 0 || s.is(number, key) {
			return number, slot
		}
	}
}

func (s *keySet) is(number int, key []int64) bool {
	for i, cell := range s.keys[number*s.width:][:len(key)] {
		if key[i] != cell {
			return false
		}
	}
	return true
}

// add takes a new key, and the slot that probe gave for it.
func (s *keySet) add(key []int64, slot int) int {
	s.keys, s.count = append(s.keys, key...), s.count+1
	if s.slots[slot] = int32(s.count); 2*s.count > len(s.slots) {
		s.slots, s.shift = make([]int32, 2*len(s.slots)), s.shift-1
		for number := range s.count {
			_, free := s.probe(s.key(number))
			s.slots[free] = int32(number + 1)
		}
	}
	return s.count - 1
}

// sameTexts gives one id to the equal texts whose ids are not unique.
type sameTexts struct {
	texts *Texts
	// take is told of the memory that it uses.
	take func(bytes int)

	mu    sync.Mutex
	first map[string]int64
}

func (s *sameTexts) cell(cell int64) int64 {
	if cell == Null || TextID(cell).Unique() {
		return cell
	}
	const overhead = 64
	text := s.texts.Text(TextID(cell))
	s.mu.Lock()
	defer s.mu.Unlock()
	if first, found := s.first[text]; found {
		return first
	}
	s.first[text] = cell
	s.take(len(text) + overhead)
	return cell
}

// keyReader reads the key of a row on one goroutine.
type keyReader struct {
	columns []reader
	key     []int64
	// texts lists the positions in the key of the cells that are a [TextID].
	texts []int
	same  *sameTexts
}

func newKeyReader(schema *Schema, by []int, same *sameTexts) keyReader {
	// Spare cells keep two cores' keys off one cache line.
	r := keyReader{key: make([]int64, len(by), len(by)+16), same: same}
	for i, column := range by {
		r.columns = append(r.columns, numberReader(schema, column))
		if c := &schema.Columns[column]; c.Type == Text && c.Names == nil {
			r.texts = append(r.texts, i)
		}
	}
	return r
}

// read fills in the key, and reports whether it is sure to be the one before.
func (r *keyReader) read(row Row) (same bool) {
	var differs int64
	key := r.key[:len(r.columns)]
	for i := range r.columns {
		cell := r.columns[i].cell(row)
		differs, key[i] = differs|(key[i]^cell), cell
	}
	if differs == 0 {
		return true
	}
	for _, i := range r.texts {
		if key[i] >= maxResidentTexts {
			key[i] = r.same.cell(key[i])
		}
	}
	return false
}
