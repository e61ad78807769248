package testsched

import (
	"encoding/binary"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

const (
	schedSwitch       = "sched:sched_switch"
	schedWaking       = "sched:sched_waking"
	schedWakeup       = "sched:sched_wakeup"
	schedWakeupNew    = "sched:sched_wakeup_new"
	schedMigrate      = "sched:sched_migrate_task"
	processFork       = "sched:sched_process_fork"
	processExit       = "sched:sched_process_exit"
	irqEntry          = "irq:irq_handler_entry"
	irqExit           = "irq:irq_handler_exit"
	softirqRaise      = "irq:softirq_raise"
	softirqEntry      = "irq:softirq_entry"
	softirqExit       = "irq:softirq_exit"
	hrtimerStart      = "timer:hrtimer_start"
	hrtimerCancel     = "timer:hrtimer_cancel"
	hrtimerEntry      = "timer:hrtimer_expire_entry"
	hrtimerExit       = "timer:hrtimer_expire_exit"
	requestInsert     = "block:block_rq_insert"
	requestIssue      = "block:block_rq_issue"
	requestComplete   = "block:block_rq_complete"
	workQueue         = "workqueue:workqueue_queue_work"
	workActivate      = "workqueue:workqueue_activate_work"
	workStart         = "workqueue:workqueue_execute_start"
	workEnd           = "workqueue:workqueue_execute_end"
	contentionBegin   = "lock:contention_begin"
	contentionEnd     = "lock:contention_end"
	marker            = "ftrace:print"
	wakeupFields      = "char[16] comm, pid_t pid, int prio, int target_cpu"
	requestFields     = "dev_t dev, sector_t sector, unsigned int nr_sector, unsigned int bytes, char[8] rwbs, char[16] comm, __data_loc char[] cmd"
	workFields        = "void * work, void * function"
	softirqFields     = "unsigned int vec"
	syscallExitFields = "int __syscall_nr, long ret"
)

// declarations holds each event type's fields. Types of one family are made as they occur.
var declarations = map[string]string{
	schedSwitch:     "char[16] prev_comm, pid_t prev_pid, int prev_prio, long prev_state, char[16] next_comm, pid_t next_pid, int next_prio",
	schedWaking:     wakeupFields,
	schedWakeup:     wakeupFields,
	schedWakeupNew:  wakeupFields,
	schedMigrate:    "char[16] comm, pid_t pid, int prio, int orig_cpu, int dest_cpu",
	processFork:     "char[16] parent_comm, pid_t parent_pid, char[16] child_comm, pid_t child_pid",
	processExit:     "char[16] comm, pid_t pid, int prio",
	irqEntry:        "int irq, __data_loc char[] name",
	irqExit:         "int irq, int ret",
	softirqRaise:    softirqFields,
	softirqEntry:    softirqFields,
	softirqExit:     softirqFields,
	hrtimerStart:    "void * hrtimer, void * function, s64 expires, s64 softexpires, enum hrtimer_mode mode",
	hrtimerCancel:   "void * hrtimer",
	hrtimerEntry:    "void * hrtimer, s64 now, void * function",
	hrtimerExit:     "void * hrtimer",
	requestInsert:   requestFields,
	requestIssue:    requestFields,
	requestComplete: "dev_t dev, sector_t sector, unsigned int nr_sector, int error, char[8] rwbs, __data_loc char[] cmd",
	workQueue:       workFields + ", __data_loc char[] workqueue, int req_cpu, int cpu",
	workActivate:    "void * work",
	workStart:       workFields,
	workEnd:         workFields,
	contentionBegin: "void * lock_addr, unsigned int flags",
	contentionEnd:   "void * lock_addr, int ret",
	marker:          "unsigned long ip, char[] buf",

	"irq_vectors:":                 "int vector",
	"syscalls:sys_enter_read":      "int __syscall_nr, unsigned int fd, char * buf, size_t count",
	"syscalls:sys_enter_write":     "int __syscall_nr, unsigned int fd, const char * buf, size_t count",
	"syscalls:sys_enter_nanosleep": "int __syscall_nr, struct __kernel_timespec * rqtp, struct __kernel_timespec * rmtp",
	"syscalls:sys_exit_read":       syscallExitFields,
	"syscalls:sys_exit_write":      syscallExitFields,
	"syscalls:sys_exit_nanosleep":  syscallExitFields,
}

// value is a field's number, its text, or both if the kernel prints the number by name.
type value struct {
	number int64
	text   string
}

func num[T ~int | ~int32 | ~int64](n T) value { return value{number: int64(n)} }
func text(s string) value                     { return value{text: s} }

// kernelAddress returns an address in the upper half.
func kernelAddress(n int) value { return value{number: -1<<40 + int64(n)*64} }

func symbol(name string) value {
	sum := 0
	for _, c := range name {
		sum = (sum*31 + int(c)) % (1 << 20)
	}
	return value{-1<<31 + int64(sum)*16, name}
}

// A payload is the letters of the flags, a slot for each field, and the texts. A slot
// is the number, and the offset and length of the text.
const (
	flagsSize = 4
	slotSize  = 12
)

func encode(flags [flagsSize]byte, values []value) []byte {
	payload, offset := flags[:], flagsSize+slotSize*len(values)
	for _, v := range values {
		payload = binary.LittleEndian.AppendUint64(payload, uint64(v.number))
		payload = binary.LittleEndian.AppendUint16(payload, uint16(offset))
		payload = binary.LittleEndian.AppendUint16(payload, uint16(len(v.text)))
		offset += len(v.text)
	}
	for _, v := range values {
		payload = append(payload, v.text...)
	}
	return payload
}

type decoder struct {
	fields []model.Field
	kinds  []model.Kind
}

func newType(fullName string) *model.EventType {
	system, name, _ := strings.Cut(fullName, ":")
	declaration, found := declarations[fullName]
	if !found {
		declaration = declarations[system+":"]
	}
	d := &decoder{}
	for field := range strings.SplitSeq(declaration, ", ") {
		space := strings.LastIndexByte(field, ' ')
		cType, kind := field[:space], model.KindInt
		switch {
		case strings.Contains(cType, "char["):
			kind = model.KindText
		case strings.HasSuffix(cType, "*"):
			kind = model.KindAddress
		case strings.HasPrefix(cType, "unsigned"), cType == "dev_t", cType == "sector_t", cType == "size_t":
			kind = model.KindUint
		}
		d.fields, d.kinds = append(d.fields, model.Field{Name: field[space+1:], Type: cType}), append(d.kinds, kind)
	}
	return &model.EventType{System: system, Name: name, Decoder: d}
}

func (d *decoder) Fields() []model.Field { return d.fields }

func slot(payload []byte, field int) (number uint64, text []byte, ok bool) {
	at := flagsSize + slotSize*field
	if field < 0 || at+slotSize > len(payload) {
		return 0, nil, false
	}
	offset, size := int(binary.LittleEndian.Uint16(payload[at+8:])), int(binary.LittleEndian.Uint16(payload[at+10:]))
	if offset+size > len(payload) {
		return 0, nil, false
	}
	return binary.LittleEndian.Uint64(payload[at:]), payload[offset : offset+size], true
}

func (d *decoder) Value(payload []byte, field int) model.Value {
	number, text, ok := slot(payload, field)
	if !ok || field >= len(d.kinds) {
		return model.Value{}
	}
	switch d.kinds[field] {
	case model.KindText:
		return model.TextValue(text)
	case model.KindAddress:
		return model.AddressValue(number)
	case model.KindUint:
		return model.UintValue(number)
	default:
		return model.IntValue(int64(number))
	}
}

func (d *decoder) AppendName(dst, payload []byte, field int) []byte {
	if _, name, ok := slot(payload, field); ok && field < len(d.kinds) && d.kinds[field] != model.KindText {
		return append(dst, name...)
	}
	return dst
}

func (d *decoder) AppendText(dst, payload []byte) []byte {
	dst = model.AppendRawFields(dst, d, payload)
	if n := len(dst); n > 0 && dst[n-1] == '\n' {
		return dst[:n-1]
	}
	return dst
}

func (*decoder) AppendFlags(dst, payload []byte) []byte {
	return append(dst, payload[:min(flagsSize, len(payload))]...)
}

// emit records an event in whatever runs on a CPU, and returns its time.
func (c *core) emit(name string, values ...value) model.Time {
	s := c.sim
	index, known := s.types[name]
	if !known {
		index = stream.TypeIndex(len(s.Stream.Types))
		s.types[name], s.Stream.Types = index, append(s.Stream.Types, newType(name))
	}
	s.now += s.between(20, 200)
	r := row{time: s.now, index: index, pid: c.current.PID, payload: encode(c.flags(name), values)}
	for i, field := range s.Stream.Types[index].Decoder.Fields() {
		if field.Type == "pid_t" {
			r.names = append(r.names, naming{model.PID(values[i].number), values[i-1].text})
		}
	}
	if name == schedSwitch {
		r.switches, r.next = true, r.names[1].pid
	}
	c.rows = append(c.rows, r)
	s.Span = s.Span.Union(model.Span{First: s.now, Last: s.now})
	return s.now
}

func (c *core) flags(event string) [flagsSize]byte {
	flags, top := [flagsSize]byte{'.', '.', '.', '.'}, c.top()
	if strings.HasPrefix(event, "sched:") && event != processFork && event != processExit {
		flags[0], flags[3] = 'd', '2'
	}
	if top != nil && top.irqsOff {
		flags[0] = 'd'
	}
	if c.reschedule <= c.sim.now && event != schedSwitch {
		flags[1] = 'N'
	}
	switch {
	case len(c.handlers) == 2:
		flags[2] = 'H'
	case len(c.handlers) == 1 && top.context == InIRQ:
		flags[2] = 'h'
	case len(c.handlers) == 1:
		flags[2] = 's'
	}
	return flags
}
