package stream

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"
)

// Totals sums up what [View.Index] has reached so far.
type Totals struct {
	// Events does not count the losses.
	Events int64
	// Losses is the number of places where events were dropped, and Lost the
	// number of events dropped at those of them that tell.
	Losses, Lost int64
	// Span runs from the first row to the last. It is empty if there is none.
	Span model.Span
	// Switches reports whether the stream records task switches. Without them,
	// who ran between two events is inferred from the events' own tasks.
	Switches bool
}

// TypeCount is the number of events of one type.
type TypeCount struct {
	Type   *model.EventType
	Events int64
}

// tally keeps one stream's totals while it is indexed.
type tally struct {
	mu     sync.Mutex
	totals Totals
	// recorded is the span of all keys, of hidden rows too.
	recorded model.Span
	byType   map[TypeIndex]int64

	switches, mismatches int64
}

func newTally() *tally {
	return &tally{totals: Totals{Span: model.NoTime()}, recorded: model.NoTime(), byType: map[TypeIndex]int64{}}
}

func (t *tally) add(s *summary, counted *blockStats) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.recorded = t.recorded.Union(s.span)
	t.totals.Span = t.totals.Span.Union(s.contents.times)
	t.totals.Switches = t.totals.Switches || s.contents.switches > 0
	t.switches, t.mismatches = t.switches+int64(s.contents.switches), t.mismatches+int64(s.contents.mismatches)
	t.totals.Events += int64(s.contents.rows) - counted.losses
	t.totals.Losses += counted.losses
	t.totals.Lost = addLost(t.totals.Lost, counted.lost)
	for _, index := range counted.types {
		t.byType[index] += int64(counted.counts[index])
	}
}

// addLost holds a sum at its greatest value: a damaged file can claim any count.
func addLost(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }

func (t *tally) read() (totals Totals, recorded model.Span) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.totals, t.recorded
}

func (t *tally) switchCounts() (switches, mismatches int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.switches, t.mismatches
}

// Totals returns the totals over all the view's streams.
func (v *View) Totals() Totals {
	sum := Totals{Span: model.NoTime()}
	for _, p := range v.parts {
		one := p.totals()
		sum = Totals{
			Events: sum.Events + one.Events, Losses: sum.Losses + one.Losses, Lost: addLost(sum.Lost, one.Lost),
			Span: sum.Span.Union(one.Span), Switches: sum.Switches || one.Switches,
		}
	}
	return sum
}

// Extent returns the times that the lanes cover so far: those of all that was
// recorded, selected or not. It is empty if nothing was.
func (v *View) Extent() model.Span {
	extent := model.NoTime()
	for _, p := range v.parts {
		_, recorded := p.tally.read()
		extent = extent.Union(recorded.Shift(p.offset))
	}
	return extent
}

func (p part) totals() Totals {
	totals, _ := p.tally.read()
	totals.Span = totals.Span.Shift(p.offset)
	return totals
}

// StreamTotals returns the totals of one of the view's streams.
func (v *View) StreamTotals(s *Stream) Totals {
	if p, found := v.partOf(s); found {
		return p.totals()
	}
	return Totals{Span: model.NoTime()}
}

// SwitchesFor returns the first of the view's streams that records task switches
// and is of the same machine and clock as s, or nil.
func (v *View) SwitchesFor(s *Stream) *Stream {
	for _, p := range v.parts {
		if p.stream.Tasks == s.Tasks && p.totals().Switches {
			return p.stream
		}
	}
	return nil
}

// TypeCounts returns the event types that occur in one of the view's streams,
// the most frequent first.
func (v *View) TypeCounts(s *Stream) []TypeCount {
	p, found := v.partOf(s)
	if !found {
		return nil
	}
	p.tally.mu.Lock()
	defer p.tally.mu.Unlock()
	return typeCounts(s, maps.All(p.tally.byType))
}

func typeCounts(s *Stream, byType iter.Seq2[TypeIndex, int64]) []TypeCount {
	var counts []TypeCount
	for index, events := range byType {
		counts = append(counts, TypeCount{s.Types[index], events})
	}
	slices.SortFunc(counts, func(a, b TypeCount) int {
		return cmp.Or(cmp.Compare(b.Events, a.Events), cmp.Compare(a.Type.Name, b.Type.Name), cmp.Compare(a.Type.System, b.Type.System))
	})
	return counts
}
