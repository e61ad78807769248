package stream

import (
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// Visitor takes one row. It must keep neither the row nor its payload.
type Visitor func(row *Row)

// Visit passes the view's rows, in order and on the caller's goroutine, to the
// visitor that choose returns for their type, or to none if that is nil. Other
// cores decode ahead, and skip the blocks that are known to hold no such row.
// progress may be nil.
func (v *View) Visit(ctx context.Context, choose func(*Stream, *model.EventType) Visitor, progress Progress) error {
	var (
		parts []part
		// visitors holds each lane's, by type, with that of losses last.
		visitors [][]Visitor
	)
	for _, p := range v.parts {
		byType, conditions := p.chooseVisitors(choose)
		narrow := p.narrowed(model.Selection{}, conditions, p.drawn)
		for range narrow.tracks {
			visitors = append(visitors, byType)
		}
		parts = append(parts, narrow)
	}
	wanted, batch := v.of(parts), &visitBatch{}
	return wanted.eachRound(ctx, progress, func(ctx context.Context, r *round) error {
		for refs := range slices.Chunk(r.rows, len(batch.rows)) {
			if ctx.Err() != nil {
				break
			}
			batch.gather(refs, wanted.lanes, visitors)
			for i := range refs {
				batch.visitors[i](&batch.rows[i])
			}
		}
		return ctx.Err()
	})
}

// visitBatch is the rows to visit next. Another core decoded them, and fetching
// many before any is used lets the waits for memory overlap.
type visitBatch struct {
	rows     [64]Row
	visitors [64]Visitor
	names    [8192]cachedName
	// touched keeps the reads that fetch the payloads from being optimised away.
	touched byte
}

func (b *visitBatch) gather(refs []rowRef, lanes []placedTrack, visitors [][]Visitor) {
	for i, ref := range refs {
		byType := visitors[ref.lane]
		lanes[ref.lane].fill(&b.rows[i], ref.block, int(ref.row), b.names[:])
		b.visitors[i] = byType[min(int(ref.block.types[ref.row]), len(byType)-1)]
	}
	touched := b.touched
	for i := range refs {
		if payload := b.rows[i].Payload; len(payload) > 0 {
			touched ^= payload[0] ^ payload[len(payload)-1]
		}
	}
	b.touched = touched
}

// chooseVisitors also returns the conditions that pass just the rows that have one.
func (p part) chooseVisitors(choose func(*Stream, *model.EventType) Visitor) ([]Visitor, *matcher) {
	types, conditions := p.stream.Types, p.matcher.clone()
	byType, passes := make([]Visitor, len(types)+1), make([]bool, len(types))
	occurs := p.occurringTypes()
	for i, eventType := range types {
		if (occurs == nil || occurs[i]) && (conditions.types == nil || conditions.types[i]) {
			byType[i] = choose(p.stream, eventType)
			passes[i] = byType[i] != nil
		}
	}
	byType[len(types)] = choose(p.stream, lossType())
	conditions.types, conditions.losses = passes, conditions.losses && byType[len(types)] != nil
	return byType, conditions
}

// occurringTypes returns nil until the whole stream is indexed.
func (p part) occurringTypes() []bool {
	if len(p.tracks) == 0 {
		return make([]bool, len(p.stream.Types))
	}
	whole := p.tracks[0].root().index
	if whole.waiting.Load() > 0 {
		return nil
	}
	occurs := make([]bool, len(p.stream.Types))
	whole.tally.mu.Lock()
	defer whole.tally.mu.Unlock()
	for index := range whole.tally.byType {
		occurs[index] = true
	}
	return occurs
}
