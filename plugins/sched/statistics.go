package sched

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// Worst keeps the longest of some waits. The zero value is empty.
type Worst struct {
	waits []Wait
	// floor is the latency that a wait must pass, once some have been dropped.
	floor   model.Time
	dropped bool
}

// Add takes a wait, and keeps at least the longest so many. With 0 it keeps all.
func (w *Worst) Add(wait Wait, most int) {
	if w.dropped && wait.Latency() < w.floor {
		return
	}
	if w.waits = append(w.waits, wait); most > 0 && len(w.waits)/2 >= most {
		slices.SortFunc(w.waits, compareWaits)
		w.waits = w.waits[:most]
		w.floor, w.dropped = w.waits[most-1].Latency(), true
	}
}

// Top returns the longest so many, or all for 0: the longest first, and of equals the earliest.
func (w *Worst) Top(most int) []Wait {
	sorted := slices.SortedFunc(slices.Values(w.waits), compareWaits)
	if most > 0 && most < len(sorted) {
		return sorted[:most]
	}
	return sorted
}

func compareWaits(a, b Wait) int {
	return cmp.Or(cmp.Compare(b.Latency(), a.Latency()), cmp.Compare(a.Woken, b.Woken), cmp.Compare(a.PID, b.PID))
}

// Spread sums up some latencies. Each percentile is the least of them that so many
// in a hundred do not exceed.
type Spread struct {
	Count                 int
	Median, P90, P99, Max model.Time
}

// SpreadOf sorts the latencies, of which there must be some.
func SpreadOf(latencies []model.Time) Spread {
	slices.Sort(latencies)
	n := len(latencies)
	percentile := func(p int64) model.Time { return latencies[(int64(n)*p+99)/100-1] }
	return Spread{n, percentile(50), percentile(90), percentile(99), latencies[n-1]}
}

// histogram counts latencies by powers of two of a microsecond.
type histogram [55]int64

func bucketOf(latency model.Time) int { return bits.Len64(uint64(latency) / 1000) }

// bucketStart returns the least latency of a bucket.
func bucketStart(bucket int) model.Time { return 1000 * (model.Time(1) << bucket >> 1) }

func (h *histogram) add(latency model.Time) { h[min(bucketOf(latency), len(h)-1)]++ }
