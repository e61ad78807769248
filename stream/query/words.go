package query

import (
	"sync"

	"github.com/tracefin/tracefin/model"
)

// words holds what the kernel prints for the numbers of a field that rows are grouped by:
// a state's letters, a softirq's name or a function's. It is safe for concurrent use.
type words struct {
	mu sync.Mutex
	// byNumber holds "" where two streams disagree.
	byNumber map[int64]string
}

// maxWords bounds their memory. Further numbers read as numbers.
const maxWords = 1 << 14

// of returns "" for a value that has none. w may be nil.
func (w *words) of(v model.Value) string {
	if w == nil || v.Kind() == model.KindFloat {
		return ""
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.byNumber[v.Int()]
}

func (w *words) note(number int64, word []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if other, known := w.byNumber[number]; known && other != string(word) {
		w.byNumber[number] = ""
	} else if !known && len(w.byNumber) < maxWords {
		w.byNumber[number] = string(word)
	}
}

// learner returns what notes the word for a column's number, wherever a cursor then is.
func (w *words) learner(at cursor, column int) func(number int64) {
	events, ok := at.(*eventCursor)
	if !ok {
		return func(int64) {}
	}
	type seen struct {
		kind   *eventKind
		number int64
	}
	var (
		recent [256]seen
		word   []byte
	)
	return func(number int64) {
		if slot := &recent[uint64(number)*0x9e3779b97f4a7c15>>56]; *slot != (seen{events.kind, number}) {
			if *slot, word = (seen{events.kind, number}), events.appendWord(word[:0], column); len(word) > 0 {
				w.note(number, word)
			}
		}
	}
}

func (c *eventCursor) appendWord(dst []byte, column int) []byte {
	position := c.holds[column]
	if names, ok := c.row.Type.Decoder.(model.NameDecoder); ok && position >= 0 && position < len(c.kind.fields) && c.kind.fields[position].own {
		return names.AppendName(dst, c.row.Payload, c.kind.fields[position].index)
	}
	return dst
}
