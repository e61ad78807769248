package table

import (
	"encoding/binary"
	"errors"
	"math"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tracefin/tracefin/model"
)

// TextID stands for a text of a store. Zero is "".
type TextID uint32

// These bound the texts that stay in memory. A trace with a new name in each
// marker has more, and those go to a log.
const (
	maxResidentTexts = 1 << 17
	maxResidentBytes = 16 << 20
	// MaxText is the length that a text is cut to.
	MaxText = 1 << 16
)

var errTooManyTexts = errors.New("the names in the analyses add up to more than 32 GiB")

// Unique reports whether no other id stands for the same text. Where that is not
// so, equal texts are found only by comparing them.
func (id TextID) Unique() bool { return id < maxResidentTexts }

// Texts gives texts their numbers. It is safe for concurrent use.
type Texts struct {
	// resident is replaced whenever it grows, so that reading it takes no lock.
	resident atomic.Pointer[[]string]

	mu       sync.RWMutex
	ids      map[string]TextID
	bytes    int
	overflow *log
	// recent holds the ids of the texts that overflowed last, so that a repeat is not stored again.
	recent      map[string]TextID
	recentBytes int
}

func newTexts(store *holdings) *Texts {
	t := &Texts{ids: map[string]TextID{"": 0}, recent: map[string]TextID{}, overflow: newLog(store)}
	t.resident.Store(&[]string{""})
	return t
}

// Intern returns the id of a text.
func (t *Texts) Intern(text string) TextID {
	text = text[:min(len(text), MaxText)]
	t.mu.RLock()
	id, known := t.ids[text]
	t.mu.RUnlock()
	if known {
		return id
	}
	return t.add(text)
}

// InternBytes is [Texts.Intern], and allocates only for a new text.
func (t *Texts) InternBytes(text []byte) TextID {
	t.mu.RLock()
	id, known := t.ids[string(text)]
	t.mu.RUnlock()
	if known {
		return id
	}
	return t.Intern(string(text))
}

func (t *Texts) add(text string) TextID {
	const overhead = 64
	t.mu.Lock()
	defer t.mu.Unlock()
	if id, known := t.ids[text]; known {
		return id
	}
	if id, known := t.recent[text]; known {
		return id
	}
	text = strings.Clone(text)
	if all := *t.resident.Load(); len(all) < maxResidentTexts && t.bytes < maxResidentBytes {
		t.ids[text], t.bytes = TextID(len(all)), t.bytes+len(text)
		t.resident.Store(new(append(all, text)))
		t.overflow.store.reserve(len(text) + overhead)
		return TextID(len(all))
	}
	at := t.overflow.append(append(binary.LittleEndian.AppendUint32(nil, uint32(len(text))), text...), 0, model.NoTime())
	if at/alignment > math.MaxUint32-maxResidentTexts {
		t.overflow.store.fail(errTooManyTexts)
		return 0
	}
	if t.recentBytes += len(text) + overhead; t.recentBytes > maxResidentBytes/4 {
		clear(t.recent)
		t.recentBytes = 0
	}
	t.recent[text] = TextID(at/alignment + maxResidentTexts)
	return t.recent[text]
}

// Text returns what an id stands for. It may be text from the trace: see
// [model.Printable] before showing it.
func (t *Texts) Text(id TextID) string {
	if id.Unique() {
		return (*t.resident.Load())[id]
	}
	const lengthSize = 4
	at := int64(id-maxResidentTexts) * alignment
	record := t.overflow.read(at, lengthSize)
	if record != nil {
		record = t.overflow.read(at, lengthSize+int(binary.LittleEndian.Uint32(record)))
	}
	return string(record[min(lengthSize, len(record)):])
}

// Same reports whether two ids stand for one text.
func (t *Texts) Same(a, b TextID) bool {
	return a == b || !a.Unique() && !b.Unique() && t.Text(a) == t.Text(b)
}
