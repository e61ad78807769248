package flame

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Occurrence is a time at which a frame was on a stack: from From up to To, or a sample's
// moment if they are equal. Its times are those of the query's selections.
type Occurrence struct {
	From, To model.Time
	Stream   *stream.Stream
	PID      model.PID
	// CPU is negative if it is not known. For a wait it is the one that the task left.
	CPU int
}

// MaxOccurrences bounds the result of [Tree.Times].
const MaxOccurrences = 1 << 16

// Times returns when the stacks through a node occurred, in order. If there are too many,
// those that lie close together are joined. Where two tasks or CPUs are, it is not known.
func (t *Tree) Times(ctx context.Context, node int32) ([]Occurrence, error) {
	if t.source == nil {
		return nil, errors.New("a comparison has no times")
	}
	below := make([]bool, len(t.Nodes))
	for i := int(node); i < len(below); i++ {
		below[i] = i == int(node) || below[t.Nodes[i].Parent]
	}
	var (
		all   []Occurrence
		grain model.Time
	)
	t.source.mu.Lock()
	defer t.source.mu.Unlock()
	err := t.source.read(ctx, func(h *hit) {
		if end := t.ends[h.node]; h.timeless || end < 0 || !below[end] {
			return
		}
		if last := len(all) - 1; last >= 0 && all[last].To == h.From && all[last].PID == h.PID && all[last].Stream == h.Stream {
			all[last].To = h.To
		} else if all = append(all, h.Occurrence); len(all) == 2*MaxOccurrences {
			all, grain = thin(all, grain)
		}
	})
	all, _ = thin(all, grain)
	return all, err
}

// thin sorts occurrences, and joins those within a grain that it raises until they are few enough.
func thin(all []Occurrence, grain model.Time) ([]Occurrence, model.Time) {
	slices.SortFunc(all, func(a, b Occurrence) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.PID, b.PID)) })
	for len(all) > MaxOccurrences {
		grain = max(grain, model.Time(uint64(all[len(all)-1].From-all[0].From)/MaxOccurrences)+1)
		kept := all[:1]
		for _, next := range all[1:] {
			last := &kept[len(kept)-1]
			if uint64(next.From-last.From) >= uint64(grain) {
				kept = append(kept, next)
				continue
			}
			if last.To = max(last.To, next.To); last.PID != next.PID || last.Stream != next.Stream {
				last.PID = model.NoPID
			}
			if last.CPU != next.CPU || last.Stream != next.Stream {
				last.CPU = -1
			}
		}
		all = kept
	}
	return all, grain
}
