package perfdata

import (
	"cmp"
	"slices"
)

// maxOverlap is far more rings than are ever drained into one lane.
const maxOverlap = 2048

// block is the records of a lane from one key up to another.
type block struct {
	from, to key
	// pieces holds the positions of those that may have such records.
	pieces []int32
}

// cutBlocks cuts the lane's times into blocks. It reports false if so many
// pieces overlap that it had to keep them as they were recorded.
func (l *lane) cutBlocks() (sorted bool) {
	slices.SortFunc(l.pieces, func(a, b piece) int { return a.first.compare(b.first) })
	if l.blocks, sorted = cutByTime(l.pieces); !sorted {
		slices.SortFunc(l.pieces, func(a, b piece) int { return cmp.Compare(a.position, b.position) })
		l.blocks = cutByPosition(l.pieces)
	}
	return sorted
}

// cutByTime cuts where a piece starts. The pieces that reach across a cut are
// read for both blocks, so the more there are, the larger the block is made.
func cutByTime(pieces []piece) (blocks []block, ok bool) {
	open, wanted := block{from: lowestKey}, blockWeight
	for i, p := range pieces {
		if wanted <= 0 {
			open.to = p.first
			blocks = append(blocks, open)
			reaching := slices.DeleteFunc(slices.Clone(open.pieces), func(j int32) bool { return pieces[j].last.before(p.first) })
			if len(reaching) > maxOverlap {
				return nil, false
			}
			open, wanted = block{from: p.first, pieces: reaching}, max(blockWeight, len(reaching)*pieceWeight/2)
		}
		open.pieces = append(open.pieces, int32(i))
		wanted -= int(p.weight)
	}
	open.to = highestKey
	return append(blocks, open), true
}

func cutByPosition(pieces []piece) (blocks []block) {
	wanted := 0
	for i, p := range pieces {
		if wanted <= 0 {
			blocks, wanted = append(blocks, block{from: lowestKey, to: highestKey}), blockWeight
		}
		open := &blocks[len(blocks)-1]
		open.pieces = append(open.pieces, int32(i))
		wanted -= int(p.weight)
	}
	return blocks
}
