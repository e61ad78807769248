// Package explain turns what the user points at into a question for the Why panel.
package explain

import (
	"context"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/control/analysing"
	"github.com/tracefin/tracefin/widgets/internal/control/arrangement"
	"github.com/tracefin/tracefin/widgets/internal/control/navigate"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panels/whypanel"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/internal/worker"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// Explainer asks the questions.
type Explainer struct {
	tab       *tab.Tab
	w         *workspace.Workspace
	layout    *arrangement.Layout
	navigator *navigate.Navigator
	analyser  *analysing.Analyser

	looking *worker.Worker
}

// New returns a tab's.
func New(t *tab.Tab, l *arrangement.Layout, n *navigate.Navigator, a *analysing.Analyser) *Explainer {
	return &Explainer{tab: t, w: t.Workspace, layout: l, navigator: n, analyser: a, looking: t.Workers.Worker()}
}

// Commands adds the questions.
func (x *Explainer) Commands(l *menu.Commands) {
	l.Add("Why?", "Y", x.ExplainSelected)
	l.Add("Go to the Waker", "J", x.GoToSelectedWaker)
	l.Add("Explain a Task between the Markers…", "", x.pickTaskToExplain)
	l.Add("Explain the Slowest Slice of…", "Shift+L", func() { x.analyser.OnceAnalysed(x.pickSlowest) })
}

// ExplainSelected brings up the path of the selected span or event.
func (x *Explainer) ExplainSelected() { x.askWhy(x.selectedSubject()) }

// GoToSelectedWaker selects the event that woke its task.
func (x *Explainer) GoToSelectedWaker() { x.goToWaker(x.selectedSubject()) }

// Subject is what the user asks about: a span, or else an event.
type Subject struct {
	Entry *workspace.Entry
	Span  *painter.Picked
	Event *stream.Row
}

// selectedSubject returns the span that was clicked last, or else the selected event.
func (x *Explainer) selectedSubject() Subject {
	switch w := x.w; {
	case w.Clicked != nil:
		return Subject{Entry: w.EntryOf(w.Clicked.Stream), Span: w.Clicked}
	case w.Selected != nil:
		return Subject{Entry: w.EntryOf(w.Selected.Stream), Event: w.Selected}
	default:
		return Subject{}
	}
}

// withTables runs some work on a stream's tables, once they are filled.
func (x *Explainer) withTables(e *workspace.Entry, work func(context.Context, *tables.Set) (done func())) {
	x.analyser.OnceAnalysed(func() {
		set := e.Tables
		if set == nil {
			x.tab.Status.Say(x.w.TablesNote())
			return
		}
		x.tab.Status.Start(x.looking, "looking", func(ctx context.Context, _ stream.Progress) func() { return work(ctx, set) })
	})
}

// withQuestion finds the question that a subject stands for, and passes it on off the UI thread.
func (x *Explainer) withQuestion(s Subject, use func(*tables.Set, why.Question) (done func())) {
	if s.Entry == nil {
		x.tab.Status.Say("Click a state, a slice, a system call or an event first")
		return
	}
	x.withTables(s.Entry, func(_ context.Context, set *tables.Set) func() {
		var q why.Question
		if s.Span != nil {
			q = whypanel.AboutSpan(set, s.Span.PID, s.Span.Start, s.Span.End)
		} else {
			q, _ = whypanel.AboutEvent(set, new(s.Event.Recorded()))
		}
		if q.PID <= model.Idle || q.From >= q.To {
			return func() {
				x.tab.Status.Say("That is no stretch of a task's time. Ask on a task's bar, state, slice or system call")
			}
		}
		return use(set, q)
	})
}

func (x *Explainer) askWhy(s Subject) {
	x.withQuestion(s, func(_ *tables.Set, q why.Question) func() { return func() { x.Explain(s.Entry, q, "") } })
}

// Explain frames a question and brings up its path. finding is the sentence of the one that led to it, or "".
func (x *Explainer) Explain(e *workspace.Entry, q why.Question, finding string) {
	if x.navigator.GoTo(e, plugins.Place{Start: q.From, End: q.To, CPU: tables.NoCPU, PID: q.PID}); q.PID > model.Idle && q.From < q.To {
		tab.PanelOf[*whypanel.Panel](x.tab, whypanel.Name).Ask(e, q, finding)
		x.tab.Dock.Show(whypanel.Name)
		x.layout.PanelsMoved()
	}
}

func (x *Explainer) goToWaker(s Subject) {
	x.withQuestion(s, func(set *tables.Set, q why.Question) func() {
		waker, in := whypanel.WakerOf(set, q)
		woken := model.Printable(describe.Task(set.Comm(q.PID, q.To), q.PID))
		if !waker.Known() {
			return func() { x.tab.Status.Say("The trace does not tell what woke " + woken + " there") }
		}
		place := plugins.Place{Start: waker.Time, End: waker.Time, CPU: waker.CPU, PID: waker.PID}
		if waker.Context > tables.InTask {
			place.PID = model.NoPID // An interrupt only landed on that task.
		}
		return func() { x.navigator.GoTo(x.w.EntryOf(in.Stream), place) }
	})
}

func (x *Explainer) explainSlowest(e *workspace.Entry, name string, threads []model.PID) {
	x.withTables(e, func(ctx context.Context, set *tables.Set) func() {
		q, in := whypanel.SlowestSlice(ctx, set, threads)
		if in == nil {
			return func() { x.tab.Status.Say(name + " has no slice or system call") }
		}
		return func() { x.Explain(x.w.EntryOf(in.Stream), q, "") }
	})
}
