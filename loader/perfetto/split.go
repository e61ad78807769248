package perfetto

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/loader/internal/timecut"
)

const (
	// maxBundleEvents is far more than Perfetto puts in a bundle, but other writers put a whole CPU in one.
	maxBundleEvents = 8 * timecut.BlockWeight
	// maxSplitEvents bounds the memory that splitting takes.
	maxSplitEvents = 8_000_000
)

// split writes a large bundle again as small ones, so that blocks stay small.
func (s *scanner) split(p *packet, whole *bundleSurvey) error {
	if whole.events > maxSplitEvents {
		s.refusal = fmt.Errorf("one bundle of ftrace events has over the limit of %s", humanize.Comma(maxSplitEvents))
		return nil
	}
	r := rowReader{rows: make([]row, 0, whole.events)}
	fault := r.read(p.data, 0, len(p.data), 0)
	rows := slices.DeleteFunc(r.rows, func(r row) bool { return r.kind == holeRow })
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.time, b.time) })
	part, lost, births := *p, whole.lost, len(s.types.births)
	for some := range slices.Chunk(rows, timecut.BlockWeight) {
		part.data = appendBundle(nil, some, p.data)
		b := s.survey(&part)
		b.cpu, b.lost, lost = whole.cpu, lost, false
		var offset int64
		if offset, s.refusal = s.keep(part.data); s.refusal != nil {
			return nil
		}
		s.addBundle(&part, &b, offset)
	}
	s.types.births = s.types.births[:births] // They have been seen twice.
	return fault
}

// appendBundle is the reverse of [rowReader.read].
func appendBundle(dst []byte, rows []row, data []byte) []byte {
	var columns [wakingFlags + 1][]byte
	var event, compact []byte
	add := func(column int, value int64) { columns[column] = binary.AppendUvarint(columns[column], uint64(value)) }
	comms := map[bounds]int64{}
	var lastSwitch, lastWaking row
	for _, r := range rows {
		comm, known := comms[r.bounds]
		if r.kind != fullRow && !known {
			comm = int64(len(comms))
			comms[r.bounds], compact = comm, appendBytesField(compact, commTable, r.in(data)[:min(r.end-r.start, maxComm)])
		}
		switch r.kind {
		case switchRow:
			add(switchTimes, int64(r.time-lastSwitch.time))
			add(switchStates, r.state)
			add(switchPIDs, int64(r.pid))
			add(switchPrios, int64(r.prio))
			add(switchComms, comm)
			lastSwitch = r
		case wakingRow:
			add(wakingTimes, int64(r.time-lastWaking.time))
			add(wakingTargets, r.state)
			add(wakingPIDs, int64(r.pid))
			add(wakingPrios, int64(r.prio))
			add(wakingComms, comm)
			if lastWaking = r; r.flags != noFlags {
				add(wakingFlags, int64(r.flags))
			}
		default:
			event = appendVarintField(appendVarintField(event[:0], 1, uint64(r.time)), 2, uint64(r.pid))
			if r.number != 0 {
				event = appendBytesField(event, uint64(r.number), r.in(data))
			}
			if r.flags != noFlags {
				event = appendVarintField(event, 5, uint64(r.flags))
			}
			dst = appendBytesField(dst, bundleEvent>>3, event)
		}
	}
	for number, column := range columns {
		if len(column) > 0 {
			compact = appendBytesField(compact, uint64(number), column)
		}
	}
	return appendBytesField(dst, bundleCompact>>3, compact)
}
