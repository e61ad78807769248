package perfdata

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"
)

// scanner is the one pass over all records.
type scanner struct {
	*File
	walker   walker
	pieces   pieceMaker
	readings map[counter]reading
	// packed is set if the part being scanned has compressed records.
	packed bool
	// timeless is set if some samples have no time.
	timeless bool
	// unreadable counts the records that fit no event.
	unreadable int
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
	for count := 0; w.offset < w.end; count++ {
		if count%4096 == 0 && ctx.Err() != nil {
			break
		}
		r, ok := w.next()
		switch {
		case !ok:
			s.skipDamage(ctx, p)
		case r.kind.isRow():
			s.addRow(r, p)
		case r.kind < recordAttr:
			s.readSideband(r)
		default:
			s.readHeaderRecord(r, p)
		}
	}
	return ctx.Err()
}

func (s *scanner) skipDamage(ctx context.Context, p *part) {
	w := &s.walker
	from, cause := w.offset, w.err
	if !errors.Is(cause, errNoRecord) {
		w.skip(w.end - from)
		s.damage.Note(fmt.Errorf("the records from %s on: %w", p.describe(from), cause))
		return
	}
	w.resume(func() bool { return ctx.Err() != nil })
	s.pieces.breakAt(p, w.offset)
	s.damage.Note(fmt.Errorf("%d bytes at %s hold no whole record: %w", w.offset-from, p.describe(from), errCutShort))
}

func (s *scanner) addRow(r record, p *part) {
	at, ok := s.stampOf(r)
	if !ok {
		s.unreadable++
		return
	}
	switch {
	case r.kind == recordSample:
		s.timeless = s.timeless || !at.attr.has(sampleTime)
		if at.attr.schedSwitch != nil {
			s.tasks.noteNamespace(s.order, r, at)
		}
	case !r.kind.isLoss():
		s.switches = true
	case r.isPlaced(at):
		s.placedLosses += s.order.lostCount(r)
	default:
		s.addUnplacedLoss(r)
		return
	}
	l := s.lanes[at.cpu]
	if l == nil {
		l = &lane{File: s.File, cpu: at.cpu}
		s.lanes[at.cpu] = l
	}
	s.pieces.add(l, at.time, s.walker.at, len(r.bytes))
	if r.kind == recordSample && at.attr.readsCounters() {
		s.followCounters(l, r, at, p.base+s.walker.at)
	}
}

func (s *scanner) addUnplacedLoss(r record) {
	if r.kind == recordLost {
		s.timelessLosses += s.order.lostCount(r)
	} else if r.misc&miscFiltered == 0 {
		s.totalLosses += s.order.lostCount(r)
	}
}

func (s *scanner) finish() {
	if s.unreadable > 0 {
		s.damage.Note(fmt.Errorf("%s left out: too short, or of an event or CPU that there is not",
			english.Plural(s.unreadable, "record is", "records are")))
	}
	if more := max(s.timelessLosses, s.totalLosses-min(s.totalLosses, s.placedLosses)); more > 0 {
		s.note(fmt.Sprintf("%d events were lost at times that the file does not tell, besides any losses shown", more))
	}
	if s.timeless {
		s.note("some events were recorded without times and are shown at time 0; perf record -T records them")
	}
	if s.tasks.overflowed {
		s.note(fmt.Sprintf("it has over %d records of task names or mappings, and the later ones are left out", maxTaskRecords))
	}
	if s.tasks.inNamespace() {
		s.note("it was recorded in a pid namespace: the pids in event fields are the host's, and tasks outside have pid 0")
	}
	s.tasks.replay()
	s.kernel.space.seal()
	for _, l := range s.lanes {
		if !l.cutBlocks() {
			s.note("its times are too disordered to sort, so events are shown nearly as they were recorded")
		}
	}
}
