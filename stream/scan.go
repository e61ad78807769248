package stream

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
)

// ErrLateGap ends a [Scan] that has found a gap, or in a live capture a row,
// before a watermark that it has given. A new scan of the view gives it in order.
var ErrLateGap = errors.New("a gap was found among events that were already analysed")

// Batch is what was extracted from one block that has rows.
type Batch[T any] struct {
	// Lane is a position in [View.Lanes].
	Lane int
	// Floor is the lane's greatest key before this block, in the stream's own time.
	// A row with a smaller key is inside the gap of a clock step.
	Floor model.Time
	// Value is recycled after [Scan.Release].
	Value *T
}

// LaneGap is a gap in its stream's own time.
type LaneGap struct {
	Stream *Stream
	model.Gap
}

// Round is one step of a [Scan].
type Round[T any] struct {
	// Batches holds each lane's in the order of its blocks.
	Batches []Batch[T]
	// Gaps holds every gap that starts at or before Watermark and was not yet
	// given, by start. They can overlap. While Watermark is MinTime there are none.
	Gaps []LaneGap
	// Watermark is a time in the view. Every row and gap still to come is later.
	// It is MaxTime when the scan is finished for good.
	Watermark model.Time
}

// Scan is one pass over all the rows of a view's lanes, whatever it selects. It
// extracts from blocks in parallel, and leaves merging to whoever folds them.
type Scan[T any] struct {
	// Index makes Run leave the view indexed, from the same decoding.
	Index bool

	view     *View
	extract  func(lane int, b *Block, into *T)
	values   sync.Pool
	frontier *frontier
	// ready is a round that an interrupted Run did not fold.
	ready *Round[T]
}

// NewScan returns a scan that has read nothing. extract is called from several
// goroutines at once, and must keep nothing of the block. It gets a new value or
// a released one, as that was left.
func NewScan[T any](v *View, extract func(lane int, b *Block, into *T)) *Scan[T] {
	return &Scan[T]{view: v, extract: extract, frontier: newFrontier(v)}
}

// Release gives back a batch's value. It is safe for concurrent use.
func (s *Scan[T]) Release(value *T) {
	if value != nil {
		s.values.Put(value)
	}
}

// Run decodes the blocks that are new since the last call, lagging lanes first.
// It calls fold on the caller's goroutine while the next round is decoded. If
// final, the sources will not grow. progress may be nil.
//
// After an error from ctx or fold, another call carries on with the next round.
func (s *Scan[T]) Run(ctx context.Context, final bool, fold func(*Round[T]) error, progress Progress) error {
	f := s.frontier
	if s.ready != nil && ctx.Err() == nil {
		ready := s.ready
		s.ready = nil
		if err := fold(ready); err != nil {
			return err
		}
	}
	if ctx.Err() != nil || f.watermark == model.MaxTime && !f.late {
		return s.finishIndex(ctx)
	}
	f.begin(final)
	if err := s.foldRounds(ctx, fold, progress); err != nil {
		return err
	}
	if f.late {
		// An index has every block's outline, so the next scan knows all the gaps.
		if err := indexAll(ctx, f.whole); err != nil {
			return err
		}
		return ErrLateGap
	}
	return s.finishIndex(ctx)
}

func (s *Scan[T]) foldRounds(ctx context.Context, fold func(*Round[T]) error, progress Progress) error {
	var ends, ahead sync.WaitGroup
	defer ends.Wait()
	defer ahead.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if s.Index {
		ends.Go(func() { indexClaimed(ctx, (&schedule{lanes: s.frontier.whole.lanes}).claimLast) })
	}
	s.ready = s.next(ctx)
	for s.ready != nil && ctx.Err() == nil {
		current, done := s.ready, s.frontier.share()
		s.ready = nil
		if !s.frontier.finished() {
			ahead.Go(func() { s.ready = s.next(ctx) })
		}
		if err := fold(current); err != nil {
			return err
		}
		if progress != nil {
			progress(done)
		}
		ahead.Wait()
	}
	return ctx.Err()
}

func (s *Scan[T]) finishIndex(ctx context.Context) error {
	if !s.Index {
		return ctx.Err()
	}
	return indexAll(ctx, s.view)
}

func indexAll(ctx context.Context, v *View) error {
	if err := v.Index(ctx); err != nil {
		return err
	}
	_, err := v.Grow(ctx)
	return err
}

// next makes a whole round even if ctx ends, or returns nil after a late gap.
func (s *Scan[T]) next(ctx context.Context) *Round[T] {
	f := s.frontier
	if f.late {
		return nil
	}
	if s.Index {
		s.indexFocus(ctx)
	}
	lanes, jobs := f.plan()
	values, blocks := make([]*T, len(jobs)), make([]scanned, len(jobs))
	inParallel(context.WithoutCancel(ctx), len(jobs), func(i int) { values[i], blocks[i] = s.read(lanes[i], jobs[i]) })
	made := &Round[T]{Batches: make([]Batch[T], 0, len(jobs))}
	for i, lane := range lanes {
		if floor := f.pass(lane, jobs[i].from, &blocks[i]); values[i] != nil {
			made.Batches = append(made.Batches, Batch[T]{lane, floor, values[i]})
		}
	}
	made.Gaps, made.Watermark = f.advance()
	if f.late {
		return nil
	}
	return made
}

func (s *Scan[T]) read(lane int, work job) (value *T, block scanned) {
	t, space := work.lane, borrowScratch()
	defer space.release()
	claimed := s.Index && t.claimBlock(work.from)
	b := t.read(work.from, space, &space.names)
	t.Stream.Tasks.learn(space.names.take(), s.frontier.watermark.Add(-s.view.lanes[lane].offset))
	if claimed {
		t.publish(work.from, t.summarizeDecoded(b, space), space)
	}
	if b.Len() > 0 {
		if value, _ = s.values.Get().(*T); value == nil {
			value = new(T)
		}
		s.extract(lane, b, value)
	}
	return value, scanned{outline: b.outline, bytes: len(b.Data), changed: b.changed}
}

// indexFocus indexes a focus that lies ahead of the scan.
func (s *Scan[T]) indexFocus(ctx context.Context) {
	f := s.frontier
	wanted := func(lane int) bool {
		return f.lanes[lane].floor > minKey && f.feeds[lane].lane.awaitsFocus(f.lanes[lane].floor)
	}
	var lanes []int
	for lane := range f.lanes {
		if wanted(lane) {
			lanes = append(lanes, lane)
		}
	}
	if len(lanes) == 0 {
		return
	}
	workers := runtime.GOMAXPROCS(0)
	inParallel(ctx, workers, func(worker int) {
		left, turn := slices.Clone(lanes), worker
		indexClaimed(ctx, func() (job, bool) {
			for len(left) > 0 {
				turn = (turn + 1) % len(left)
				if t := f.feeds[left[turn]].lane.track; wanted(left[turn]) {
					from, to := t.claim(1)
					return job{t, from, to, model.MinTime}, true
				}
				left = slices.Delete(left, turn, turn+1)
			}
			return job{}, false
		})
	})
}
