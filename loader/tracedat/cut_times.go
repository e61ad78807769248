package tracedat

import (
	"errors"
	"slices"
	"sort"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/model"
)

// rawTimes undoes the corrections of one CPU's clock, so that a cut can carry
// them as options and still pair with its host or guests. Scaling loses bits, so
// it looks each time up in the pages.
type rawTimes struct {
	reader   blockReader
	layout   ringbuf.Layout
	pageSize int
	clock    clock

	// ahead holds a block's raw times from the latest one found, and next is the
	// block after it.
	ahead []uint64
	next  int

	times         []uint64
	pages, packed []byte
	page          ringbuf.Page
}

var errTimeNotFound = errors.New("the events have changed since they were first read")

// of must be given the times of rows in their recorded order.
func (r *rawTimes) of(t model.Time) (uint64, error) {
	if len(r.clock.samples) == 0 && r.clock.multiplier == 0 {
		return uint64(t - r.clock.offset), nil
	}
	if r.next == 0 {
		r.next = max(sort.Search(r.reader.blocks(), func(block int) bool {
			times := r.read(block)
			return len(times) == 0 || r.clock.time(times[0]) >= t
		})-1, 0)
	}
	// Bisection can overshoot where the clock stepped back, so the search wraps.
	for range r.reader.blocks() + 1 {
		if i := slices.IndexFunc(r.ahead, func(raw uint64) bool { return r.clock.time(raw) == t }); i >= 0 {
			r.ahead = r.ahead[i:]
			return r.ahead[0], nil
		}
		block := r.next % r.reader.blocks()
		r.ahead, r.next = r.read(block), block+1
	}
	return 0, errTimeNotFound
}

// read returns the times of a block's rows. The view reports its damage.
func (r *rawTimes) read(block int) []uint64 {
	r.pages, _ = r.reader.read(block, r.pages[:0], &r.packed)
	r.times = r.times[:0]
	for page := range slices.Chunk(r.pages, r.pageSize) {
		if _ = r.layout.DecodeStart(page, r.pageSize, &r.page); r.page.Lost && len(r.page.Records) == 0 {
			r.times = append(r.times, r.page.Time)
		}
		for _, record := range r.page.Records {
			r.times = append(r.times, record.Time)
		}
	}
	return r.times
}
