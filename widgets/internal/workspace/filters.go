package workspace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/state"
)

// AddFilter adds a filter unless it is there already. Its error is a
// [*model.FilterError].
func (w *Workspace) AddFilter(filter state.Filter) error {
	if strings.TrimSpace(filter.Expression) == "" {
		return nil
	}
	// Filters are joined in parentheses, so each must parse that way too.
	for _, text := range []string{filter.Expression, parenthesised(filter.Expression)} {
		if _, err := model.ParseFilter(text); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(w.Filters, func(known state.Filter) bool { return sameFilter(known, filter) }) {
		w.Filters = append(slices.Clip(w.Filters), filter)
	}
	return nil
}

func sameFilter(a, b state.Filter) bool {
	return a.Expression == b.Expression && a.Target == b.Target &&
		(a.Stream == b.Stream || a.Stream != nil && b.Stream != nil && *a.Stream == *b.Stream)
}

func parenthesised(expression string) string { return "(" + expression + ")" }

// FilterOf returns the user's filters on a stream's list as one expression, or "".
func (w *Workspace) FilterOf(entry *Entry) string {
	return strings.Join(w.conditions(entry, state.List), " && ")
}

// FiltersOf returns them one by one.
func (w *Workspace) FiltersOf(entry *Entry) []string { return w.expressions(entry, state.List) }

func (w *Workspace) expressions(entry *Entry, target state.Target) (all []string) {
	for _, filter := range w.Filters {
		if (filter.Target == state.Both || filter.Target == target) && (filter.Stream == nil || *filter.Stream == entry.StreamID) {
			all = append(all, filter.Expression)
		}
	}
	return all
}

func (w *Workspace) conditions(entry *Entry, target state.Target) (parts []string) {
	for _, expression := range w.expressions(entry, target) {
		parts = append(parts, parenthesised(expression))
	}
	return parts
}

// expressionFor joins the filters that apply to one side of a stream.
func (w *Workspace) expressionFor(entry *Entry, target state.Target) string {
	parts := w.conditions(entry, target)
	if target == state.List {
		parts = append(parts, entry.foldFilters()...)
	}
	return strings.Join(parts, " && ")
}

// Term is one value of a built-in name, for [Choice].
type Term struct {
	// Literal is in the filter language, and Label for people.
	Literal, Label string
}

// The built-in names that can be picked from a list.
const (
	EventName = "event"
	TaskName  = "common_pid"
	CPUName   = "cpu"
)

// EventTerm returns the term of an event type.
func EventTerm(t *model.EventType) Term {
	return Term{model.QuoteFilterText(t.FullName()), model.Printable(t.Name)}
}

// TaskTerm returns the term of one of a stream's tasks.
func TaskTerm(e *Entry, pid model.PID) Term { return Term{fmt.Sprint(pid), TaskLabel(e.Source, pid)} }

// CPUTerm returns the term of a CPU.
func CPUTerm(cpu int) Term { return Term{fmt.Sprint(cpu), describe.CPU(cpu)} }

// Choice returns the filter that shows only, or hides, the events for which a
// name has one of some values.
func Choice(name string, terms []Term, only bool) state.Filter {
	operator, joint, label := " != ", " && ", "hide "
	if only {
		operator, joint, label = " == ", " || ", "only "
	}
	var tests, labels []string
	for _, term := range terms {
		tests, labels = append(tests, name+operator+term.Literal), append(labels, term.Label)
	}
	if len(labels) > 3 {
		labels = []string{fmt.Sprintf("%s and %d more", labels[0], len(labels)-1)}
	}
	return state.Filter{Expression: strings.Join(tests, joint), Label: label + strings.Join(labels, ", ")}
}

// FilterLabel returns a printable line for a filter, with where it applies.
func (w *Workspace) FilterLabel(filter state.Filter) string {
	const longest = 48
	text := []rune(filter.Label)
	if len(text) == 0 {
		text = []rune(filter.Expression)
	}
	if len(text) > longest {
		text = append(text[:longest], '…')
	}
	var scope []string
	if filter.Stream != nil {
		scope = append(scope, w.Named(*filter.Stream).Label)
	}
	if filter.Target != state.Both {
		scope = append(scope, string(filter.Target))
	}
	if len(scope) == 0 {
		return model.Printable(string(text))
	}
	return fmt.Sprintf("%s  (%s)", model.Printable(string(text)), strings.Join(scope, ", "))
}
