package tracedat

import (
	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// filler adds one block's records to it. Every event of a load passes here.
type filler struct {
	*eventTable
	into  *stream.Block
	clock *container.Clock

	// The latest switch. The name of the task that it started is nearly always the
	// one that the task has at the next switch, and had at its last, so it is read
	// only if that one is news.
	switchRole   *role
	switchTime   model.Time
	switchRecord [2]int
}

// addPage adds the records of the page that starts at an offset in the block's data.
func (f *filler) addPage(start int, records []ringbuf.Record) {
	into, table := f.into, f.eventTable
	data, wantsNames := into.Data, into.WantsNames()
	for _, record := range records {
		at, offset, size := f.clock.Time(record.Time), start+int(record.Offset), int(record.Size)
		if !table.hasPID {
			into.Add(at, 0, model.NoPID, offset, size)
			continue
		}
		payload := data[offset : offset+size]
		index, pid := table.byID[table.typeField.short(payload)], table.pidField.pid(payload)
		into.Add(at, index, pid, offset, size)
		switch role := table.roles[index]; {
		case role == nil:
		case role.next != nil:
			if into.SwitchTo(role.next.pid(payload)); wantsNames {
				if role.prevName.report(into, at, pid, payload) {
					f.nameLatestStarted()
				}
				f.switchRole, f.switchTime, f.switchRecord = role, at, [2]int{offset, offset + size}
			}
		case wantsNames:
			f.nameLatestStarted()
			for _, n := range role.namings {
				n.report(into, at, pid, payload)
			}
		}
	}
}

// nameLatestStarted also ends a block.
func (f *filler) nameLatestStarted() {
	if f.switchRecord[1] > 0 {
		f.switchRole.nextName.report(f.into, f.switchTime, model.NoPID, f.into.Data[f.switchRecord[0]:f.switchRecord[1]])
		f.switchRecord = [2]int{}
	}
}
