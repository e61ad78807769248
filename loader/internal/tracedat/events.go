package tracedat

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/tracefin/tracefin/loader/internal/eventfmt"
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
}

// role is what the events of one type tell of tasks.
type role struct {
	// next, if set, is the task that gets the CPU.
	next    *number
	namings []naming
}

// naming is a pair of fields that give a task's name.
type naming struct {
	// pid is nil for the task that is running.
	pid  *number
	name eventfmt.Layout
	// delay is -1 for a name that ends with this event.
	delay model.Time
	// program is set where the name is a path that the task is now called after.
	program bool
}

// maxComm is the length that the kernel cuts a task's name to.
const maxComm = 15

func (f *File) newEventTable(longSize int) *eventTable {
	release := ""
	if words := strings.Fields(f.Uname); len(words) >= 3 {
		release = words[2]
	}
	kernel := eventfmt.NewKernel(eventfmt.KernelConfig{
		BigEndian: f.BigEndian, LongSize: longSize, Release: release,
		Kallsyms: f.optionalTable(f.Kallsyms), Printk: f.optionalTable(f.Printk),
	})
	t := &eventTable{}
	unknown := &unknownDecoder{bigEndian: f.BigEndian}
	t.types, t.roles = []*model.EventType{{Name: "unknown_event", Decoder: unknown}}, []*role{nil}
	for _, text := range f.Formats {
		format, err := kernel.Parse(text.System, text.Text)
		if err != nil {
			f.noteDamage(fmt.Errorf("an event format of %q: %w", text.System, err))
			continue
		}
		if format.ID < 0 || format.ID >= len(t.byID) || t.byID[format.ID] != 0 || len(t.types) == stream.MaxTypes {
			continue
		}
		t.byID[format.ID] = stream.TypeIndex(len(t.types))
		t.types = append(t.types, &model.EventType{System: format.System, Name: format.Name, Decoder: format})
		t.roles = append(t.roles, f.roleOf(format))
		// Every format of a kernel starts with the same common fields.
		if !t.hasPID {
			t.typeField, t.pidField = f.numberOf(format, "common_type"), f.numberOf(format, "common_pid")
			t.hasPID = t.typeField != nil && t.pidField != nil
		}
	}
	return t
}

// optionalTable adapts a table that events can be shown without: addresses
// then stay numbers.
func (f *File) optionalTable(read func() ([]byte, error)) func() []byte {
	return func() []byte {
		if read == nil {
			return nil
		}
		data, err := read()
		f.noteDamage(err)
		return data
	}
}

// roleOf picks the events that tell a task's name for certain. A wake-up also
// holds one, but with no switches to follow it, the name that a task had before
// its exec would hide the saved one for good.
func (f *File) roleOf(format *eventfmt.Format) *role {
	var found role
	names := func(pid, name string, how naming) {
		if layout, ok := format.Layout(name); ok {
			how.pid, how.name = f.numberOf(format, pid), layout
			found.namings = append(found.namings, how)
		}
	}
	switch format.System + ":" + format.Name {
	case "sched:sched_switch", "ftrace:context_switch":
		if found.next = f.numberOf(format, "next_pid"); found.next != nil {
			names("prev_pid", "prev_comm", naming{})
			names("next_pid", "next_comm", naming{})
		}
	case "sched:sched_process_exec":
		names("pid", "filename", naming{program: true})
	case "task:task_rename":
		names("pid", "oldcomm", naming{delay: -1})
		names("pid", "newcomm", naming{})
	default:
		return nil
	}
	return &found
}

func (t *eventTable) add(into *stream.Block, at model.Time, offset, size int) {
	payload := into.Data[offset : offset+size]
	if !t.hasPID {
		into.Add(at, 0, model.NoPID, offset, size)
		return
	}
	index, pid := t.byID[t.typeField.short(payload)], t.pidField.pid(payload)
	into.Add(at, index, pid, offset, size)
	role := t.roles[index]
	if role == nil {
		return
	}
	if role.next != nil {
		into.SwitchTo(role.next.pid(payload))
	}
	if !into.WantsNames() {
		return
	}
	for i := range role.namings {
		n, named := &role.namings[i], pid
		if n.pid != nil {
			named = n.pid.pid(payload)
		}
		if named != model.Idle {
			into.Name(at+n.delay, named, n.text(payload))
		}
	}
}

func (n *naming) text(payload []byte) []byte {
	if !n.program {
		return n.name.Bytes(payload)
	}
	path := n.name.Text(payload)
	name := path[bytes.LastIndexByte(path, '/')+1:]
	return name[:min(len(name), maxComm)]
}
