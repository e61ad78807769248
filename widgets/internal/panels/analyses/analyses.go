// Package analyses is the panel of the plugins' tables, and of what their rows and commands answer.
package analyses

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/panels/scope"
	"github.com/tracefin/tracefin/widgets/internal/reportview"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
	"github.com/tracefin/tracefin/widgets/prompt"
	"github.com/tracefin/tracefin/widgets/state"
)

// Name is the panel's.
const Name = "analyses"

// Kind describes the panel.
var Kind = panel.Kind{Name: Name, Title: "Analyses", Hint: "The plugins' tables: latency, interrupts, calls and more", Key: "Ctrl+J", New: newPanel}

// Panel is a list of tables, the chosen table, and beside it an answer if there is one.
type Panel struct {
	Chooser, Table, Answer *reportview.Widget

	host    panel.Host
	content fyne.CanvasObject
	split   *container.Split
	covers  *widget.Label
	// whole lets the user set the filters and the markers aside.
	whole  *widget.Check
	marked scope.Range
	// asked is the scope of the report in Table.
	asked *scope.Report

	reports []report
	// shown is the report in Table, and answered the stream that Answer is about.
	shown    report
	answered *workspace.Entry

	tabling, answering *worker.Worker
}

// report is a table of one plugin on one stream.
type report struct {
	label string
	id
	entry  *workspace.Entry
	result *engine.Result
	// position is among the result's tables.
	position int
}

// id stays the same when a plugin runs again, and when a stream's label changes.
type id struct {
	Stream state.StreamID `json:"stream"`
	Plugin string         `json:"plugin"`
	Title  string         `json:"title"`
}

func newPanel(host panel.Host) panel.Panel {
	const chooserWidth = 215
	p := &Panel{host: host, asked: scope.Whole(), tabling: host.Workers().Worker(), answering: host.Workers().Worker()}
	p.Chooser = panel.NewReport(host, func(row plugins.Row) {
		if i := slices.IndexFunc(p.reports, func(r report) bool { return r.label == row.Cells[0].Text }); i >= 0 {
			p.show(p.reports[i], false)
		}
	})
	p.Table = panel.NewReport(host, func(row plugins.Row) { p.open(p.shown.entry, row, p.asked) })
	p.Answer = panel.NewReport(host, func(row plugins.Row) { p.open(p.answered, row, scope.Whole()) })
	p.Answer.Hide()
	p.split = container.NewHSplit(p.Table, p.Answer)
	p.covers = scope.NewCaption()
	p.covers.Wrapping, p.covers.Truncation = fyne.TextWrapWord, fyne.TextTruncateOff
	p.whole = widget.NewCheck("Whole trace", func(bool) {
		p.remake()
		host.Window().Canvas().Focus(p.Table)
	})
	p.whole.Hide()
	tables := container.NewBorder(nil, container.NewBorder(nil, nil, nil, p.whole, p.covers), nil, nil, p.split)
	p.content = container.NewBorder(nil, nil, container.NewStack(kit.Strut(chooserWidth), p.Chooser), nil, tables)
	return p
}

// Content completes [panel.Panel].
func (p *Panel) Content() fyne.CanvasObject { return p.content }

// Stops completes [panel.Panel].
func (p *Panel) Stops() []fyne.Focusable {
	if p.answered == nil {
		return []fyne.Focusable{p.Table, p.Chooser}
	}
	return []fyne.Focusable{p.Table, p.Answer, p.Chooser}
}

// State completes [panel.Keeper].
func (p *Panel) State() json.RawMessage {
	if p.shown.id == (id{}) {
		return nil
	}
	saved, _ := json.Marshal(p.shown.id) // It holds only texts and numbers.
	return saved
}

// Restore completes [panel.Keeper].
func (p *Panel) Restore(saved json.RawMessage) {
	p.shown = report{}
	_ = json.Unmarshal(saved, &p.shown.id) // Without one, the first table shows.
}

// Release completes [panel.Panel].
func (p *Panel) Release() {
	p.reports, p.shown, p.asked = nil, report{}, scope.Whole()
	p.Table.Say("")
	p.setAnswer(nil, plugins.Answer{})
}

func (p *Panel) list() {
	shown := p.host.Workspace().Shown()
	p.reports = nil
	for _, e := range shown {
		for _, result := range e.Working() {
			for i, made := range result.Tables {
				label := kit.Name(made.Title)
				if len(shown) > 1 {
					label += "  (" + kit.Name(e.Label) + ")"
				}
				for slices.ContainsFunc(p.reports, func(r report) bool { return r.label == label }) {
					label += " " // The chooser tells its rows apart by their text.
				}
				p.reports = append(p.reports, report{label, id{e.StreamID, result.Plugin.Name, made.Title}, e, result, i})
			}
		}
	}
}

func (p *Panel) showList() {
	list := plugins.Table{Columns: []string{"Table"}}
	for _, r := range p.reports {
		list.Rows = append(list.Rows, plugins.Row{Cells: []plugins.Cell{plugins.Text(r.label)}})
	}
	p.Chooser.Renew(plugins.Answer{Tables: []plugins.Table{list}}, engine.Clock{})
	p.Chooser.Highlight(0, slices.IndexFunc(p.reports, func(r report) bool { return r.id == p.shown.id }))
}

// Update follows the results, the filters and the markers. A table whose plugin ran again is made again, but not
// during a capture, when that would take it from under its reader.
func (p *Panel) Update(changes panel.Change) {
	w := p.host.Workspace()
	// A shift moves the stream under the markers.
	rescoped := p.marked.Follow(w) || changes.Has(panel.Filters) || changes.Has(panel.Streams) && p.marked.Marked != nil
	if !rescoped && !changes.Has(panel.Streams|panel.Plugins|panel.Tables) {
		return
	}
	if p.list(); p.answered != nil && p.answered.Hidden {
		p.setAnswer(nil, plugins.Answer{})
	} else if p.answered != nil {
		p.Answer.SetClock(p.answered.Clock())
	}
	made := slices.IndexFunc(p.reports, func(r report) bool { return r.result == p.shown.result && r.position == p.shown.position })
	switch same := slices.IndexFunc(p.reports, func(r report) bool { return r.id == p.shown.id }); {
	case same >= 0 && rescoped:
		p.show(p.reports[same], false)
	case made >= 0:
		p.shown = p.reports[made]
		p.Table.SetClock(p.shown.entry.Clock())
	case same >= 0 && w.Live && p.shown.result != nil:
	case same < 0 && len(w.PendingJobs()) > 0:
		p.showNone("The tables follow once the trace has loaded and the plugins have run.")
	case len(p.reports) == 0:
		p.showNone(cmp.Or(w.TablesFault(), "No plugin has a table for these events. For wake-up latency, record sched_switch and sched_wakeup. "+
			"To count or measure any event, right-click it."))
	default:
		p.show(p.reports[max(same, 0)], false)
	}
	p.showList()
}

func (p *Panel) showNone(why string) {
	p.tabling.Cancel()
	p.shown = report{id: p.shown.id}
	p.Table.Say(why)
	p.covers.SetText("")
	kit.SetVisible(p.whole, false)
}

func (p *Panel) remake() {
	if i := slices.IndexFunc(p.reports, func(r report) bool { return r.id == p.shown.id }); i >= 0 {
		p.show(p.reports[i], false)
	}
}

// show brings up a table. With openFirst it acts as if its top row were clicked.
func (p *Panel) show(r report, openFirst bool) {
	p.host.Show(Name)
	p.shown = r
	p.showList()
	p.Table.Say("")
	live, asked := p.host.Workspace().Live, p.request(r)
	p.covers.Text, p.whole.Hidden = "", p.marked.Marked == nil && p.host.Workspace().FilterOf(r.entry) == ""
	p.content.Refresh()
	p.host.Start(p.tabling, "making the table", func(ctx context.Context, progress stream.Progress) func() {
		made, err := asked.build(ctx, progress)
		return func() {
			if err != nil {
				p.Table.Say(err.Error())
				return
			}
			p.asked, p.covers.Text = asked.scope, kit.Line(asked.scope.Covers())
			p.content.Refresh()
			if made.Title = ""; len(made.Rows) == 0 && made.Note == "" {
				made.Note = "The table is empty."
			}
			if live {
				made.Note = "As far as it had been captured. Click its name for the latest. " + made.Note
			}
			if p.Table.Set(plugins.Answer{Tables: []plugins.Table{made}}, r.entry.Clock()); openFirst {
				p.Table.Choose(0, 0)
			}
		}
	})
}

// ShowTableOf brings up a result's first table, if it has one.
func (p *Panel) ShowTableOf(result *engine.Result) {
	p.list()
	if i := slices.IndexFunc(p.reports, func(r report) bool { return r.result == result }); i >= 0 {
		p.show(p.reports[i], false)
	}
}

// Pick asks which table to show.
func (p *Panel) Pick() {
	p.list()
	reports, items := p.reports, []prompt.Item{}
	for _, r := range reports {
		items = append(items, prompt.Item{Label: r.label, Detail: model.Printable(r.Plugin)})
	}
	if len(items) == 0 {
		p.host.Say("No plugin has a table for these events. To count or measure one, select it and press P")
		return
	}
	prompt.Pick(p.host.Window(), prompt.Picker{Title: "Show a table", Items: items, Chosen: func(i int) { p.show(reports[i], false) }})
}
