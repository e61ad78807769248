package stream

import (
	"context"
	"runtime"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// Each is [View.Visit] on all cores and in no order, which spares the merge. It calls
// start once for each core, one call at a time. Each result must choose the same types.
// progress may be nil.
func (v *View) Each(ctx context.Context, start func() (choose func(*Stream, *model.EventType) Visitor), progress Progress) error {
	type worker struct {
		// visitors holds each stream's, by type, with that of losses last.
		visitors map[*Stream][]Visitor
		names    []cachedName
		row      Row
	}
	idle, parts := make(chan *worker, runtime.GOMAXPROCS(0)), slices.Clone(v.parts)
	for i := range cap(idle) {
		w, choose := &worker{visitors: map[*Stream][]Visitor{}, names: make([]cachedName, 4096)}, start()
		for at, p := range v.parts {
			byType, conditions := p.chooseVisitors(choose)
			if w.visitors[p.stream] = byType; i == 0 {
				parts[at] = p.narrowed(model.Selection{}, conditions, p.drawn)
			}
		}
		idle <- w
	}
	wanted := v.of(parts)
	eachBlock(ctx, rangesIn(ctx, wanted.lanes, model.AllTime()), progress, func(lane *track, block int, s *scratch) {
		if lane.ruledOut(block) != nil {
			return
		}
		b, placed, w := lane.decode(block, s, nil), placedTrack{lane, v.Offset(lane.Stream)}, <-idle
		byType := w.visitors[lane.Stream]
		for i, index := range b.types {
			if b.shows(i) {
				placed.fill(&w.row, b, i, w.names)
				byType[min(int(index), len(byType)-1)](&w.row)
			}
		}
		idle <- w
	})
	return ctx.Err()
}
