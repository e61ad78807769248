package textevent

import (
	"bytes"

	"github.com/tracefin/tracefin/model"
)

// AppendName implements [model.NameDecoder].
func (t *Type) AppendName(dst, stored []byte, field int) []byte {
	v := t.valuesOf(stored)
	value := v.at(field)
	switch {
	case value.Kind() == model.KindNone || v.form >= formNoFields:
		return dst
	case t.fields[field].Name == "vec":
		return append(dst, softirqNames[min(value.Uint(), uint64(len(softirqNames)-1))]...)
	case value.Kind() != model.KindText:
		return dst
	case t.patterns[v.form].steps[t.steps[v.form][field]].kind == symbol:
		function, _ := splitSymbol(value.Bytes())
		return append(dst, function...)
	case bytes.HasSuffix([]byte(t.fields[field].Name), []byte("_state")):
		return append(dst, value.Bytes()...)
	}
	return dst
}

var softirqNames = [...]string{"HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED", "HRTIMER", "RCU", ""}
