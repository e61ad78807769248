package widgets

import (
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panels/whypanel"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// subject is what the user asks about: a span, or else an event.
type subject struct {
	entry *workspace.Entry
	span  *painter.Picked
	event *stream.Row
}

// selectedSubject returns the span that was clicked last, or else the selected event.
func (v *Viewer) selectedSubject() subject {
	switch w := v.workspace; {
	case w.Clicked != nil:
		return subject{entry: w.EntryOf(w.Clicked.Stream), span: w.Clicked}
	case w.Selected != nil:
		return subject{entry: w.EntryOf(w.Selected.Stream), event: w.Selected}
	default:
		return subject{}
	}
}

// withTables runs some work on a stream's tables, once they are filled.
func (v *Viewer) withTables(e *workspace.Entry, work func(context.Context, *tables.Set) (done func())) {
	v.onceAnalysed(func() {
		set := e.Tables
		if set == nil {
			v.say(v.workspace.TablesNote())
			return
		}
		v.startTask(v.tasking, "looking", func(ctx context.Context, _ stream.Progress) func() { return work(ctx, set) })
	})
}

// withQuestion finds the question that a subject stands for, and passes it on off the UI thread.
func (v *Viewer) withQuestion(s subject, use func(*tables.Set, why.Question) (done func())) {
	if s.entry == nil {
		v.say("Click a state, a slice, a system call or an event first")
		return
	}
	v.withTables(s.entry, func(_ context.Context, set *tables.Set) func() {
		var q why.Question
		if s.span != nil {
			q = whypanel.AboutSpan(set, s.span.PID, s.span.Start, s.span.End)
		} else {
			q, _ = whypanel.AboutEvent(set, new(s.event.Recorded()))
		}
		if q.PID <= model.Idle || q.From >= q.To {
			return func() { v.say("That is no stretch of a task's time. Ask on a task's bar, state, slice or system call") }
		}
		return use(set, q)
	})
}

func (v *Viewer) askWhy(s subject) {
	v.withQuestion(s, func(_ *tables.Set, q why.Question) func() { return func() { v.explain(s.entry, q, "") } })
}

// explain frames a question and brings up its path.
func (v *Viewer) explain(e *workspace.Entry, q why.Question, finding string) {
	if v.goToPlace(e, plugins.Place{Start: q.From, End: q.To, CPU: tables.NoCPU, PID: q.PID}); q.PID > model.Idle && q.From < q.To {
		panelOf[*whypanel.Panel](v, whypanel.Name).Ask(e, q, finding)
		v.dock.Show(whypanel.Name)
		v.panelsMoved()
	}
}

func (v *Viewer) goToWaker(s subject) {
	v.withQuestion(s, func(set *tables.Set, q why.Question) func() {
		waker, in := whypanel.WakerOf(set, q)
		woken := model.Printable(describe.Task(set.Comm(q.PID, q.To), q.PID))
		if !waker.Known() {
			return func() { v.say("The trace does not tell what woke " + woken + " there") }
		}
		place := plugins.Place{Start: waker.Time, End: waker.Time, CPU: waker.CPU, PID: waker.PID}
		if waker.Context > tables.InTask {
			place.PID = model.NoPID // An interrupt only landed on that task.
		}
		return func() { v.goToPlace(v.workspace.EntryOf(in.Stream), place) }
	})
}

func (v *Viewer) explainSlowest(e *workspace.Entry, name string, threads []model.PID) {
	v.withTables(e, func(ctx context.Context, set *tables.Set) func() {
		q, in := whypanel.SlowestSlice(ctx, set, threads)
		if in == nil {
			return func() { v.say(name + " has no slice or system call") }
		}
		return func() { v.explain(v.workspace.EntryOf(in.Stream), q, "") }
	})
}

// whyActions offers the questions about a subject, if there is one, and about a task, if it is above zero.
func (v *Viewer) whyActions(e *workspace.Entry, s subject, pid model.PID) (actions []action) {
	if s.span != nil && s.span.PID > model.Idle || s.span == nil && s.event != nil && !s.event.IsLoss() {
		actions = []action{{label: "Why?", run: func() { v.askWhy(s) }}, {label: "Go to the waker", run: func() { v.goToWaker(s) }}}
	}
	if pid <= model.Idle {
		return actions
	}
	name := workspace.TaskLabel(e.Source, pid)
	if span := v.workspace.MarkedIn(e); span != model.AllTime() && span.First < span.Last {
		actions = append(actions, action{label: "Explain " + name + " between the markers", run: func() {
			v.explain(e, why.Question{PID: pid, From: span.First, To: span.Last}, "")
		}})
	}
	return append(actions, action{label: "Explain the slowest slice of " + name, run: func() { v.explainSlowest(e, name, []model.PID{pid}) }})
}

// pickTaskToExplain asks which task to explain between the markers.
func (v *Viewer) pickTaskToExplain() {
	if span, marked := v.workspace.Marked(); !marked || span.First == span.Last {
		v.say("Mark a range first: drag along the ruler")
		return
	}
	v.pickTask("Explain a task between the markers", func(task knownTask) {
		span := v.workspace.MarkedIn(task.entry)
		v.explain(task.entry, why.Question{PID: task.pid, From: span.First, To: span.Last}, "")
	})
}

// pickSlowest asks for a process or a thread that has slices, and explains its slowest.
func (v *Viewer) pickSlowest() {
	var ofProcesses, ofThreads []action
	threads := map[knownTask][]model.PID{}
	for _, task := range v.knownTasks() {
		set, name := task.entry.Tables, workspace.TaskLabel(task.entry.Source, task.pid)
		if set == nil || !slices.ContainsFunc(set.Machine, func(s *tables.Set) bool { return len(s.Tables[tables.Slices].Of(int64(task.pid))) > 0 }) {
			continue
		}
		ofThreads = append(ofThreads, action{label: name, run: func() { v.explainSlowest(task.entry, name, []model.PID{task.pid}) }})
		process := knownTask{task.entry, task.entry.ProcessOf(task.pid)}
		if threads[process] = append(threads[process], task.pid); len(threads[process]) == 2 {
			name := workspace.TaskLabel(task.entry.Source, process.pid)
			ofProcesses = append(ofProcesses, action{label: name, detail: "all its threads", run: func() { v.explainSlowest(process.entry, name, threads[process]) }})
		}
	}
	v.pickAction("Explain the slowest slice of", append(ofProcesses, ofThreads...), "No task has a slice or a system call")
}
