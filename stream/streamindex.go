package stream

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/tracefin/tracefin/internal/budget"
	"github.com/tracefin/tracefin/model"
)

// streamIndex is what is known of one stream under one set of conditions. Its
// times are the stream's own. Views that differ only in order or offsets share it.
type streamIndex struct {
	stream *Stream
	tracks []*track
	// parent is the index that this one narrows.
	parent *streamIndex
	// matcher is nil if every row is shown.
	matcher *matcher
	drawn   drawnTasks
	tally   *tally

	// waiting counts the blocks that are not yet indexed, out of total.
	waiting, total atomic.Int64
	// skipped counts those of the waiting that lie outside the index's span.
	skipped atomic.Int64
	// search is set in an index that hides nothing.
	search *overlapSearch
	// growing is held while new blocks are taken in.
	growing sync.Mutex

	pool   *budget.Pool
	owner  budget.Owner
	damage *damage
	// resident is the bytes that the summaries take out of the budget.
	resident *atomic.Int64
}

// drawnTasks says whose runs the lanes show. The zero value is everyone's.
type drawnTasks struct {
	limited bool
	// only is NoPID for nobody's.
	only model.PID
}

func (d drawnTasks) includes(pid model.PID) bool {
	return pid != model.NoPID && (!d.limited || pid == d.only)
}

func newStreamIndex(s *Stream, pool *budget.Pool) *streamIndex {
	index := emptyIndex(s, pool, &damage{})
	index.search = &overlapSearch{turn: make(chan struct{}, 1)}
	for _, cpu := range s.CPUs {
		index.addTrack(cpu.Number, cpu.Source, nil)
	}
	return index
}

func emptyIndex(s *Stream, pool *budget.Pool, d *damage) *streamIndex {
	index := &streamIndex{stream: s, tally: newTally(), pool: pool, owner: pool.NewOwner(), damage: d, resident: new(atomic.Int64)}
	// Filters and searches come and go, and nobody has to say when.
	resident := index.resident
	runtime.AddCleanup(index, func(owner budget.Owner) {
		pool.Forget(owner)
		pool.Reserve(-resident.Load())
	}, index.owner)
	return index
}

// narrowed returns a part with an index of its own, of the rows that meet both
// a selection and some conditions, which must include p's.
func (p part) narrowed(selection model.Selection, conditions *matcher, drawn drawnTasks) part {
	if selection.Span != nil {
		own := selection.Span.Shift(-p.offset)
		selection.Span = &own
	}
	index := emptyIndex(p.stream, p.pool, p.damage)
	index.parent = p.streamIndex
	index.matcher, index.drawn = conditions.and(p.stream, selection), drawn
	for _, parent := range p.tracks {
		if allows(selection.CPUs, parent.CPU) {
			index.addTrack(parent.CPU, parent.source, parent)
		}
	}
	return part{index, p.offset}
}

func (index *streamIndex) addTrack(cpu int, source Source, parent *track) {
	lane := &track{
		Lane: Lane{index.stream, cpu}, index: index, position: len(index.tracks),
		source: source, parent: parent, focus: model.NoTime(), namedTo: model.MinTime,
	}
	if parent != nil {
		lane.finder = parent.finder
	} else {
		lane.finder = newGapFinder()
	}
	blocks := lane.available()
	lane.forest, lane.idle.L = newForest(blocks), &lane.mu
	if blocks > 0 {
		lane.backlog = []unclaimed{{0, blocks, model.AllTime()}}
	}
	index.tracks = append(index.tracks, lane)
	index.waiting.Add(int64(blocks))
	index.total.Add(int64(blocks))
}

func (index *streamIndex) reserve(bytes int64) {
	index.resident.Add(bytes)
	index.pool.Reserve(bytes)
}

// span returns the times that the index's conditions allow.
func (index *streamIndex) span() model.Span {
	if index.matcher == nil {
		return model.AllTime()
	}
	return index.matcher.span
}

// root returns the index that hides nothing.
func (index *streamIndex) root() *streamIndex {
	for index.parent != nil {
		index = index.parent
	}
	return index
}

// isDone reports whether indexing has nothing left to read.
func (index *streamIndex) isDone() bool { return index.waiting.Load() == index.skipped.Load() }
