package extract

import (
	"math"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// CallExits lists the patterns of the events that end a system call in a stream.
func CallExits(s *stream.Stream) string {
	if hasOneExit(s) {
		return "exit_syscall"
	}
	return "sys_exit sys_exit_* syscall_exit_* compat_syscall_exit_*"
}

// hasOneExit tells old releases of LTTng, which name only the entries of calls.
func hasOneExit(s *stream.Stream) bool {
	return slices.ContainsFunc(s.Types, func(t *model.EventType) bool { return t.Name == "exit_syscall" })
}

// callOf returns the kind of a system call's event, and the call that it is named after or "".
func (w *worker) callOf(t *model.EventType) (kind record.Kind, call string, is bool) {
	name := strings.TrimPrefix(t.Name, "compat_")
	if name == "exit_syscall" {
		return record.CallExit, "", true
	}
	if call, is = strings.CutPrefix(name, "sys_"); is && hasOneExit(w.stream) {
		return record.CallEnter, call, true
	}
	for _, family := range []struct {
		stem string
		kind record.Kind
	}{{"sys_enter", record.CallEnter}, {"sys_exit", record.CallExit}, {"syscall_entry", record.CallEnter}, {"syscall_exit", record.CallExit}} {
		if call, is = strings.CutPrefix(name, family.stem+"_"); is {
			return family.kind, call, true
		} else if name == family.stem {
			return family.kind, "", true
		}
	}
	return 0, "", false
}

func (w *worker) systemCalls(t *model.EventType) (record.Kind, reader) {
	kind, call, is := w.callOf(t)
	if !is {
		return 0, nil
	}
	id, name := fieldOf(t, "id"), table.TextID(0)
	if call != "" && call != "unknown" {
		// Old kernels call the number nr, as some calls do a later argument.
		if id, name = fieldOf(t, "__syscall_nr", "nr"), w.texts.Intern(call); id.index > 0 {
			id.index = -1
		}
	}
	result, arguments := fieldOf(t, "ret"), fieldOf(t, "args")
	address, operation, expected := fieldOf(t, "uaddr"), fieldOf(t, "op"), fieldOf(t, "val")
	return kind, func(r *record.Record, payload []byte) bool {
		switch r.A, r.Name = max(id.number(payload), -1), name; {
		case kind == record.CallExit:
			r.B = result.number(payload)
		case address.exists():
			r.B, r.Task, r.Track = address.number(payload), model.PID(operation.number(payload)), table.TextID(expected.number(payload))
		case name == 0:
			all := arguments.value(payload)
			r.B, r.Task, r.Track = all.Index(0).Int(), model.PID(all.Index(1).Int()), table.TextID(all.Index(2).Int())
			if r.Mode = widthOf(all); strings.HasPrefix(t.Name, "compat_") {
				r.Mode = record.Narrow
			}
		}
		return true
	}
}

// widthOf judges by a call's arguments which kind of program made it, since no event
// tells. None of a 32-bit one's is wider, and its stacks and libraries lie just under 4 GB.
func widthOf(arguments model.Value) record.Width {
	const lowestMapping, topOfStack = 0xf000_0000, 0xffff_e000
	width := record.AnyWidth
	for i := range arguments.Len() {
		if argument := arguments.Index(i).Uint(); argument > math.MaxUint32 {
			return record.Wide
		} else if lowestMapping <= argument && argument < topOfStack {
			width = record.Narrow
		}
	}
	return width
}
