// Package worker takes work off the UI thread where only the latest request
// matters, as with painting or hovering.
package worker

import (
	"context"
	"sync"
)

// Job runs off the UI thread. Its context ends when a newer job is started.
// It passes show whatever must run on the UI thread.
type Job func(ctx context.Context, show func(func()))

// Group is the workers of one owner, which stop together.
type Group struct {
	post    func(func())
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

// NewGroup returns a group that reaches the UI thread through post.
func NewGroup(post func(func())) *Group {
	g := &Group{post: post}
	g.ctx, g.stop = context.WithCancel(context.Background())
	return g
}

// Stop cancels the jobs. Called on the UI thread, it ensures that nothing more
// is shown.
func (g *Group) Stop() { g.stop() }

// Wait returns once no job runs. It must follow Stop.
func (g *Group) Wait() { g.running.Wait() }

// Show runs a function on the UI thread, unless the group has stopped. It may be called from any goroutine.
func (g *Group) Show(update func()) {
	if g.ctx.Err() != nil {
		return
	}
	g.post(func() {
		if g.ctx.Err() == nil {
			update()
		}
	})
}

// Worker runs one job at a time, and skips those that a newer one overtakes.
// It has a goroutine only while it is busy.
type Worker struct {
	group *Group

	mu     sync.Mutex
	busy   bool
	next   func()
	cancel context.CancelFunc
}

// Worker returns a new worker of the group.
func (g *Group) Worker() *Worker { return &Worker{group: g, cancel: func() {}} }

// Start runs a job as soon as the current one ends. Call it on the UI thread.
func (w *Worker) Start(job Job) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.group.ctx.Err() != nil {
		return
	}
	w.cancel()
	ctx, cancel := context.WithCancel(w.group.ctx)
	w.cancel, w.next = cancel, func() { job(ctx, w.group.Show) }
	if !w.busy {
		w.busy = true
		w.group.running.Go(w.drain)
	}
}

// Cancel ends the current job's context, and drops the waiting one.
func (w *Worker) Cancel() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cancel()
	w.next = nil
}

func (w *Worker) drain() {
	for {
		w.mu.Lock()
		next := w.next
		w.next, w.busy = nil, next != nil
		w.mu.Unlock()
		if next == nil {
			return
		}
		next()
	}
}
