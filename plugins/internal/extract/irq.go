package extract

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/stream/table"
)

var softirqNames = [...]string{"HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED", "HRTIMER", "RCU"}

const netRX = 3

// HandlerExits lists the patterns of the events that leave a line, a vector and a softirq.
var HandlerExits = [...]string{"irq_handler_exit", "irq_vectors:*_exit x86_irq_vectors_*_exit ipi_exit", "softirq_exit irq_softirq_exit"}

func (w *worker) interrupts(t *model.EventType) (record.Kind, reader) {
	if t.Name == "softirq_raise" || t.Name == "irq_softirq_raise" {
		vector := fieldOf(t, "vec")
		return record.NetRaise, func(r *record.Record, payload []byte) bool {
			if vector.number(payload) != netRX {
				return false
			}
			r.Context = w.contextOf(t.Decoder, payload)
			return true
		}
	}
	stem, enters := strings.CutSuffix(t.Name, "_entry")
	stem, exits := strings.CutSuffix(stem, "_exit")
	edge := func(enter record.Kind) record.Kind {
		if exits {
			return enter + 1
		}
		return enter
	}
	vector, isLTTngs := strings.CutPrefix(stem, "x86_irq_vectors_")
	switch {
	case !enters && !exits:
		return 0, nil
	case stem == "irq_handler":
		return edge(record.LineEnter), w.lines(t, enters)
	case stem == "softirq", stem == "irq_softirq":
		return edge(record.SoftEnter), w.softirqs(t)
	case stem == "ipi":
		return edge(record.VectorEnter), w.ipis(t)
	case t.System == "irq_vectors", isLTTngs:
		name := w.texts.Intern(vector)
		return edge(record.VectorEnter), func(r *record.Record, _ []byte) bool {
			r.A, r.Name = int64(name), name
			return true
		}
	default:
		return 0, nil
	}
}

// lines names a handler as in "irq 24 eth0".
func (w *worker) lines(t *model.EventType, enters bool) reader {
	type handler struct {
		own  string
		name table.TextID
	}
	const maxName = 256
	var (
		line, name = fieldOf(t, "irq"), fieldOf(t, "name")
		known      memo[handler]
	)
	return func(r *record.Record, payload []byte) bool {
		if r.A = line.number(payload); enters {
			own := name.value(payload).Bytes()
			own = own[:min(len(own), maxName)]
			h := known.get(r.A)
			if h.name == 0 || h.own != string(own) {
				h = handler{string(own), w.texts.Intern(strings.TrimSpace(fmt.Sprintf("irq %d %s", r.A, own)))}
				known = memo[handler]{all: known.all}
				known.put(r.A, h)
			}
			r.Name = h.name
		}
		return r.A != table.Null
	}
}

// softirqs names a handler as in "softirq TIMER".
func (w *worker) softirqs(t *model.EventType) reader {
	vector := fieldOf(t, "vec")
	var known memo[table.TextID]
	return func(r *record.Record, payload []byte) bool {
		r.A = vector.number(payload)
		if r.Name = known.get(r.A); r.Name == 0 {
			name := fmt.Sprint(r.A)
			if uint64(r.A) < uint64(len(softirqNames)) {
				name = softirqNames[r.A]
			}
			r.Name = known.put(r.A, w.texts.Intern("softirq "+name))
		}
		return r.A != table.Null
	}
}

// ipis names a handler as in "IPI Rescheduling interrupts". The reason is a pointer
// to a string, which is all of the event's text.
func (w *worker) ipis(t *model.EventType) reader {
	reason := fieldOf(t, "reason")
	var known memo[table.TextID]
	return func(r *record.Record, payload []byte) bool {
		address := reason.value(payload).Int()
		if r.Name = known.get(address); r.Name == 0 {
			w.text = t.Decoder.AppendText(w.text[:0], payload)
			if r.Name = w.texts.Intern("IPI " + string(bytes.Trim(w.text, "() "))); address != 0 {
				known.put(address, r.Name)
			}
		}
		r.A = int64(r.Name)
		return true
	}
}
