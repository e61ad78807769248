// Package ordered works on the parts of a file on all cores, and takes the results
// in the file's order.
package ordered

import (
	"cmp"
	"context"
	"iter"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"
)

// maxInFlight bounds the bytes of the parts that are started but not yet folded.
const maxInFlight = 96 << 20

// Map calls work for each part, several at once, and fold for each result in order.
// A part comes with its size in bytes. Map stops when fold returns an error, and
// has no goroutine left when it returns.
func Map[Part, Result any](ctx context.Context, parts iter.Seq2[Part, int], work func(Part) Result, fold func(Result) error) error {
	type pending struct {
		result chan Result
		weight int64
	}
	inner, stop := context.WithCancel(ctx)
	defer stop()
	queue, room := make(chan pending, runtime.GOMAXPROCS(0)), semaphore.NewWeighted(maxInFlight)
	var running sync.WaitGroup
	running.Go(func() {
		defer close(queue)
		for part, size := range parts {
			next := pending{make(chan Result, 1), int64(min(size, maxInFlight))}
			if room.Acquire(inner, next.weight) != nil {
				return
			}
			queue <- next
			running.Go(func() { next.result <- work(part) })
		}
	})
	var err error
	for next := range queue {
		if result := <-next.result; inner.Err() == nil {
			if err = fold(result); err != nil {
				stop()
			}
		}
		room.Release(next.weight)
	}
	running.Wait()
	return cmp.Or(ctx.Err(), err)
}
