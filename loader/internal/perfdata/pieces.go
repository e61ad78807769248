package perfdata

import (
	"cmp"
	"math"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// key orders records: by time, and then as they were recorded.
type key struct {
	time     model.Time
	position int64
}

var (
	lowestKey  = key{math.MinInt64, math.MinInt64}
	highestKey = key{math.MaxInt64, math.MaxInt64}
)

func (k key) before(other key) bool {
	return k.time < other.time || k.time == other.time && k.position < other.position
}

func (k key) compare(other key) int {
	return cmp.Or(cmp.Compare(k.time, other.time), cmp.Compare(k.position, other.position))
}

// piece is a stretch of a part that holds some of one lane's records, in any
// order and perhaps with other records between them.
type piece struct {
	part         *part
	offset       int64
	size, weight int32
	first, last  key
}

// A record weighs one, and one more for each so many bytes, so that weight
// bounds both the rows and the bytes of a block.
const (
	bytesPerWeight = 512
	pieceWeight    = 256
	blockWeight    = 2048
)

func weightOf(size int) int32 { return int32(1 + size/bytesPerWeight) }

const (
	// firstReach is how many bytes of other records a piece may step over.
	firstReach = 512
	// The reach doubles for each so many pieces that it cut short. That bounds
	// their number where the CPUs take turns record by record.
	cutsPerDoubling = 1 << 14
	maxDoublings    = 13
	// maxOverlap is far more rings than are ever drained into one lane.
	maxOverlap = 2048
)

// pieceMaker gathers records into pieces as they are scanned.
type pieceMaker struct {
	part *part
	// floor is where the part's latest run of intact records starts.
	floor int64
	cuts  int
}

func (m *pieceMaker) breakAt(p *part, offset int64) { m.part, m.floor = p, offset }

func (m *pieceMaker) add(l *lane, time model.Time, offset int64, size int) {
	k := key{time, m.part.base + offset}
	var open *piece
	if len(l.pieces) > 0 {
		open = &l.pieces[len(l.pieces)-1]
	}
	if open == nil || !m.extends(open, offset) {
		l.pieces = append(l.pieces, piece{part: m.part, offset: offset, first: k, last: k})
		open = &l.pieces[len(l.pieces)-1]
	}
	open.size = int32(offset-open.offset) + int32(size)
	open.weight += weightOf(size)
	if k.before(open.first) {
		open.first = k
	} else if open.last.before(k) {
		open.last = k
	}
}

func (m *pieceMaker) extends(open *piece, offset int64) bool {
	if open.weight >= pieceWeight || open.part != m.part || open.offset < m.floor {
		return false
	}
	if offset-open.offset-int64(open.size) > firstReach<<min(m.cuts/cutsPerDoubling, maxDoublings) {
		m.cuts++
		return false
	}
	return true
}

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
		slices.SortFunc(l.pieces, func(a, b piece) int { return cmp.Compare(a.part.base+a.offset, b.part.base+b.offset) })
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
