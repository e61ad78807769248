package perfdata

import "github.com/tracefin/tracefin/model"

// switchDecoder shows the records of `perf record --switch-events`.
type switchDecoder struct {
	order byteOrder
	out   bool
}

var (
	switchInFields  = []model.Field{{Name: "prev_pid", Type: "pid_t"}}
	switchOutFields = []model.Field{{Name: "next_pid", Type: "pid_t"}, {Name: "preempted", Type: "bool"}}
)

// otherTask returns the task switched to or from, which only a recording of whole CPUs tells.
func (o byteOrder) otherTask(r record) (model.PID, bool) {
	c := cursor{order: o, rest: r.body()}
	_, pid := c.pid(), c.pid()
	return pid, r.kind == recordCPUSwitch && !c.short
}

func (d switchDecoder) Fields() []model.Field {
	if d.out {
		return switchOutFields
	}
	return switchInFields
}

func (d switchDecoder) Value(payload []byte, field int) model.Value {
	if len(payload) < recordHeaderSize {
		return model.Value{}
	}
	r := d.order.record(payload)
	if other, told := d.order.otherTask(r); field == 0 && told {
		return model.IntValue(int64(other))
	}
	if field == 1 && d.out {
		return model.UintValue(uint64(r.misc&miscPreempted) / miscPreempted)
	}
	return model.Value{}
}

func (d switchDecoder) AppendText(dst, payload []byte) []byte {
	return model.AppendRawFields(dst, d, payload)
}

func (switchDecoder) AppendFlags(dst, _ []byte) []byte { return dst }
