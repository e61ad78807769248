package stream

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	defaultMemory = 1 << 30
	// minCached keeps a screenful of blocks however much the summaries take.
	minCached = 8 << 20
)

type entryKind uint8

const (
	orderEntry entryKind = iota
	pageEntry
	closeUpEntry
)

type cacheKey struct {
	track uint64
	block int
	page  int
	kind  entryKind
}

type cacheEntry struct {
	rows    *Block
	closeUp *closeUp
	size    int64
	// owner is the resident count of the index that the entry belongs to.
	owner *atomic.Int64
}

// cache holds decoded blocks in what the summaries leave of the memory budget.
// Entries never change, so one that is dropped stays valid for whoever has it.
type cache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[cacheKey, cacheEntry]
	// room is the budget less the summaries, and used what the entries take.
	room, used int64
	// spared is the room that [View.Reserve] leaves for blocks and for later filters.
	spared int64
	// least is what the entries may take however little room there is.
	least  int64
	lastID atomic.Uint64
}

func newCache(memory int64) *cache {
	if memory <= 0 {
		memory = defaultMemory
	}
	c := &cache{room: memory, spared: memory / 4, least: minCached}
	// The only error is for a size below one; bytes, not entries, are the limit here.
	c.entries, _ = simplelru.NewLRU(math.MaxInt32, func(_ cacheKey, dropped cacheEntry) { c.used -= dropped.size })
	return c
}

func (c *cache) newID() uint64 { return c.lastID.Add(1) }

func (c *cache) get(key cacheKey) (cacheEntry, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries.Get(key)
}

func (c *cache) put(key cacheKey, entry cacheEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, entry)
	c.used += entry.size
	c.trim()
}

// forget gives back all that an index took, once nothing refers to it.
func (c *cache) forget(resident *atomic.Int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.room += resident.Load()
	for _, key := range c.entries.Keys() {
		if entry, _ := c.entries.Peek(key); entry.owner == resident {
			c.entries.Remove(key)
		}
	}
}

// reserve takes bytes out of the budget.
func (c *cache) reserve(bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.room -= bytes
	c.trim()
}

func (c *cache) reserveIfRoom(bytes int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if bytes > 0 && bytes > c.room-c.spared {
		return false
	}
	c.room -= bytes
	c.trim()
	return true
}

func (c *cache) trim() {
	for c.used > max(c.room, c.least) {
		c.entries.RemoveOldest()
	}
}
