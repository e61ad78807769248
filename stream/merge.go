package stream

import "github.com/tracefin/tracefin/model"

// cursor is the next row of one lane.
type cursor struct {
	// key is in the view's time: the block's own plus offset.
	key, offset model.Time
	lane        int
	block       *Block
	row         int
}

func (c *cursor) before(other *cursor) bool {
	return c.key < other.key || c.key == other.key && c.lane < other.lane
}

// merger yields the rows of many lanes in order. It is a binary heap written
// out, since container/heap's calls would double the cost of a row.
type merger struct {
	cursors []cursor
	// nextBlock returns a lane's next block that has rows, or nil.
	nextBlock func(lane int) *Block
}

// add starts a lane at a row of a block.
func (m *merger) add(lane int, offset model.Time, block *Block, row int) {
	m.cursors = append(m.cursors, cursor{block.keys[row] + offset, offset, lane, block, row})
	for i := len(m.cursors) - 1; i > 0 && m.cursors[i].before(&m.cursors[(i-1)/2]); i = (i - 1) / 2 {
		m.cursors[i], m.cursors[(i-1)/2] = m.cursors[(i-1)/2], m.cursors[i]
	}
}

// first returns the earliest row, or nil if none is left.
func (m *merger) first() *cursor {
	if len(m.cursors) == 0 {
		return nil
	}
	return &m.cursors[0]
}

// advance moves past the earliest row.
func (m *merger) advance() {
	moved := m.cursors[0]
	if moved.row++; moved.row == len(moved.block.keys) {
		moved.block, moved.row = m.nextBlock(moved.lane), 0
	}
	if moved.block != nil {
		moved.key = moved.block.keys[moved.row] + moved.offset
	} else {
		last := len(m.cursors) - 1
		if moved, m.cursors = m.cursors[last], m.cursors[:last]; last == 0 {
			return
		}
	}
	cursors, i := m.cursors, 0
	for child := 1; child < len(cursors); i, child = child, 2*child+1 {
		if child+1 < len(cursors) && cursors[child+1].before(&cursors[child]) {
			child++
		}
		if !cursors[child].before(&moved) {
			break
		}
		cursors[i] = cursors[child]
	}
	cursors[i] = moved
}
