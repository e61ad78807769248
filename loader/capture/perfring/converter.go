package perfring

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/loader/capture"
)

// converter turns batches of records into pages.
type converter struct {
	clock clockEvent
	// echoing holds the tracepoints that fire for the task they act on as well as for the one that runs.
	echoing map[uint16]bool
	names   *names
	// stacks and mappings are nil unless stacks are recorded.
	stacks   *Stacks
	mappings *mappings
	longSize int
	notes    notes
	// latest is the time of the newest event.
	latest uint64

	records []record
	samples []sample
	gaps    []gap
}

// gap is a loss before the sample at a position. A count of 0 is an unknown one.
type gap struct {
	before int
	count  uint64
}

func (c *converter) convert(sink capture.Sink, l *lane, b batch) error {
	var whole bool
	c.records, whole = splitRecords(c.records[:0], b.data)
	c.samples, c.gaps = c.samples[:0], c.gaps[:0]
	if b.backward {
		oldestFirst(c.records)
	} else if b.cut {
		c.addBreak(l)
	}
	for _, r := range c.records {
		c.take(l, r)
	}
	switch {
	case b.backward && (b.cut || !whole):
		missing, known := l.ledger.settleOverwritten(b.droppedEarlier)
		l.pager.lost += missing
		l.pager.uncounted = l.pager.uncounted || !known || missing == 0
	case !whole:
		c.addBreak(l)
	}

	start := 0
	for _, g := range c.gaps {
		if err := c.addSamples(sink, l, c.samples[start:g.before]); err != nil {
			return err
		}
		start = g.before
		l.pager.lost += g.count
		l.pager.uncounted = l.pager.uncounted || g.count == 0
	}
	if err := c.addSamples(sink, l, c.samples[start:]); err != nil {
		return err
	}
	return l.pager.flush(sink)
}

func (c *converter) take(l *lane, r record) {
	switch r.kind() {
	case recordSample:
		s, ok := l.layout.parse(r)
		if !ok {
			c.addBreak(l)
			return
		}
		l.ledger.read++
		if s.raw == nil {
			s.raw = c.clock.payload(s)
		}
		if !c.isEcho(l, s) {
			c.samples = append(c.samples, s)
		}
	case recordLost:
		if len(r.body()) < 16 {
			c.addBreak(l)
			return
		}
		count := native.Uint64(r.body()[8:])
		l.ledger.dropped += count
		c.gaps = append(c.gaps, gap{len(c.samples), count})
	case recordThrottle:
		c.notes.add("the kernel is leaving out samples, which take too long: ask for fewer a second")
	}
}

// isEcho reports whether a sample repeats the one before, for a second task that is followed.
func (c *converter) isEcho(l *lane, s sample) bool {
	if len(c.echoing) == 0 {
		return false
	}
	first := &l.unechoed
	echo := s.counter != first.counter && bytes.Equal(s.raw, first.raw)
	first.raw = first.raw[:0]
	if echo {
		l.ledger.echoes++
	} else if c.echoing[eventID(s.raw)] {
		first.counter, first.raw = s.counter, append(first.raw, s.raw...)
	}
	return echo
}

func (c *converter) addBreak(l *lane) {
	l.ledger.unsure = true
	c.gaps = append(c.gaps, gap{before: len(c.samples)})
	c.notes.add(fmt.Sprintf("perf's ring on CPU %d held a broken record: what could not be read is shown as a loss", l.pager.cpu))
}

// addSamples takes samples that no loss divides.
func (c *converter) addSamples(sink capture.Sink, l *lane, samples []sample) error {
	// A sample gets its time before its place, and an interrupt can come between.
	byTime := func(a, b sample) int { return cmp.Compare(a.time, b.time) }
	if !slices.IsSortedFunc(samples, byTime) {
		slices.SortStableFunc(samples, byTime)
	}
	for i, s := range samples {
		c.latest = max(c.latest, s.time)
		if len(s.raw) > l.pager.maxPayload {
			l.ledger.tooLarge++
			l.pager.lost++
			c.notes.add(fmt.Sprintf("events of more than %d bytes do not fit a page, and are counted as lost", l.pager.maxPayload))
			continue
		}
		if i == 0 || s.tid != samples[i-1].tid {
			c.names.use(s.tid, s.tgid, pid(s.raw))
		}
		if err := cmp.Or(l.pager.add(sink, s.time, s.raw), c.addStacks(sink, l, s)); err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) addStacks(sink capture.Sink, l *lane, s sample) error {
	if len(s.chain) == 0 {
		return nil
	}
	if s.tgid > 0 {
		c.mappings.use(s.tgid)
	}
	for _, payload := range c.stacks.payloads(s, c.longSize, l.pager.maxPayload) {
		if err := l.pager.add(sink, s.time, payload); err != nil {
			return err
		}
	}
	return nil
}

// finish sends the losses that follow the last event of a stopped and emptied lane.
func (c *converter) finish(sink capture.Sink, l *lane) error {
	if err := l.count(); err != nil {
		return err
	}
	if l.ledger.overwritten > 0 {
		// The counts at a snapshot were read on the run, and may have been a little behind.
		missing, _ := l.ledger.settleOverwritten(0)
		l.pager.lost += missing
	}
	missing, known := l.ledger.settleEnd()
	l.pager.lost += missing
	l.pager.uncounted = l.pager.uncounted || !known && l.mayHaveDropped
	return l.pager.finish(sink, c.latest)
}
