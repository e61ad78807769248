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
	typeField eventfmt.Layout
	pidField  eventfmt.Layout
	hasPID    bool
}

// role is what the events of one type tell of tasks.
type role struct {
	// next, if set, is the task that gets the CPU.
	next    *eventfmt.Layout
	namings []naming
}

// naming is a pair of fields that give a task's name.
type naming struct {
	// pid is nil for the task that is running.
	pid  *eventfmt.Layout
	name eventfmt.Layout
	// former is set for a name that ends with this event.
	former bool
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
		t.roles = append(t.roles, roleOf(format))
		// Every format of a kernel starts with the same common fields.
		if !t.hasPID {
			t.typeField, _ = format.Layout("common_type")
			t.pidField, t.hasPID = format.Layout("common_pid")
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
func roleOf(format *eventfmt.Format) *role {
	field := func(name string) *eventfmt.Layout {
		if layout, ok := format.Layout(name); ok {
			return &layout
		}
		return nil
	}
	var found role
	names := func(pid, name string, how naming) {
		if layout := field(name); layout != nil {
			how.pid, how.name = field(pid), *layout
			found.namings = append(found.namings, how)
		}
	}
	switch format.System + ":" + format.Name {
	case "sched:sched_switch", "ftrace:context_switch":
		if found.next = field("next_pid"); found.next != nil {
			names("prev_pid", "prev_comm", naming{})
			names("next_pid", "next_comm", naming{})
		}
	case "sched:sched_process_exec":
		names("pid", "filename", naming{program: true})
	case "task:task_rename":
		names("pid", "oldcomm", naming{former: true})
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
	index, pid := t.byID[uint16(t.typeField.Int(payload))], model.PID(t.pidField.Int(payload))
	into.Add(at, index, pid, offset, size)
	role := t.roles[index]
	if role == nil {
		return
	}
	if role.next != nil {
		into.SwitchTo(model.PID(role.next.Int(payload)))
	}
	if into.WantsNames() {
		for i := range role.namings {
			role.namings[i].tell(into, at, pid, payload)
		}
	}
}

func (n *naming) tell(into *stream.Block, at model.Time, pid model.PID, payload []byte) {
	if n.pid != nil {
		pid = model.PID(n.pid.Int(payload))
	}
	if pid == model.Idle {
		return
	}
	name := n.name.Text(payload)
	if n.program {
		name = name[bytes.LastIndexByte(name, '/')+1:]
		name = name[:min(len(name), maxComm)]
	}
	if n.former {
		at--
	}
	into.Name(at, pid, name)
}

// unknownDecoder shows a record whose format the file lacks.
type unknownDecoder struct {
	bigEndian bool
}

func (*unknownDecoder) Fields() []model.Field {
	return []model.Field{{Name: "id", Type: "u16"}, {Name: "data", Type: "u8[]"}}
}

func (d *unknownDecoder) Value(payload []byte, field int) model.Value {
	if field == 0 {
		return model.ArrayValue(payload, model.Element{Kind: model.KindUint, Size: 2, BigEndian: d.bigEndian}).Index(0)
	}
	return model.ArrayValue(payload, model.Element{Kind: model.KindUint, Size: 1})
}

func (d *unknownDecoder) AppendText(dst, payload []byte) []byte {
	return model.AppendRawFields(dst, d, payload)
}

func (*unknownDecoder) AppendFlags(dst, _ []byte) []byte { return dst }
