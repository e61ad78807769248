package sched

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream/describe"
)

// Explanation says why a task was late. Its names are text from the trace.
type Explanation struct {
	Wait
	Comm string
	// Holders had the CPU that the task waited for, the longest first. Their times
	// add up to the wait.
	Holders []Holder
	// Wakers starts with who woke the task, and goes on with who woke that one.
	Wakers []Waker

	unit model.Unit
	// seesInterrupts is set if the stream or a sibling records any.
	seesInterrupts bool
}

// HolderKind says what held a CPU.
type HolderKind string

// The kinds of holder.
const (
	TaskHolder      HolderKind = "task"
	IdleHolder      HolderKind = "idle"
	InterruptHolder HolderKind = "irq"
	SoftirqHolder   HolderKind = "softirq"
	UnknownHolder   HolderKind = "unknown"
)

// Holder is a task or a handler that had a CPU during a wait.
type Holder struct {
	Kind HolderKind
	Name string
	// PID is [model.NoPID] for a handler.
	PID model.PID
	// Priority is a task's, as in [Wait].
	Priority int
	CPU      int
	Time     model.Time
	// Longest is the longest of its turns, from its start up to its end.
	Longest model.Span
}

// Waker is one link of a chain of wake-ups.
type Waker struct {
	plugins.Point
	// Comm is the name of the task that had the CPU.
	Comm string
	// Interrupt, if set, names the handler that did it in that task's time.
	Interrupt string
	// Woke is the task that it woke, WokeComm its name, and Latency how long it then waited.
	Woke     model.PID
	WokeComm string
	Latency  model.Time
}

// Explain is [Explainer.Explain] for one of a stream's waits.
func Explain(ctx context.Context, s plugins.Stream, w Wait) (Explanation, error) {
	return NewExplainer(s.Tables()).Explain(w), cmp.Or(ctx.Err(), s.Tables().Err())
}

func (h Holder) label() string {
	if h.Kind == TaskHolder {
		return describe.Task(h.Name, h.PID)
	}
	return h.Name
}

func (h Holder) kindText() string {
	if h.Kind == TaskHolder && h.Priority != tables.NoPriority {
		return "task, " + why.Priority(h.Priority)
	}
	return string(h.Kind)
}

func (w Waker) label() string { return cmp.Or(w.Interrupt, labelOf(w.Comm, w.PID)) }

func (e Explanation) label() string { return why.Label(e.Comm, e.PID, e.Priority) }

// summary puts the answer in a few sentences.
func (e Explanation) summary() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s waited %s for CPU %d after %s woke it.",
		e.label(), e.unit.FormatDuration(e.Latency()), e.CPU, e.Wakers[0].label())
	if len(e.Holders) == 0 {
		return text.String()
	}
	first := e.Holders[0]
	part := fmt.Sprintf("%s (%.0f %%)", e.unit.FormatDuration(first.Time), 100*float64(first.Time)/float64(e.Latency()))
	switch first.Kind {
	case IdleHolder:
		fmt.Fprintf(&text, " CPU %d was idle for %s of that: it was slow to leave a sleep state, or to hear of the task.", first.CPU, part)
	case UnknownHolder:
		fmt.Fprintf(&text, " The trace does not tell who had CPU %d for %s of that.", first.CPU, part)
	default:
		fmt.Fprintf(&text, " %s held CPU %d for %s of that.", first.label(), first.CPU, part)
	}
	if !e.seesInterrupts {
		text.WriteString(" Interrupts were not recorded, so their time counts as the tasks'.")
	}
	return text.String()
}

// Answer puts it in a few sentences, with a table of the holders and one of the wakers.
func (e Explanation) Answer() plugins.Answer {
	holders := plugins.Table{Title: "Who held the CPU", Columns: []string{"Holder", "Kind", "CPU", "Time", "Share"}}
	for _, h := range e.Holders {
		holders.Rows = append(holders.Rows, plugins.Row{
			Cells: []plugins.Cell{
				plugins.Text(h.label()), plugins.Text(h.kindText()), plugins.Count(int64(h.CPU)),
				plugins.Duration(h.Time), plugins.Share(int64(h.Time), int64(e.Latency())),
			},
			Place: &plugins.Place{Start: h.Longest.First, End: h.Longest.Last, CPU: h.CPU, PID: h.PID},
		})
	}
	wakers := plugins.Table{Title: "Who woke whom, the latest first", Columns: []string{"Waker", "CPU", "At", "Woke", "Which waited"}}
	for _, w := range e.Wakers {
		place := placeOf(w.Point)
		if w.Interrupt != "" {
			place.PID = model.NoPID
		}
		wakers.Rows = append(wakers.Rows, plugins.Row{Place: place, Cells: []plugins.Cell{
			plugins.Text(w.label()), plugins.Count(int64(w.CPU)), plugins.Time(w.Time),
			plugins.Text(describe.Task(w.WokeComm, w.Woke)), plugins.Duration(w.Latency),
		}})
	}
	if len(holders.Rows) == 0 {
		return plugins.Answer{Text: e.summary(), Tables: []plugins.Table{wakers}}
	}
	return plugins.Answer{Text: e.summary(), Tables: []plugins.Table{holders, wakers}}
}
