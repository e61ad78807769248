package tracedat

import (
	"encoding/binary"
	"slices"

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
	// withRoles is room for the positions of a page's rows.
	withRoles *[]uint32

	// The latest switch. The name of the task that it started is nearly always the
	// one that the task has at the next switch, and had at its last, so it is read
	// only if that one is news.
	switchRole   *role
	switchTime   model.Time
	switchRecord stream.Extent
}

// addPage adds the records of the page that starts at an offset in the block's data. It
// goes a column at a time, so that no loop branches on a record's type but the last.
func (f *filler) addPage(start int, records []ringbuf.Record) {
	rows := f.into.Extend(len(records))
	times, payloads := rows.Times[:len(records)], rows.Payloads[:len(records)]
	for i, record := range records {
		times[i], payloads[i] = model.Time(record.Time)+f.clock.Offset, stream.Extent{Offset: uint32(start) + record.Offset, Size: record.Size}
	}
	if f.clock.Rescales() {
		for i, record := range records {
			times[i] = f.clock.Time(record.Time)
		}
	}
	if !f.isUsual || !f.identifyUsual(&rows) {
		f.identify(&rows)
	}
	copy(rows.Successors, rows.PIDs)
	withRoles, count, hasRole := slices.Grow((*f.withRoles)[:0], len(records))[:len(records)], 0, &f.hasRole
	for i, index := range rows.Types {
		withRoles[count] = uint32(i)
		count += int(hasRole[index])
	}
	*f.withRoles = withRoles
	f.applyRoles(&rows, withRoles[:count])
}

// identifyUsual is [filler.identify] for the usual layout. It gives up at a payload that is too short.
func (f *filler) identifyUsual(rows *stream.NewRows) bool {
	data, byID, types, pids := f.into.Data, &f.byID, rows.Types[:len(rows.Payloads)], rows.PIDs[:len(rows.Payloads)]
	for i, at := range rows.Payloads {
		if at.Size < 8 {
			return false
		}
		offset := int(at.Offset)
		common := binary.LittleEndian.Uint64(data[offset : offset+8])
		types[i], pids[i] = byID[uint16(common)], model.PID(int32(common>>32))
	}
	return true
}

// identify fills in the rows' types and tasks.
func (f *filler) identify(rows *stream.NewRows) {
	for i, at := range rows.Payloads {
		if rows.Types[i], rows.PIDs[i] = 0, model.NoPID; f.hasPID {
			payload := f.into.Data[at.Offset:][:at.Size]
			rows.Types[i], rows.PIDs[i] = f.byID[f.typeField.short(payload)], f.pidField.pid(payload)
		}
	}
}

// applyRoles tells the block of the switches and names in some of the rows.
func (f *filler) applyRoles(rows *stream.NewRows, chosen []uint32) {
	into, switches := f.into, 0
	wantsNames := into.WantsNames()
	for _, i := range chosen {
		role, at, where := f.roles[rows.Types[i]], rows.Times[i], rows.Payloads[i]
		payload := into.Data[where.Offset:][:where.Size]
		switch {
		case role.next != nil:
			if rows.Successors[i], switches = role.next.pid(payload), switches+1; wantsNames {
				if role.prevName.report(into, at, rows.PIDs[i], payload) {
					f.nameLatestStarted()
				}
				f.switchRole, f.switchTime, f.switchRecord = role, at, where
			}
		case wantsNames:
			f.nameLatestStarted()
			for _, n := range role.namings {
				n.report(into, at, rows.PIDs[i], payload)
			}
		}
	}
	into.CountSwitches(switches)
}

// nameLatestStarted also ends a block.
func (f *filler) nameLatestStarted() {
	if at := f.switchRecord; at.Offset > 0 {
		f.switchRole.nextName.report(f.into, f.switchTime, model.NoPID, f.into.Data[at.Offset:][:at.Size])
		f.switchRecord = stream.Extent{}
	}
}
