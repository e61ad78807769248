package cut

import (
	"errors"
	"slices"
	"sort"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/model"
)

// rawTimes undoes the corrections of one CPU's clock, so that a cut can carry
// them as options and still pair with its host or guests. Scaling loses bits, so
// it looks each time up in the pages.
type rawTimes struct {
	reader   container.BlockReader
	layout   ringbuf.Layout
	pageSize int
	clock    container.Clock

	// ahead holds a block's raw times from the latest one found, and next is the
	// block after it.
	ahead []uint64
	next  int

	times             []uint64
	pages, compressed []byte
	page              ringbuf.Page
}

var errTimeNotFound = errors.New("the events have changed since they were first read")

// of must be given the times of rows in their recorded order.
func (r *rawTimes) of(t model.Time) (uint64, error) {
	if len(r.clock.Samples) == 0 && r.clock.Multiplier == 0 {
		return uint64(t - r.clock.Offset), nil
	}
	if r.next == 0 {
		r.next = max(sort.Search(r.reader.Blocks(), func(block int) bool {
			times := r.read(block)
			return len(times) == 0 || r.clock.Time(times[0]) >= t
		})-1, 0)
	}
	// Bisection can overshoot where the clock stepped back, so the search wraps.
	for range r.reader.Blocks() + 1 {
		if i := slices.IndexFunc(r.ahead, func(raw uint64) bool { return r.clock.Time(raw) == t }); i >= 0 {
			r.ahead = r.ahead[i:]
			return r.ahead[0], nil
		}
		block := r.next % r.reader.Blocks()
		r.ahead, r.next = r.read(block), block+1
	}
	return 0, errTimeNotFound
}

// read returns the times of a block's rows. The view reports its damage.
func (r *rawTimes) read(block int) []uint64 {
	r.pages, _ = r.reader.Read(block, r.pages[:0], &r.compressed)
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
