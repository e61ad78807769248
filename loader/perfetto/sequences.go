package perfetto

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"github.com/tracefin/tracefin/internal/readmeter"
	"github.com/tracefin/tracefin/loader/internal/rowstore"
	"github.com/tracefin/tracefin/loader/internal/timecut"
	"github.com/tracefin/tracefin/loader/internal/trackevent"
	"github.com/tracefin/tracefin/model"
)

const (
	// maxResolvers is bounded because each walks the top of every packet.
	maxResolvers = 8
	// maxUnsorted is how much a resolver gathers before it stores its rows.
	maxUnsorted = 4 << 20
	// maxState bounds what all sequences have interned at one time.
	maxState = 512 << 20
	// entryCost is about what an entry of a map takes.
	entryCost = 64
)

var errState = fmt.Errorf("its interned data is over the limit of %d MiB", maxState>>20)

// readSequences is the second pass. Each resolver takes some of the sequences.
func (f *folder) readSequences(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	shared := &resolution{machines: f.machines, frames: newFrameTable(f.offline)}
	queues := make([]chan []byte, min(runtime.GOMAXPROCS(0), maxResolvers))
	for i := range queues {
		queues[i] = make(chan []byte, 4)
		r := &resolver{resolution: shared, sequences: map[sequenceKey]*sequence{}, batches: map[batchKey]*rowstore.Batch{}}
		group.Go(func() error { return cmp.Or(r.run(queues[i], uint32(i), uint32(len(queues))), r.storing.Wait()) })
	}
	group.Go(func() error {
		defer func() {
			for _, queue := range queues {
				close(queue)
			}
		}()
		return f.feed(ctx, queues)
	})
	if err := group.Wait(); err != nil {
		return err
	}
	if skipped := shared.skipped.Load(); skipped > 0 {
		f.notes = append(f.notes, english.Plural(int(skipped), "event is", "events are")+" left out, for want of the packets that define the names or times")
	}
	if shared.drifted.Load() {
		f.notes = append(f.notes, "some track events are timed from the one before, so those after the damage may be shown too early")
	}
	return nil
}

// feed gives every queue the packets, with nil for damage.
func (f *folder) feed(ctx context.Context, queues []chan []byte) error {
	for _, e := range f.extents {
		if e.offset < f.storage.size {
			readmeter.Expect(ctx, int64(e.size))
		}
	}
	for rest := f.extents; len(rest) > 0; {
		var packets []byte
		size, count := 0, 0
		for ; count < len(rest) && size < chunkSize/2 && rest[count].size > 0; count++ {
			size += rest[count].size
		}
		if size > 0 {
			packets = make([]byte, 0, size)
		}
		for _, e := range rest[:count] {
			packets = packets[:len(packets)+e.size]
			if err := f.storage.read(packets[len(packets)-e.size:], e.offset); err != nil {
				return err
			}
		}
		for _, queue := range queues {
			select {
			case queue <- packets:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		rest = rest[max(count, 1):]
	}
	return nil
}

// resolution is what the resolvers share.
type resolution struct {
	machines       map[uint32]*machine
	frames         *frameTable
	state, skipped atomic.Int64
	drifted        atomic.Bool
}

// resolver turns the packets of some sequences into rows.
type resolver struct {
	*resolution
	sequences map[sequenceKey]*sequence
	batches   map[batchKey]*rowstore.Batch
	unsorted  int
	// storing sorts and stores the spare batches, which are those of the last flush.
	storing errgroup.Group
	spare   map[batchKey]*rowstore.Batch
	seen    frameCache
	// order counts the packets, which settles equal times.
	order     int64
	damages   int
	processes [256]sampledTask
	trackScratch
}

type sequenceKey struct{ machine, id uint32 }

type batchKey struct {
	store *rowstore.Store
	cpu   int
}

func (r *resolver) run(queue <-chan []byte, share, shares uint32) error {
	var p packet
	for packets := range queue {
		if packets == nil {
			r.damages++
		}
		for at := 0; at < len(packets); r.order++ {
			start, end, ok := frame(packets, at)
			if !ok || end > len(packets) {
				return errors.New("the file changed while it was being read")
			}
			if at = end; p.read(packets[start:end]) && p.sequence%shares == share {
				if err := r.resolve(&p); err != nil {
					return err
				}
			}
		}
	}
	return r.flush()
}

func (r *resolver) resolve(p *packet) error {
	key := sequenceKey{p.machine, p.sequence}
	s := r.sequences[key]
	if s == nil {
		if s = newSequence(r.machines[p.machine]); s.machine == nil {
			return nil
		}
		r.sequences[key] = s
		r.state.Add(8 * entryCost)
	}
	before := s.cost
	usable := s.update(p)
	if s.cost != before || s.events == 0 {
		if r.state.Add(int64(s.cost-before)) > maxState {
			return errState
		}
	}
	switch isEvent := p.kind == trackEventField || p.kind == sampleField; {
	case !usable && isEvent:
		r.skipped.Add(1)
	case !usable:
	case p.kind == trackEventField:
		r.addTrackEvent(s, p)
	case p.kind == sampleField:
		r.addSample(s, p)
	case p.hasTime && p.kind != snapshotField:
		s.timeOf(p)
	}
	if r.unsorted > maxUnsorted {
		return r.flush()
	}
	return nil
}

// add lets fill add rows of a sequence to a lane, after marking what is missing before them.
func (r *resolver) add(s *sequence, store *rowstore.Store, cpu int, t model.Time, fill func(*rowstore.Batch)) {
	key := batchKey{store, cpu}
	b := r.batches[key]
	if b == nil {
		b = &rowstore.Batch{}
		r.batches[key] = b
	}
	before, mark := b.Size(), timecut.Key{Time: t, Rank: trackevent.FirstRank, Order: r.order - 1}
	if s.lost && s.events > 0 {
		b.Add(rowstore.Row{Key: mark, Type: rowstore.Loss})
	}
	if s.damages != r.damages && s.events > 0 {
		if b.Add(rowstore.Row{Key: mark, Type: rowstore.Damaged}); s.usesDeltas {
			r.drifted.Store(true)
		}
	}
	s.lost, s.damages, s.events = false, r.damages, s.events+1
	fill(b)
	r.unsorted += b.Size() - before
}

// flush stores the rows on another core, since one sequence often has nearly all of them.
func (r *resolver) flush() error {
	if err := r.storing.Wait(); err != nil {
		return err
	}
	held := 0
	for _, b := range r.spare {
		held += b.Capacity()
	}
	// Each batch could keep a buffer of the full size.
	if r.spare == nil || held > 3*maxUnsorted {
		r.spare = map[batchKey]*rowstore.Batch{}
	}
	full := r.batches
	r.batches, r.spare, r.unsorted = r.spare, full, 0
	r.storing.Go(func() (err error) {
		for key, b := range full {
			if b.Len() > 0 {
				err = cmp.Or(err, key.store.Add(key.cpu, b, nil))
			}
		}
		return err
	})
	return nil
}
