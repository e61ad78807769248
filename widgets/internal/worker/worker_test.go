package worker

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

// blocked returns a job that tells its context and waits to be let go.
func blocked(started *context.Context, release chan struct{}) Job {
	return func(ctx context.Context, _ func(func())) {
		*started = ctx
		<-release
	}
}

func TestOnlyTheLatestWaitingJobRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			first context.Context
			ran   []int
		)
		w, release := NewGroup(nil).Worker(), make(chan struct{})
		w.Start(blocked(&first, release))
		synctest.Wait()
		for i := range 3 {
			w.Start(func(context.Context, func(func())) { ran = append(ran, i) })
		}
		synctest.Wait()
		assert.Error(t, first.Err())
		assert.Empty(t, ran, "one job runs at a time")
		close(release)
		synctest.Wait()
		assert.Equal(t, []int{2}, ran)
	})
}

func TestCancelDropsTheWaitingJobAndLeavesTheWorkerUsable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var first, dropped, later context.Context
		w, release := NewGroup(nil).Worker(), make(chan struct{})
		w.Start(blocked(&first, release))
		synctest.Wait()
		w.Start(blocked(&dropped, release))
		w.Cancel()
		close(release)
		synctest.Wait()
		w.Start(blocked(&later, release))
		synctest.Wait()
		assert.Nil(t, dropped)
		assert.NoError(t, later.Err())
	})
}

func TestAStoppedGroupShowsAndStartsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		posted, shown := make(chan func(), 9), 0
		g := NewGroup(func(f func()) { posted <- f })
		job := func(ctx context.Context, show func(func())) {
			show(func() { shown++ })
			show(func() { shown++ })
			<-ctx.Done()
			show(func() { shown++ })
		}
		g.Worker().Start(job)
		synctest.Wait()
		(<-posted)()
		g.Stop()
		g.Worker().Start(job)
		g.Wait()
		(<-posted)()
		assert.Equal(t, 1, shown)
		assert.Empty(t, posted)
	})
}
