package painter

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
)

// Wording says how the text of events reads in the window: as the plugins have it, with
// lengths as durations, system calls by name, and a switch led by its next task.
type Wording struct {
	Decor *engine.Decor
	// Tables holds those of the streams that have any.
	Tables map[*stream.Stream]*tables.Set
}

// IsLength reports whether a derived field is one of the built-in plugins' lengths of time.
func IsLength(t *model.EventType, field string) bool {
	exits := []string{"sys_exit*", "*syscall_exit_*", "irq_handler_exit", "*softirq_exit", "irq_vectors:*", "ipi:*", "x86_irq_vectors_*"}
	return field == "wakeup_latency" && t.Matches("*_switch") || field == "duration" && slices.ContainsFunc(exits, t.Matches)
}

// AppendText is a [stream.Formatter].
func (w Wording) AppendText(dst []byte, row *stream.Row) []byte {
	return w.appendDecorated(dst, row, w.Decor.Decorate(row))
}

func (w Wording) appendDecorated(dst []byte, row *stream.Row, decorated engine.Decorated) []byte {
	if decorated.Text == "" && row.Type.Name == "sched_switch" {
		dst = appendNext(dst, row)
	}
	// The length goes first, where a narrow list still shows it.
	if i := slices.IndexFunc(decorated.Derived, func(v engine.Value) bool { return IsLength(row.Type, v.Name) }); i >= 0 {
		verb := "took "
		if decorated.Derived[i].Name == "wakeup_latency" {
			verb = "waited "
		}
		dst = append(append(append(dst, verb...), row.Stream.Unit.FormatDuration(model.Time(decorated.Derived[i].Int()))...), separator...)
		decorated.Derived = slices.Delete(slices.Clone(decorated.Derived), i, i+1)
	}
	start := len(dst)
	if dst = decorated.AppendText(dst, row); row.Type.Name == "sys_enter" || row.Type.Name == "sys_exit" {
		number := "NR " + row.Field("id").String()
		if name := w.callName(row); name != "" && bytes.HasPrefix(dst[start:], []byte(number+" ")) {
			dst = slices.Replace(dst, start, start+len(number), []byte(name)...)
		}
	}
	return dst
}

func appendNext(dst []byte, row *stream.Row) []byte {
	pid, comm := row.Field("next_pid"), row.Field("next_comm")
	if pid.Kind() == model.KindNone {
		pid = row.Field("next_tid")
	}
	if pid.Kind() == model.KindNone || comm.Kind() == model.KindNone {
		return dst
	}
	if dst = append(dst, "to "...); pid.Int() == 0 {
		return append(dst, "idle"+separator...)
	}
	return append(strconv.AppendInt(append(comm.Append(dst), '-'), pid.Int(), 10), separator...)
}

// callName returns the name of the system call that an event starts or ends, or "".
func (w Wording) callName(row *stream.Row) string {
	set := w.Tables[row.Stream]
	if set == nil {
		return ""
	}
	// A stream can have each call twice, raw and by name. Its slice then goes by the first of each pair.
	t, isExit := row.Recorded().Time, row.Type.Name == "sys_exit"
	isSecond := false
	for range set.MarksOf(tables.ExitMarks, int64(row.CPU)).Over(model.Span{First: t, Last: t}) {
		isSecond = true
	}
	for _, series := range set.Tables[tables.Slices].Of(int64(row.PID)) {
		calls := series.Cursor()
		found := calls.After(t)
		if isExit {
			found = calls.Previous()
		}
		if found == nil {
			continue
		}
		if call := tables.SliceOf(found); call.Origin == tables.Syscall && (!isExit && call.Start <= t || isExit && (call.End == t || isSecond)) {
			return set.Text(call.Name)
		}
	}
	return ""
}
