package perfdata

import "github.com/tracefin/tracefin/stream"

// A sample of a group, such as {cycles,instructions}:S, holds each counter's
// total. It stands for one event of each counter that has risen, whose period
// is the rise. Its payload is the record followed by that period.

const (
	// maxGroup is more counters than any machine runs at once.
	maxGroup = 64
	// maxMembers keeps the types of a file's groups within those of a stream.
	maxMembers = stream.MaxTypes - maxAttrs - 2
	// The totals are held during the scan, and the baselines for as long as the file is open.
	maxTotals, maxBaselines = 1 << 19, 1 << 22
)

// counter names one running total.
type counter struct {
	id uint64
	// task is set for a counter that each child task inherits afresh.
	task int64
}

// baseline is a counter's total before a record, where the piece does not tell it.
type baseline struct {
	position int64
	counter  counter
	total    uint64
}

// reading is the latest total of a counter, and the piece that has it.
type reading struct {
	total uint64
	lane  *lane
	piece int
}

// member is a counter as one leader's samples show it.
type member struct {
	leader, counter *attr
}

func (a *attr) readsCounters() bool { return a.has(sampleRead) && a.readFormat&readID != 0 }

func (f *File) eachCounter(counts []byte, at stamp, visit func(c counter, total uint64)) {
	size := at.attr.countSize()
	idAt := size - 8 - at.attr.readSize(readLost)
	for counts = counts[:min(len(counts), maxGroup*size)]; len(counts) > 0; counts = counts[size:] {
		c := counter{id: f.order.uint64(counts[idAt:])}
		if at.attr.inherited {
			c.task = int64(at.pid)
		}
		visit(c, f.order.uint64(counts))
	}
}

// followCounters notes what the lane's last piece needs for a sample just added to it.
func (s *scanner) followCounters(l *lane, r record, at stamp, position int64) {
	last := len(l.pieces) - 1
	s.eachCounter(at.attr.split(s.order, r.bytes).counts, at, func(c counter, total uint64) {
		before := s.readings[c]
		if before.lane != l || before.piece != last {
			l.baselines = append(l.baselines, baseline{position, c, before.total})
			s.baselines++
		}
		s.readings[c] = reading{total, l, last}
		if m := (member{at.attr, s.attrs.byID[c.id]}); m.counter != nil && m.counter != m.leader {
			l.pieces[last].weight += weightOf(r, at.attr)
			if _, listed := s.members[m]; !listed && len(s.members) < maxMembers {
				s.members[m] = len(s.members)
			}
		}
	})
}

// totals follows the counters through one piece.
type totals struct {
	// baselines holds those that are still to come.
	baselines []baseline
	latest    map[counter]uint64
}

// rise returns how far a counter has risen by the sample at a position.
func (t *totals) rise(position int64, c counter, total uint64) uint64 {
	if t.latest == nil {
		t.latest = map[counter]uint64{}
	}
	for ; len(t.baselines) > 0 && t.baselines[0].position <= position; t.baselines = t.baselines[1:] {
		t.latest[t.baselines[0].counter] = t.baselines[0].total
	}
	before := t.latest[c]
	t.latest[c] = total
	return total - min(before, total)
}
