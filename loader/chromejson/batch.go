package chromejson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/loader/internal/damage"
	"github.com/tracefin/tracefin/loader/internal/rowstore"
	"github.com/tracefin/tracefin/loader/internal/timecut"
	"github.com/tracefin/tracefin/loader/internal/trackevent"
	"github.com/tracefin/tracefin/model"
)

const (
	// slack is read beyond a chunk, for the event that reaches across its end.
	slack    = 16 << 10
	maxEvent = 64 << 20
)

// position is where the reading of the array stands.
type position struct {
	offset int64
	// lost is set if offset is not known to lie between two events.
	lost bool
}

// batch is the events that start in one chunk of the array.
type batch struct {
	file io.ReaderAt
	size int64
	// data is the file from base on.
	base int64
	data []byte

	// first is where the first event starts, and next where the batch after must start.
	first, limit int64
	next         position
	// closed is set if the array ends before next.
	closed bool
	faults []error
	// readFault ends the file.
	readFault error

	rows             rowstore.Batch
	owners           ownerTable
	records, untimed int64
	lastTime         model.Time
	event            trackevent.Event
	name             []byte
}

var batchPool = sync.Pool{New: func() any { return new(batch) }}

// readBatch reads the events that start from a position up to limit. If the position is
// lost it takes the first object with a phase for an event, which may be a mistake.
func readBatch(file io.ReaderAt, size int64, from position, limit int64) *batch {
	b, _ := batchPool.Get().(*batch)
	b.rows.Reset()
	*b = batch{file: file, size: size, base: from.offset, data: b.data[:0], first: -1, limit: limit, rows: b.rows}
	b.extend(int(limit-from.offset) + slack)
	at, lost, end := 0, from.lost, int(limit-from.offset)
	for !b.closed {
		if lost {
			if at = b.search(at, end); at >= end {
				break
			}
		}
		if at = b.skipSeparators(at); b.first < 0 {
			b.first = b.base + int64(at)
		}
		if lost = false; at >= end && at < len(b.data) {
			break
		}
		at, lost = b.readEvent(at)
	}
	b.next = position{b.base + int64(at), lost}
	b.rows.Sort()
	return b
}

// extend reads more of the file, and reports whether there was any.
func (b *batch) extend(more int) bool {
	old := len(b.data)
	size := int(min(int64(old+more), b.size-b.base))
	if size <= old {
		return false
	}
	b.data = slices.Grow(b.data, size-old)[:size]
	if n, err := b.file.ReadAt(b.data[old:], b.base+int64(old)); old+n < size {
		b.data, b.size, b.readFault = b.data[:old+n], b.base+int64(old+n), err
	}
	return len(b.data) > old
}

func (b *batch) skipSeparators(at int) int {
	for ; at < len(b.data) || len(b.data) < maxEvent && b.extend(len(b.data)); at++ {
		if c := b.data[at]; c != ',' && !isSpace(c) {
			break
		}
	}
	return at
}

// search returns where the next event starts, or end.
func (b *batch) search(at, end int) int {
	var r record
	for stop := min(end, len(b.data)); at < stop; at++ {
		brace := bytes.IndexByte(b.data[at:stop], '{')
		if brace < 0 {
			break
		}
		at += brace
		// Looking no further than the slack keeps the search linear.
		if r.read(b.data[:min(at+slack, len(b.data))], at) > 0 && r.phase != nil {
			return at
		}
	}
	return max(at, end)
}

// afterArray tells the end of the array from a damaged byte.
var afterArray = regexp.MustCompile(`^\s*(?:$|\}|,\s*(?:$|["}]))`)

var errCut = errors.New("the file is cut short")

// readEvent returns the position after the element at a position.
func (b *batch) readEvent(at int) (next int, lost bool) {
	offset := b.base + int64(at)
	// The format allows the array to end without its bracket.
	if at == len(b.data) && offset == b.size {
		b.closed = true
		return at, false
	}
	if at < len(b.data) && b.data[at] == ']' && afterArray.Match(b.data[at+1:]) {
		b.closed = true
		return at + 1, false
	}
	var r record
	next = malformed
	if at < len(b.data) && b.data[at] == '{' {
		for next = r.read(b.data, at); next == short && len(b.data)-at < maxEvent && b.extend(len(b.data)-at); {
			next = r.read(b.data, at)
		}
	}
	switch {
	case next >= 0:
		b.add(&r, offset)
		return next, false
	case next == malformed:
		b.addFault(offset, fmt.Errorf("the event at byte %d is not valid JSON", offset))
	case b.base+int64(len(b.data)) == b.size:
		b.faults = append(b.faults, fmt.Errorf("%w within the event at byte %d", errCut, offset))
	default:
		b.addFault(offset, fmt.Errorf("the event at byte %d is over the limit of %d MiB", offset, maxEvent>>20))
	}
	return at + 1, true
}

// addFault also marks the place, by the time of the event before it in the file.
func (b *batch) addFault(offset int64, fault error) {
	if len(b.faults) <= damage.Most {
		b.faults = append(b.faults, fault)
	}
	if b.rows.Len() > 0 {
		key := timecut.Key{Time: b.lastTime, Rank: trackevent.FirstRank, Order: offset}
		b.rows.Add(rowstore.Row{Key: key, Type: rowstore.Damaged})
	}
}
