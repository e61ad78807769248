package stream

import (
	"sync"
	"sync/atomic"
)

// fanOut is the number of summaries that one of the next level sums up.
const fanOut = 4

// forest holds the summaries of a lane's blocks, and above them summaries of
// ever longer runs of blocks. Drawing descends only until the buckets are no
// wider than the pixels, so it costs pixels and not events.
//
// Leaves arrive in any order and are read without a lock. A parent exists once
// all its leaves do.
type forest struct {
	shape atomic.Pointer[levels]
	// reshaping keeps leaves from being put while the nodes move.
	reshaping sync.RWMutex
}

// levels holds the leaves first, and last the root alone.
type levels [][]node

type node struct {
	summary atomic.Pointer[summary]
	// complete counts the children that have their summary.
	complete atomic.Int32
	// started is set once any leaf below has arrived.
	started atomic.Bool
}

func newForest(leaves int) *forest {
	f, shape := &forest{}, levels(nil).widened(leaves)
	f.shape.Store(&shape)
	return f
}

// widened returns levels for more leaves, which share l's nodes where there is room.
func (l levels) widened(leaves int) (wider levels) {
	for n := leaves; ; n = (n + fanOut - 1) / fanOut {
		var nodes []node
		if len(wider) < len(l) {
			nodes = l[len(wider)]
		}
		if old := nodes; n > cap(old) {
			nodes = make([]node, n, max(n, 2*len(old)))
			for i := range old {
				nodes[i].summary.Store(old[i].summary.Load())
				nodes[i].complete.Store(old[i].complete.Load())
				nodes[i].started.Store(old[i].started.Load())
			}
		}
		if wider = append(wider, nodes[:n]); n <= 1 {
			return wider
		}
	}
}

func (f *forest) len() int { return len((*f.shape.Load())[0]) }

// leaf returns nil for one that has not arrived, or that lies past the end.
func (f *forest) leaf(i int) *summary {
	if leaves := (*f.shape.Load())[0]; i < len(leaves) {
		return leaves[i].summary.Load()
	}
	return nil
}

// children returns the range of a node's children in the level below.
func (l levels) children(level, i int) (from, to int) {
	return i * fanOut, min((i+1)*fanOut, len(l[level-1]))
}

// put stores a leaf and makes the parents that it completes. It returns the
// bytes that they take.
func (f *forest) put(i int, s *summary, scratch *canvas) (grown int64) {
	f.reshaping.RLock()
	defer f.reshaping.RUnlock()
	return f.shape.Load().put(i, s, scratch)
}

// extend is put for some leaves past the end. Readers see all of them or none.
func (f *forest) extend(leaves []*summary, scratch *canvas) (grown int64) {
	f.reshaping.Lock()
	defer f.reshaping.Unlock()
	first := f.len()
	shape := f.shape.Load().widened(first + len(leaves))
	// The nodes above the first new leaf sum up too little, or are new themselves.
	for level, i := 1, first/fanOut; level < len(shape); level, i = level+1, i/fanOut {
		at, complete := &shape[level][i], int32(0)
		if outdated := at.summary.Swap(nil); outdated != nil {
			grown -= outdated.footprint()
		}
		for child, to := shape.children(level, i); child < to; child++ {
			if shape[level-1][child].summary.Load() != nil {
				complete++
			}
		}
		at.complete.Store(complete)
	}
	for i, s := range leaves {
		grown += shape.put(first+i, s, scratch)
	}
	f.shape.Store(&shape)
	return grown
}

func (l levels) put(i int, s *summary, scratch *canvas) (grown int64) {
	for level, at := 1, i/fanOut; level < len(l); level, at = level+1, at/fanOut {
		l[level][at].started.Store(true)
	}
	for level := 0; ; level++ {
		l[level][i].summary.Store(s)
		grown += s.footprint()
		if level+1 == len(l) {
			return grown
		}
		i /= fanOut
		from, to := l.children(level+1, i)
		if int(l[level+1][i].complete.Add(1)) < to-from {
			return grown
		}
		parts := make([]*summary, 0, fanOut)
		for child := from; child < to; child++ {
			parts = append(parts, l[level][child].summary.Load())
		}
		s = scratch.summarizeParts(parts)
	}
}

// walk visits the forest in order, at the coarsest summaries that satisfy
// enough, or else at the leaves. visit gets a nil summary for a run of leaves
// that are missing, and the leaf's position or -1.
func (f *forest) walk(enough func(*summary) bool, visit func(s *summary, leaf int)) {
	l := *f.shape.Load()
	var descend func(level, i int)
	descend = func(level, i int) {
		at := &l[level][i]
		switch s := at.summary.Load(); {
		case s != nil && (s.span.Empty() || enough(s)):
			visit(s, -1)
		case level == 0 || !at.started.Load():
			visit(s, i)
		default:
			for child, to := l.children(level, i); child < to; child++ {
				descend(level-1, child)
			}
		}
	}
	if len(l[0]) > 0 {
		descend(len(l)-1, 0)
	}
}
