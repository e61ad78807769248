package ctf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tracefin/tracefin/loader/ctf/record"
	"github.com/tracefin/tracefin/loader/ctf/schema"
	"github.com/tracefin/tracefin/model"
)

// noCPU is the lane of the events whose CPU the trace does not tell.
const noCPU = -1

// channel is the packets of one writer in order, across its files.
type channel struct {
	writer
	events    *eventTable
	runs      []*run
	pieces    int
	pieceSize int64
	// cpus is set where each event tells its CPU, and holds those that occur.
	cpus map[int]bool

	// These three are of the packet added last.
	after  history
	begin  uint64
	broken bool
	// pending is the first fault since then, which the next run takes.
	pending error
}

// writer identifies a data stream within its trace.
type writer struct {
	stream   *record.Stream
	instance uint64
	cpu      int
}

const (
	maxCPU = 1<<16 - 1
	// maxSharingCPUs bounds the lanes of one channel, each of which reads all of it.
	maxSharingCPUs = 256
)

func writerOf(h *record.Header) writer {
	w := writer{stream: h.Stream, instance: h.Value(schema.StreamInstance), cpu: noCPU}
	if h.Has(schema.CPU) && h.Value(schema.CPU) <= maxCPU {
		w.cpu = int(h.Value(schema.CPU))
	}
	return w
}

// channels hops through the packets of a trace's files.
func (f *Folder) channels(ctx context.Context, t *trace, events *eventTable) []*channel {
	slices.SortStableFunc(t.files, func(a, b *dataFile) int {
		return cmp.Or(
			cmp.Compare(a.first.Value(schema.Timestamp), b.first.Value(schema.Timestamp)),
			cmp.Compare(a.first.Value(schema.Sequence), b.first.Value(schema.Sequence)))
	})
	var all []*channel
	latest := map[writer]*channel{}
	for _, file := range t.files {
		w := writerOf(&file.first)
		if c := latest[w]; c == nil || !c.isContinuedBy(&file.first) {
			latest[w] = &channel{writer: w, events: events, pieceSize: f.pieceSize}
			if all = append(all, latest[w]); w.cpu == noCPU && events.tellsCPUs {
				latest[w].cpus = map[int]bool{}
			}
		}
		latest[w].addFile(ctx, file)
	}
	for _, c := range all {
		if len(c.runs) == 0 {
			f.damage.Note(c.pending)
		} else if last := c.runs[len(c.runs)-1]; c.pending != nil {
			last.closing = both(last.closing, c.pending)
		}
		if len(c.cpus) > maxSharingCPUs {
			c.cpus = nil
			f.notes = append(f.notes, fmt.Sprintf("%s mixes CPUs over the limit of %d, so they share one lane", c.runs[0].file.name, maxSharingCPUs))
		}
	}
	slices.SortStableFunc(all, func(a, b *channel) int { return cmp.Compare(a.stream.ID, b.stream.ID) })
	return slices.DeleteFunc(all, func(c *channel) bool { return c.pieces == 0 })
}

// isContinuedBy reports whether a file is a later one of the same data stream.
// Any other is a channel of its own, and is merged by time.
func (c *channel) isContinuedBy(first *record.Header) bool {
	if first.Has(schema.StreamInstance) && first.Has(schema.Sequence) {
		return true
	}
	return (first.Has(schema.StreamInstance) || first.Has(schema.CPU)) && first.Has(schema.Timestamp) && first.Value(schema.Timestamp) >= c.after.clock
}

func (c *channel) addFile(ctx context.Context, file *dataFile) {
	// Snapshots of one ring overlap, so a file may start with packets already seen.
	mayRepeat := c.after.started
	if file.ring != nil && file.ring.Overwrites && file.ring.Earlier > 0 && !mayRepeat {
		c.broken = true
	}
	file.eachPacket(ctx, c.after.clock, func(r *reader, p *packet) bool {
		if mayRepeat && p.Has(schema.Sequence) && p.Value(schema.Sequence) <= c.after.sequence && r.Clock <= c.begin {
			if r.Clock = c.after.clock; p.cut && c.pending == nil {
				c.pending = fmt.Errorf("%s: %w", file.name, cutPacket(p.offset))
			}
			return true
		}
		mayRepeat = false
		c.addPacket(file, r, p)
		return true
	}, func(err error) {
		// A packet that lacks its end has no fault before it, and is a run of its own.
		if c.broken = true; c.pending == nil && !errors.As(err, new(cutPacket)) {
			c.pending = fmt.Errorf("%s: %w", file.name, err)
		}
	})
}

func (c *channel) addPacket(file *dataFile, r *reader, p *packet) {
	before, begin := c.after, r.Clock
	if !p.Has(schema.Timestamp) || c.cpus != nil {
		begin = c.readRecords(r, p)
	}
	c.after.pass(p, r.Clock)
	r.Clock, c.begin = c.after.clock, begin

	size := int64((p.content + 7) / 8)
	var last *run
	if len(c.runs) > 0 {
		last = c.runs[len(c.runs)-1]
	}
	if last != nil && last.file == file && file.ring == nil && last.end == p.offset && !c.broken && last.content+size <= c.pieceSize {
		last.end, last.content = p.offset+p.size, last.content+size
		return
	}
	next := &run{
		file: file, offset: p.offset, end: p.offset + p.size, content: size, unfinished: p.unfinished,
		followsGap: c.broken && !p.cut, before: before, begin: c.time(begin),
		firstPiece: c.pieces, pieces: int(max((size+c.pieceSize-1)/c.pieceSize, 1)),
	}
	if next.opening, c.pending = c.pending, nil; p.cut {
		next.closing = fmt.Errorf("%s: %w", file.name, cutPacket(p.offset))
	}
	if last != nil {
		next.begin = max(next.begin, last.begin)
	}
	c.runs, c.pieces, c.broken = append(c.runs, next), c.pieces+next.pieces, c.broken && p.cut
}

// readRecords learns what a packet's header does not tell: its CPUs, how it
// leaves the clock, and the time of its first record, which it returns. Faults
// are left for when the records are shown.
func (c *channel) readRecords(r *reader, p *packet) (first uint64) {
	first, r.ahead = r.Clock, c.pieceSize
	for count := 0; r.Position < p.content; count++ {
		r.Out = r.Out[:0]
		event, err := r.event(p)
		if err != nil {
			break
		}
		if count == 0 {
			first = r.Clock
		}
		if c.cpus != nil {
			c.cpus[c.events.roles[event.Index].cpuOf(r.Out)] = true
		}
	}
	return first
}

// time leaves the ends of time free, so that a cut can lie on either side of any row.
func (c *channel) time(cycles uint64) model.Time {
	return min(max(model.Time(c.stream.Clock.Nanoseconds(cycles)), model.MinTime+1), model.MaxTime-1)
}

// lanes returns the numbers of the CPUs that it has events of.
func (c *channel) lanes() []int {
	if c.cpus == nil {
		return []int{c.cpu}
	}
	return slices.Collect(maps.Keys(c.cpus))
}
