package stream

import (
	"context"
	"errors"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// indexVersion changes with the layout of a saved index, and with its meaning.
const indexVersion = "tracefin index 3"

var (
	errNotIndexed = errors.New("only a view that hides nothing and is wholly indexed can be saved")
	errNotFresh   = errors.New("an index can be restored only into a view that hides nothing and has not been indexed")
)

// SaveIndex writes all that [View.Index] has found, for [View.RestoreIndex]. The
// view must be wholly indexed, and select nothing. Its offsets do not matter.
func (v *View) SaveIndex(w io.Writer) error {
	if slices.ContainsFunc(v.parts, func(p part) bool { return p.parent != nil || p.waiting.Load() > 0 }) {
		return errNotIndexed
	}
	e := &indexEncoder{w: w}
	e.string(indexVersion)
	e.int(len(v.parts))
	for _, p := range v.parts {
		e.stream(p.streamIndex)
	}
	for _, tasks := range v.taskTables() {
		e.tasks(tasks)
	}
	e.flush()
	return e.err
}

// RestoreIndex leaves a new view as [View.Index] would, from what [View.SaveIndex]
// wrote of the same streams. It decodes no block, and reads no byte beyond those.
// After an error the view is as it was.
//
// It checks the bytes, and that the streams have the same CPUs, blocks and number of
// types. That the files are the same is for the caller to know.
func (v *View) RestoreIndex(r io.Reader) error {
	d := &indexDecoder{r: r}
	d.record()
	d.check(d.string() == indexVersion)
	d.check(d.int64() == int64(len(v.parts)))
	var (
		saved  []*savedStream
		leaves [][]*summary
		tasks  []*Tasks
	)
	for _, p := range v.parts {
		one := d.stream(p.streamIndex)
		saved, leaves = append(saved, one), append(leaves, one.leaves...)
	}
	for range v.taskTables() {
		tasks = append(tasks, d.tasks())
	}
	if d.check(len(d.rest) == 0); d.err != nil {
		return d.err
	}
	if !v.claimAll() {
		return errNotFresh
	}
	for i, table := range v.taskTables() {
		table.restore(tasks[i])
	}
	for i, p := range v.parts {
		p.restore(saved[i])
	}
	inParallel(context.Background(), len(v.lanes), func(i int) { v.lanes[i].restore(leaves[i]) })
	return nil
}

// taskTables returns those of the view's streams, each once.
func (v *View) taskTables() (tables []*Tasks) {
	for _, p := range v.parts {
		if p.stream.Tasks != nil && !slices.Contains(tables, p.stream.Tasks) {
			tables = append(tables, p.stream.Tasks)
		}
	}
	return tables
}

// claimAll takes every block, or none if any has been taken.
func (v *View) claimAll() bool {
	for _, t := range v.lanes {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.parent != nil || t.claimed > 0 || t.published.Load() > 0 {
			return false
		}
	}
	for _, t := range v.lanes {
		t.backlog, t.claimed = nil, t.blocks()
	}
	return true
}

// savedStream is one stream's index, read but not yet in use.
type savedStream struct {
	// leaves holds each lane's summaries.
	leaves [][]*summary
	totals Totals
	byType map[TypeIndex]int64
	faults map[faultKey]fault
}

func (e *indexEncoder) stream(index *streamIndex) {
	e.record()
	e.int(len(index.stream.Types))
	e.int(len(index.tracks))
	for _, t := range index.tracks {
		e.int(t.CPU)
		e.int(t.blocks())
	}
	e.tally(index.tally)
	faults := index.damage.list()
	e.int(len(faults))
	for _, f := range faults {
		e.int(f.CPU)
		e.int(f.block)
		e.span(f.lost)
		e.string(f.cause.Error())
	}
	for _, t := range index.tracks {
		for block := range t.blocks() {
			e.summary(t.forest.leaf(block))
		}
	}
}

// tally writes what cannot be had from the summaries.
func (e *indexEncoder) tally(t *tally) {
	t.mu.Lock()
	defer t.mu.Unlock()
	e.int64(t.totals.Events)
	e.int64(t.totals.Losses)
	e.int64(t.totals.Lost)
	e.int(len(t.byType))
	for _, index := range slices.Sorted(maps.Keys(t.byType)) {
		e.int(int(index))
		e.int64(t.byType[index])
	}
}

func (d *indexDecoder) stream(index *streamIndex) *savedStream {
	types := len(index.stream.Types)
	d.record()
	d.check(d.int64() == int64(types))
	d.check(d.int64() == int64(len(index.tracks)))
	for _, t := range index.tracks {
		d.check(d.int64() == int64(t.CPU))
		d.check(d.int64() == int64(t.blocks()))
	}
	s := &savedStream{totals: Totals{Events: d.int64(), Losses: d.int64(), Lost: d.int64()}, byType: map[TypeIndex]int64{}, faults: map[faultKey]fault{}}
	for range d.count(2) {
		typeIndex := TypeIndex(d.upTo(types - 1))
		s.byType[typeIndex] = d.int64()
	}
	for range d.upTo(maxFaults) {
		f := fault{Lane: Lane{index.stream, int(d.int64())}, block: d.upTo(math.MaxInt32), lost: d.span(), cause: errors.New(d.string())}
		s.faults[faultKey{f.CPU, f.block, f.cause.Error()}] = f
	}
	for _, t := range index.tracks {
		var leaves []*summary
		for len(leaves) < t.blocks() && d.err == nil {
			leaves = append(leaves, d.summary(types))
		}
		s.leaves = append(s.leaves, leaves)
	}
	return s
}

func (index *streamIndex) restore(s *savedStream) {
	for _, leaves := range s.leaves {
		for _, leaf := range leaves {
			index.tally.add(leaf, &noStats)
		}
	}
	t := index.tally
	t.mu.Lock()
	t.totals.Events, t.totals.Losses, t.totals.Lost, t.byType = s.totals.Events, s.totals.Losses, s.totals.Lost, s.byType
	t.mu.Unlock()
	index.damage.mu.Lock()
	index.damage.faults, index.damage.sorted = s.faults, nil
	index.damage.mu.Unlock()
}

var noStats blockStats

// restore takes the summaries of all the lane's blocks, which are claimed.
func (t *track) restore(leaves []*summary) {
	s := borrowScratch()
	defer s.release()
	s.canvas.drawn = t.index.drawn
	var bytes int64
	for block, leaf := range leaves {
		bytes += t.forest.put(block, leaf, &s.canvas)
	}
	t.index.reserve(bytes)
	t.published.Add(int64(len(leaves)))
	for block := range leaves {
		t.finish(block, model.NoTime())
	}
}
