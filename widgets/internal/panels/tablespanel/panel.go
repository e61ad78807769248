// Package tablespanel is the panel that lists, groups and plots any table or type of
// event, within the filters and the marked range.
package tablespanel

import (
	"context"
	"encoding/json"
	"image"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/widgets/internal/chartview"
	"github.com/tracefin/tracefin/widgets/internal/gridview"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/panels/scope"
	"github.com/tracefin/tracefin/widgets/internal/worker"
)

// Name is the panel's.
const Name = "tables"

// Kind describes the panel.
var Kind = panel.Kind{Name: Name, Title: "Tables", Hint: "List, group and plot any table or type of event", Key: "Ctrl+4", New: newPanel}

// Panel is groups or a chart, and beside them the rows that the user has picked there.
type Panel struct {
	Groups, Rows *gridview.Widget
	Chart        *chartview.Widget

	host panel.Host
	toolbar
	content        *fyne.Container
	split          *container.Split
	covers, picked *widget.Label

	question question
	// key is that of the chosen group, if any.
	key    []model.Value
	marked scope.Range

	// answer is nil until there is one.
	answer  *answer
	listing listing

	asking, paging *worker.Worker
}

func newPanel(host panel.Host) panel.Panel {
	p := &Panel{
		host: host, asking: host.Workers().Worker(), paging: host.Workers().Worker(),
		covers: scope.NewCaption(), picked: scope.NewCaption(),
	}
	p.Groups, p.Rows, p.Chart = gridview.New(host, p.chooseGroup), gridview.New(host, p.jump), chartview.New(host.Workers(), p.chooseBins)
	p.Rows.Sort, p.Rows.AtEnd = p.sortRows, p.listMore
	p.split = container.NewHSplit(container.NewStack(p.Groups, p.Chart), p.Rows)
	p.split.Offset, p.covers.Wrapping, p.covers.Truncation = 0.66, fyne.TextWrapWord, fyne.TextTruncateOff
	p.picked.Truncation = fyne.TextTruncateOff
	p.content = container.NewBorder(p.buildToolbar(), container.NewBorder(nil, nil, nil, p.picked, p.covers), nil, nil, p.split)
	return p
}

// Content completes [panel.Panel].
func (p *Panel) Content() fyne.CanvasObject { return p.content }

// Stops completes [panel.Panel].
func (p *Panel) Stops() (stops []fyne.Focusable) {
	if p.Groups.Visible() && p.split.Leading.Visible() {
		stops = append(stops, p.Groups)
	}
	if p.Rows.Visible() {
		stops = append(stops, p.Rows)
	}
	return append(stops, p.search)
}

// State completes [panel.Keeper].
func (p *Panel) State() json.RawMessage {
	if p.question.isZero() {
		return nil
	}
	saved, _ := json.Marshal(p.question) // It holds only texts.
	return saved
}

// Restore completes [panel.Keeper].
func (p *Panel) Restore(saved json.RawMessage) {
	p.question, p.key = question{}, nil
	_ = json.Unmarshal(saved, &p.question) // What it lacks is chosen anew.
}

// Release completes [panel.Panel].
func (p *Panel) Release() {
	p.answer = nil
	p.say("")
}

// Update asks again, but not as a capture grows, which would take the rows from under their reader.
func (p *Panel) Update(changes panel.Change) {
	w := p.host.Workspace()
	// One that has no rows yet has none to lose.
	isUnread := p.answer == nil || p.answer.rows == 0
	if p.marked.Follow(w) || changes.Has(panel.Streams|panel.Filters) || changes.Has(panel.Tables|panel.Plugins) && (!w.Live || isUnread) {
		p.ask()
	}
}

// Count brings up the number of events of a type for each value of a field.
func (p *Panel) Count(event *model.EventType, field string) {
	// A field of such a name has given way to the common column.
	if field == "ts" || field == "stream" {
		field = "fields." + field
	}
	p.question, p.key = question{Table: event.FullName(), View: groupsView, By: []string{field}}, nil
	p.host.Show(Name)
	p.ask()
}

// say puts a sentence in place of everything.
func (p *Panel) say(sentence string) {
	p.Groups.Say(sentence)
	p.Chart.Say("")
	p.covers.SetText("")
	p.list(nil, "")
	p.arrange(groupsView)
}

func (p *Panel) arrange(view view) {
	kit.SetVisible(p.Groups, view == groupsView)
	kit.SetVisible(p.Chart, view.isChart())
	kit.SetVisible(p.split.Leading, view != rowsView)
	// A chart keeps its size, so that a drag does not move it.
	kit.SetVisible(p.Rows, view != groupsView || p.listing.table != nil)
	p.content.Refresh()
}

func (p *Panel) ask() {
	w := p.host.Workspace()
	within, asked, key, marked := scope.Of(w), p.question, p.key, p.marked.Marked
	if p.showQuestion(); within == nil {
		p.asking.Cancel()
		p.say("The tables follow once the trace has been analysed.")
		return
	}
	// If the user cancels, no older answer may pass for this one.
	p.paging.Cancel()
	p.covers.SetText("Not up to date yet.")
	p.host.Start(p.asking, "making the table", func(ctx context.Context, progress stream.Progress) func() {
		a := answerOf(ctx, within, asked, key, marked, progress)
		return func() { p.show(a) }
	})
}

func (p *Panel) show(a *answer) {
	if p.answer = a; a.err != nil {
		p.showQuestion()
		p.say(a.err.Error())
		return
	}
	p.showQuestion()
	p.covers.SetText(a.covers)
	switch a.View {
	case rowsView:
		p.list(a.table, "")
	case groupsView:
		p.Groups.Set(a.groups, a.table.Format(), "No rows.")
		if p.list(nil, ""); p.Groups.Highlight(a.chosen) {
			p.chooseGroup(a.chosen)
		}
	default:
		p.Chart.Set(a.plot.Chart, a.plot.describe)
		p.list(nil, "")
		p.Rows.Say("Drag over the chart to list those rows.")
	}
	p.arrange(a.View)
}

func (p *Panel) chooseGroup(group int) {
	a := p.answer
	// The groups on the screen may be those of an earlier question.
	if q := p.current(); q.Table == a.Table && slices.Equal(q.By, a.By) {
		p.key = a.keyOf(group)
	}
	p.list(a.groups.Rows(group), " of "+kit.Shorten(a.keyText(a.keyOf(group)), 30))
	p.showQuestion()
	p.arrange(groupsView)
}

func (p *Panel) chooseBins(bins image.Rectangle) {
	p.list(p.answer.plot.rows(bins), " selected")
}

func (p *Panel) jump(row int) {
	if !slices.Contains(query.ColumnNames(p.listing.page.Columns()), "ts") {
		return
	}
	p.marked.Jump(p.host.Workspace(), func() { scope.GoTo(p.host, p.answer.catalog, p.listing.page.Places[row]) })
}
