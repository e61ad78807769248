package analyses

import (
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/panels/scope"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

func (p *Panel) open(e *workspace.Entry, row plugins.Row, within *scope.Report) {
	if row.Place != nil {
		p.goTo(e, *row.Place)
	}
	if row.Open != nil {
		p.Ask(e, func(ctx context.Context) (plugins.Answer, error) { return row.Open(plugins.WithScope(ctx, within)) })
	}
}

func (p *Panel) goTo(e *workspace.Entry, place plugins.Place) {
	p.marked.Jump(p.host.Workspace(), func() { p.host.GoTo(e, place) })
}

// setAnswer takes a nil stream for none, which leaves the whole width to the table.
func (p *Panel) setAnswer(e *workspace.Entry, answer plugins.Answer) {
	var clock engine.Clock
	if p.answered = e; e != nil {
		clock = e.Clock()
	}
	p.Answer.Set(answer, clock)
	kit.SetVisible(p.Answer, e != nil)
	p.split.Refresh()
}

// Ask shows a plugin's answer: a mere sentence in the status bar, and more in the panel.
func (p *Panel) Ask(e *workspace.Entry, question func(context.Context) (plugins.Answer, error)) {
	const longestNotice = 120
	p.host.Start(p.answering, "looking", func(ctx context.Context, _ stream.Progress) func() {
		answer, err := question(ctx)
		return func() {
			if e.Hidden {
				return
			}
			if err != nil {
				answer = plugins.Answer{Text: err.Error()}
			}
			if answer.Place != nil {
				p.goTo(e, *answer.Place)
			}
			switch isBrief := len(answer.Text) <= longestNotice && answer.Text == model.Printable(answer.Text); {
			case len(answer.Tables) == 0 && answer.Text == "":
			case len(answer.Tables) == 0 && isBrief && !p.host.InSight(Name):
				p.host.Say(answer.Text)
			default:
				p.setAnswer(e, answer)
				p.host.Show(Name)
			}
		}
	})
}

// ExplainWorst opens the worst wake-up of all the shown streams, within the filters and
// a range that the user has marked.
func (p *Panel) ExplainWorst() {
	p.marked.IgnoreLink(p.host.Workspace())
	p.marked.Follow(p.host.Workspace())
	p.host.Show(Name)
	p.host.OnceAnalysed(func() {
		p.list()
		reports := slices.DeleteFunc(slices.Clone(p.reports), func(r report) bool { return r.Title != sched.WorstTable })
		if len(reports) == 0 {
			p.host.Say("To tell why a task was late, the trace needs sched_switch and sched_wakeup or sched_waking, and the sched plugin must be on")
			return
		}
		var requests []request
		for _, r := range reports {
			requests = append(requests, p.request(r))
		}
		p.host.Start(p.answering, "looking", func(ctx context.Context, _ stream.Progress) func() {
			worst := withLongestWait(ctx, requests)
			return func() {
				if i := slices.IndexFunc(p.reports, func(r report) bool { return r.id == worst.id }); i >= 0 {
					p.show(p.reports[i], true)
				}
			}
		})
	})
}

// withLongestWait returns the table whose top row spans the longest time, or else the first.
func withLongestWait(ctx context.Context, requests []request) request {
	worst, longest := requests[0], model.Time(-1)
	for _, r := range requests {
		if made, err := r.build(ctx, nil); err == nil && len(made.Rows) > 0 {
			if place := made.Rows[0].Place; place != nil && place.End-place.Start > longest {
				worst, longest = r, place.End-place.Start
			}
		}
	}
	return worst
}
