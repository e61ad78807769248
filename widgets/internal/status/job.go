package status

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/worker"
)

// While a job runs, the window shows what is new soon at first, and then seldom
// enough to leave the cores to the decoders.
const (
	firstUpdate = 25 * time.Millisecond
	slowUpdate  = 200 * time.Millisecond
)

// Work runs off the UI thread. Unless it is cancelled, what it returns is then run on that thread.
type Work = func(context.Context, stream.Progress) (done func())

type job struct {
	doing  string
	worker *worker.Worker
	// cancelled is set for a job that can go on.
	cancelled func()
	// done holds the bits of a float.
	done atomic.Uint64
}

// During runs work, and shows an update at intervals until it returns.
func During(work func(), show func(func()), update func()) {
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		work()
	}()
	for wait := firstUpdate; ; wait = min(2*wait, slowUpdate) {
		select {
		case <-time.After(wait):
			show(update)
		case <-finished:
			return
		}
	}
}

// Start runs some work on a worker, in place of the one that it was running.
func (l *Line) Start(on *worker.Worker, doing string, work Work) {
	l.StartResumable(on, doing, work, nil)
}

// StartResumable is [Line.Start] for work that its owner can start again. If the user cancels
// it, cancelled is called, and the bar offers to carry on until [Line.Resumed].
func (l *Line) StartResumable(on *worker.Worker, doing string, work Work, cancelled func()) {
	j := &job{doing: doing, worker: on, cancelled: cancelled}
	on.Start(func(ctx context.Context, show func(func())) {
		var done func()
		During(func() { done = work(ctx, func(share float64) { j.done.Store(math.Float64bits(share)) }) }, show, func() {
			if ctx.Err() == nil {
				l.running = j
				l.Progressed()
				l.Refresh()
			}
		})
		show(func() {
			if l.running == j {
				l.running = nil
			}
			if ctx.Err() == nil {
				done()
			}
			l.Refresh()
		})
	})
}

// Cancel stops the job that the bar shows, and reports whether there was one.
func (l *Line) Cancel() bool {
	j := l.running
	if j == nil {
		return false
	}
	if j.worker.Cancel(); j.cancelled != nil {
		l.halted = j
		j.cancelled()
	}
	l.running = nil
	l.Refresh()
	return true
}

// IsHalted reports whether the bar offers to carry on with a job.
func (l *Line) IsHalted() bool { return l.halted != nil }

// Resumed takes that offer back.
func (l *Line) Resumed() { l.halted = nil }
