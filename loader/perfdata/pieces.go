package perfdata

import (
	"cmp"
	"fmt"
	"math"

	"github.com/tracefin/tracefin/internal/tempfile"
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
	// position is that of its first byte, and the others follow on.
	position    int64
	first, last key
}

// A record weighs one, and one more for each so many bytes, so that weight
// bounds both the rows and the bytes of a block.
const (
	bytesPerWeight = 512
	pieceWeight    = 256
	blockWeight    = 2048
)

// weightOf is higher with a call chain, whose text is many times its size.
func weightOf(r record, a *attr) int32 {
	const chainBytesPerWeight, usualChainBytes = 128, 1024
	weight := 1 + len(r.bytes)/bytesPerWeight
	if a.has(sampleCallchain) {
		weight += min(len(r.bytes), usualChainBytes) / chainBytesPerWeight
	}
	return int32(weight)
}

const (
	// maxGap is how many bytes of other records a piece may step over.
	maxGap = 4096
	// Pieces that such gaps keep light may number freeLight, and one for each so much weight of all.
	lightWeight, freeLight, weightPerLight = pieceWeight / 4, 1 << 14, pieceWeight / 2
	// maxHeld bounds the copies that wait for their pieces to fill.
	maxHeld = 16 << 20
)

// pieceMaker gathers records into pieces as they are scanned.
//
// Where many CPUs take turns record by record, pieces in the file would be as
// many as the records, or else each lane would read the whole file. The records
// of such lanes are copied together, and their pieces lie among the copies.
type pieceMaker struct {
	part *part
	// floor is where the part's latest run of intact records starts.
	floor         int64
	light, weight int64

	spool  *tempfile.Spool
	copies *part
	// held has the records of each lane whose last piece is a copy that is not yet written.
	held      map[*lane][]byte
	heldBytes int
}

func newPieceMaker(spool *tempfile.Spool) pieceMaker {
	return pieceMaker{spool: spool, copies: &part{data: spool, name: "the regrouped records"}, held: map[*lane][]byte{}}
}

func (m *pieceMaker) breakAt(p *part, offset int64) { m.part, m.floor = p, offset }

func (m *pieceMaker) add(l *lane, time model.Time, offset int64, record []byte, weight int32) (key, error) {
	open, err := m.pieceFor(l, key{time, m.part.base + offset}, offset)
	if open.part == m.copies {
		offset = int64(open.size)
		m.held[l], m.heldBytes = append(m.held[l], record...), m.heldBytes+len(record)
	} else {
		offset -= open.offset
	}
	k := key{time, open.position + offset}
	open.size, open.weight, m.weight = int32(offset)+int32(len(record)), open.weight+weight, m.weight+int64(weight)
	if k.before(open.first) {
		open.first = k
	} else if open.last.before(k) {
		open.last = k
	}
	if err == nil && m.heldBytes > maxHeld {
		err = m.writeAll()
	}
	return k, err
}

// pieceFor returns the lane's last piece if it can take a record, or else starts one.
func (m *pieceMaker) pieceFor(l *lane, k key, offset int64) (_ *piece, err error) {
	next := piece{part: m.part, offset: offset, position: k.position, first: k, last: k}
	if len(l.pieces) > 0 {
		switch open := &l.pieces[len(l.pieces)-1]; {
		case open.part == m.copies:
			if m.held[l] != nil && open.weight < pieceWeight {
				return open, nil
			}
			if err = m.write(l); k.position-open.position > int64(open.weight)*maxGap/4 {
				next.part = m.copies
			}
		case open.weight < pieceWeight && open.part == m.part && open.offset >= m.floor && offset-open.offset-int64(open.size) <= maxGap:
			return open, nil
		case open.weight < lightWeight:
			if m.light++; m.light > freeLight+m.weight/weightPerLight {
				next.part = m.copies
			}
		}
	}
	l.pieces = append(l.pieces, next)
	return &l.pieces[len(l.pieces)-1], err
}

func (m *pieceMaker) write(l *lane) error {
	records := m.held[l]
	if records == nil {
		return nil
	}
	delete(m.held, l)
	l.pieces[len(l.pieces)-1].offset, m.heldBytes = m.spool.Size(), m.heldBytes-len(records)
	if _, err := m.spool.Write(records); err != nil {
		return fmt.Errorf("regrouping its records by CPU: %w", err)
	}
	return nil
}

func (m *pieceMaker) writeAll() error {
	for l := range m.held {
		if err := m.write(l); err != nil {
			return err
		}
	}
	return nil
}
