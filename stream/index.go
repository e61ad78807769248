package stream

import (
	"context"
	"runtime"
	"sync"

	"github.com/tracefin/tracefin/model"
)

// Index decodes the view's blocks on all cores and keeps a summary of each. The
// other methods answer from what it has reached so far. If the view selects a
// span, it reads little more than that span, which is enough for [View.Pixels]
// and the totals but leaves the rows unnumbered.
//
// It returns when done, or with the context's error; a later call carries on
// from there. Damage is no error: see [View.Damage].
func (v *View) Index(ctx context.Context) error {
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

// indexClaimed indexes the blocks that claim returns, until it has no more.
func indexClaimed(ctx context.Context, claim func() (job, bool)) {
	s := borrowScratch()
	defer s.release()
	names := new(nameTeller)
	defer names.tell(false)
	for ctx.Err() == nil {
		next, ok := claim()
		if !ok {
			return
		}
		names.begin(next.lane.Stream.Tasks)
		for block := next.from; block < next.to; block++ {
			next.lane.indexBlock(block, s, names, block+1 == next.to)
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

// indexBlock passes the names on with the last block of a job, before it counts as done.
func (t *track) indexBlock(block int, s *scratch, names *nameTeller, last bool) {
	made := t.summarize(block, s, &names.log)
	if last {
		names.end()
	}
	t.publish(block, made, s)
}

// publish adds a claimed block's summary, which was made in s, to the index.
func (t *track) publish(block int, made *summary, s *scratch) {
	t.index.tally.add(made, &s.census)
	t.index.reserve(t.forest.put(block, made, &s.canvas))
	t.finish(block, made.span)
}

// summarize leaves the block's counts in the scratch census.
func (t *track) summarize(block int, s *scratch, names *nameLog) *summary {
	s.canvas.drawn = t.index.drawn
	if made := t.inherit(block); made != nil {
		s.census.reset(0)
		return made
	}
	return t.summarizeDecoded(t.decode(block, s, names), s)
}

func (t *track) summarizeDecoded(b *Block, s *scratch) *summary {
	s.canvas.drawn = t.index.drawn
	made := s.canvas.summarizeRows(b, 0, b.Len())
	made.contents = s.census.take(b, len(t.Stream.Types))
	return made
}
