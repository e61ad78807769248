package painter

import (
	"image/color"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/state"
)

// NameColor returns the colour of a slice's name, the same in every run.
func NameColor(name string) color.RGBA { return labelColor(&plugins.Style{}, name) }

// NameColors gives a few tasks' names a colour each. By a hash alone, the two that matter most may have one.
type NameColors map[string]color.RGBA

// Add reports false once the colours have run out.
func (n NameColors) Add(name string) bool {
	if _, known := n[name]; !known && len(n) < len(taskColors) {
		n[name] = rgb(taskColors[len(n)])
	}
	return len(n) < len(taskColors)
}

// Of returns the colour of any name.
func (n NameColors) Of(name string) color.RGBA {
	if shade, known := n[name]; known {
		return shade
	}
	return NameColor(name)
}

func (g *Group) taskColor(task model.PID, t model.Time) color.RGBA {
	if g.ByName == nil {
		return TaskColor(task)
	}
	return g.ByName.Of(g.Stream.Tasks.Name(task, t.Add(-g.Offset)))
}

func (j *laneJob) taskColor(task model.PID, column int) color.RGBA {
	// The bars of a task's lane stand for CPUs.
	if j.band.Group.ByName == nil || j.band.Lane.Kind == state.TaskLane {
		return TaskColor(task)
	}
	return j.band.Group.taskColor(task, j.frame.Grid.Column(column).First)
}

func (t Table) rowColor(row *stream.Row) color.RGBA {
	if colors := t.groupOf(row.Stream).ByName; colors != nil {
		return colors.Of(row.Comm)
	}
	return TaskColor(row.PID)
}
