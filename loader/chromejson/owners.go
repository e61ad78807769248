package chromejson

import (
	"strconv"

	"github.com/tracefin/tracefin/loader/internal/trackevent"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

const maxOwners = 1 << 20

// owner is a thread or a process, as the file writes it. With no pid it is the whole trace.
type owner struct {
	// tid is "" for a process.
	pid, tid string
	name     string
	// used is set if it has events.
	used, onDevice bool

	// task and track are worked out once the whole file is read. The track is "" unless
	// the tid cannot stand for a kernel's thread.
	task  model.PID
	track string
}

// ownerTable numbers the owners in the order in which they appear.
type ownerTable struct {
	all       []owner
	positions map[[2]string]model.PID
	last      model.PID
}

func (t *ownerTable) find(pid, tid []byte) model.PID {
	if len(t.all) > 0 && t.all[t.last].tid == string(tid) && t.all[t.last].pid == string(pid) {
		return t.last
	}
	position, known := t.positions[[2]string{string(pid), string(tid)}]
	if !known {
		if t.positions == nil {
			t.positions = map[[2]string]model.PID{}
		}
		added := owner{pid: string(pid), tid: string(tid)}
		position, t.all = model.PID(len(t.all)), append(t.all, added)
		t.positions[[2]string{added.pid, added.tid}] = position
	}
	t.last = position
	return position
}

// merge adds the owners of a batch, and returns their positions.
func (t *ownerTable) merge(other *ownerTable) []model.PID {
	positions := make([]model.PID, len(other.all))
	for i, each := range other.all {
		positions[i] = t.find([]byte(each.pid), []byte(each.tid))
		known := &t.all[positions[i]]
		if known.used, known.onDevice = known.used || each.used, known.onDevice || each.onDevice; each.name != "" {
			known.name = each.name
		}
	}
	return positions
}

func taskOf(id string) model.PID {
	if n, err := strconv.ParseInt(id, 10, 32); err == nil && n > 0 {
		return model.PID(n)
	}
	return model.NoPID
}

// resolve gives each tid to the first process that uses it. The others with that tid,
// and those that are no number, get a track of their process.
func (t *ownerTable) resolve() *stream.Tasks {
	tasks, names, claimed := stream.NewTasks(nil), map[model.PID]string{}, map[model.PID]bool{}
	for i := range t.all {
		o := &t.all[i]
		process, thread := taskOf(o.pid), taskOf(o.tid)
		switch o.task = process; {
		case o.tid == "" || !o.used:
		case thread != model.NoPID && !claimed[thread] && !o.onDevice:
			if o.task, claimed[thread] = thread, true; o.name != "" {
				names[thread] = o.name
			}
			if process != model.NoPID {
				tasks.SetProcess(thread, process, model.MinTime)
			}
		default:
			if o.track = string(trackevent.AppendProcessTrack([]byte("thread "+o.tid+" of "), o.pid)); o.name != "" {
				o.track = o.name + " (" + o.track + ")"
			}
			if o.onDevice {
				o.task = model.NoPID
			}
		}
	}
	for _, o := range t.all {
		// uftrace names each thread as if it were a process.
		if thread := taskOf(o.tid); o.pid == o.tid && claimed[thread] && names[thread] == "" && o.name != "" {
			names[thread] = o.name
		}
	}
	for _, o := range t.all {
		// A process's name is its main thread's, unless its pid is the tid of another's thread.
		if process := taskOf(o.pid); o.tid == "" && process != model.NoPID && (!claimed[process] || tasks.Process(process, 0) == process) {
			if tasks.SetProcess(process, process, model.MinTime); names[process] == "" && o.name != "" {
				names[process] = o.name
			}
		}
	}
	tasks.Remember(names)
	return tasks
}

// finish turns a stored row's owner into its task and track.
func (t *ownerTable) finish(position model.PID, data []byte) (model.PID, []byte) {
	return t.all[position].task, append(data, t.all[position].track...)
}
