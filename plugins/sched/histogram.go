package sched

import (
	"math/bits"

	"github.com/tracefin/tracefin/model"
)

// histogram counts latencies by powers of two of a microsecond.
type histogram [55]int64

func bucketOf(latency model.Time) int { return bits.Len64(uint64(latency) / 1000) }

// bucketStart returns the least latency of a bucket.
func bucketStart(bucket int) model.Time { return 1000 * (model.Time(1) << bucket >> 1) }

func (h *histogram) add(latency model.Time) { h[min(bucketOf(latency), len(h)-1)]++ }
