// Package engine runs plugins over a stream, and holds what they make. Start
// with [Job.Run].
package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
)

// Job is some plugins to run over one stream.
type Job struct {
	// View holds the stream and any others that the plugins may read: all whole,
	// unshifted and indexed.
	View    *stream.View
	Stream  *stream.Stream
	Plugins []*plugins.Plugin
	// Analysis is that of View. If it is nil, the job has its own.
	Analysis *Analysis
	// Earlier holds the results of the plugins that come before these, from other jobs.
	Earlier Results
	// OnFault, if set, is told at once when a plugin is switched off, as [Results.Faults]
	// words it. That can be on any goroutine, and long after the job.
	OnFault func(error)
	// Progress may be nil, and Timeout zero for the usual limit on one call.
	Progress stream.Progress
	Timeout  time.Duration
}

// Run returns a result for each plugin, in order. It fails only if ctx ends.
func (j Job) Run(ctx context.Context) (Results, error) {
	if j.Analysis == nil {
		j.Analysis = NewAnalysis(j.View)
	}
	// A decorator may be the first to want the tables, when the job and its context are over.
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancel)()
	analyse := sync.OnceValues(func() ([]*tables.Set, error) { return j.Analysis.Run(lasting, nil) })

	var (
		results = make(Results, len(j.Plugins))
		earlier = j.Earlier.Working(j.Stream)
		// waiting holds the positions of the next pass's members.
		waiting []int
		next    = &pass{}
	)
	finish := func(i int, a *attachment) {
		results[i] = a.result()
		earlier = append(slices.Clip(earlier), results[i])
	}
	runPass := func() {
		next.run(ctx, j.View.Only(j.Stream), j.progressOf(waiting))
		for n, i := range waiting {
			finish(i, next.members[n])
		}
		waiting, next = nil, &pass{}
	}
	for i, p := range j.Plugins {
		if !p.Trusted {
			runPass()
		}
		a := newAttachment(j, p, earlier, analyse)
		if a.attach(); a.err() != nil || len(a.handlers)+len(a.onLoss)+len(a.onEnd) == 0 {
			finish(i, a)
			continue
		}
		if waiting, next.members = append(waiting, i), append(next.members, a); !p.Trusted {
			runPass()
		}
	}
	runPass()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return results, nil
}

// progressOf returns that of a pass for the plugins at some positions.
func (j Job) progressOf(positions []int) stream.Progress {
	if j.Progress == nil || len(positions) == 0 {
		return func(float64) {}
	}
	first, count := positions[0], positions[len(positions)-1]+1-positions[0]
	return func(done float64) { j.Progress((float64(first) + done*float64(count)) / float64(len(j.Plugins))) }
}

// RunAll runs some plugins over each of a view's streams that has events.
func RunAll(ctx context.Context, view *stream.View, list []*plugins.Plugin, progress stream.Progress) (Results, error) {
	var jobs []Job
	analysis := NewAnalysis(view)
	for _, s := range view.Streams() {
		if len(s.CPUs) > 0 {
			jobs = append(jobs, Job{View: view, Stream: s, Plugins: list, Analysis: analysis})
		}
	}
	return RunJobs(ctx, jobs, progress)
}

// RunJobs runs one job after another. progress may be nil.
func RunJobs(ctx context.Context, jobs []Job, progress stream.Progress) (all Results, err error) {
	for i, job := range jobs {
		if progress != nil {
			job.Progress = func(done float64) { progress((float64(i) + done) / float64(len(jobs))) }
		}
		results, err := job.Run(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, results...)
	}
	return all, nil
}

func (a *attachment) attach() {
	if a.plugin.Attach == nil {
		a.Fail(errors.New("it has no Attach function"))
		return
	}
	a.run(func() uintptr { return addressOf(a.plugin.Attach) }, func() {
		a.Fail(a.plugin.Attach(a))
		a.attached = true
	})
}
