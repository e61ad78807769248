package kvm

import (
	"cmp"
	"encoding/binary"
	"regexp"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/tally"
)

// reasons names exits. The numbers differ between processors, so the first exit
// with each is asked for its text.
type reasons struct {
	sums tally.Book
	// class is Arm's, which tells its traps apart.
	code, class *plugins.Field
	known       map[string]*tally.Sum
	key         []byte
}

// longestKey keeps a long text that stands for a code out of the known ones.
const longestKey = 128

func newReasons() reasons {
	return reasons{
		known: map[string]*tally.Sum{},
		code:  plugins.NewField("exit_reason", "exit_nr", "ret", "idx"), class: plugins.NewField("esr_ec", "hsr_ec"),
	}
}

func (r *reasons) of(e *plugins.Event) *tally.Sum {
	code := r.code.Of(e)
	r.key = binary.LittleEndian.AppendUint64(r.key[:0], code.Uint())
	r.key = append(binary.LittleEndian.AppendUint64(r.key, r.class.Of(e).Uint()), code.Bytes()...)
	sum := r.known[string(r.key)]
	if sum == nil {
		if sum = r.sums.Of(reasonIn(e.Text(), code)); len(r.known) < tally.MostNames && len(r.key) <= longestKey {
			r.known[string(r.key)] = sum
		}
	}
	return sum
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

// isHalt reports whether an exit is of a guest with nothing to do, on Intel, AMD or Arm.
func isHalt(reason string) bool { return reason == "HLT" || reason == "hlt" || reason == "WFx" }
