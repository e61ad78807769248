package perfdata

import (
	"context"
	"fmt"

	"github.com/tracefin/tracefin/model"
)

// scanner is the one pass over all records.
type scanner struct {
	*File
	walker   walker
	pieces   pieceMaker
	faults   faultMarker
	unpacker unpacker
	readings map[counter]reading
	// baselines counts those of all lanes.
	baselines int
	// overLimit is set once no more records can be taken in.
	overLimit bool
	// packed is set if the part being scanned has compressed records.
	packed bool
	// timeless is set if some samples have no time.
	timeless bool
	// placedLosses are shown as rows. Of the others, the kernel tells of some
	// with no time, and perf adds up all at the end.
	placedLosses, timelessLosses, totalLosses uint64
}

// scanWithPacked scans a part, and then the records compressed within it.
func (s *scanner) scanWithPacked(ctx context.Context, p *part) error {
	s.packed = false
	if err := s.scan(ctx, p); err != nil || !s.packed {
		return err
	}
	unpacked, err := s.unpack(ctx, p)
	if err != nil {
		return err
	}
	return s.scan(ctx, unpacked)
}

func (s *scanner) scan(ctx context.Context, p *part) error {
	p.base, s.scanned = s.scanned, s.scanned+p.end
	w := &s.walker
	w.begin(s.order, p.data, p.start, p.end)
	s.pieces.breakAt(p, p.start)
	for count := 0; w.offset < w.end && !s.overLimit; count++ {
		if count%4096 == 0 && ctx.Err() != nil {
			break
		}
		if s.limit > 0 && w.offset-p.start >= s.limit {
			p.end, s.coverage.cutShort = w.offset, true
			break
		}
		r, ok := w.next()
		switch {
		case !ok:
			s.skipDamage(ctx, p)
		case s.uncover(r):
			s.noteHole(p, w.at)
		case r.kind.isRow():
			if err := s.addRow(r, p); err != nil {
				return err
			}
		case r.kind < recordAttr:
			s.readSideband(r)
		default:
			s.readHeaderRecord(r, p)
		}
	}
	return ctx.Err()
}

func (s *scanner) addRow(r record, p *part) error {
	at, ok := s.stampOf(r)
	if !ok {
		s.leaveOut(at, p)
		return nil
	}
	if s.baselines > maxBaselines || len(s.readings) > maxTotals {
		s.overLimit, s.coverage.cutShort = true, true
		s.damage.Note(fmt.Errorf("the records from %s on are left out: its groups are over the limit of %d running totals or %d readings held",
			p.describe(s.walker.at), maxTotals, maxBaselines))
		return nil
	}
	switch {
	case r.kind == recordSample:
		s.coverage.sawIdle = s.coverage.sawIdle || at.pid == model.Idle && !at.attr.offCPU
		s.timeless = s.timeless || !at.attr.has(sampleTime)
		if at.attr.schedSwitch != nil {
			s.tasks.noteNamespace(s.order, r, at)
		}
	case !r.kind.isLoss():
		s.switches = true
	case r.isPlaced(at):
		s.placedLosses += s.order.lostCount(r)
	default:
		s.addUnplacedLoss(r, at)
		return nil
	}
	l := s.lanes[at.cpu]
	if l == nil {
		l = &lane{File: s.File, cpu: at.cpu, firstKept: model.MaxTime, previous: model.MinTime}
		s.lanes[at.cpu] = l
	}
	if at.time != afterAll {
		s.end, l.last = max(s.end, at.time), max(l.last, at.time)
	}
	if at.attr.overwrites {
		l.firstKept = min(l.firstKept, at.time)
	}
	k, err := s.pieces.add(l, at.time, s.walker.at, r.bytes, weightOf(r, at.attr))
	s.faults.pass(l, k)
	if r.kind == recordSample && at.attr.readsCounters() {
		s.followCounters(l, r, at, k.position)
	}
	return err
}

func (s *scanner) addUnplacedLoss(r record, at stamp) {
	switch count := s.order.lostCount(r); {
	case r.kind == recordLost:
		s.timelessLosses += count
	case r.misc&miscFiltered == 0:
		s.totalLosses += count
	case count > 0:
		at.attr.filtered = true
	}
}

func (s *scanner) finish() error {
	if err := s.pieces.writeAll(); err != nil {
		return err
	}
	if s.faults.count > maxMarked || s.faults.count > 0 && len(s.Damage()) == 0 {
		s.damage.Note(s.faults.summary())
	}
	s.coverage.lostAnywhere, s.coverage.lostAtEnd = s.timelessLosses > 0, s.totalLosses > s.placedLosses
	s.coverage.timeless, s.coverage.damaged = s.timeless, s.faults.allGaps(s.File)
	if more := max(s.timelessLosses, s.totalLosses-min(s.totalLosses, s.placedLosses)); more > 0 {
		s.note(fmt.Sprintf("%d events were lost at times that the file does not tell, besides any losses shown", more))
	}
	if s.timeless {
		s.note("some events were recorded without times and are shown at time 0; perf record -T records them")
	}
	if s.tasks.overflowed {
		s.note(fmt.Sprintf("it is over the limit of %d forks and renames, %d records with the mappings, or %d MiB of names: later ones are left out",
			maxTasks, maxTaskRecords, maxTextBytes>>20))
	}
	if s.tasks.inNamespace() {
		s.note("it was recorded in a pid namespace: the pids in event fields are the host's, and tasks outside have pid 0")
	}
	s.coverage.byTask = s.isByTask()
	s.tasks.replay()
	s.kernel.space.seal()
	for _, l := range s.lanes {
		if !l.cutBlocks() {
			s.note("its times are too disordered to sort, so events are shown nearly as they were recorded")
		}
	}
	return nil
}
