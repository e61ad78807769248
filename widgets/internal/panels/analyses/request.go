package analyses

import (
	"context"
	"errors"
	"slices"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/panels/scope"
)

// request is what a worker needs to make a report.
type request struct {
	report
	scope *scope.Report
	// again is set if the plugin must run again, as its handlers saw all the events.
	again *engine.Job
}

func (p *Panel) request(r report) request {
	w, made := p.host.Workspace(), request{report: r, scope: scope.Whole()}
	if !p.whole.Checked {
		made.scope = scope.OfReport(w, r.entry, p.marked.Marked)
	}
	if plugin := r.result.Plugin; !made.scope.IsWhole() && r.result.HasHandlers && !plugin.Narrows {
		job := w.JobOf(r.entry, plugin)
		// A fault of this run leaves the plugin on, and shows in place of the table.
		job.Earlier, job.OnFault = r.entry.Results[:max(slices.Index(r.entry.Results, r.result), 0)], nil
		made.again = &job
	}
	return made
}

var errNotOffered = errors.New("the plugin has no such table for the events that the filters and the markers leave")

func (r request) build(ctx context.Context, progress stream.Progress) (plugins.Table, error) {
	ctx = plugins.WithScope(ctx, r.scope)
	if r.again == nil {
		return r.result.Tables[r.position].Build(ctx)
	}
	results, err := engine.RunJobs(ctx, []engine.Job{*r.again}, progress)
	if err != nil {
		return plugins.Table{}, err
	}
	if err := results[0].Err(); err != nil {
		return plugins.Table{}, err
	}
	offered := results[0].Tables
	i := r.position
	if i >= len(offered) || offered[i].Title != r.Title {
		i = slices.IndexFunc(offered, func(t engine.TableProvider) bool { return t.Title == r.Title })
	}
	if i < 0 {
		return plugins.Table{}, errNotOffered
	}
	return offered[i].Build(ctx)
}
