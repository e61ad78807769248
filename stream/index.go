package stream

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
)

// Index decodes the view's blocks on all cores and keeps a summary of each. The
// other methods answer from what it has reached so far. If the view selects a
// span of an indexed one, it reads little more than that span, which is enough for
// [View.Pixels] and the totals but can leave the rows unnumbered.
//
// It returns when done, or with the context's error; a later call carries on
// from there. Damage is no error: see [View.Damage].
func (v *View) Index(ctx context.Context) error {
	if err := v.limitToSpan(ctx); err != nil {
		return err
	}
	var workers sync.WaitGroup
	work := func(claim func() (job, bool)) { indexClaimed(ctx, claim) }
	plan := &schedule{lanes: v.lanes}
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() { work(plan.claim) })
	}
	// The last blocks tell the trace's extent. Finding them can mean hopping
	// through the whole file, so they get a goroutine of their own.
	workers.Go(func() { work(plan.claimLast) })
	workers.Wait()
	for _, lane := range v.lanes {
		if ctx.Err() == nil {
			lane.awaitClaimed()
		}
	}
	return ctx.Err()
}

// limitToSpan takes the blocks that a selected span rules out off the backlogs.
func (v *View) limitToSpan(ctx context.Context) error {
	if !slices.ContainsFunc(v.lanes, placedTrack.needsLimit) {
		return nil
	}
	ranges := rangesIn(ctx, v.lanes, model.AllTime())
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, r := range ranges {
		r.lane.limit(r.from, r.to)
	}
	return nil
}

// indexClaimed indexes the blocks that claim returns, until it has no more.
func indexClaimed(ctx context.Context, claim func() (job, bool)) {
	s := borrowScratch()
	defer s.release()
	for ctx.Err() == nil {
		next, ok := claim()
		if !ok {
			return
		}
		for block := next.from; block < next.to; block++ {
			next.lane.publish(block, next.lane.summarize(block, s, next.settled), s)
		}
	}
}

// Focus tells [View.Index] which times to read first.
func (v *View) Focus(span model.Span) {
	for _, lane := range v.lanes {
		lane.setFocus(span.Shift(-lane.offset))
	}
}

// Progress returns the share of the blocks that are indexed, from 0 to 1.
func (v *View) Progress() float64 {
	var waiting, total int64
	for _, p := range v.parts {
		waiting, total = waiting+p.waiting.Load(), total+p.total.Load()
	}
	if total == 0 {
		return 1
	}
	return float64(total-waiting) / float64(total)
}

// publish adds a claimed block's summary, which was made in s, to the index.
func (t *track) publish(block int, made *summary, s *scratch) {
	s.canvas.drawn = t.index.drawn
	t.index.tally.add(made, &s.stats)
	t.index.reserve(t.forest.put(block, made, &s.canvas))
	t.published.Add(1)
	t.finish(block, made.span)
}

// summarize also learns the block's names, and leaves its counts in the scratch
// stats. For settled, see [Tasks.learn].
func (t *track) summarize(block int, s *scratch, settled model.Time) *summary {
	if made := t.inherit(block); made != nil {
		s.stats.reset(0)
		return made
	}
	b := t.decode(block, s, &s.names)
	t.Stream.Tasks.learn(s.names.take(), settled)
	return t.summarizeDecoded(b, s)
}

func (t *track) summarizeDecoded(b *Block, s *scratch) *summary {
	s.canvas.drawn = t.index.drawn
	made := s.canvas.summarizeRows(b, 0, b.Len())
	made.contents = s.stats.take(b, len(t.Stream.Types))
	return made
}
