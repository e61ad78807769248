package stream

import (
	"slices"

	"github.com/tracefin/tracefin/internal/budget"
	"github.com/tracefin/tracefin/model"
)

// pageRows is the number of rows whose payloads are kept together. A jump in
// the list needs a block's order from every lane but few rows from any, and
// copying whole blocks would take longer than decoding them.
const pageRows = 64

// The parts of a block that are cached. Its pages follow firstPagePart.
const (
	orderPart = iota
	closeUpPart
	firstPagePart
)

func (t *track) cacheKey(block, part int) budget.Key {
	return budget.Key{Owner: t.index.owner, Item: int64(block), Part: int64(t.position)<<32 | int64(part)}
}

// cachedRows is some columns of a block, as an entry of the pool.
type cachedRows struct{ *Block }

func (c cachedRows) Size() int64 { return c.footprint() }

// orderOf returns the keys and origins of the rows that the view shows of one block.
func (t *track) orderOf(block int) *Block {
	key := t.cacheKey(block, orderPart)
	if order, ok := t.index.pool.Get(key).(cachedRows); ok {
		return order.Block
	}
	s := borrowScratch()
	defer s.release()
	b := t.decode(block, s, nil)
	b.dropHidden()
	order := &Block{keys: slices.Clone(b.keys), origins: slices.Clone(b.origins)}
	// Until the blocks before it are indexed, a block's keys are not final.
	if numbered, _ := t.snapshot(); block <= len(numbered.ends) {
		order.raiseKeys(numbered.floor(block))
		t.index.pool.Put(key, cachedRows{order})
	}
	return order
}

// slot is where a row lies in its lane.
type slot struct {
	block, origin int
	key           model.Time
}

func slotOf(order *Block, block, index int) slot {
	return slot{block, order.origin(index), order.keys[index]}
}

// fetch returns the rows that some slots from one block stand for. It returns
// fewer if the file has changed since it was indexed.
func (t placedTrack) fetch(slots []slot) []Row {
	var (
		root    = t.root()
		rows    = make([]Row, 0, len(slots))
		decoded *Block
	)
	for _, p := range slots {
		number := p.origin / pageRows
		key := root.cacheKey(p.block, firstPagePart+number)
		page, ok := t.index.pool.Get(key).(cachedRows)
		if !ok {
			if decoded == nil {
				s := borrowScratch()
				defer s.release()
				decoded = t.read(p.block, s, nil)
			}
			page.Block = decoded.cloneRows(number*pageRows, (number+1)*pageRows)
			t.index.pool.Put(key, page)
		}
		if p.origin%pageRows >= page.Len() {
			break
		}
		rows = append(rows, t.row(page.event(p.origin%pageRows, t.Lane), p))
	}
	return rows
}

func (t placedTrack) row(event model.Event, p slot) Row {
	row := Row{Event: event, Stream: t.Stream, block: p.block, origin: p.origin, key: p.key, recorded: event.Time}
	if !row.IsLoss() {
		row.Comm = t.Stream.Tasks.Name(row.PID, row.Time)
	}
	row.Time = row.Time.Add(t.offset)
	return row
}
