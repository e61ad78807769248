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
	work := func(claim func() (job, bool)) {
		s := borrowScratch()
		defer s.release()
		for ctx.Err() == nil {
			next, ok := claim()
			if !ok {
				return
			}
			v.schedule.finish(next, v.indexBlock(next.lane, next.block, s))
		}
	}
	within := v.span()
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() { work(func() (job, bool) { return v.schedule.claim(within) }) })
	}
	// The last blocks tell the trace's extent. Finding them can mean hopping
	// through the whole file, so they get a goroutine of their own.
	if within.Last == model.MaxTime {
		workers.Go(func() { work(v.schedule.claimLast) })
	}
	workers.Wait()
	return ctx.Err()
}

// Focus tells [View.Index] which times to read first.
func (v *View) Focus(span model.Span) { v.schedule.setFocus(span) }

// Progress returns the share of the blocks that are indexed, from 0 to 1.
func (v *View) Progress() float64 { return v.schedule.progress() }

// indexBlock publishes a block's summary, and returns the span of its keys.
func (v *View) indexBlock(lane *track, block int, s *scratch) model.Span {
	var made *summary
	if known := lane.ruledOut(block); known != nil {
		s.census.reset(0)
		made = known.withoutEvents()
	} else {
		b := v.decode(lane, block, s, withNames)
		lane.Stream.Tasks.learn(s.names.sightings)
		made = s.canvas.summarizeRows(b, 0, b.len())
		made.contents = s.census.take(b, len(lane.Stream.Types))
	}
	lane.totals.add(made, &s.census)
	v.cache.reserve(lane.publish(block, made, &s.canvas))
	return made.span
}
