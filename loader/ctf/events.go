package ctf

import (
	"fmt"
	"strings"

	"github.com/tracefin/tracefin/loader/ctf/record"
	"github.com/tracefin/tracefin/loader/internal/comm"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// eventTable tells a record's type, and what it says of tasks.
type eventTable struct {
	types []*model.EventType
	// roles is indexed like [record.Layout.Events].
	roles []role
	// switches holds the classes of stream that may record a switch.
	switches map[*record.Stream]bool
	// tellsCPUs is set if events have a CPU among their fields, and hasNames if
	// they name the running task.
	tellsCPUs, hasNames bool
	states              *taskStates
	// processes takes what events say of threads' processes. It is nil if the
	// trace borrows another's tasks.
	processes *stream.Tasks
	// owner is the process whose own buffers these are, or NoPID.
	owner model.PID
}

// role is what the events of one class tell of tasks. Each number is the
// position of a field, or absent.
type role struct {
	index          stream.TypeIndex
	format         *record.Format
	pid, next, cpu int
	namings        []naming
	memberships    []membership
	binary         binaryAction
}

const absent = -1

// naming is a pair of fields that give a task's name.
type naming struct {
	// pid is absent for the task that is running.
	pid, name int
	// program is set where the name is a path that the task is now called after.
	program bool
}

func newEventTable(layout *record.Layout, environment map[string]string) (*eventTable, error) {
	t := &eventTable{
		roles: make([]role, len(layout.Events)), switches: map[*record.Stream]bool{},
		states: newTaskStates(environment), owner: ownerOf(environment),
	}
	// An event that is in several channels is one type, unless their contexts differ.
	latest := map[string]*role{}
	for i, event := range layout.Events {
		system, name := "", event.Name
		if colon := strings.LastIndexByte(name, ':'); colon >= 0 {
			system, name = name[:colon], name[colon+1:]
		}
		r := &t.roles[i]
		*r = roleOf(system, name, event.Format)
		if twin := latest[event.Name]; twin != nil && twin.format.Equal(r.format) {
			r.index = twin.index
		} else {
			r.index, latest[event.Name] = stream.TypeIndex(len(t.types)), r
			t.types = append(t.types, &model.EventType{System: system, Name: name, Decoder: newDecoder(system, name, event.Format, t.states)})
		}
		if r.next != absent {
			t.switches[event.Stream] = true
		}
		t.tellsCPUs, t.hasNames = t.tellsCPUs || r.cpu != absent, t.hasNames || len(r.namings) > 0
	}
	if len(t.types) > stream.MaxTypes {
		return nil, fmt.Errorf("its %d event types are over the limit of %d", len(t.types), stream.MaxTypes)
	}
	if len(t.switches) == 0 {
		// An id within a namespace is better than none, unless switches give the real one.
		for i := range t.roles {
			if r := &t.roles[i]; r.pid == absent {
				r.pid = r.format.Index(record.ContextPrefix + "vtid")
				r.addMembership(record.ContextPrefix+"vtid", record.ContextPrefix+"vpid")
			}
		}
	}
	return t, nil
}

// roleOf knows LTTng's names for fields and the kernel's, which perf keeps.
func roleOf(system, name string, format *record.Format) role {
	r := role{
		format: format, binary: binaryActions[system+":"+name], next: absent, cpu: format.Index("perf_cpu", record.ContextPrefix+"cpu_id"),
		pid: format.Index(record.ContextPrefix+"tid", "common_pid", "perf_tid"),
	}
	names := func(pid int, field string, program bool) {
		if at := format.Index(field); at != absent {
			r.namings = append(r.namings, naming{pid, at, program})
		}
	}
	r.addMembership(record.ContextPrefix+"tid", record.ContextPrefix+"pid")
	r.addMembership("perf_tid", "perf_pid")
	if names(absent, record.ContextPrefix+"procname", false); system != "" && system != "sched" {
		return r
	}
	switch name {
	case "sched_switch":
		if previous := format.Index("prev_tid", "prev_pid"); previous != absent {
			r.pid, r.next = previous, format.Index("next_tid", "next_pid")
			names(r.pid, "prev_comm", false)
		}
		if r.next != absent {
			names(r.next, "next_comm", false)
		}
	case "sched_process_exec":
		r.namings = nil
		names(format.Index("tid", "pid"), "filename", true)
	case "lttng_statedump_process_state":
		names(format.Index("tid"), "name", false)
		r.addMembership("tid", "pid")
	case "sched_process_fork":
		r.addMembership("parent_tid", "parent_pid")
		r.addMembership("child_tid", "child_pid")
	}
	return r
}

func (r *role) task(payload []byte, field int) model.PID {
	if field == absent {
		return model.NoPID
	}
	value := r.format.Value(payload, field)
	if value.Kind() == model.KindNone {
		return model.NoPID
	}
	return max(model.PID(value.Int()), model.NoPID)
}

func (r *role) tasksOf(payload []byte) (running, next model.PID) {
	return r.task(payload, r.pid), r.task(payload, r.next)
}

func (r *role) cpuOf(payload []byte) int {
	if value := r.format.Value(payload, r.cpu); value.Kind() != model.KindNone && value.Uint() <= maxCPU {
		return int(value.Uint())
	}
	return noCPU
}

func (r *role) tellNames(into *stream.Block, at *row, payload []byte) {
	for _, n := range r.namings {
		pid, name := at.pid, r.format.Value(payload, n.name).Bytes()
		if n.pid != absent {
			pid = r.task(payload, n.pid)
		}
		if n.program {
			name = comm.OfProgram(name)
		}
		if pid > model.Idle {
			into.Name(at.time, pid, name)
		}
	}
}
