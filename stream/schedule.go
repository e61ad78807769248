package stream

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
)

// job is some blocks of a lane to decode, from one up to another.
type job struct {
	lane     *track
	from, to int
	// settled is the key before which all names have been learned, or MinTime.
	settled model.Time
}

// With many lanes, one block after another would have other tasks, and the
// names of none could be folded together. A few of one lane are taken at a time.
const (
	manyLanes   = 32
	blocksInRow = 8
)

// schedule chooses the block to index next. Lanes advance together in time, so
// that rows can be numbered from the top while the rest loads; a span in focus
// goes first.
type schedule struct {
	lanes []placedTrack

	mu sync.Mutex
	// plan holds the lanes to take a block from next, the most urgent last.
	plan []urgency
	// settled is the time in the view before which every block is indexed.
	settled model.Time
	// lastClaimed is the number of lanes whose last block has been asked for.
	lastClaimed int
}

type urgency struct {
	lane placedTrack
	// rank is lower for a lane that has blocks in focus.
	rank  int
	start model.Time
}

func (s *schedule) claim() (job, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	limit := 1
	if len(s.lanes) > manyLanes {
		limit = blocksInRow
	}
	for len(s.plan) > 0 || s.makePlan() {
		lane := s.plan[len(s.plan)-1].lane
		s.plan = s.plan[:len(s.plan)-1]
		if from, to := lane.claim(limit); from < to {
			return job{lane.track, from, to, s.settled.Add(-lane.offset)}, true
		}
	}
	return job{}, false
}

// makePlan picks the quarter of the lanes that lag most. Planning for several
// claims at once keeps the cost of a claim low with thousands of lanes.
func (s *schedule) makePlan() bool {
	s.settled = model.MaxTime
	for _, lane := range s.lanes {
		s.settled = min(s.settled, lane.settled().Add(lane.offset))
		if start, inFocus, waiting := lane.peek(); waiting {
			next := urgency{lane, 1, start.Add(lane.offset)}
			if inFocus {
				next.rank = 0
			}
			s.plan = append(s.plan, next)
		}
	}
	slices.SortStableFunc(s.plan, func(a, b urgency) int { return cmp.Or(a.rank-b.rank, cmp.Compare(a.start, b.start)) })
	s.plan = s.plan[:(len(s.plan)+3)/4]
	slices.Reverse(s.plan)
	return len(s.plan) > 0
}

// claimLast returns the last block of the next lane that still lacks it.
func (s *schedule) claimLast() (job, bool) {
	for s.lastClaimed < len(s.lanes) {
		lane := s.lanes[s.lastClaimed].track
		s.lastClaimed++
		if block, claimed := lane.claimLast(); claimed {
			return job{lane, block, block + 1, model.MinTime}, true
		}
	}
	return job{}, false
}
