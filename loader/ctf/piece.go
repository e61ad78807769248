package ctf

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/loader/ctf/record"
	"github.com/tracefin/tracefin/loader/ctf/schema"
	"github.com/tracefin/tracefin/model"
)

// maxBlockData bounds what the payloads of one block can expand to.
const maxBlockData = 256 << 20

// row is an event, or a loss if it has no role.
type row struct {
	// key is the time, kept in order and within the row's piece.
	time, key  model.Time
	role       *role
	start, end int
	lost       uint64
	// hidesSwitches is set for a loss from a channel that records switches.
	hidesSwitches bool
	// unshown is set for a loss that is only suspected.
	unshown bool
	// hole is set for a loss that is damage.
	hole bool
	// pid is the running task, and next the task that the row switches to.
	pid, next model.PID
}

// batch gathers the rows of one block.
type batch struct {
	rows, spare []row
	data        []byte
	cpu         int
	// doubts holds the keys for which damage hides a channel's rows. Other channels may have some there.
	doubts []model.Span
}

// pieceReader adds the rows of one piece to a batch.
type pieceReader struct {
	*reader
	channel *channel
	batch   *batch
	// wanted holds the keys to add.
	wanted       model.Span
	key, ceiling model.Time
	fault        error
	faults       int
}

// read adds those rows of a piece whose keys are in a span.
func (c *channel) read(piece int, wanted model.Span, into *batch) error {
	index, within := c.locate(piece)
	run, marks := c.runs[index], c.marksOf(index)
	r, err := run.file.open(headerWindow)
	if err != nil {
		return fmt.Errorf("%s: %w", run.file.name, err)
	}
	defer r.close()
	from, to := mark{}, uint64(pastEnd)
	if within > 0 {
		from = marks[within-1]
	}
	if within < len(marks) {
		to = marks[within].position
	}
	pr := pieceReader{reader: r, channel: c, batch: into, wanted: wanted, key: c.start(piece), ceiling: c.start(piece + 1)}
	// Payloads are about half as large again as records.
	if r.Out = slices.Grow(into.data, int(min(run.content, c.pieceSize)*3/2)); within == 0 {
		r.ahead = min(run.end-run.offset, c.pieceSize+4<<10)
	}
	if within == 0 && run.opening != nil {
		pr.addHole(run.begin, run.opening)
	}
	if from.position == pastEnd && run.damaged {
		pr.doubtUntil(pr.ceiling)
	}
	pr.readRun(run, from, to, within == len(marks))
	// Of a large packet, the pieces after its last record are empty.
	if run.closing != nil && to == pastEnd && from.position != pastEnd {
		pr.addHole(pr.key, run.closing)
	}
	into.data = r.Out
	return pr.fault
}

// readRun reads each packet from a mark up to a position.
func (r *pieceReader) readRun(run *run, from mark, to uint64, isLast bool) {
	fail := func(err error) { r.addHole(r.key, fmt.Errorf("%s: %w", run.file.name, err)) }
	past := run.before
	for offset := run.offset; offset < run.end && r.key <= r.wanted.Last && !r.isSpent(); {
		r.Clock = past.clock
		p, err := r.packetAt(offset, run.end, run.unfinished)
		if err != nil {
			fail(err)
			r.doubtUntil(r.ceiling)
			return
		}
		if from.position > 0 {
			r.Position, r.Clock, r.ahead = from.position, from.clock, r.channel.pieceSize+4<<10
			r.Show(nil, r.Position/8, p.content)
		} else if begin := r.channel.time(r.Clock); past.skips(&p) || run.followsGap && offset == run.offset {
			r.addLoss(max(begin, run.begin), 0)
		} else if past.discards(&p) > 0 && begin > r.channel.time(past.clock) {
			// No packet was open just before, so some of this one's drops may lie there.
			r.addGap(row{time: begin, unshown: true})
		}
		if err := r.readRecords(&p, min(to, p.content), past.discards(&p) > 0); err != nil {
			r.doubtUntil(r.channel.endOf(&p))
			// The run tells of a file that is cut short.
			if r.addLoss(r.channel.time(r.Clock), 0); run.closing == nil || !p.cut || !errors.Is(err, record.ErrShort) {
				fail(err)
			}
		}
		// The tracer drops events when the next packet is not free, so they
		// would have followed this one's.
		if lost := past.discards(&p); isLast && lost > 0 {
			r.addLoss(max(r.key, r.channel.time(p.Value(schema.EndTimestamp))), lost)
		}
		past.pass(&p, r.Clock)
		offset += p.size
	}
	if r.isSpent() {
		r.fault = both(r.fault, fmt.Errorf("the packets up to byte %d are left out: %w", run.end, record.ErrExpands))
	}
}

func (r *pieceReader) readRecords(p *packet, end uint64, discards bool) error {
	c := r.channel
	for r.Position < end && r.key <= r.wanted.Last {
		start := len(r.Out)
		if start > maxBlockData {
			return fmt.Errorf("the packet at byte %d expands to over the limit of %d MiB", p.offset, maxBlockData>>20)
		}
		mayFollowDrop := discards && p.isNearlyFull(r.Position)
		event, err := r.event(p)
		if err != nil {
			return err
		}
		role, t := &c.events.roles[event.Index], c.time(r.Clock)
		if mayFollowDrop {
			r.addGap(row{time: t, unshown: true})
		}
		if r.advance(t) && (c.cpus == nil || role.cpuOf(r.Out[start:]) == r.batch.cpu) {
			r.batch.rows = append(r.batch.rows, row{time: t, key: r.key, role: role, start: start, end: len(r.Out)})
		} else {
			r.Out = r.Out[:start]
		}
	}
	return nil
}

// advance moves the key on to a row's time, and reports whether the row is wanted.
func (r *pieceReader) advance(t model.Time) bool {
	r.key = min(max(r.key, t), r.ceiling)
	return r.wanted.Contains(r.key)
}
