package engine

import (
	"math"
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream"
)

// reserveStep is how far lanes grow between two claims on the memory budget.
const reserveStep = 256 << 10

// shelf holds one plugin's lanes on one stream, and what their spans refer to.
type shelf struct {
	owner      *stream.Stream
	pluginName string

	lanes  []*Lane
	byName map[laneName]*Lane
	styles []plugins.Style
	labels []string
	// labelNumbers is the inverse of labels.
	labelNumbers map[string]uint32
	// recent holds the numbers of some, by a hash that is cheaper than the map's.
	recent [256]uint32

	claim     *claim
	unclaimed int
	// full is set once the budget has refused.
	full bool
}

type laneName struct {
	name      string
	owner     plugins.Owner
	isCounter bool
}

// claim is a part of the memory budget.
type claim struct {
	budget *stream.View
	bytes  atomic.Int64
}

func (c *claim) release() { c.budget.Reserve(-c.bytes.Swap(0)) }

func (s *shelf) init(budget *stream.View, owner *stream.Stream, pluginName string) {
	*s = shelf{
		owner: owner, pluginName: pluginName, byName: map[laneName]*Lane{}, styles: []plugins.Style{{}},
		labels: []string{""}, labelNumbers: map[string]uint32{}, claim: &claim{budget: budget.Only(nil)},
	}
}

func (s *shelf) grow(bytes int) {
	if s.unclaimed += bytes; s.unclaimed >= reserveStep && !s.full {
		if s.full = !s.claim.budget.Reserve(int64(s.unclaimed)); !s.full {
			s.claim.bytes.Add(int64(s.unclaimed))
		}
		s.unclaimed = 0
	}
}

func (s *shelf) Kind(style plugins.Style) plugins.Kind {
	s.styles = append(s.styles, style)
	s.grow(int(unsafe.Sizeof(style)) + len(style.Name))
	return plugins.Kind(len(s.styles) - 1)
}

func (s *shelf) Lane(spec plugins.LaneSpec) plugins.Lane       { return s.lane(spec, false) }
func (s *shelf) Counter(spec plugins.LaneSpec) plugins.Counter { return s.lane(spec, true) }

func (s *shelf) lane(spec plugins.LaneSpec, isCounter bool) *Lane {
	name := laneName{spec.Name, spec.Owner, isCounter}
	lane := s.byName[name]
	if lane == nil {
		const mapEntry = 96
		lane = &Lane{LaneSpec: spec, IsCounter: isCounter, shelf: s, level: math.NaN()}
		s.byName[name], s.lanes = lane, append(s.lanes, lane)
		s.grow(int(unsafe.Sizeof(*lane)) + len(spec.Name) + mapEntry)
	}
	return lane
}

func (s *shelf) labelNumber(label string) uint32 {
	if label == "" {
		return 0
	}
	recent := &s.recent[byte(len(label))*31+label[len(label)/2]*7+label[len(label)-1]]
	if s.labels[*recent] == label {
		return *recent
	}
	number, known := s.labelNumbers[label]
	if !known {
		const overhead = 64
		label, number = strings.Clone(label), uint32(len(s.labels))
		s.labels, s.labelNumbers[label] = append(s.labels, label), number
		s.grow(len(label) + overhead)
	}
	*recent = number
	return number
}
