package perfdata

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// filler adds rows to a block, with what they tell of tasks.
type filler struct {
	*File
	types *typeTable
	into  *stream.Block
	// named is the latest row's task, names its history, and told the mark last passed on.
	named model.PID
	names nameHistory
	told  *nameMark
	// announced is set from a sched_switch until the record of the same switch.
	announced bool
}

func (f *filler) add(row *row) {
	r := f.order.record(f.into.Data[row.offset:][:row.size])
	switch {
	case r.kind.isLoss():
		f.into.AddLoss(row.time, f.order.lostCount(r))
		return
	case r.kind == recordSample && (row.attr.offCPU || row.time == afterAll):
		f.into.Add(min(row.time, f.end), row.index, row.pid, row.offset, row.size)
		f.into.SwitchTo(model.NoPID)
	case r.kind == recordSample:
		f.into.Add(row.time, row.index, row.pid, row.offset, row.size)
		if fields := row.attr.schedSwitch; fields != nil && row.index == row.attr.index {
			f.followSchedSwitch(row, fields, row.attr.split(f.order, r.bytes).raw)
		}
	case r.misc&miscSwitchOut == 0:
		f.into.Add(row.time, f.types.switchIn, row.pid, row.offset, row.size)
	default:
		f.into.Add(row.time, f.types.switchOut, row.pid, row.offset, row.size)
		if next, told := f.order.otherTask(r); !told {
			f.into.SwitchTo(model.NoPID)
		} else if !f.announced {
			f.into.SwitchTo(next)
		}
		f.announced = false
	}
	if f.into.WantsNames() {
		f.name(row)
	}
}

func (f *filler) followSchedSwitch(row *row, fields *switchFields, raw []byte) {
	if len(raw) == 0 {
		return
	}
	f.announced = true
	next := f.tasks.inSamples(model.PID(fields.nextPID.Int(raw)))
	// Nothing would end the run of a task that is not recorded.
	if f.coverage.byTask && f.tasks.leaders[next] == 0 {
		f.into.SwitchTo(model.NoPID)
	} else {
		f.into.SwitchTo(next)
	}
	if f.into.WantsNames() {
		f.into.Name(row.time, row.pid, fields.prevComm.Bytes(raw))
		f.into.Name(row.time, next, fields.nextComm.Bytes(raw))
		// Fields go by the host's pids, which get names too unless they are the namespace's as well.
		if host := model.PID(fields.nextPID.Int(raw)); host != next && f.tasks.names[host] == nil {
			f.into.Name(row.time, host, fields.nextComm.Bytes(raw))
		}
	}
}

// name tells of the name that a row's task was last given, as of when that was:
// a sched_switch since then knows better if the record of a change was lost.
func (f *filler) name(row *row) {
	if row.pid != f.named {
		f.named, f.names, f.told = row.pid, f.tasks.names[row.pid], nil
		if f.names == nil && min(row.pid, row.process) > model.Idle {
			f.threads.SetProcess(row.pid, row.process, row.time)
		}
	}
	// A name that a task had from start to end is known without any event.
	if len(f.names) == 0 || len(f.names) == 1 && f.names[0].time == 0 {
		return
	}
	if mark := f.names.at(row.time); mark != f.told {
		f.into.Name(mark.time, row.pid, mark.name)
		f.told = mark
	}
}
