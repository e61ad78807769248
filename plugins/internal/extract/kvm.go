package extract

import (
	"cmp"
	"regexp"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/stream/table"
)

func (w *worker) kvm(t *model.EventType) (record.Kind, reader) {
	switch t.Name {
	case "kvm_entry", "kvm_x86_entry":
		return record.GuestEnter, w.numbers(t, fieldOf(t, "vcpu_id"), fieldOf(t), nil)
	case "kvm_exit", "kvm_x86_exit":
		return record.GuestExit, w.numbers(t, fieldOf(t, "vcpu_id"), fieldOf(t), w.exitReasons(t))
	default:
		return 0, nil
	}
}

// exitReasons names exits. Each architecture's print format makes the name from
// several fields, so the first exit with each code is asked for its text.
func (w *worker) exitReasons(t *model.EventType) func([]byte) table.TextID {
	// class is Arm's, which tells its traps apart.
	code, class := fieldOf(t, "exit_reason", "exit_nr", "ret", "idx"), fieldOf(t, "esr_ec", "hsr_ec")
	var known memo[table.TextID]
	return func(payload []byte) table.TextID {
		value := code.value(payload)
		key := value.Int() ^ class.value(payload).Int()<<40
		if value.Kind() == model.KindText {
			key ^= int64(w.intern(value.Bytes()))
		}
		if id := known.get(key); id != 0 {
			return id
		}
		return known.put(key, w.texts.Intern(reasonIn(string(t.Decoder.AppendText(nil, payload)), value)))
	}
}

// reasonText has a group for x86, Arm's traps, Arm's other exits, and PowerPC and MIPS.
var reasonText = regexp.MustCompile(`(?:^| )reason (\S.*?) rip |^(?:TRAP: )?HSR_EC: \S+ \((.+?)\)|^(\w+): HSR_EC|^exit=(\S+)|^\[(.+?)\]PC`)

func reasonIn(text string, code model.Value) string {
	if groups := reasonText.FindStringSubmatch(text); groups != nil {
		return cmp.Or(groups[1:]...)
	}
	switch code.Kind() {
	case model.KindNone:
		return "exit"
	case model.KindText:
		return code.String()
	default:
		return "reason " + code.String()
	}
}
