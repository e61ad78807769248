package table

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

var errChanged = errors.New("the rows changed while they were read")

// window is a range of one measure of one group, in which some percentiles lie. Each
// scan either collects its values, or counts them in buckets and so narrows it.
type window struct {
	// at is the position of its [total].
	at               int
	low, high, count int64
	// wanted is in order of rank.
	wanted []wanted
}

type wanted struct {
	// rank counts from 0 within the window.
	rank int64
	cell *int64
}

// Rank returns the position, from 0, of a percentile among so many sorted values.
func Rank(percentile float64, count int64) int64 {
	const whole = 100_000
	high, low := bits.Mul64(uint64(count), uint64(math.Round(min(max(percentile, 0), 100)*1000)))
	rank, rest := bits.Div64(high, low, whole)
	return max(int64(rank+min(rest, 1))-1, 0)
}

func (p *groups) window(at int, result []Group, room []wanted) window {
	t, cells := &p.totals[at], result[at/len(p.Of)].Of[at%len(p.Of)].Percentiles
	w := window{at: at, low: t.min, high: t.max, count: t.count, wanted: room[:0]}
	for i, percentile := range p.Percentiles {
		w.wanted = append(w.wanted, wanted{Rank(percentile, t.count), &cells[i]})
	}
	slices.SortFunc(w.wanted, func(a, b wanted) int { return cmp.Compare(a.rank, b.rank) })
	return w
}

func (g *grouper) findPercentiles(ctx context.Context, all *groups, result []Group) error {
	if len(g.Percentiles) == 0 {
		return nil
	}
	if g.keepsValues() {
		var (
			workers sync.WaitGroup
			next    atomic.Int64
		)
		for range min(runtime.GOMAXPROCS(0), len(all.totals)) {
			workers.Go(func() {
				room := make([]wanted, len(g.Percentiles))
				for at := int(next.Add(1) - 1); at < len(all.totals) && ctx.Err() == nil; at = int(next.Add(1) - 1) {
					if values := all.totals[at].values; len(values) > 0 {
						g.pick(all.window(at, result, room), values)
					}
				}
			})
		}
		workers.Wait()
		return ctx.Err()
	}
	var open []window
	for at := range all.totals {
		if all.totals[at].values = nil; all.totals[at].count > 0 {
			open = g.keepOpen(open, all.window(at, result, nil))
		}
	}
	for len(open) > 0 {
		var err error
		if open, err = g.narrow(ctx, all, open); err != nil {
			return err
		}
	}
	return nil
}

// keepOpen adds a window to a list, unless all its values are equal.
func (g *grouper) keepOpen(open []window, w window) []window {
	if w.low != w.high {
		return append(open, w)
	}
	for _, one := range w.wanted {
		*one.cell = cellOfNumber(g.typeOf(w.at%len(g.Of)), w.low)
	}
	return open
}

// pick finds what is wanted among all of a window's values.
func (g *grouper) pick(w window, values []int64) {
	done := int64(0)
	for _, one := range w.wanted {
		selectNth(values[done:], int(one.rank-done))
		done, *one.cell = one.rank, cellOfNumber(g.typeOf(w.at%len(g.Of)), values[one.rank])
	}
}

// selectNth puts a value where sorting would, with none greater before it and none less after.
func selectNth(values []int64, n int) {
	// The limit on tries keeps an unlucky order from taking quadratic time.
	for tries := 2 * bits.Len(uint(len(values))); len(values) > 16 && tries > 0; tries-- {
		a, b, c := values[len(values)/4], values[len(values)/2], values[len(values)/4*3]
		pivot := max(min(a, b), min(max(a, b), c))
		less := partition(values, pivot)
		if n < less {
			values = values[:less]
			continue
		}
		if less == 0 {
			if pivot == math.MaxInt64 {
				return
			}
			if less = partition(values, pivot+1); n < less {
				return
			}
		}
		values, n = values[less:], n-less
	}
	slices.Sort(values)
}

// partition moves the values under a limit to the front, with no branch to mispredict.
func partition(values []int64, limit int64) (count int) {
	for i, value := range values {
		values[i], values[count] = values[count], value
		step := 0
		if value < limit {
			step = 1
		}
		count += step
	}
	return count
}

// bucket is the values of a part of a window.
type bucket struct{ count, low, high int64 }

func (b *bucket) join(other bucket) {
	if b.count == 0 {
		*b = other
	} else if other.count > 0 {
		*b = bucket{b.count + other.count, min(b.low, other.low), max(b.high, other.high)}
	}
}

// contents is what one core has seen of a window: its values, or else its buckets.
type contents struct {
	values  []int64
	buckets []bucket
}

// narrow scans once for as many windows as fit in memory. It returns those that are still open.
func (g *grouper) narrow(ctx context.Context, all *groups, open []window) ([]window, error) {
	const bucketSize, valueSize, windowSize = 24, 24, 128
	cores := int64(runtime.GOMAXPROCS(0))
	share := max(g.limit/2/int64(len(open)), 64*bucketSize*cores)
	bucketBits := min(bits.Len64(uint64(share/bucketSize/cores))-1, 16)
	collects := func(w *window) bool { return w.count*valueSize <= share }

	// The windows of one total do not overlap. first and next chain their positions plus one.
	first, next := make([]int32, len(all.totals)), []int32{}
	for bytes := int64(0); len(next) < len(open) && bytes <= g.limit/2; {
		w := &open[len(next)]
		next, bytes = append(next, first[w.at]), bytes+min(w.count*valueSize, share)+windowSize*cores
		first[w.at] = int32(len(next))
	}
	var parts [][]contents
	err := scanAll(ctx, g.from, func() func(Row) {
		p, seen := g.newGroups(), make([]contents, len(next))
		parts = append(parts, seen)
		return func(row Row) {
			if !p.reader.read(row) || p.last < 0 {
				p.last, _ = all.set.probe(p.reader.key)
			}
			for i := 0; i < len(p.measures) && p.last >= 0; i++ {
				n := p.measures[i].cell(row)
				for link := first[p.last*len(p.measures)+i]; link > 0; link = next[link-1] {
					switch w, s := &open[link-1], &seen[link-1]; {
					case n < w.low || n > w.high:
					case collects(w):
						s.values = append(s.values, n)
					default:
						if s.buckets == nil {
							s.buckets = make([]bucket, 1<<bucketBits)
						}
						s.buckets[uint64(n-w.low)>>max(bits.Len64(uint64(w.high-w.low))-bucketBits, 0)].join(bucket{1, n, n})
					}
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	rest := slices.Clone(open[len(next):])
	for i, w := range open[:len(next)] {
		whole, count := joinContents(parts, i)
		switch {
		case count != w.count:
			return nil, errChanged
		case collects(&w):
			g.pick(w, whole.values)
		default:
			rest = g.split(rest, w, whole.buckets)
		}
	}
	return rest, nil
}

func joinContents(parts [][]contents, i int) (whole contents, count int64) {
	for _, seen := range parts {
		if whole.values = append(whole.values, seen[i].values...); len(whole.buckets) == 0 {
			whole.buckets = make([]bucket, len(seen[i].buckets))
		}
		for j, b := range seen[i].buckets {
			whole.buckets[j].join(b)
			count += b.count
		}
		seen[i] = contents{}
	}
	return whole, count + int64(len(whole.values))
}

// split adds a window for each bucket in which something is wanted.
func (g *grouper) split(open []window, w window, buckets []bucket) []window {
	var before int64
	for _, b := range buckets {
		n := 0
		for ; n < len(w.wanted) && w.wanted[n].rank < before+b.count; n++ {
			w.wanted[n].rank -= before
		}
		if n > 0 {
			open = g.keepOpen(open, window{at: w.at, low: b.low, high: b.high, count: b.count, wanted: w.wanted[:n]})
		}
		w.wanted, before = w.wanted[n:], before+b.count
	}
	return open
}
