package stream

import (
	"slices"

	"github.com/tracefin/tracefin/model"
)

// pageRows is the number of rows whose payloads are kept together. A jump in
// the list needs a block's order from every lane but few rows from any, and
// copying whole blocks would take longer than decoding them.
const pageRows = 64

// orderOf returns the keys and origins of the rows that the view shows of one block.
func (t *track) orderOf(block int) *Block {
	key := cacheKey{track: t.id, block: block, kind: orderEntry}
	if entry, ok := t.index.cache.get(key); ok {
		return entry.rows
	}
	s := borrowScratch()
	defer s.release()
	b := t.decode(block, s, nil)
	b.dropHidden()
	order := &Block{keys: slices.Clone(b.keys), origins: slices.Clone(b.origins)}
	// Until the blocks before it are indexed, a block's keys are not final.
	if numbered, _ := t.snapshot(); block <= len(numbered.ends) {
		order.raiseKeys(numbered.floor(block))
		t.index.cache.put(key, cacheEntry{rows: order, size: order.footprint(), owner: t.index.resident})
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
		key := cacheKey{track: root.id, block: p.block, page: p.origin / pageRows, kind: pageEntry}
		entry, ok := t.index.cache.get(key)
		if !ok {
			if decoded == nil {
				s := borrowScratch()
				defer s.release()
				decoded = t.read(p.block, s, nil)
			}
			page := decoded.cloneRows(key.page*pageRows, (key.page+1)*pageRows)
			entry = cacheEntry{rows: page, size: page.footprint(), owner: root.index.resident}
			t.index.cache.put(key, entry)
		}
		if p.origin%pageRows >= entry.rows.len() {
			break
		}
		rows = append(rows, t.row(entry.rows.event(p.origin%pageRows, t.Lane), p))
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
