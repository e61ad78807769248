package stream

import (
	"context"

	"github.com/tracefin/tracefin/model"
)

// closeUpRows is the number of rows under each leaf of a close-up.
const closeUpRows = 128

// closeUp carries a lane's forest on downwards inside one block, for the zooms
// at which the block is wider than its summary has buckets.
type closeUp struct {
	rows   *Block
	forest *forest
	size   int64
}

func (c *closeUp) Size() int64 { return c.size }

// Pixels fills pixels, which must be at least as long as the grid has columns,
// with what happened on a lane. No event or run is too rare or short to show.
// Nobody is drawn in a gap, nor while seen on another CPU of the stream.
//
// Zoomed in, it decodes the blocks that it needs. Once ctx is done it draws
// those that are not at hand from their summaries, and returns false: so a
// short deadline gives a coarser picture in time for the frame.
func (v *View) Pixels(ctx context.Context, lane int, grid *Grid, pixels []Pixel) (exact bool) {
	t := v.lanes[lane]
	totals, recorded := t.index.tally.read()
	c := canvas{drawn: t.index.drawn}
	c.begin(grid.before(t.offset), pixels)
	c.previous = streamStart(recorded.First, totals.Switches)
	exact = true
	t.forest.walk(c.resolves, func(s *summary, block int) {
		if s == nil {
			c.skipped = true
		} else if block < 0 {
			c.join(s)
			c.drawSummary(s)
		} else if near := t.closeUp(ctx, block); near != nil {
			c.drawCloseUp(near)
		} else {
			c.join(s)
			c.sketch(s)
			exact = false
		}
	})
	if c.skipped {
		c.markPending(c.indexedTo, model.MaxTime)
	} else if totals.Switches {
		// Any switch up to the end of the stream would have been recorded.
		c.run(c.previous.pid, c.previous.time, recorded.Last)
	}
	unknown, complete := t.unknown(ctx)
	c.erase(unknown)
	return exact && complete
}

func (c *canvas) drawCloseUp(near *closeUp) {
	near.forest.walk(c.resolves, func(s *summary, leaf int) {
		if c.join(s); leaf < 0 {
			c.drawSummary(s)
		} else {
			c.drawRows(near.rows, leaf*closeUpRows, min((leaf+1)*closeUpRows, len(near.rows.keys)))
		}
	})
}

// closeUp returns nil if the block is not at hand and there is no time to decode it.
func (t *track) closeUp(ctx context.Context, block int) *closeUp {
	key := t.cacheKey(block, closeUpPart)
	if near, ok := t.index.pool.Get(key).(*closeUp); ok {
		return near
	}
	if expired(ctx) {
		return nil
	}
	s := borrowScratch()
	defer s.release()
	b := t.decode(block, s, nil)
	s.canvas.drawn = t.index.drawn
	near := &closeUp{rows: b.cloneActivity(), forest: newForest((b.Len() + closeUpRows - 1) / closeUpRows)}
	near.size = near.rows.footprint()
	for from := 0; from < b.Len(); from += closeUpRows {
		leaf := s.canvas.summarizeRows(b, from, min(from+closeUpRows, b.Len()))
		near.size += near.forest.put(from/closeUpRows, leaf, &s.canvas)
	}
	t.index.pool.Put(key, near)
	return near
}
