package textevent

import (
	"github.com/tracefin/tracefin/loader/internal/comm"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Follower tells a block what its events say of who runs, and of what tasks are called.
type Follower struct {
	// announced is set from a sched_switch until perf's own record of the same switch.
	announced bool
}

// Tell takes the event that was added last.
func (f *Follower) Tell(into *stream.Block, t *Type, at model.Time, running model.PID, stored []byte) {
	if t.Role < switches || t.Role != switches && !into.WantsNames() {
		return
	}
	name := func(at model.Time, pid model.PID, text model.Value) {
		if pid != model.NoPID && text.Kind() == model.KindText {
			into.Name(at, pid, text.Bytes())
		}
	}
	switch t.Role {
	case switches:
		next := t.pid(stored, "next_pid", model.NoPID)
		isPerfs := t.system == perfSystem
		if isPerfs && (next == model.NoPID || !f.announced) || !isPerfs && next != model.NoPID {
			into.SwitchTo(next)
		}
		f.announced = !isPerfs
		// The tracers' own switch holds a saved name, which may be stale or unknown.
		if into.WantsNames() && t.name == "sched_switch" {
			name(at, t.pid(stored, "prev_pid", model.NoPID), t.named(stored, "prev_comm"))
			name(at, next, t.named(stored, "next_comm"))
		}
	case renames:
		pid := t.pid(stored, "pid", running)
		name(at-1, pid, t.named(stored, "oldcomm"))
		name(at, pid, t.named(stored, "newcomm"))
	default:
		if path := t.named(stored, "filename").Bytes(); len(path) > 0 {
			name(at, t.pid(stored, "pid", running), model.TextValue(comm.OfProgram(path)))
		}
	}
}

// SavedName returns the whole name that a latency tracer's wake-up or switch
// gives its next task.
func (t *Type) SavedName(stored []byte) (pid model.PID, name []byte, found bool) {
	if t.system != ftraceSystem || t.name != "wakeup" && t.name != "context_switch" {
		return model.NoPID, nil, false
	}
	text := t.named(stored, "next_comm")
	return t.pid(stored, "next_pid", model.NoPID), text.Bytes(), text.Kind() == model.KindText
}

func (t *Type) pid(stored []byte, field string, otherwise model.PID) model.PID {
	if pid := t.named(stored, field); (pid.Kind() == model.KindInt || pid.Kind() == model.KindUint) && pid.Int() >= 0 && pid.Int() == int64(model.PID(pid.Int())) {
		return model.PID(pid.Int())
	}
	return otherwise
}
