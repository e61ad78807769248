// Package engine runs plugins over a stream, and holds what they make. Start
// with [Job.Run].
package engine

import (
	"context"
	"errors"
	"time"

	"github.com/tracefin/tracefin/plugins"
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
	// Progress may be nil, and Timeout zero for the usual limit on one call.
	Progress stream.Progress
	Timeout  time.Duration
}

// Run returns a result for each plugin, in order. It fails only if ctx ends.
func (j Job) Run(ctx context.Context) (Results, error) {
	var (
		attached = make([]*attachment, len(j.Plugins))
		passes   = make([]*pass, 1, len(j.Plugins)+1)
	)
	if j.Analysis == nil {
		j.Analysis = NewAnalysis(j.View)
	}
	passes[0] = &pass{}
	for i, p := range j.Plugins {
		a := newAttachment(ctx, j, p)
		a.attach()
		if attached[i] = a; a.err() != nil {
			continue
		}
		if p.Trusted {
			passes[0].members = append(passes[0].members, a)
		} else {
			passes = append(passes, &pass{members: []*attachment{a}})
		}
	}
	for i, p := range passes {
		p.run(ctx, j.View.Only(j.Stream), func(done float64) {
			if j.Progress != nil {
				j.Progress((float64(i) + done) / float64(len(passes)))
			}
		})
	}
	results := make(Results, len(attached))
	for i, a := range attached {
		results[i] = a.result()
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return results, nil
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
	a.run(func() uintptr { return addressOf(a.plugin.Attach) }, func() { a.Fail(a.plugin.Attach(a)) })
}
