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
	lttng     bool
	// cpus is set where each event tells its CPU, and holds those that occur.
	cpus map[int]bool
	// gaps holds what its packets' headers say is missing. Their CPU is not set.
	gaps []model.Gap

	// These four are of the packet added last.
	after history
	begin uint64
	// trusted is the time up to which it is known to be whole.
	trusted model.Time
	broken  bool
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
	latest, sharing := map[writer]*channel{}, channelsByCPU(t.files)
	for _, file := range t.files {
		w := writerOf(&file.first)
		if c := latest[w]; c == nil || !c.isContinuedBy(&file.first) {
			latest[w] = &channel{writer: w, events: events, trusted: model.MinTime, lttng: t.isLTTng(), pieceSize: pieceSizeFor(f.pieceSize, sharing[w.cpu])}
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
		if c.broken || c.pending != nil {
			c.addGap(c.trusted, model.MaxTime, model.GapCutShort)
		}
		if len(c.cpus) > maxSharingCPUs {
			c.cpus = nil
			f.notes = append(f.notes, fmt.Sprintf("%s mixes CPUs over the limit of %d, so they share one lane", c.runs[0].file.name, maxSharingCPUs))
		}
	}
	slices.SortStableFunc(all, func(a, b *channel) int { return cmp.Compare(a.stream.ID, b.stream.ID) })
	return slices.DeleteFunc(all, func(c *channel) bool { return c.pieces == 0 })
}

// channelsByCPU estimates how many channels each CPU has.
func channelsByCPU(files []*dataFile) map[int]int {
	counts, seen := map[int]int{}, map[writer]bool{}
	for _, file := range files {
		if w := writerOf(&file.first); !seen[w] {
			counts[w.cpu]++
			seen[w] = file.first.Has(schema.StreamInstance) && file.first.Has(schema.Sequence)
		}
	}
	return counts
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
	var times recordTimes
	if !p.Has(schema.Timestamp) || c.cpus != nil || p.cut || before.discards(p) > 0 || c.mayHaveWrapped(p) {
		if times = c.readRecords(r, p); !p.Has(schema.Timestamp) {
			begin = times.first
		}
	}
	c.findGaps(file, p, begin, times)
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

// recordTimes is the clock at some of a packet's records, or else at its start.
type recordTimes struct {
	count int
	// roomy is the last record that was written before the packet was nearly full.
	first, roomy, last uint64
}

// readRecords learns what a packet's header does not tell: its CPUs, how it
// leaves the clock, and its records' times. Faults are left for when they are shown.
func (c *channel) readRecords(r *reader, p *packet) (times recordTimes) {
	times, r.ahead, r.Skimming = recordTimes{0, r.Clock, r.Clock, r.Clock}, c.pieceSize, c.cpus == nil
	for ; r.Position < p.content; times.count++ {
		r.Out = r.Out[:0]
		roomy := !p.isNearlyFull(r.Position)
		event, err := r.event(p)
		if err != nil {
			break
		}
		if times.last = r.Clock; times.count == 0 {
			times.first = r.Clock
		}
		if roomy {
			times.roomy = r.Clock
		}
		if c.cpus != nil {
			c.cpus[c.events.roles[event.Index].cpuOf(r.Out)] = true
		}
	}
	r.ahead, r.Skimming = headerWindow, false
	return times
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
