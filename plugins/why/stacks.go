package why

import (
	"fmt"

	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/flame"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/describe"
)

// Stack is where a task on the path slept, or what it mostly ran.
type Stack struct {
	flame.Found
	Comm string
}

// MaxStacks bounds those of an [Answer].
const MaxStacks = 64

// stackTally does nothing if the trace has no stacks.
type stackTally struct {
	*Walker
	tally *flame.Tally
}

func newStackTally(w *Walker) stackTally { return stackTally{w, flame.NewTally(w.Set)} }

func (t stackTally) add(s *Segment, chain []Link) {
	if t.tally == nil {
		return
	}
	for i := range chain {
		t.tally.Slept(chain[i].PID, s.From, s.To)
	}
	if s.Kind == Running || s.Kind == Preempted {
		t.tally.Ran(s.Named, s.From, s.To)
	}
}

func (t stackTally) result() (stacks []Stack) {
	if t.tally == nil {
		return nil
	}
	all := t.tally.Result()
	for _, found := range all[:min(len(all), MaxStacks)] {
		stacks = append(stacks, Stack{found, t.comm(found.PID, found.To)})
	}
	return stacks
}

// stackTables returns one for each of the weightiest stacks, with a row for each frame.
func (a *Answer) stackTables() (shown []plugins.Table) {
	const maxTables, maxFrames, leastPercent = 4, 24, 2
	for i := range a.Stacks[:min(len(a.Stacks), maxTables)] {
		s := &a.Stacks[i]
		if i > 0 && s.Time < a.Time/100*leastPercent {
			break
		}
		table := plugins.Table{Title: s.title(a), Columns: []string{"Function", "Where"}}
		place := &plugins.Place{Start: s.From, End: s.To, CPU: tables.NoCPU, PID: s.PID}
		for _, frame := range s.Frames[:min(len(s.Frames), maxFrames)] {
			table.Rows = append(table.Rows, plugins.Row{Place: place, Cells: []plugins.Cell{plugins.Text(frame.Name), plugins.Text(frame.Where())}})
		}
		if more := len(s.Frames) - maxFrames; more > 0 {
			table.Rows = append(table.Rows, plugins.Row{Cells: []plugins.Cell{plugins.Text(describe.Count(int64(more), "more frame")), plugins.Text("")}})
		}
		shown = append(shown, table)
	}
	return shown
}

func (s *Stack) title(a *Answer) string {
	who, length := describe.Task(s.Comm, s.PID), a.Unit().FormatDuration(s.Time)
	switch s.State {
	case tables.Running:
		return fmt.Sprintf("%s ran for %s, with %d of %s at", who, length, s.Samples, describe.Count(s.Of, "sample"))
	case tables.Blocked:
		return fmt.Sprintf("%s was blocked (state D) for %s at", who, length)
	default:
		return fmt.Sprintf("%s slept for %s at", who, length)
	}
}
