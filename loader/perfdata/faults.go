package perfdata

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/tracefin/tracefin/model"
)

// maxMarked bounds the faults that are told one by one.
const maxMarked = 100

// fault is damage that lies next to one of a lane's records.
type fault struct {
	near    key
	follows bool
	cause   error
}

// faultMarker gives damage among the records a place on the timeline. Nothing tells
// whose events it cost, but a CPU's records come in runs, so it is shown on the lanes
// of the records on either side. It is a gap in all of them.
type faultMarker struct {
	// last is the lane of the latest record, and lastKey its key.
	last    *lane
	lastKey key
	// waiting is the first fault since that record.
	waiting error
	count   int
	// gaps holds for each lane the time between its records on either side of a fault.
	gaps []model.Gap
}

// maxGaps bounds those. With more, the whole recording is in doubt.
const maxGaps = 1 << 16

// bridge takes the time of a lane's next record, or the end of time.
func (m *faultMarker) bridge(l *lane, next model.Time, reason model.GapReason) {
	if l.faultsSeen != m.count && len(m.gaps) < maxGaps {
		// A ring that overwrites is written newest first.
		m.gaps = append(m.gaps, model.Gap{CPU: l.cpu, Span: model.Span{First: min(l.previous, next), Last: max(l.previous, next)}, Reason: reason})
	}
	l.faultsSeen, l.previous = m.count, next
}

// allGaps ends the lanes that have no record after the last fault. Any CPU with no lane may have lost all of its own.
func (m *faultMarker) allGaps(f *File) []model.Gap {
	if f.coverage.cutShort {
		m.count++
	}
	if m.count == 0 {
		return nil
	}
	for _, cpu := range slices.Sorted(maps.Keys(f.lanes)) {
		m.bridge(f.lanes[cpu], model.MaxTime, model.GapCutShort)
	}
	if len(m.gaps) == maxGaps {
		return []model.Gap{{CPU: model.AllCPUs, Span: model.AllTime(), Reason: model.GapDamage}}
	}
	for cpu := range int(min(f.features.cpus, maxCPUs)) {
		if f.lanes[cpu] == nil && f.lanes[noCPU] == nil {
			m.gaps = append(m.gaps, model.Gap{CPU: cpu, Span: model.AllTime(), Reason: model.GapDamage})
		}
	}
	return m.gaps
}

// note reports false if the fault has no record before it.
func (m *faultMarker) note(cause error) (placed bool) {
	if m.count++; m.count > maxMarked {
		return true
	}
	if m.waiting == nil {
		m.waiting = cause
	}
	if m.last != nil {
		m.last.faults = append(m.last.faults, fault{m.lastKey, true, cause})
	}
	return m.last != nil
}

// pass takes each record that is shown.
func (m *faultMarker) pass(l *lane, k key) {
	if k.time != afterAll {
		m.bridge(l, k.time, model.GapDamage)
	}
	if m.waiting != nil && l != m.last {
		l.faults = append(l.faults, fault{k, false, m.waiting})
	}
	m.last, m.lastKey, m.waiting = l, k, nil
}

// summary is for the file, since the lanes that are marked may never be read.
func (m *faultMarker) summary() error {
	return fmt.Errorf("its records are damaged in %s, where events of any CPU may be missing", english.Plural(m.count, "place", "places"))
}

// faultsAmong returns the damage next to some sorted rows, and how many rows come before each place.
func (l *lane) faultsAmong(rows []row) (holes []int, first error) {
	for _, f := range l.faults {
		at, found := slices.BinarySearchFunc(rows, f.near, func(r row, k key) int { return r.key().compare(k) })
		for f.follows && at < len(rows) && rows[at].key() == f.near {
			at++
		}
		if found {
			holes, first = append(holes, at), cmp.Or(first, f.cause)
		}
	}
	if slices.Sort(holes); len(holes) > 1 {
		first = fmt.Errorf("%w, and at %s soon after", first, english.Plural(len(holes)-1, "more place", "more places"))
	}
	return slices.Compact(holes), first
}

func (s *scanner) skipDamage(ctx context.Context, p *part) {
	w := &s.walker
	from, cause := w.offset, w.err
	if !errors.Is(cause, errNoRecord) {
		w.skip(w.end - from)
		s.noteFault(fmt.Errorf("the records from %s on: %w", p.describe(from), cause))
		return
	}
	w.resume(func() bool { return ctx.Err() != nil })
	s.noteHole(p, from)
}

// noteHole takes the bytes from an offset up to the walker's as damage.
func (s *scanner) noteHole(p *part, from int64) {
	s.pieces.breakAt(p, s.walker.offset)
	s.noteFault(fmt.Errorf("%d bytes at %s hold no whole record: %w", s.walker.offset-from, p.describe(from), errCutShort))
}

func (s *scanner) noteFault(cause error) {
	if !s.faults.note(cause) {
		s.damage.Note(cause)
	}
}

// leaveOut tells why the latest record cannot be shown.
func (s *scanner) leaveOut(at stamp, p *part) {
	why := "it is too short"
	if at.attr == nil {
		why = "it is of no event that the file describes"
	} else if at.cpu != noCPU {
		why = fmt.Sprintf("its CPU, %d, is beyond the limit of %d CPUs", uint32(at.cpu), maxCPUs)
	}
	s.noteFault(fmt.Errorf("the record at %s is left out: %s", p.describe(s.walker.at), why))
}
