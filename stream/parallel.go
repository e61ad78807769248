package stream

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel calls do for each number below n, on all cores, until ctx is done.
func inParallel(ctx context.Context, n int, do func(i int)) {
	var (
		next    atomic.Int64
		helpers sync.WaitGroup
	)
	work := func() {
		for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	for range min(runtime.GOMAXPROCS(0), n) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}
