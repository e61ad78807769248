package widgets

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/reportview"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// analysesPanel takes the list's place: a plugin's table, and beside it the answer
// of a row or a command.
type analysesPanel struct {
	content       fyne.CanvasObject
	open          bool
	chooser       *widget.Select
	table, answer *reportview.Widget

	offers []offer
	// shown is the offer in table, and answered the stream that answer is about.
	shown    offer
	answered *workspace.Entry

	tabling, answering *worker.Worker
}

// offer is a table of one plugin on one stream.
type offer struct {
	label string
	tableID
	result *engine.Result
	// position is among the result's tables.
	position int
}

// tableID stays the same when a plugin runs again, and when a stream's label changes.
type tableID struct {
	entry         *workspace.Entry
	plugin, title string
}

func (o offer) table() engine.TableProvider { return o.result.Tables[o.position] }

const answerHint = "Click a row to go to it. What a row or a command has to say shows here."

func (v *Viewer) buildAnalysesPanel() {
	p := &v.analyses
	p.tabling, p.answering = v.workers.Worker(), v.workers.Worker()
	report := func(chose func(plugins.Row)) *reportview.Widget {
		return reportview.New(reportview.Actions{
			Chose: chose, TypedRune: v.TypedRune, TypedKey: func(event *fyne.KeyEvent) { v.runKey(string(event.Name)) },
		}, v.workers)
	}
	p.table = report(func(row plugins.Row) { v.openRow(p.shown.entry, row) })
	p.answer = report(func(row plugins.Row) { v.openRow(p.answered, row) })
	p.answer.Say(answerHint)
	p.chooser = &widget.Select{PlaceHolder: "No tables", OnChanged: func(string) {
		// A list that is open keeps its options when the tables change.
		if i := p.chooser.SelectedIndex(); i >= 0 {
			v.showTable(p.offers[i], false)
		} else {
			v.updateOffers()
		}
	}}
	back := kit.NewButton("Events", theme.NavigateBackIcon(), "Back to the list of events (Ctrl+J)", v.toggleAnalyses)
	split := container.NewHSplit(container.NewBorder(container.NewBorder(nil, nil, back, nil, p.chooser), nil, nil, nil, p.table), p.answer)
	split.Offset = 0.45
	p.content = split
}

func (v *Viewer) toggleAnalyses() {
	v.setAnalysesOpen(!v.analyses.open)
	if v.updateOffers(); v.analyses.open {
		v.resumeAnalysing()
	}
}

func (v *Viewer) setAnalysesOpen(open bool) {
	if open != v.analyses.open {
		v.analyses.open = open
		v.rearrange()
		v.Focus()
		v.options.Rearranged()
	}
}

// updateOffers follows the results. A table whose plugin ran again is made again.
func (v *Viewer) updateOffers() {
	p, shown := &v.analyses, v.workspace.Shown()
	p.offers, p.chooser.Options = nil, nil
	for _, e := range shown {
		for _, r := range e.Working() {
			for i, table := range r.Tables {
				label := kit.Name(table.Title)
				if len(shown) > 1 {
					label += "  (" + kit.Name(e.Label) + ")"
				}
				for slices.Contains(p.chooser.Options, label) {
					label += " " // The toolkit tells its options apart by their text.
				}
				id := tableID{e, r.Plugin.Name, table.Title}
				p.offers, p.chooser.Options = append(p.offers, offer{label, id, r, i}), append(p.chooser.Options, label)
			}
		}
	}
	if p.answered != nil && p.answered.Hidden {
		p.answered = nil
		p.answer.Say(answerHint)
	} else if p.answered != nil {
		p.answer.SetClock(p.answered.Clock())
	}
	made := slices.IndexFunc(p.offers, func(o offer) bool { return o.result == p.shown.result && o.position == p.shown.position })
	switch same := slices.IndexFunc(p.offers, func(o offer) bool { return o.tableID == p.shown.tableID }); {
	case made >= 0:
		p.shown, p.chooser.Selected = p.offers[made], p.offers[made].label
		p.table.SetClock(p.shown.entry.Clock())
	case !p.open:
		v.showNoTable("") // Its rows would keep a result that has left the memory budget.
	case same < 0 && len(v.workspace.PendingJobs()) > 0:
		v.showNoTable("The tables follow once the trace has loaded and the plugins have run.")
	case len(p.offers) == 0:
		v.showNoTable("No plugin has a table for these events. For wake-up latency, record sched_switch and sched_wakeup. " +
			"To count or measure any event, right-click it.")
	default:
		v.showTable(p.offers[max(same, 0)], false)
	}
	p.chooser.Refresh()
}

func (v *Viewer) showNoTable(why string) {
	p := &v.analyses
	p.tabling.Cancel()
	p.shown, p.chooser.Selected = offer{tableID: p.shown.tableID}, ""
	p.table.Say(why)
}

// showTable opens the panel on a table. With openFirst it acts as if its top row were clicked.
func (v *Viewer) showTable(o offer, openFirst bool) {
	p := &v.analyses
	v.setAnalysesOpen(true)
	p.shown, p.chooser.Selected = o, o.label
	p.chooser.Refresh()
	p.table.Say("")
	v.startTask(p.tabling, "making the table", func(ctx context.Context, _ stream.Progress) func() {
		table, err := o.table().Build(ctx)
		return func() {
			if err != nil {
				p.table.Say(err.Error())
				return
			}
			if table.Title = ""; len(table.Rows) == 0 && table.Note == "" {
				table.Note = "The table is empty."
			}
			if p.table.Set(plugins.Answer{Tables: []plugins.Table{table}}, o.entry.Clock()); openFirst {
				p.table.Choose(0, 0)
			}
		}
	})
}

// copyReport reports whether a report has the keyboard.
func (v *Viewer) copyReport() bool {
	report, focused := v.options.Window.Canvas().Focused().(*reportview.Widget)
	if focused {
		fyne.CurrentApp().Clipboard().SetContent(report.Text())
	}
	return focused
}

// release drops the tables, whose rows refer to the trace.
func (p *analysesPanel) release() {
	p.offers, p.shown, p.answered = nil, offer{}, nil
	p.table.Say("")
	p.answer.Say("")
}
