package widgets

import (
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

func (v *Viewer) openRow(e *workspace.Entry, row plugins.Row) {
	if row.Place != nil {
		v.goToPlace(e, *row.Place)
	}
	if row.Open != nil {
		v.ask(e, row.Open)
	}
}

// ask shows a plugin's answer: a mere sentence in the status bar, and more in the panel.
func (v *Viewer) ask(e *workspace.Entry, question func(context.Context) (plugins.Answer, error)) {
	const longestNotice = 120
	p := &v.analyses
	v.startTask(p.answering, "looking", func(ctx context.Context, _ stream.Progress) func() {
		answer, err := question(ctx)
		return func() {
			if e.Hidden {
				return
			}
			if err != nil {
				answer = plugins.Answer{Text: err.Error()}
			}
			if answer.Place != nil {
				v.goToPlace(e, *answer.Place)
			}
			switch isBrief := len(answer.Text) <= longestNotice && answer.Text == model.Printable(answer.Text); {
			case len(answer.Tables) == 0 && answer.Text == "":
			case len(answer.Tables) == 0 && isBrief && !p.open:
				v.say(answer.Text)
			default:
				p.answered = e
				p.answer.Set(answer, e.Clock())
				v.setAnalysesOpen(true)
				v.updateOffers()
			}
		}
	})
}

// explainWorst opens the worst wake-up of all the shown streams.
func (v *Viewer) explainWorst() {
	v.setAnalysesOpen(true)
	v.updateOffers()
	v.onceAnalysed(func() {
		p := &v.analyses
		offers := slices.DeleteFunc(slices.Clone(p.offers), func(o offer) bool { return o.title != sched.WorstTable })
		if len(offers) == 0 {
			p.answer.Say("To tell why a task was late, the trace needs sched_switch and sched_wakeup or sched_waking, " +
				"and the sched plugin must be on. With the irq events it also tells of interrupts.")
			return
		}
		v.startTask(p.answering, "looking", func(ctx context.Context, _ stream.Progress) func() {
			worst := withLongestWait(ctx, offers)
			return func() {
				if i := slices.IndexFunc(p.offers, func(o offer) bool { return o.tableID == worst.tableID }); i >= 0 {
					v.showTable(p.offers[i], true)
				}
			}
		})
	})
}

// withLongestWait returns the table whose top row spans the longest time, or else the first.
func withLongestWait(ctx context.Context, offers []offer) offer {
	worst, longest := offers[0], model.Time(-1)
	for _, o := range offers {
		if table, err := o.table().Build(ctx); err == nil && len(table.Rows) > 0 {
			if place := table.Rows[0].Place; place != nil && place.End-place.Start > longest {
				worst, longest = o, place.End-place.Start
			}
		}
	}
	return worst
}
