package table

import (
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/tracefin/tracefin/internal/budget"
	"github.com/tracefin/tracefin/internal/tempfile"
)

// Store is what some tables share: their texts, their part of the budget, and the
// file that holds what does not fit in it. It frees both once nothing refers to it.
type Store struct {
	*Texts
	*holdings
	// tentative is set while rows are for the next snapshot only.
	tentative bool
}

// holdings is apart from its store so that a clean-up can have it.
type holdings struct {
	pool     *budget.Pool
	reserved atomic.Int64
	fault    atomic.Pointer[error]

	mu     sync.Mutex
	spill  *tempfile.File
	owners []budget.Owner
	// restored is set if the segments are in a file that is not the store's own.
	restored bool
}

// NewStore returns a store that keeps to a budget.
func NewStore(pool *budget.Pool) *Store {
	s := &Store{holdings: &holdings{pool: pool}}
	s.Texts = newTexts(s.holdings)
	// Every table, series and writer refers to the store.
	runtime.AddCleanup(s, (*holdings).release, s.holdings)
	return s
}

// Err returns why rows could not be written or read back, such as a full disk.
// After that the tables are not whole, and nothing read from them may be shown.
func (h *holdings) Err() error {
	if fault := h.fault.Load(); fault != nil {
		return *fault
	}
	return nil
}

func (h *holdings) fail(err error) { h.fault.CompareAndSwap(nil, &err) }

func (h *holdings) reserve(bytes int) {
	h.reserved.Add(int64(bytes))
	h.pool.Reserve(int64(bytes))
}

func (h *holdings) newOwner() budget.Owner {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.owners = append(h.owners, h.pool.NewOwner())
	return h.owners[len(h.owners)-1]
}

// keep finds a place for a full segment, and returns a file if that is not memory.
// Tables leave most of the budget to the summaries, which have no other place.
func (h *holdings) keep(data []byte) (file io.ReaderAt, offset int64) {
	if h.pool.Room()-int64(cap(data)) > h.pool.Size()/4*3 {
		h.reserve(cap(data))
		return nil, 0
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	var err error
	if h.spill == nil {
		h.spill, err = tempfile.New()
	}
	if err == nil {
		offset = h.spill.Size()
		_, err = h.spill.Write(data)
	}
	if err != nil {
		h.fail(fmt.Errorf("the analyses do not fit in the memory budget, and %w", err))
		return nil, 0
	}
	return h.spill, offset
}

func (h *holdings) release() {
	h.pool.Reserve(-h.reserved.Swap(0))
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.spill != nil {
		_ = h.spill.Close() // Nothing in it is wanted.
	} else if !h.restored {
		return
	}
	for _, owner := range h.owners {
		h.pool.Forget(owner)
	}
}

// Tentatively runs a function whose rows are only in each writer's next snapshot.
// That is how the spans that are still open are shown while a table fills.
func (s *Store) Tentatively(add func()) {
	s.tentative = true
	defer func() { s.tentative = false }()
	add()
}
