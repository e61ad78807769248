package engine

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/stream"
)

// merger gives the folds all lanes' records, and their gaps, in order of time.
type merger struct {
	lanes   []feed
	partOf  map[*stream.Stream]*part
	release func(*record.Batch)
	// heads is a binary heap of the lanes that have records. It is written out,
	// since container/heap's calls would double the cost of a record.
	heads []head
}

// feed is the records of one lane that are still to be folded.
type feed struct {
	part   *part
	number int32
	// records is the rest of the first batch.
	records []record.Record
	batches []stream.Batch[record.Batch]
}

type head struct {
	time model.Time
	// tie puts switches after other CPUs' events of the same time. A coarse clock
	// can give a wakeup and the switch that it causes one time.
	tie  int32
	lane int32
}

func (h head) before(other head) bool {
	return h.time < other.time || h.time == other.time && h.tie < other.tie
}

func (f *feed) head() head {
	h := head{f.records[0].Time + f.part.offset, f.number, f.number}
	if f.records[0].Kind == record.Switch {
		h.tie += 1 << 30
	}
	return h
}

// refill moves on to the next batch that has records, and reports whether there is one.
func (m *merger) refill(f *feed, started bool) bool {
	for ; len(f.batches) > 0; started = true {
		if started {
			m.release(f.batches[0].Value)
			if f.batches = f.batches[1:]; len(f.batches) == 0 {
				break
			}
		}
		// Those behind the block before lie in the gap of a clock step.
		for f.records = f.batches[0].Value.Records; len(f.records) > 0; f.records = f.records[1:] {
			if f.records[0].Time >= f.batches[0].Floor {
				return true
			}
		}
	}
	return false
}

func (m *merger) merge(round *stream.Round[record.Batch]) {
	for _, batch := range round.Batches {
		f := &m.lanes[batch.Lane]
		if f.batches = append(f.batches, batch); len(f.batches) == 1 && m.refill(f, false) {
			m.push(f.head())
		}
	}
	for _, gap := range round.Gaps {
		p := m.partOf[gap.Stream]
		m.foldUpTo(gap.Span.First.Add(p.offset))
		if p.AddGap(gap.Gap); p.borrower != nil {
			p.borrower.AddGap(gap.Gap)
		}
	}
	m.foldUpTo(round.Watermark)
}

func (m *merger) foldUpTo(limit model.Time) {
	for len(m.heads) > 0 && m.heads[0].time <= limit {
		f := &m.lanes[m.heads[0].lane]
		// A sample measures nothing beyond its own moment, so a gap around it is no matter.
		if p, r := f.part, &f.records[0]; !p.Gaps.Covers(r.CPU, r.Time) || r.Kind == record.Sample {
			if p.Dispatch(r); p.borrower != nil && record.Wakes.Has(r.Kind) {
				p.borrower.Dispatch(r)
			}
		}
		if f.records = f.records[1:]; len(f.records) > 0 || m.refill(f, true) {
			m.replaceFirst(f.head())
		} else if last := len(m.heads) - 1; last > 0 {
			moved := m.heads[last]
			m.heads = m.heads[:last]
			m.replaceFirst(moved)
		} else {
			m.heads = m.heads[:0]
		}
	}
}

func (m *merger) push(h head) {
	m.heads = append(m.heads, h)
	for i := len(m.heads) - 1; i > 0 && h.before(m.heads[(i-1)/2]); i = (i - 1) / 2 {
		m.heads[i], m.heads[(i-1)/2] = m.heads[(i-1)/2], h
	}
}

func (m *merger) replaceFirst(h head) {
	heads, i := m.heads, 0
	for child := 1; child < len(heads); i, child = child, 2*child+1 {
		if child+1 < len(heads) && heads[child+1].before(heads[child]) {
			child++
		}
		if !heads[child].before(h) {
			break
		}
		heads[i] = heads[child]
	}
	heads[i] = h
}
