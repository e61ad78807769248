package tracedat

import (
	"fmt"
	"math"
	"strings"

	"github.com/tracefin/tracefin/loader/eventfmt"
	"github.com/tracefin/tracefin/loader/internal/comm"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// eventTable tells a record's type and task, and what it says of scheduling.
type eventTable struct {
	// types starts with the type of the records that have no format.
	types []*model.EventType
	// byID is indexed by the kernel's event id.
	byID      [1 << 16]stream.TypeIndex
	roles     []*role
	typeField *number
	pidField  *number
	hasPID    bool
	// isUsual is set if the two fields are little-endian, in the first and last bytes of the first eight.
	isUsual bool
	// hasRole holds 1 for each type that has one.
	hasRole [1 << 16]uint8
	// idleCPU is the field of cpu_idle, which is of idleType, that tells whose event it is.
	idleType stream.TypeIndex
	idleCPU  *number
}

// role is what the events of one type tell of tasks.
type role struct {
	// next, if set, is the task that gets the CPU.
	next *number
	// prevName and nextName are a switch's, and may be nil. namings are any other event's.
	prevName, nextName *naming
	namings            []*naming
}

// naming is a pair of fields that give a task's name.
type naming struct {
	// pid is nil for the task that is running.
	pid  *number
	name eventfmt.Layout
	// end is where a name that is a plain array ends, and otherwise beyond any payload.
	end int
	// delay is -1 for a name that ends with this event.
	delay model.Time
	// program is set where the name is a path that the task is now called after.
	program bool
	// child is set where it is the name that a new task inherits.
	child bool
}

func (f *File) newEventTable(machine Metadata, longSize int) *eventTable {
	release := ""
	if words := strings.Fields(f.Uname); len(words) >= 3 {
		release = words[2]
	}
	kernel := eventfmt.NewKernel(eventfmt.KernelConfig{
		BigEndian: f.BigEndian, LongSize: longSize, Release: release,
		Kallsyms: f.OptionalTable(machine.Kallsyms), Printk: f.OptionalTable(machine.Printk), Fault: f.Faults.Note,
		BTF: func() []byte { return f.Pointed(container.OptionBTF) },
	})
	t, common := &eventTable{}, commonVote{}
	unknown := &unknownDecoder{bigEndian: f.BigEndian}
	t.types, t.roles = []*model.EventType{{Name: "unknown_event", Decoder: unknown}}, []*role{nil}
	for _, text := range f.Formats {
		format, err := kernel.Parse(text.System, text.Text)
		if err != nil {
			f.Faults.Note(fmt.Errorf("an event format of %.64q: %w", text.System, err))
			continue
		}
		if format.ID >= len(t.byID) || len(t.types) == stream.MaxTypes {
			continue
		}
		if other := t.types[t.byID[format.ID]]; other != t.types[0] {
			if other.Name != format.Name && format.ID != 0 {
				f.Faults.Note(fmt.Errorf("the formats of events %.64q and %.64q have the same ID", other.Name, format.Name))
			}
			continue
		}
		if format.System == "power" && format.Name == "cpu_idle" {
			t.idleType, t.idleCPU = stream.TypeIndex(len(t.types)), f.numberOf(format, "cpu_id")
		}
		t.byID[format.ID] = stream.TypeIndex(len(t.types))
		t.types = append(t.types, &model.EventType{System: format.System, Name: format.Name, Decoder: format})
		if t.roles = append(t.roles, f.roleOf(format)); t.roles[len(t.roles)-1] != nil {
			t.hasRole[len(t.roles)-1] = 1
		}
		if !common.isSettled() {
			common.add(f.numberOf(format, "common_type"), f.numberOf(format, "common_pid"))
		}
	}
	if t.hasPID = len(common) > 0; t.hasPID {
		t.typeField, t.pidField = common.winner()
		t.isUsual = t.typeField.end16 == 2 && t.pidField.end32 == 8
	}
	return t
}

// commonVote finds the common fields, which every format of a kernel starts with.
// Two formats must agree, so that damage to one does not garble every event.
type commonVote [][2]number

func (v *commonVote) add(eventType, pid *number) {
	if eventType != nil && pid != nil {
		*v = append(*v, [2]number{*eventType, *pid})
	}
}

func (v *commonVote) isSettled() bool {
	n := len(*v)
	return n >= 2 && (*v)[n-1] == (*v)[n-2]
}

func (v *commonVote) winner() (eventType, pid *number) {
	chosen := &(*v)[0]
	if v.isSettled() {
		chosen = &(*v)[len(*v)-1]
	}
	return &chosen[0], &chosen[1]
}

// roleOf picks the events that tell a task's name for certain. A wake-up also
// holds one, but with no switches to follow it, the name that a task had before
// its exec would hide the saved one for good.
func (f *File) roleOf(format *eventfmt.Format) *role {
	var found role
	name := func(pid, name string, how naming) *naming {
		layout, ok := format.Layout(name)
		if !ok {
			return nil
		}
		how.pid, how.name, how.end = f.numberOf(format, pid), layout, layout.Offset+layout.Size
		if how.child && how.pid == nil {
			return nil
		}
		if layout.IsDynamic() || layout.Size == 0 || how.program || how.child {
			how.end = math.MaxInt
		}
		return &how
	}
	switch format.System + ":" + format.Name {
	case "sched:sched_switch", "ftrace:context_switch":
		found.next = f.numberOf(format, "next_pid")
		found.prevName, found.nextName = name("prev_pid", "prev_comm", naming{}), name("next_pid", "next_comm", naming{})
	case "sched:sched_process_exec":
		found.namings = []*naming{name("pid", "filename", naming{program: true})}
	case "sched:sched_process_fork":
		found.namings = []*naming{name("child_pid", "child_comm", naming{child: true})}
	case "task:task_newtask":
		found.namings = []*naming{name("pid", "comm", naming{child: true})}
	case "task:task_rename":
		found.namings = []*naming{name("pid", "oldcomm", naming{delay: -1}), name("pid", "newcomm", naming{})}
	default:
		return nil
	}
	return &found
}

// report gives the block the name in an event of a running task, and reports
// whether it was news. A nil naming tells nothing.
func (n *naming) report(into *stream.Block, at model.Time, pid model.PID, payload []byte) bool {
	if n == nil {
		return true
	}
	if n.pid != nil {
		pid = n.pid.pid(payload)
	}
	if n.end <= len(payload) {
		return into.Name(at+n.delay, pid, payload[n.name.Offset:n.end])
	}
	name := n.name.Text(payload)
	if n.child {
		into.NameChild(at, pid, name)
		return true
	}
	if n.program {
		name = comm.OfProgram(name)
	}
	return into.Name(at+n.delay, pid, name)
}
