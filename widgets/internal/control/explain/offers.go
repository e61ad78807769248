package explain

import (
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/widgets/internal/menu"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/workspace"
)

// WhyActions offers the questions about a subject, if there is one, and about a task, if it is above zero.
func (x *Explainer) WhyActions(e *workspace.Entry, s Subject, pid model.PID) (actions []menu.Action) {
	if s.Span != nil && s.Span.PID > model.Idle || s.Span == nil && s.Event != nil && !s.Event.IsLoss() {
		actions = []menu.Action{{Label: "Why?", Run: func() { x.askWhy(s) }}, {Label: "Go to the waker", Run: func() { x.goToWaker(s) }}}
	}
	if pid <= model.Idle {
		return actions
	}
	name := workspace.TaskLabel(e.Source, pid)
	if span := x.w.MarkedIn(e); span != model.AllTime() && span.First < span.Last {
		actions = append(actions, menu.Action{Label: "Explain " + name + " between the markers", Run: func() {
			x.Explain(e, why.Question{PID: pid, From: span.First, To: span.Last}, "")
		}})
	}
	return append(actions, menu.Action{Label: "Explain the slowest slice of " + name, Run: func() { x.explainSlowest(e, name, []model.PID{pid}) }})
}

// SlowestAction offers to explain the slowest slice of a process's lane.
func (x *Explainer) SlowestAction(e *workspace.Entry, lane *painter.Lane) menu.Action {
	var threads []model.PID
	for _, made := range lane.Threads {
		pid, _ := made.Owner.Task()
		threads = append(threads, pid)
	}
	return menu.Action{Label: "Explain the slowest slice of " + lane.Label, Run: func() { x.explainSlowest(e, lane.Label, threads) }}
}

// pickTaskToExplain asks which task to explain between the markers.
func (x *Explainer) pickTaskToExplain() {
	if span, marked := x.w.Marked(); !marked || span.First == span.Last {
		x.tab.Status.Say("Mark a range first: drag along the ruler")
		return
	}
	x.tab.PickTask("Explain a task between the markers", func(task workspace.Task) {
		span := x.w.MarkedIn(task.Entry)
		x.Explain(task.Entry, why.Question{PID: task.PID, From: span.First, To: span.Last}, "")
	})
}

// pickSlowest asks for a process or a thread that has slices, and explains its slowest.
func (x *Explainer) pickSlowest() {
	var ofProcesses, ofThreads []menu.Action
	threads := map[workspace.Task][]model.PID{}
	for _, task := range x.w.Tasks() {
		set, name := task.Entry.Tables, workspace.TaskLabel(task.Entry.Source, task.PID)
		if set == nil || !slices.ContainsFunc(set.Machine, func(s *tables.Set) bool { return len(s.Tables[tables.Slices].Of(int64(task.PID))) > 0 }) {
			continue
		}
		ofThreads = append(ofThreads, menu.Action{Label: name, Run: func() { x.explainSlowest(task.Entry, name, []model.PID{task.PID}) }})
		process := workspace.Task{Entry: task.Entry, PID: task.Entry.ProcessOf(task.PID)}
		if threads[process] = append(threads[process], task.PID); len(threads[process]) == 2 {
			name := workspace.TaskLabel(task.Entry.Source, process.PID)
			ofProcesses = append(ofProcesses, menu.Action{Label: name, Detail: "all its threads", Run: func() { x.explainSlowest(process.Entry, name, threads[process]) }})
		}
	}
	x.tab.Pick("Explain the slowest slice of", append(ofProcesses, ofThreads...), "No task has a slice or a system call")
}
