package textevent

import (
	"bytes"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// MaxComm is the length that the kernel cuts a task's name to.
const MaxComm = 15

// TellTasks tells a block what the event added last says of who runs, and of
// what tasks are called.
func (t *Type) TellTasks(into *stream.Block, at model.Time, running model.PID, stored []byte) {
	if t.Role < switches || t.Role != switches && !into.WantsNames() {
		return
	}
	v := t.valuesOf(stored)
	name := func(at model.Time, pid model.PID, comm model.Value) {
		if pid != model.NoPID && comm.Kind() == model.KindText {
			into.Name(at, pid, comm.Bytes())
		}
	}
	switch t.Role {
	case switches:
		next := v.pid("next_pid", model.NoPID)
		if next != model.NoPID {
			into.SwitchTo(next)
		}
		// The tracers' own switch holds a saved name, which may be stale or unknown.
		if into.WantsNames() && t.system != ftraceSystem {
			name(at, v.pid("prev_pid", model.NoPID), v.named("prev_comm"))
			name(at, next, v.named("next_comm"))
		}
	case renames:
		pid := v.pid("pid", running)
		name(at-1, pid, v.named("oldcomm"))
		name(at, pid, v.named("newcomm"))
	default:
		if path := v.named("filename").Bytes(); len(path) > 0 {
			program := path[bytes.LastIndexByte(path, '/')+1:]
			name(at, v.pid("pid", running), model.TextValue(program[:min(len(program), MaxComm)]))
		}
	}
}

// SavedName returns the whole name that a latency tracer's wake-up or switch
// gives its next task.
func (t *Type) SavedName(stored []byte) (pid model.PID, name []byte, found bool) {
	if t.name != "wakeup" && t.name != "context_switch" {
		return model.NoPID, nil, false
	}
	v := t.valuesOf(stored)
	comm := v.named("next_comm")
	return v.pid("next_pid", model.NoPID), comm.Bytes(), comm.Kind() == model.KindText
}

func (v *values) pid(field string, otherwise model.PID) model.PID {
	if pid := v.named(field); pid.Kind() == model.KindInt && pid.Int() >= 0 && pid.Int() == int64(model.PID(pid.Int())) {
		return model.PID(pid.Int())
	}
	return otherwise
}
