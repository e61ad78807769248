package ctf

import (
	"strconv"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// membership is the positions of two fields that give a thread and its process.
type membership struct {
	thread, process int
}

func (r *role) addMembership(thread, process string) {
	if m := (membership{r.format.Index(thread), r.format.Index(process)}); m.thread != absent && m.process != absent {
		r.memberships = append(r.memberships, m)
	}
}

// ownerOf returns the process of a trace that was made with per-process buffers, or NoPID.
func ownerOf(environment map[string]string) model.PID {
	if pid, err := strconv.ParseInt(environment["vpid"], 10, 32); err == nil {
		return model.PID(pid)
	}
	return model.NoPID
}

// processLog passes on what a block's events say of processes, without the repeats.
type processLog struct {
	tasks  *stream.Tasks
	owner  model.PID
	recent [64]struct{ thread, process model.PID }
}

func (l *processLog) add(r *row, payload []byte) {
	for _, m := range r.role.memberships {
		l.set(r.role.task(payload, m.thread), r.role.task(payload, m.process), r.time)
	}
	l.set(r.pid, l.owner, r.time)
}

func (l *processLog) set(thread, process model.PID, t model.Time) {
	if thread <= model.Idle || process <= model.Idle {
		return
	}
	if last := &l.recent[int(thread)%len(l.recent)]; last.thread != thread || last.process != process {
		last.thread, last.process = thread, process
		l.tasks.SetProcess(thread, process, t)
	}
}
