// Package timecut cuts a lane into blocks by time, when its events lie in pieces
// that overlap. A piece that reaches across a cut is read for both blocks.
package timecut

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
)

// Key orders events. Rank and then Order settle equal times.
type Key struct {
	Time        model.Time
	Rank, Order int64
}

// Compare returns -1, 0 or 1 as k is before, at or after other.
func (k Key) Compare(other Key) int {
	switch {
	case k.Time != other.Time:
		return cmp.Compare(k.Time, other.Time)
	case k.Rank != other.Rank:
		return cmp.Compare(k.Rank, other.Rank)
	}
	return cmp.Compare(k.Order, other.Order)
}

// Bounds describes a piece.
type Bounds struct {
	First, Last Key
	// Weight is the cost of reading the piece, counted in events.
	Weight int
}

// Block is the events from one key up to another.
type Block struct {
	From, To Key
	// Pieces holds, in ascending order, the positions of those that may have such events.
	Pieces []int32
}

// BlockWeight is what a block should hold.
const BlockWeight = 2500

// maxWeight bounds the memory that decoding one block takes.
const maxWeight = 4_000_000

// ErrOverlap is the error of [Cut].
var ErrOverlap = fmt.Errorf("its events are so far out of order that sorting them needs over the limit of %s at once", humanize.Comma(maxWeight))

// Cut takes pieces that are sorted by their first keys. The more of them reach across
// a cut, the larger it makes the next block, so that all are read only a few times.
func Cut(pieces int, bounds func(int) Bounds) (blocks []Block, err error) {
	open := Block{From: Key{math.MinInt64, math.MinInt64, math.MinInt64}}
	carried, added := 0, 0
	for i := range pieces {
		next := bounds(i)
		if added >= max(BlockWeight, carried) && next.First != open.From {
			open.To = next.First
			blocks = append(blocks, open)
			open = Block{From: next.First, Pieces: slices.DeleteFunc(slices.Clone(open.Pieces), func(j int32) bool {
				return bounds(int(j)).Last.Compare(next.First) < 0
			})}
			carried, added = 0, 0
			for _, j := range open.Pieces {
				carried += bounds(int(j)).Weight
			}
		}
		open.Pieces, added = append(open.Pieces, int32(i)), added+max(next.Weight, 1)
		if carried+added > maxWeight {
			return nil, ErrOverlap
		}
	}
	if pieces == 0 {
		return nil, nil
	}
	open.To = Key{math.MaxInt64, math.MaxInt64, math.MaxInt64}
	return append(blocks, open), nil
}

// Holds reports whether an event is the block's.
func (b *Block) Holds(k Key) bool { return b.From.Compare(k) <= 0 && k.Compare(b.To) < 0 }
