package stream

import (
	"context"

	"github.com/tracefin/tracefin/model"
)

// Grow takes in the blocks that the view's sources have gained, as those of a
// live capture do. They are indexed before they count, so a view that was
// complete stays so and never shows fewer rows. The views that this one narrows
// grow with it. One that narrows this one stays as it was until it is asked.
//
// It reports whether there were any. After an error, which is the context's,
// some may be left for the next call.
func (v *View) Grow(ctx context.Context) (grown bool, err error) {
	for _, p := range v.parts {
		grown = p.grow(ctx) || grown
	}
	return grown, ctx.Err()
}

// newBlock is a block that is summarised, but not yet part of its lane.
type newBlock struct {
	lane   *track
	number int
	made   *summary
}

func (index *streamIndex) grow(ctx context.Context) (grown bool) {
	if ctx.Err() != nil {
		return false
	}
	if index.parent != nil {
		index.parent.grow(ctx)
	}
	index.growing.Lock()
	defer index.growing.Unlock()
	_, recorded := index.tally.read()
	var added []newBlock
	for _, lane := range index.tracks {
		for number, end := lane.blocks(), lane.available(); number < end; number++ {
			added = append(added, newBlock{lane: lane, number: number})
		}
	}
	// A block is counted as it is summarised, so none may be dropped once begun.
	for len(added) > 0 && ctx.Err() == nil {
		batch := added[:min(len(added), growBatch)]
		summarizeNew(batch, recorded.Last.Add(-maxLiveLag))
		for from, to := 0, 0; from < len(batch); from = to {
			var leaves []*summary
			for ; to < len(batch) && batch[to].lane == batch[from].lane; to++ {
				leaves = append(leaves, batch[to].made)
			}
			batch[from].lane.extend(leaves)
		}
		added, grown = added[len(batch):], true
	}
	return grown
}

// growBatch is the number of blocks that are decoded between looks at the context.
const growBatch = 256

func summarizeNew(batch []newBlock, settled model.Time) {
	inParallel(context.Background(), len(batch), func(i int) {
		s, b := borrowScratch(), &batch[i]
		defer s.release()
		b.made = b.lane.summarize(b.number, s, settled)
		b.lane.index.tally.add(b.made, &s.stats)
	})
}

// available returns how many blocks the lane could have: never more than the one it narrows.
func (t *track) available() int {
	if t.parent != nil {
		return t.parent.blocks()
	}
	return t.source.Blocks()
}

func (t *track) extend(leaves []*summary) {
	s := borrowScratch()
	defer s.release()
	s.canvas.drawn = t.index.drawn
	t.mu.Lock()
	defer t.mu.Unlock()
	t.index.reserve(t.forest.extend(leaves, &s.canvas))
	t.index.total.Add(int64(len(leaves)))
	t.published.Add(int64(len(leaves)))
	t.extendNumbering()
}
