package perfdata

import (
	"cmp"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// mapping is code that was put at some addresses at some time. The file does
// not tell when it was taken away, so it holds until another covers it.
type mapping struct {
	start, end uint64
	// base is the address that the object's first byte would have.
	base   uint64
	time   model.Time
	object *object
	below  bounds
}

// bounds sums up the mappings of a subtree.
type bounds struct {
	end              uint64
	earliest, latest model.Time
}

// addressSpace is mappings. Once sealed it is a tree in the order of their starts,
// with the root in the middle, so that a search skips both the addresses and
// the times that cannot match: a JIT maps one address over and over.
type addressSpace []mapping

func (s *addressSpace) add(m mapping) { *s = append(*s, m) }

func (s *addressSpace) seal() {
	slices.SortStableFunc(*s, func(a, b mapping) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.time, b.time)) })
	if len(*s) > 0 {
		sumUp(*s)
	}
}

func split(tree []mapping) (left []mapping, root *mapping, right []mapping) {
	middle := len(tree) / 2
	return tree[:middle], &tree[middle], tree[middle+1:]
}

func sumUp(tree []mapping) bounds {
	left, root, right := split(tree)
	sum := bounds{root.end, root.time, root.time}
	for _, side := range [][]mapping{left, right} {
		if len(side) > 0 {
			b := sumUp(side)
			sum = bounds{max(sum.end, b.end), min(sum.earliest, b.earliest), max(sum.latest, b.latest)}
		}
	}
	root.below = sum
	return sum
}

// maxSteps is far more than a search of any program's mappings takes. Past it, an address stays a number.
const maxSteps = 1024

// search looks for one address, in one space after another.
type search struct {
	address uint64
	steps   int

	time  model.Time
	found *mapping
}

// in returns the latest mapping that held the address by some time, or nil.
func (s *search) in(space addressSpace, time model.Time) *mapping {
	s.time, s.found = time, nil
	if s.descend(space); s.steps > maxSteps {
		return nil
	}
	return s.found
}

func (s *search) descend(tree []mapping) {
	if len(tree) == 0 || tree[0].start > s.address {
		return
	}
	left, root, right := split(tree)
	if root.below.end <= s.address || root.below.earliest > s.time || !s.isNewer(root.below.latest) {
		return
	}
	if s.steps++; s.steps > maxSteps {
		return
	}
	first, second := right, left
	if len(right) > 0 && left[len(left)/2].below.latest > right[len(right)/2].below.latest {
		first, second = left, right
	}
	s.descend(first)
	if root.start <= s.address && s.address < root.end && root.time <= s.time && s.isNewer(root.time) {
		s.found = root
	}
	s.descend(second)
}

func (s *search) isNewer(time model.Time) bool { return s.found == nil || time > s.found.time }
