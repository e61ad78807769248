package perfetto

import (
	"errors"

	"github.com/tracefin/tracefin/model"
)

// row is one event of a bundle, or a mark between events.
type row struct {
	time model.Time
	// state is a compact switch's prev_state, or a compact waking's target_cpu.
	state int64
	// bounds holds a full event's fields, or a compact one's comm.
	bounds
	// pid is a full event's common_pid, and the task that a compact one is about.
	pid    model.PID
	prio   int32
	number uint32
	piece  int32
	flags  int16
	kind   rowKind
}

type rowKind uint8

const (
	fullRow rowKind = iota
	switchRow
	wakingRow
	lossRow
	// damageRow stands for a fault that the file reports, and holeRow for one that the block does.
	damageRow
	holeRow
)

var (
	errEvent   = errors.New("an event cannot be read")
	errCompact = errors.New("the compact scheduler events do not add up")
)

// rowReader turns bundles into rows.
type rowReader struct {
	rows                    []row
	compact                 compact
	full, switches, wakings []row
	numbers                 []uint64
}

// read appends the rows of the bundle in data[start:end]. They are in order of time if the
// bundle's three lists are.
func (r *rowReader) read(data []byte, start, end int, piece int32) (fault error) {
	r.compact.reset()
	full, c, holes := r.full[:0], cursor{data: data[:end], at: start}, 0
	var e event
	for c.nextEvent() {
		switch {
		case c.tag == bundleEvent && e.read(data, c.start, c.at):
			if holes > 0 {
				full, holes = append(full, row{time: e.time, kind: holeRow, piece: piece}), 0
			}
			full = append(full, row{time: e.time, bounds: bounds{int32(e.start), int32(e.end)}, pid: e.pid, number: e.number, piece: piece, flags: e.flags})
		case c.tag == bundleEvent:
			fault, holes = errEvent, holes+1
		case c.tag == bundleCompact && !r.compact.read(data, c.start, c.at):
			fault, holes = errCompact, holes+1
		}
	}
	r.full = full
	var switchesWhole, wakingsWhole bool
	r.switches, switchesWhole = r.readCompact(r.switches[:0], row{kind: switchRow, piece: piece, flags: noFlags},
		[...]int{switchTimes, switchStates, switchPIDs, switchPrios, switchComms})
	r.wakings, wakingsWhole = r.readCompact(r.wakings[:0], row{kind: wakingRow, piece: piece, flags: noFlags},
		[...]int{wakingTimes, wakingTargets, wakingPIDs, wakingPrios, wakingComms})
	r.numbers = (&cursor{data: r.compact.columns[wakingFlags], at: len(r.compact.columns[wakingFlags])}).appendNumbers(r.numbers[:0])
	for i := range min(len(r.numbers), len(r.wakings)) {
		r.wakings[i].flags = int16(uint8(r.numbers[i]))
	}
	first := len(r.rows)
	r.merge()
	if c.bad {
		fault, holes = errEvent, holes+1
	} else if !switchesWhole || !wakingsWhole {
		fault, holes = errCompact, holes+1
	}
	if holes > 0 && len(r.rows) > first {
		r.rows = append(r.rows, row{time: r.rows[len(r.rows)-1].time, kind: holeRow, piece: piece})
	}
	return fault
}

// readCompact appends the rows of five columns, and reports whether they all end together.
// If they do not, the rows cannot be trusted to line up, and none is kept.
func (r *rowReader) readCompact(rows []row, next row, numbers [5]int) ([]row, bool) {
	k := &r.compact
	times, states, pids, prios, comms := k.columns[numbers[0]], k.columns[numbers[1]], k.columns[numbers[2]], k.columns[numbers[3]], k.columns[numbers[4]]
	var t, s, p, q, c int
	for t < len(times) {
		var delta, state, pid, prio, comm uint64
		delta, t = uvarint(times, t)
		state, s = smallVarint(states, s)
		pid, p = uvarint(pids, p)
		prio, q = smallVarint(prios, q)
		comm, c = smallVarint(comms, c)
		if t|s|p|q|c < 0 || comm >= uint64(len(k.comms)) {
			return rows[:0], false
		}
		next.time += model.Time(delta)
		next.state, next.pid, next.prio, next.bounds = int64(state), model.PID(pid), int32(prio), k.comms[comm]
		rows = append(rows, next)
	}
	if s != len(states) || p != len(pids) || q != len(prios) || c != len(comms) {
		return rows[:0], false
	}
	return rows, true
}

// smallVarint is uvarint for a number that mostly takes one byte.
func smallVarint(data []byte, at int) (value uint64, next int) {
	if at < len(data) && data[at] < 0x80 {
		return uint64(data[at]), at + 1
	}
	return uvarint(data, at)
}

// merge appends the three lists by time. At one time a switch comes after the events of
// the task that it ends, and before those of the one that it starts.
func (r *rowReader) merge() {
	if len(r.rows) == 0 && len(r.switches) == 0 && len(r.wakings) == 0 {
		r.rows, r.full = r.full, r.rows
		return
	}
	full, switches, wakings, rows := r.full, r.switches, r.wakings, r.rows
	for len(switches) > 0 || len(wakings) > 0 {
		var next *row
		if len(switches) == 0 || len(wakings) > 0 && wakings[0].time <= switches[0].time {
			next, wakings = &wakings[0], wakings[1:]
		} else {
			next, switches = &switches[0], switches[1:]
		}
		for len(full) > 0 && (full[0].time < next.time || full[0].time == next.time && (next.kind != switchRow || full[0].pid != next.pid)) {
			rows, full = append(rows, full[0]), full[1:]
		}
		rows = append(rows, *next)
	}
	rows = append(rows, full...)
	r.rows = rows
}
