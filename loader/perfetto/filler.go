package perfetto

import (
	"bytes"

	"github.com/tracefin/tracefin/loader/internal/comm"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// filler adds rows to a block.
type filler struct {
	*lane
	data       []byte
	into       *stream.Block
	running    occupant
	wantsNames bool
	holed      bool
}

func (f *filler) occupy(pid model.PID, prio int32, name []byte) {
	f.running.pid, f.running.prio, f.running.comm = pid, prio, [commSize]byte{}
	copy(f.running.comm[:], name)
}

// pass follows who has the CPU through a row.
func (f *filler) pass(r *row) {
	switch body := r.in(f.data); {
	case r.kind == switchRow:
		f.occupy(r.pid, r.prio, body)
	case r.kind >= lossRow:
		f.occupy(model.NoPID, 0, nil)
	case r.number == switchEvent:
		var fields switchFields
		fields.read(body)
		f.occupy(fields.nextPID, fields.nextPrio, fields.nextComm)
	case r.number == renameEvent && renamedTask(body, r.pid) == f.running.pid:
		f.occupy(f.running.pid, f.running.prio, bytesIn(body, 3))
	}
}

func (f *filler) add(r *row) {
	m, into := f.machine, f.into
	t, body, start := m.ftraceTime(r.time), r.in(f.data), len(into.Data)
	flags := r.flags
	if !m.types.hasFlags {
		flags = noFlags
	}
	switch r.kind {
	case switchRow:
		fields := switchFields{
			prevComm: f.running.comm[:], prevPID: f.running.pid, prevPrio: f.running.prio, prevState: r.state,
			nextComm: body, nextPID: r.pid, nextPrio: r.prio,
		}
		f.addSwitch(t, f.running.pid, &fields, flags)
	case wakingRow:
		fields := wakeupFields{comm: body, pid: r.pid, prio: r.prio, success: noSuccess, target: int32(r.state)}
		into.Data = fields.append(into.Data, flags)
		into.Add(t, m.types.index(wakingEvent), f.running.pid, start, len(into.Data)-start)
	case fullRow:
		f.addFull(t, r, flags)
	case lossRow:
		into.AddLoss(t, 0)
		f.pass(r)
	case damageRow:
		into.AddGap(model.GapDamage)
		f.pass(r)
	case holeRow:
		f.addHole()
	}
}

func (f *filler) addHole() {
	f.into.AddHole()
	f.occupy(model.NoPID, 0, nil)
	f.holed = true
}

func (f *filler) addSwitch(t model.Time, pid model.PID, fields *switchFields, flags int16) {
	into, start := f.into, len(f.into.Data)
	into.Data = fields.append(into.Data, flags)
	into.Add(t, f.machine.types.index(switchEvent), pid, start, len(into.Data)-start)
	into.SwitchTo(fields.nextPID)
	_, next := paddedComms(into.Data[start:])
	f.running.pid, f.running.prio, f.running.comm = fields.nextPID, fields.nextPrio, [commSize]byte(next)
	if f.wantsNames {
		into.Name(t, fields.nextPID, next)
	}
}

func (f *filler) addFull(t model.Time, r *row, flags int16) {
	into, types, body, start := f.into, f.machine.types, r.in(f.data), len(f.into.Data)
	index := types.index(r.number)
	switch r.number {
	case switchEvent:
		var fields switchFields
		if !fields.read(body) {
			f.addHole()
			return
		}
		if f.addSwitch(t, fields.prevPID, &fields, flags); f.wantsNames {
			previous, _ := paddedComms(into.Data[start:])
			into.Name(t, fields.prevPID, previous)
		}
		return
	case wakingEvent, wakeupEvent, wakeupNewEvent:
		var fields wakeupFields
		if !fields.read(body) {
			f.addHole()
			return
		}
		into.Data = fields.append(into.Data, flags)
		into.Add(t, index, r.pid, start, len(into.Data)-start)
		return
	case genericEvent:
		index = types.genericIndex(body)
	case renameEvent, newTaskEvent, execEvent:
		f.pass(r)
		f.tellName(t, r, body)
	}
	kind, isMarker := &types.kinds[index], false
	if kind.marker != nil {
		into.Data, isMarker = kind.marker.appendPrint(into.Data, body, r.pid)
	}
	if isMarker {
		index = types.index(printEvent)
	} else {
		into.Data = append(into.Data, body...)
	}
	if kind.symbol != 0 {
		if name := f.pieces[r.piece].symbols.name(numberIn(body, kind.symbol)); name != "" {
			into.Data = appendBytesField(into.Data, symbolField, name)
		}
	}
	if flags != noFlags {
		into.Data = appendVarintField(into.Data, flagsField, uint64(flags))
	}
	into.Add(t, index, r.pid, start, len(into.Data)-start)
}

func (f *filler) tellName(t model.Time, r *row, body []byte) {
	switch {
	case !f.wantsNames:
	case r.number == renameEvent:
		pid := renamedTask(body, r.pid)
		f.into.Name(t-1, pid, bytesIn(body, 2))
		f.into.Name(t, pid, bytesIn(body, 3))
	case r.number == newTaskEvent:
		f.into.Name(t, model.PID(numberIn(body, 1)), bytesIn(body, 2))
	case !bytes.HasPrefix(bytesIn(body, 1), []byte("/dev/fd/")):
		f.into.Name(t, model.PID(numberIn(body, 2)), comm.OfProgram(bytesIn(body, 1)))
	}
}
