package stream

import (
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
	// levels[0] holds the leaves, and the last level the root alone.
	levels [][]node
}

type node struct {
	summary atomic.Pointer[summary]
	// complete counts the children that have their summary.
	complete atomic.Int32
	// started is set once any leaf below has arrived.
	started atomic.Bool
}

func newForest(leaves int) *forest {
	f := &forest{levels: [][]node{make([]node, leaves)}}
	for n := leaves; n > 1; {
		n = (n + fanOut - 1) / fanOut
		f.levels = append(f.levels, make([]node, n))
	}
	return f
}

func (f *forest) leaf(i int) *summary { return f.levels[0][i].summary.Load() }

// children returns the range of a node's children in the level below.
func (f *forest) children(level, i int) (from, to int) {
	return i * fanOut, min((i+1)*fanOut, len(f.levels[level-1]))
}

// put stores a leaf and makes the parents that it completes. It returns the
// bytes that they take.
func (f *forest) put(i int, s *summary, scratch *canvas) (grown int64) {
	for level, at := 1, i/fanOut; level < len(f.levels); level, at = level+1, at/fanOut {
		f.levels[level][at].started.Store(true)
	}
	for level := 0; ; level++ {
		f.levels[level][i].summary.Store(s)
		grown += s.footprint()
		if level+1 == len(f.levels) {
			return grown
		}
		i /= fanOut
		from, to := f.children(level+1, i)
		if int(f.levels[level+1][i].complete.Add(1)) < to-from {
			return grown
		}
		parts := make([]*summary, 0, fanOut)
		for child := from; child < to; child++ {
			parts = append(parts, f.levels[level][child].summary.Load())
		}
		s = scratch.summarizeParts(parts)
	}
}

// walk visits the forest in order, at the coarsest summaries that satisfy
// enough, or else at the leaves. visit gets a nil summary for a run of leaves
// that are missing, and the leaf's position or -1.
func (f *forest) walk(enough func(*summary) bool, visit func(s *summary, leaf int)) {
	var descend func(level, i int)
	descend = func(level, i int) {
		at := &f.levels[level][i]
		switch s := at.summary.Load(); {
		case s != nil && s.span.Empty():
		case s != nil && enough(s):
			visit(s, -1)
		case level == 0 || !at.started.Load():
			visit(s, i)
		default:
			for child, to := f.children(level, i); child < to; child++ {
				descend(level-1, child)
			}
		}
	}
	if len(f.levels[0]) > 0 {
		descend(len(f.levels)-1, 0)
	}
}
