package tracedat

import (
	"bytes"
	"strconv"

	"github.com/tracefin/tracefin/loader/eventfmt/field"
	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/loader/tracedat/internal/salvage"
)

// CPUOf returns the CPU that a page's events say they are on, or noCPU. Each CPU has
// an idle task named after it, and tells of its own idle states.
func (t *eventTable) CPUOf(page []byte, records []ringbuf.Record) int {
	for i := 0; i < len(records) && t.hasPID; i++ {
		payload := page[records[i].Offset:][:records[i].Size]
		index := t.byID[t.typeField.short(payload)]
		if index == t.idleType && t.idleCPU != nil {
			if cpu := int(t.idleCPU.pid(payload)); cpu >= 0 && cpu < container.MaxCPUs {
				return cpu
			}
		}
		if role := t.roles[index]; role != nil {
			for _, n := range []*naming{role.prevName, role.nextName} {
				if n == nil || n.pid == nil || n.pid.pid(payload) != 0 {
					continue
				}
				digits, isIdle := bytes.CutPrefix(field.CString(n.name.Bytes(payload)), []byte("swapper/"))
				if cpu, err := strconv.ParseUint(string(digits), 10, 16); isIdle && err == nil {
					return int(cpu)
				}
			}
		}
	}
	return salvage.NoCPU
}

// Knows reports whether a record has a format.
func (t *eventTable) Knows(page []byte, record ringbuf.Record) bool {
	return t.hasPID && t.byID[t.typeField.short(page[record.Offset:][:record.Size])] != 0
}
