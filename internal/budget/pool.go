package budget

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	defaultPool = 1 << 30
	// minCached keeps a screenful of blocks however much is reserved.
	minCached = 8 << 20
)

// Pool shares one budget between what must stay in memory, which is reserved,
// and what can be made again, which is cached in the rest. It is safe for
// concurrent use.
type Pool struct {
	mu      sync.Mutex
	entries *simplelru.LRU[Key, Entry]
	// room is the budget less what is reserved, and used what the entries take.
	size, room, used int64
	lastOwner        atomic.Uint64
}

// Owner stands for whoever caches entries, without keeping it alive.
type Owner uint64

// Key names an entry. What the numbers mean is up to the owner.
type Key struct {
	Owner      Owner
	Item, Part int64
}

// Entry is something cached. It never changes, so one that is evicted stays
// valid for whoever has it.
type Entry interface {
	// Size returns the bytes that the entry takes.
	Size() int64
}

// NewPool returns a pool of so many bytes, or of 1 GiB for 0.
func NewPool(bytes int64) *Pool {
	if bytes <= 0 {
		bytes = defaultPool
	}
	p := &Pool{size: bytes, room: bytes}
	// The only error is for a size below one; bytes, not entries, are the limit here.
	p.entries, _ = simplelru.NewLRU(math.MaxInt32, func(_ Key, evicted Entry) { p.used -= evicted.Size() })
	return p
}

// Size returns the whole budget.
func (p *Pool) Size() int64 { return p.size }

// NewOwner returns an owner that no other call does.
func (p *Pool) NewOwner() Owner { return Owner(p.lastOwner.Add(1)) }

// Get returns a cached entry, or nil.
func (p *Pool) Get(key Key) Entry {
	p.mu.Lock()
	defer p.mu.Unlock()
	entry, _ := p.entries.Get(key)
	return entry
}

// Put caches an entry, and evicts those used longest ago to make room.
func (p *Pool) Put(key Key, entry Entry) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.entries.Remove(key)
	p.entries.Add(key, entry)
	p.used += entry.Size()
	p.trim()
}

// Forget evicts all of an owner's entries.
func (p *Pool) Forget(owner Owner) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, key := range p.entries.Keys() {
		if key.Owner == owner {
			p.entries.Remove(key)
		}
	}
}

// Reserve takes bytes out of the budget, or gives them back if negative.
func (p *Pool) Reserve(bytes int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.room -= bytes
	p.trim()
}

// Room returns the bytes that are not reserved. It can be negative.
func (p *Pool) Room() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.room
}

func (p *Pool) trim() {
	for p.used > max(p.room, minCached) {
		p.entries.RemoveOldest()
	}
}
