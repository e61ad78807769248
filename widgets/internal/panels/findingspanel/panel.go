// Package findingspanel is the panel that a trace opens on: what looks wrong in it, and a short overview.
package findingspanel

import (
	"context"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/reportview"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// Name is the panel's.
const Name = "findings"

// Kind describes the panel. It is eager, since the timeline shows its pins.
var Kind = panel.Kind{Name: Name, Title: "Findings", Hint: "What looks wrong, and an overview", Key: "Ctrl+1", Eager: true, New: newPanel}

// Tables that still grow are summed up again after a rest this many times as long as that took.
const restPerRun = 5

// Panel is the findings beside the overview.
type Panel struct {
	Overview *reportview.Widget

	host    panel.Host
	content fyne.CanvasObject
	// owners holds the stream of each of the overview's links.
	owners map[*plugins.Place]*workspace.Entry

	summing   *worker.Worker
	isSumming bool
	rested    time.Time
}

func newPanel(host panel.Host) panel.Panel {
	p := &Panel{host: host, summing: host.Workers().Worker()}
	p.Overview = panel.NewReport(host, func(row plugins.Row) {
		if row.Place != nil {
			host.GoTo(p.owners[row.Place], *row.Place)
		}
	})
	p.content = p.Overview
	return p
}

// Content completes [panel.Panel].
func (p *Panel) Content() fyne.CanvasObject { return p.content }

// Stops completes [panel.Panel].
func (p *Panel) Stops() []fyne.Focusable { return []fyne.Focusable{p.Overview} }

// Release completes [panel.Panel].
func (p *Panel) Release() {
	p.owners = nil
	p.Overview.Say("")
}

// source is what a worker needs of a stream.
type source struct {
	entry     *workspace.Entry
	label     string
	set       *tables.Set
	processes []workspace.Process
}

// Update sums up the latest tables.
func (p *Panel) Update(changes panel.Change) {
	w := p.host.Workspace()
	note := w.TablesNote()
	var sources []source
	for _, e := range w.Analysed() {
		sources = append(sources, source{e, e.Label, e.Tables, e.Busiest()})
	}
	switch {
	case !changes.Has(panel.Tables | panel.Streams):
		return
	case len(sources) == 0 || w.TablesErr() != nil:
		p.summing.Cancel()
		p.isSumming = false
		p.Overview.Say(note)
		return
	case note != "" && !changes.Has(panel.Streams) && (p.isSumming || time.Now().Before(p.rested)):
		return
	}
	p.isSumming = true
	p.summing.Start(func(ctx context.Context, show func(func())) {
		began := time.Now()
		summary, owners := sumUp(ctx, sources)
		rest := restPerRun * time.Since(began)
		show(func() {
			if ctx.Err() == nil {
				p.isSumming, p.rested, p.owners = false, time.Now().Add(rest), owners
				summary.Text = strings.TrimSpace(note + " " + summary.Text)
				p.Overview.Renew(summary, sources[0].entry.Clock())
			}
		})
	})
}

func sumUp(ctx context.Context, sources []source) (summary plugins.Answer, owners map[*plugins.Place]*workspace.Entry) {
	owners = map[*plugins.Place]*workspace.Entry{}
	for _, s := range sources {
		made, err := overview(ctx, s.set, s.processes)
		if err != nil {
			return plugins.Answer{Text: "There is no overview: " + err.Error()}, nil
		}
		made = slices.DeleteFunc(made, func(t plugins.Table) bool { return len(t.Rows) == 0 })
		if len(made) > 0 && len(sources) > 1 {
			made[0].Title = s.label
		}
		for _, one := range made {
			for _, row := range one.Rows {
				owners[row.Place] = s.entry
			}
		}
		summary.Tables = append(summary.Tables, made...)
	}
	if len(summary.Tables) == 0 {
		summary.Text = "The trace does not tell who ran. For that, record sched_switch."
	}
	return summary, owners
}
