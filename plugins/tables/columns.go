package tables

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// Context is where an event was recorded: the innermost of a task, a softirq and an interrupt.
type Context = record.Context

// The contexts.
const (
	UnknownContext = record.UnknownContext
	InTask         = record.InTask
	InSoftIRQ      = record.InSoftIRQ
	InIRQ          = record.InIRQ
)

var contextNames = []string{"unknown", "task", "softirq", "irq"}

// NoCPU stands for a CPU that is not known, and NoPriority for a priority.
const (
	NoCPU      = -1
	NoPriority = 1 << 15
)

// pidCell is the stored cell that holds the task, in every table whose rows have one.
const pidCell = 2

var (
	tsColumn  = table.Column{Name: "ts", Type: table.Time, About: "when it starts"}
	durColumn = table.Column{Name: "dur", Type: table.Duration, About: "how long it lasts"}
	pidColumn = table.Column{Name: "pid", About: "the thread"}
)

func number(name, about string) table.Column { return table.Column{Name: name, About: about} }

func text(name, about string) table.Column {
	return table.Column{Name: name, Type: table.Text, About: about}
}

func oneOf(name, about string, names []string) table.Column {
	return table.Column{Name: name, Type: table.Text, About: about, Names: names}
}

func length(name, about string) table.Column {
	return table.Column{Name: name, Type: table.Duration, About: about}
}

func hidden(name string) table.Column { return table.Column{Name: name, Hidden: true} }

func computed(column table.Column, cell func(table.Row) int64) table.Column {
	column.Compute = func() func(table.Row) int64 { return cell }
	return column
}

// orNull returns the cell for a pid or a CPU, which are negative if they are not known.
func orNull[Number ~int | ~int32](n Number) int64 {
	if n < 0 {
		return table.Null
	}
	return int64(n)
}

func pidOf(cell int64) model.PID { return model.PID(max(cell, int64(model.NoPID))) }

func cpuOf(cell int64) int { return int(max(cell, NoCPU)) }

func priorityCell(priority int) int64 {
	if priority == NoPriority {
		return table.Null
	}
	return int64(priority)
}

func priorityOf(cell int64) int {
	if cell == table.Null {
		return NoPriority
	}
	return int(cell)
}

func flagCell(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// namer works out the columns that come from a stream's tasks. They are not stored,
// since a name can be learned after the row that needs it.
type namer struct {
	tasks *stream.Tasks
	texts *table.Texts
}

// comm is a task's name as its row ends, which for a new task or a reused pid is the first time that it is told.
func (n namer) comm() table.Column {
	column := text("comm", "the thread's name as it ends")
	column.Compute = func() func(table.Row) int64 {
		var (
			namer = n.tasks.Namer()
			// recent holds, by the low bits of a pid, its last name and that name's id.
			recent [256]struct {
				name string
				id   table.TextID
			}
		)
		return func(row table.Row) int64 {
			if row[pidCell] == table.Null {
				return table.Null
			}
			last := &recent[uint8(row[pidCell])]
			if name := namer.Name(model.PID(row[pidCell]), row.End()); name != last.name {
				last.name, last.id = name, n.texts.Intern(name)
			}
			return int64(last.id)
		}
	}
	return column
}

func (n namer) tgid() table.Column {
	return computed(number("tgid", "its process, if the trace tells"), func(row table.Row) int64 {
		return orNull(n.tasks.Process(pidOf(row[pidCell]), row.End()))
	})
}
