package widgets

import (
	"context"
	"slices"

	"fyne.io/fyne/v2"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/panels/analyses"
	"github.com/tracefin/tracefin/widgets/internal/panels/diffpanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/events"
	"github.com/tracefin/tracefin/widgets/internal/panels/findingspanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/flamepanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/sqlpanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/tablespanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/whypanel"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// panelKinds lists the tabs from the left. A trace opens on the first.
var panelKinds = []panel.Kind{
	findingspanel.Kind,
	events.Kind,
	whypanel.Kind,
	flamepanel.Kind,
	analyses.Kind,
	tablespanel.Kind,
	sqlpanel.Kind,
	diffpanel.Kind,
}

func (v *Viewer) analyses() *analyses.Panel { return panelOf[*analyses.Panel](v, analyses.Name) }

func panelOf[P panel.Panel](v *Viewer, name string) P {
	found, _ := v.dock.Panel(name).(P)
	return found
}

func (v *Viewer) panelCommands(l *commandList) {
	for _, kind := range panelKinds {
		l.add(kind.Title+" Panel", kind.Key, func() {
			// The key of a panel that is up goes back to the events.
			if v.dock.InSight(kind.Name) {
				v.dock.Show(events.Name)
			} else {
				v.dock.Show(kind.Name)
			}
			v.Focus()
		}).Checked = v.dock.InSight(kind.Name)
	}
	l.add("Put a Panel Beside…", "", func() {
		actions := []action{{label: "None", run: func() { v.dock.ShowBeside("") }}}
		for _, kind := range panelKinds {
			actions = append(actions, action{label: kind.Title, run: func() { v.dock.ShowBeside(kind.Name) }})
		}
		v.pickAction("Put a panel beside this one", actions, "")
	})
	l.add("Maximise the Panel", "Ctrl+M", v.dock.ToggleMaximised).Checked = v.dock.Maximised()
}

// notify tells the panels what has changed in the workspace.
func (v *Viewer) notify() {
	if changes := v.observer.Changes(v.workspace); changes != 0 {
		v.details.Update(changes)
		v.dock.Notify(changes)
	}
}

// host is the viewer as a [panel.Host].
type host struct {
	viewer *Viewer
	// drawing holds a worker for each name that lanes are drawn under.
	drawing map[string]*worker.Worker
}

func (h host) Workspace() *workspace.Workspace   { return h.viewer.workspace }
func (h host) Window() fyne.Window               { return h.viewer.options.Window }
func (h host) Workers() *worker.Group            { return h.viewer.workers }
func (h host) OnceAnalysed(do func())            { h.viewer.onceAnalysed(do) }
func (h host) Back()                             { h.viewer.travel((*workspace.Workspace).Back) }
func (h host) AddFilter(expression string) error { return h.viewer.applyTyped(expression) }
func (h host) Show(name string)                  { h.viewer.dock.Show(name) }
func (h host) InSight(name string) bool          { return h.viewer.dock.InSight(name) }
func (h host) Say(sentence string)               { h.viewer.say(model.Printable(sentence)) }
func (h host) TypedRune(key rune)                { h.viewer.TypedRune(key) }
func (h host) TypedKey(event *fyne.KeyEvent)     { h.viewer.runKey(string(event.Name)) }

func (h host) AskForSymbols(missing []string) { h.viewer.options.AskForSymbols(missing) }

func (h host) Start(on *worker.Worker, doing string, work func(context.Context, stream.Progress) func()) {
	h.viewer.startTask(on, doing, work)
}

func (h host) GoTo(e *workspace.Entry, place plugins.Place) { h.viewer.goToPlace(e, place) }

func (h host) Explain(e *workspace.Entry, pid model.PID, from, to model.Time) {
	h.viewer.explain(e, why.Question{PID: pid, From: from, To: to}, "")
}

func (h host) ExplainFinding(e *workspace.Entry, q why.Question, sentence string) {
	h.viewer.explain(e, q, sentence)
}

func (h host) SetPins(pins []workspace.Pin) {
	if !h.viewer.options.Preview {
		h.viewer.workspace.Pins = pins
		h.viewer.repaintTimelines()
	}
}

func (h host) Draw(name string, e *workspace.Entry, attach func(plugins.Stream) error) {
	v := h.viewer
	isNamed := func(d workspace.Drawn) bool { return d.Name == name }
	if h.drawing[name] == nil {
		h.drawing[name] = v.workers.Worker()
	}
	if h.drawing[name].Cancel(); attach == nil && !slices.ContainsFunc(v.workspace.Drawn, isNamed) {
		return
	}
	var jobs []engine.Job
	if attach != nil {
		jobs = append(jobs, v.workspace.JobOf(e, &plugins.Plugin{Name: name, Trusted: true, Attach: attach}))
	}
	h.drawing[name].Start(func(ctx context.Context, show func(func())) {
		results, _ := engine.RunJobs(ctx, jobs, nil) // It fails only if cancelled.
		show(func() {
			if ctx.Err() != nil {
				return
			}
			drawn := slices.DeleteFunc(slices.Clone(v.workspace.Drawn), isNamed)
			for _, result := range results {
				if drawn = append(drawn, workspace.Drawn{Name: name, Entry: e, Lanes: result.Lanes}); result.Err() != nil {
					v.notice = model.Printable("Cannot draw the lane: " + result.Err().Error())
				}
			}
			v.edit(func(w *workspace.Workspace) { w.Drawn = drawn })
			// A frame must stay under the pointer, for the second click that zooms.
			if !v.dock.InSight(flamepanel.Name) {
				v.fitDivider()
			}
			v.revealVisited()
		})
	})
}
