package stream

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
)

// job is one block to decode.
type job struct {
	lane  *track
	block int
}

// gap is a run of blocks that nobody has claimed. A block's times are unknown
// until it is decoded, so a gap has only the bounds that its neighbours give.
type gap struct {
	from, to int
	bounds   model.Span
}

// schedule chooses the block to index next. Lanes advance together in time, so
// that rows can be numbered from the top while the rest loads; a span in focus
// is found by bisection and goes first.
type schedule struct {
	tracks []*track

	mu    sync.Mutex
	gaps  [][]gap
	focus model.Span
	// plan holds the lanes to take a block from next, the most urgent last.
	plan []planned
	// lastClaimed is the number of lanes whose last block has been asked for.
	lastClaimed int
	done, total int
}

type planned struct {
	lane  int
	start model.Time
}

func newSchedule(tracks []*track) *schedule {
	s := &schedule{tracks: tracks, gaps: make([][]gap, len(tracks)), focus: model.NoTime()}
	for i, lane := range tracks {
		if lane.blocks > 0 {
			s.gaps[i] = []gap{{0, lane.blocks, model.AllTime()}}
		}
		s.total += lane.blocks
	}
	return s
}

func (s *schedule) setFocus(span model.Span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.focus = span
}

func (s *schedule) progress() float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.total == 0 {
		return 1
	}
	return float64(s.done) / float64(s.total)
}

// claim returns the most urgent block that may hold times within a span.
func (s *schedule) claim(within model.Span) (job, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.focus.Overlaps(within) {
		if next, ok := s.claimIn(s.focus); ok {
			return next, true
		}
		// Gaps only shrink, so nothing more will turn up in this focus.
		s.focus = model.NoTime()
	}
	return s.claimIn(within)
}

func (s *schedule) claimIn(span model.Span) (job, bool) {
	for {
		if len(s.plan) == 0 && !s.makePlan(span) {
			return job{}, false
		}
		lane := s.plan[len(s.plan)-1].lane
		s.plan = s.plan[:len(s.plan)-1]
		i := s.firstGapIn(lane, span)
		if i < 0 {
			continue
		}
		found := s.gaps[lane][i]
		if found.from > 0 && found.bounds.First < span.First && found.bounds.First != model.MinTime {
			return s.take(lane, i, (found.from+found.to)/2), true
		}
		return s.take(lane, i, found.from), true
	}
}

// makePlan picks the quarter of the lanes that lag most. Planning for several
// claims at once keeps the cost of a claim low with thousands of lanes.
func (s *schedule) makePlan(span model.Span) bool {
	for lane := range s.gaps {
		if i := s.firstGapIn(lane, span); i >= 0 {
			s.plan = append(s.plan, planned{lane, s.gaps[lane][i].bounds.First})
		}
	}
	slices.SortStableFunc(s.plan, func(a, b planned) int { return cmp.Compare(a.start, b.start) })
	s.plan = s.plan[:(len(s.plan)+3)/4]
	slices.Reverse(s.plan)
	return len(s.plan) > 0
}

func (s *schedule) firstGapIn(lane int, span model.Span) int {
	return slices.IndexFunc(s.gaps[lane], func(g gap) bool {
		// Bounds cross where time stepped backwards: the gap may then be anywhere between.
		return span.Overlaps(model.Span{First: min(g.bounds.First, g.bounds.Last), Last: max(g.bounds.First, g.bounds.Last)})
	})
}

// claimLast returns the last block of the next lane that still lacks it.
func (s *schedule) claimLast() (job, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.lastClaimed < len(s.gaps) {
		lane := s.lastClaimed
		s.lastClaimed++
		if i := len(s.gaps[lane]) - 1; i >= 0 && s.gaps[lane][i].to == s.tracks[lane].blocks {
			return s.take(lane, i, s.tracks[lane].blocks-1), true
		}
	}
	return job{}, false
}

// take removes one block from gap i of a lane.
func (s *schedule) take(lane, i, block int) job {
	whole := s.gaps[lane][i]
	rest := make([]gap, 0, 2)
	for _, part := range [...]gap{{whole.from, block, whole.bounds}, {block + 1, whole.to, whole.bounds}} {
		if part.from < part.to {
			rest = append(rest, part)
		}
	}
	s.gaps[lane] = slices.Replace(s.gaps[lane], i, i+1, rest...)
	return job{s.tracks[lane], block}
}

// finish narrows the bounds of a lane's gaps by the keys of an indexed block.
func (s *schedule) finish(done job, keys model.Span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.done++
	if keys.Empty() {
		return
	}
	gaps := s.gaps[done.lane.position]
	for i := range gaps {
		if bounds := &gaps[i].bounds; gaps[i].from > done.block {
			bounds.First = max(bounds.First, keys.Last)
		} else {
			bounds.Last = min(bounds.Last, keys.First)
		}
	}
}
