// Package findingspanel is the panel that a trace opens on: what looks wrong in it, and a short overview.
package findingspanel

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/findings"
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
	Findings, Overview *reportview.Widget

	host    panel.Host
	content fyne.CanvasObject
	found   []findings.Finding
	// isOpened is set once the whole tables have been searched.
	isOpened bool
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
	p.Findings = panel.NewReport(host, func(row plugins.Row) { p.goTo(p.findingOf(row)) })
	p.Findings.Prose, p.Findings.Opened = true, func(row plugins.Row) { p.open(p.findingOf(row)) }
	split := container.NewHSplit(p.Findings, p.Overview)
	split.Offset, p.content = 0.6, split
	return p
}

// Content completes [panel.Panel].
func (p *Panel) Content() fyne.CanvasObject { return p.content }

// Stops completes [panel.Panel].
func (p *Panel) Stops() []fyne.Focusable { return []fyne.Focusable{p.Findings, p.Overview} }

// Release completes [panel.Panel].
func (p *Panel) Release() {
	p.owners, p.found = nil, nil
	p.Findings.Say("")
	p.Overview.Say("")
}

// source is what a worker needs of a stream.
type source struct {
	entry     *workspace.Entry
	label     string
	set       *tables.Set
	processes []workspace.Process
}

// Update searches the latest tables, and sums them up.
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
		p.Release()
		p.Findings.Say(note)
		p.host.SetPins(nil)
		return
	case note != "" && !changes.Has(panel.Streams) && (p.isSumming || time.Now().Before(p.rested)):
		return
	}
	if p.isSumming = true; note == "" && len(p.found) == 0 {
		p.Findings.Say("Looking for what stands out…")
	}
	sets := w.Sets()
	p.summing.Start(func(ctx context.Context, show func(func())) {
		began := time.Now()
		summary, owners := sumUp(ctx, sources)
		show(func() {
			if ctx.Err() == nil {
				p.owners, summary.Text = owners, strings.TrimSpace(note+" "+summary.Text)
				p.Overview.Renew(summary, sources[0].entry.Clock())
			}
		})
		found, err := findings.Find(ctx, sets, findings.Options{})
		rest := restPerRun * time.Since(began)
		show(func() {
			if ctx.Err() == nil {
				p.isSumming, p.rested = false, time.Now().Add(rest)
				p.showFindings(found, cmp.Or(err, sets[0].Err()), note, sets)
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
