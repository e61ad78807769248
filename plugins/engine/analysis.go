package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/builtin"
	"github.com/tracefin/tracefin/plugins/internal/extract"
	"github.com/tracefin/tracefin/plugins/internal/fold"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// Analysis fills the canonical tables of a view's streams, in one pass over their blocks.
// Set its fields before the first run. Its methods are safe for concurrent use.
type Analysis struct {
	// Index makes a run leave the view indexed, from the same decoding.
	Index bool
	// Filling, if set, is now and then given the tables so far, on the goroutine of a long run.
	Filling func([]*tables.Set)
	// Cache, if set, is asked for the tables before any block is read, and for the index if the view is new.
	Cache Cache

	view    *stream.View
	growing atomic.Bool
	// finished is set once whole is, which then no longer changes.
	finished atomic.Bool

	mu sync.Mutex
	// learned is kept from one attempt to the next.
	learned []learned
	attempt *attempt
	// whole is set once the tables are, and fault once they cannot be.
	whole []*tables.Set
	fault error
}

// learned is what an attempt found out about a whole stream.
type learned struct {
	kinds  record.Kinds
	filter *fold.Filter
}

// NewAnalysis returns one that has read nothing. It ignores what the view selects.
func NewAnalysis(view *stream.View) *Analysis {
	return &Analysis{view: view, learned: make([]learned, len(view.Streams()))}
}

// Analyse returns the tables of each of a view's streams. progress may be nil.
func Analyse(ctx context.Context, view *stream.View, progress stream.Progress) ([]*tables.Set, error) {
	return NewAnalysis(view).Run(ctx, progress)
}

// SetGrowing says whether the view's streams are still being captured. While they
// are, each run extends the tables, and costs only what is new.
func (a *Analysis) SetGrowing(growing bool) { a.growing.Store(growing) }

// errRevised ends an attempt that acted on something that has turned out untrue.
var errRevised = errors.New("the facts were revised")

// Run returns the tables of each of the view's streams. After an error from ctx,
// another run carries on. progress may be nil.
func (a *Analysis) Run(ctx context.Context, progress stream.Progress) ([]*tables.Set, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	growing := a.growing.Load()
	if !growing && a.whole == nil && a.fault == nil && a.attempt == nil {
		a.whole = a.cached(ctx)
	}
	defer func() { a.finished.Store(a.whole != nil) }()
	for a.whole == nil && a.fault == nil {
		if a.attempt == nil || a.attempt.isProvisional && !growing {
			a.attempt = a.newAttempt(growing)
		}
		sets, err := a.attempt.run(ctx, !growing, progress)
		switch {
		case errors.Is(err, errRevised), errors.Is(err, stream.ErrLateGap):
			a.attempt = nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			a.fault, a.attempt = err, nil
		case growing:
			return sets, nil
		default:
			a.whole, a.attempt = sets, nil
		}
	}
	return a.whole, a.fault
}

// attempt is one pass from the start.
type attempt struct {
	*Analysis
	store *table.Store
	scan  *stream.Scan[record.Batch]
	parts []*part
	merger
	watermark model.Time
	shown     time.Time
	// isProvisional is set for a filtered capture. Which tasks it has whole shows only at its end.
	isProvisional bool
}

// part is one stream's folds.
type part struct {
	*fold.Context
	*learned
	offset model.Time
	// borrower has the switches for this stream's wakeups, if this one has none itself.
	borrower *part
}

func (a *Analysis) newAttempt(growing bool) *attempt {
	t := &attempt{Analysis: a, store: table.NewStore(a.view.Budget()), watermark: model.MinTime, shown: time.Now()}
	parts, extractors := map[*stream.Stream]*part{}, map[*stream.Stream]*extract.Extractor{}
	for i, s := range a.view.Streams() {
		p := &part{Context: fold.New(s, t.store, &fold.Facts{Filter: a.learned[i].filter, Growing: growing}), learned: &a.learned[i], offset: a.view.Offset(s)}
		builtin.Fold(p.Context)
		t.isProvisional = t.isProvisional || growing && (s.Omits.ByTask || len(s.Omits.Filtered) > 0)
		t.parts, parts[s], extractors[s] = append(t.parts, p), p, extract.New(s, t.store.Texts)
	}
	lanes := a.view.Lanes()
	for i, lane := range lanes {
		t.lanes = append(t.lanes, feed{part: parts[lane.Stream], number: int32(i)})
	}
	t.scan = stream.NewScan(a.view, func(lane int, b *stream.Block, into *record.Batch) {
		extractors[lanes[lane].Stream].Extract(b, lanes[lane].CPU, into)
	})
	t.scan.Index, t.release, t.partOf = a.Index, t.scan.Release, parts
	return t
}

func (t *attempt) run(ctx context.Context, final bool, progress stream.Progress) ([]*tables.Set, error) {
	if err := t.scan.Run(ctx, final, t.fold, progress); err != nil {
		return nil, err
	}
	for _, p := range t.parts {
		if p.Facts.Growing = !final; final {
			p.Finish()
			p.filter = p.Facts.Filter
		}
	}
	if err := t.check(); err != nil {
		return nil, err
	}
	sets := t.snapshot(!final)
	return sets, t.check()
}

// fillingInterval is the least time between two calls of [Analysis.Filling].
var fillingInterval = time.Second

func (t *attempt) fold(round *stream.Round[record.Batch]) error {
	for _, batch := range round.Batches {
		p := t.lanes[batch.Lane].part
		p.kinds |= batch.Value.Kinds
		p.Span = p.Span.Union(model.Span{First: max(batch.Value.Span.First, batch.Floor), Last: batch.Value.Span.Last})
	}
	if !t.learn() {
		return errRevised
	}
	t.merge(round)
	if t.watermark = round.Watermark; t.Filling != nil && time.Since(t.shown) > fillingInterval && t.watermark < model.MaxTime && t.check() == nil {
		t.Filling(t.snapshot(true))
		t.shown = time.Now()
	}
	return t.check()
}

// learn tells the folds what their streams have, and reports false if that comes too late.
func (t *attempt) learn() bool {
	for _, p := range t.parts {
		p.Facts.Learn(p.kinds)
		if leader := t.leaderOf(p); leader != p.Leader() {
			if p.Leader() != nil || t.watermark > model.MinTime {
				return false
			}
			p.Follow(leader)
		}
		borrower := t.borrowerOf(p)
		if borrower != p.borrower && t.watermark > model.MinTime {
			return false
		}
		if p.borrower = borrower; borrower != nil {
			borrower.Facts.Learn(p.kinds & record.Wakes)
		}
	}
	return !errors.Is(t.check(), errRevised)
}

// leaderOf finds the switches for a stream that has none, in another instance of its machine.
func (t *attempt) leaderOf(follower *part) *fold.Context {
	for _, p := range t.parts {
		if !follower.kinds.Has(record.Switch) && p.kinds.Has(record.Switch) && p.Stream.Tasks == follower.Stream.Tasks && p.offset == follower.offset {
			return p.Context
		}
	}
	return nil
}

// borrowerOf finds the switches for a stream that has only wakeups, in another instance that has only switches.
func (t *attempt) borrowerOf(lender *part) *part {
	if lender.kinds&record.Wakes == 0 || lender.kinds.Has(record.Switch) {
		return nil
	}
	for _, p := range t.parts {
		if p.Stream.Tasks != lender.Stream.Tasks || p.offset != lender.offset {
			continue
		}
		if p.kinds&record.Wakes != 0 && p != lender {
			return nil
		}
	}
	for _, p := range t.parts {
		if p.Stream.Tasks == lender.Stream.Tasks && p.offset == lender.offset && p.kinds.Has(record.Switch) {
			return p
		}
	}
	return nil
}

func (t *attempt) check() error {
	for _, p := range t.parts {
		if p.Facts.Revised() {
			return errRevised
		}
		if err := p.Err(); err != nil {
			return fmt.Errorf("%s: stream %s cannot be analysed: %w", p.Stream.File, p.Stream.Name, err)
		}
	}
	return t.store.Err()
}

func (t *attempt) snapshot(filling bool) []*tables.Set {
	sets := make([]*tables.Set, len(t.parts))
	for i, p := range t.parts {
		sets[i] = p.Snapshot(t.watermark.Add(-p.offset), filling)
	}
	tables.Link(sets)
	return sets
}

// noTables returns empty ones, for a plugin that is switched off but still running.
func noTables(view *stream.View) []*tables.Set {
	return NewAnalysis(view).newAttempt(false).snapshot(true)
}
