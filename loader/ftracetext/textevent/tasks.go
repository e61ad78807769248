package textevent

import (
	"github.com/tracefin/tracefin/loader/internal/comm"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// TellTasks tells a block what the event added last says of who runs, and of
// what tasks are called.
func (t *Type) TellTasks(into *stream.Block, at model.Time, running model.PID, stored []byte) {
	if t.Role < switches || t.Role != switches && !into.WantsNames() {
		return
	}
	v := t.valuesOf(stored)
	name := func(at model.Time, pid model.PID, text model.Value) {
		if pid != model.NoPID && text.Kind() == model.KindText {
			into.Name(at, pid, text.Bytes())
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
			name(at, v.pid("pid", running), model.TextValue(comm.OfProgram(path)))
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
	text := v.named("next_comm")
	return v.pid("next_pid", model.NoPID), text.Bytes(), text.Kind() == model.KindText
}

func (v *values) pid(field string, otherwise model.PID) model.PID {
	if pid := v.named(field); pid.Kind() == model.KindInt && pid.Int() >= 0 && pid.Int() == int64(model.PID(pid.Int())) {
		return model.PID(pid.Int())
	}
	return otherwise
}
