package model

// PID is a thread id. It means something only on the machine that was traced.
type PID int32

// The two ids that name no ordinary task.
const (
	// Idle is each CPU's idle task.
	Idle PID = 0
	// NoPID stands where the task is not known.
	NoPID PID = -1
)

// Event is one record of a trace. Its fields and text are decoded from the
// payload only when asked for.
type Event struct {
	Time Time
	CPU  int
	// PID is the task that was running.
	PID  PID
	Type *EventType
	// Payload is the record as the trace stores it. It must not be changed.
	Payload []byte
}

// EventType is what the events of one name share, within one stream.
type EventType struct {
	// System is the group that the kernel files the event under, such as "sched".
	System  string
	Name    string
	Decoder Decoder
}

// FullName returns the system and the name, such as "sched:sched_switch".
func (t *EventType) FullName() string {
	if t.System == "" {
		return t.Name
	}
	return t.System + ":" + t.Name
}

// Field describes one field of an event type.
type Field struct {
	Name string
	// Type is the type as the trace declares it, such as "char[16]".
	Type string
}

// Decoder reads the payloads of one event type. It is safe for concurrent use,
// and accepts any bytes as a payload.
type Decoder interface {
	// Fields lists the event's own fields, without those common to all events.
	Fields() []Field
	// Value returns the field at the given index of Fields.
	Value(payload []byte, field int) Value
	// AppendText appends the event's text, with no trailing newline.
	AppendText(dst, payload []byte) []byte
	// AppendFlags appends the interrupt and preemption state in ftrace's
	// letters, such as "d.h2", or nothing if the trace does not tell.
	AppendFlags(dst, payload []byte) []byte
}

// Field returns the value of the named field, or the zero Value.
func (e *Event) Field(name string) Value {
	for i, field := range e.Type.Decoder.Fields() {
		if field.Name == name {
			return e.Type.Decoder.Value(e.Payload, i)
		}
	}
	return Value{}
}

// Text returns what the event's own print format yields. It is text from the
// trace: see [AppendPrintable] before showing it.
func (e *Event) Text() string { return string(e.Type.Decoder.AppendText(nil, e.Payload)) }

// Flags returns the interrupt and preemption state in ftrace's letters.
func (e *Event) Flags() string { return string(e.Type.Decoder.AppendFlags(nil, e.Payload)) }

// AppendRawFields appends a payload's fields as "name=value name=value".
func AppendRawFields(dst []byte, decoder Decoder, payload []byte) []byte {
	start := len(dst)
	for i, field := range decoder.Fields() {
		value := decoder.Value(payload, i)
		if value.Kind() == KindNone {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		dst = value.Append(append(append(dst, field.Name...), '='))
	}
	return dst
}

// NameDecoder is a [Decoder] some of whose numbers the kernel prints by name: a
// task's state as letters, flags and enumerations as words, an address as a symbol.
type NameDecoder interface {
	Decoder
	// AppendName appends what the event's text shows for a field, such as "D",
	// "NET_RX" or "tick_sched_timer", or nothing if the field has no such name.
	AppendName(dst, payload []byte, field int) []byte
}
