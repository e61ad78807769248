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
	// names is the history of the latest row's task, which is named.
	names nameHistory
	named model.PID
	// announced is set from a sched_switch until the record of the same switch.
	announced bool
}

func (f *filler) add(row *row) {
	r := f.order.record(f.into.Data[row.offset:][:row.size])
	switch {
	case r.kind.isLoss():
		f.into.AddLoss(row.time, f.order.lostCount(r))
		return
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
	if f.into.SwitchTo(next); f.into.WantsNames() {
		f.into.Name(row.time, row.pid, fields.prevComm.Bytes(raw))
		f.into.Name(row.time, next, fields.nextComm.Bytes(raw))
	}
}

// name tells what a row's task was called. One that only ever had one name is
// known by it from the start.
func (f *filler) name(row *row) {
	if row.pid != f.named {
		f.named, f.names = row.pid, f.tasks.names[row.pid]
	}
	if len(f.names) > 1 {
		f.into.Name(row.time, row.pid, f.names.at(row.time))
	}
}
