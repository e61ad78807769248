package stream

import (
	"math"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// maxListedTasks bounds the list of a block's tasks, which is always resident.
const maxListedTasks = 256

// contents says which rows of a block a view shows, so that a narrower view can
// pass over the block without decoding it.
type contents struct {
	times model.Span
	rows  int
	types []TypeIndex
	// pids holds the tasks that are running at a row, or get the CPU by it.
	pids []model.PID
	// manyTasks is set, and pids is empty, where there are too many to list.
	manyTasks bool
	wholeBlock
}

// wholeBlock is what is kept of all a block's rows, hidden ones too.
type wholeBlock struct {
	allRows, switches, mismatches int
	outline                       outline
}

// blockStats counts the shown rows of one block.
type blockStats struct {
	// counts is indexed by TypeIndex, and is zero but for the listed types.
	counts []uint32
	types  []TypeIndex
	pids   []model.PID
	// recent holds, by its low bits, a task that pids already lists.
	recent [512]model.PID

	losses, lost int64
}

func (c *blockStats) take(b *Block, typeCount int) *contents {
	c.reset(typeCount)
	found := &contents{times: model.NoTime(), wholeBlock: wholeBlock{b.Len(), b.switches, b.mismatches, b.outline}}
	if len(b.hidden) == 0 {
		c.takeAll(b, found)
	} else {
		c.takeShown(b, found)
	}
	found.types = slices.Clone(c.types)
	if c.losses > 0 {
		found.types = append(found.types, LossType)
	}
	if found.manyTasks = len(c.pids) > maxListedTasks; !found.manyTasks {
		found.pids = slices.Clone(c.pids)
	}
	return found
}

func (c *blockStats) takeShown(b *Block, found *contents) {
	targets := b.switchTargets()
	for i, hidden := range b.hidden {
		if !hidden {
			found.rows++
			found.times.First, found.times.Last = min(found.times.First, b.times[i]), max(found.times.Last, b.times[i])
			c.list(b.pids[i])
			c.list(targets[i])
			c.count(b, i, i+1)
		}
	}
}

// takeAll is takeShown a column at a time, since every load passes here.
func (c *blockStats) takeAll(b *Block, found *contents) {
	found.rows, found.times = b.Len(), b.keySpan()
	if b.steps {
		found.times = model.Span{First: slices.Min(b.times), Last: slices.Max(b.times)}
	}
	targets := b.switchTargets()[:len(b.pids)]
	for i, pid := range b.pids {
		// A row's target is nearly always the next row's task.
		if c.list(pid); i+1 == len(targets) || targets[i] != b.pids[i+1] {
			c.list(targets[i])
		}
	}
	c.count(b, 0, b.Len())
}

func (c *blockStats) count(b *Block, from, to int) {
	counts := c.counts
	for i, index := range b.types[from:to] {
		if index == LossType {
			c.losses, c.lost = c.losses+1, addLost(c.lost, int64(min(b.lossCount(from+i), math.MaxInt64)))
		} else if counts[index]++; counts[index] == 1 {
			c.types = append(c.types, index)
		}
	}
}

func (c *blockStats) list(pid model.PID) {
	if recent := &c.recent[pid&511]; *recent != pid {
		*recent, c.pids = pid, append(c.pids, pid)
	}
}

func (c *blockStats) reset(typeCount int) {
	for _, index := range c.types {
		c.counts[index] = 0
	}
	if len(c.counts) < typeCount {
		c.counts = make([]uint32, typeCount)
	}
	c.types, c.pids, c.losses, c.lost = c.types[:0], c.pids[:0], 0, 0
	for i := range c.recent {
		c.recent[i] = model.PID(i + 1) // No pid with these low bits equals this.
	}
}
