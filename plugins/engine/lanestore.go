package engine

import (
	"errors"
	"iter"
	"math"

	"github.com/tracefin/tracefin/internal/budget"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream/table"
)

func hiddenColumns(names ...string) (columns []table.Column) {
	for _, name := range names {
		columns = append(columns, table.Column{Name: name, Hidden: true})
	}
	return columns
}

var (
	spanSchema = &table.Schema{Name: "span", Columns: hiddenColumns("ts", "dur", "kind", "label", "value", "faint"), Look: func(r table.Row) table.Look {
		return table.Look{Kind: uint32(r[2]), Label: table.TextID(r[3]), Value: r[4], Faint: r[5] != 0}
	}}
	stepSchema = &table.Schema{Name: "step", Columns: hiddenColumns("ts", "dur", "level"), Levels: true, Look: func(r table.Row) table.Look {
		return table.Look{Value: r[2]}
	}}
	// An arrow is a row of no length at its head.
	arrowSchema = &table.Schema{Name: "arrow", Columns: hiddenColumns("ts", "dur", "length", "cpu", "pid")}
)

var errTooManyLanes = errors.New("it has more lanes, styles and open spans than fit in the memory budget")

// laneStore holds the lanes that one plugin fills on one stream. Their spans can go
// to the disk, so only the number of lanes is limited.
type laneStore struct {
	store                *table.Store
	spans, steps, arrows *table.Writer
	styles               []plugins.Style
	byName               map[laneName]*ownLane
	// drawings holds a function for each lane, in order, that closes it at a time.
	drawings []func(end model.Time) plugins.Drawing
	// room is the bytes that are left for what must stay in memory.
	room int64
	fail func(error)
}

type laneName struct {
	name      string
	owner     plugins.Owner
	isCounter bool
}

func newLaneStore(pool *budget.Pool, fail func(error)) *laneStore {
	store := table.NewStore(pool)
	return &laneStore{
		store: store, spans: store.NewWriter(spanSchema), steps: store.NewWriter(stepSchema), arrows: store.NewWriter(arrowSchema),
		styles: []plugins.Style{{}}, byName: map[laneName]*ownLane{}, room: pool.Size() / 2, fail: fail,
	}
}

// These are about the bytes that a row of a lane, a style and an open span take.
const rowBytes, styleBytes, openBytes = 640, 64, 64

func (s *laneStore) take(bytes int) {
	if s.room -= int64(bytes); s.room < 0 {
		s.fail(errTooManyLanes)
	}
}

func (s *laneStore) Kind(style plugins.Style) plugins.Kind {
	s.styles = append(s.styles, style)
	s.take(styleBytes + len(style.Name))
	return plugins.Kind(len(s.styles) - 1)
}

func (s *laneStore) Lane(spec plugins.LaneSpec) plugins.Lane       { return s.lane(spec, false) }
func (s *laneStore) Counter(spec plugins.LaneSpec) plugins.Counter { return s.lane(spec, true) }

func (s *laneStore) Draw(drawing plugins.Drawing) {
	s.drawings = append(s.drawings, func(model.Time) plugins.Drawing { return drawing })
}

func (s *laneStore) lane(spec plugins.LaneSpec, isCounter bool) *ownLane {
	name := laneName{spec.Name, spec.Owner, isCounter}
	lane := s.byName[name]
	if lane == nil {
		writer := s.spans
		if isCounter {
			writer = s.steps
		}
		number := int64(len(s.byName))
		lane = &ownLane{laneStore: s, spec: spec, number: number, tiers: writer.Tiers(number, 0), level: math.NaN()}
		s.byName[name], s.drawings = lane, append(s.drawings, lane.close)
		s.take(rowBytes + len(spec.Name))
	}
	return lane
}

// ownLane is a lane or a counter that a plugin fills.
type ownLane struct {
	*laneStore
	spec   plugins.LaneSpec
	number int64
	tiers  *table.Tiers
	heads  *table.Appender
	open   []plugins.Span
	// level is a counter's since a time.
	level float64
	since model.Time
	// closed holds its rows once nothing more is added.
	closed   []*table.Series
	isClosed bool
}

func (l *ownLane) Add(span plugins.Span) {
	if span.Kind >= plugins.Kind(len(l.styles)) {
		span.Kind = 0
	}
	var faint int64
	if l.styles[span.Kind].Faint {
		faint = 1
	}
	rows := len(l.tiers.Started())
	series := l.tiers.Free(span.Row, span.Start)
	l.take((len(l.tiers.Started()) - rows) * rowBytes)
	// Spans that share the last row must not overlap either.
	start := max(span.Start, series.End())
	series.Append(int64(start), lengthOf(start, span.End), int64(span.Kind), int64(l.store.Intern(span.Label)), span.Value, faint)
}

// lengthOf is 0 for an end before the start, and stops at the greatest length.
func lengthOf(start, end model.Time) int64 {
	return int64(min(uint64(max(end, start)-start), math.MaxInt64))
}

func (l *ownLane) Begin(t model.Time, kind plugins.Kind, label string) {
	room := cap(l.open)
	l.open = append(l.open, plugins.Span{Start: t, Row: len(l.open), Kind: kind, Label: label})
	l.take((cap(l.open) - room) * openBytes)
}

func (l *ownLane) End(t model.Time) (plugins.Span, bool) {
	last := len(l.open) - 1
	if last < 0 {
		return plugins.Span{}, false
	}
	span := l.open[last]
	span.End, l.open = max(t, span.Start), l.open[:last]
	l.Add(span)
	return span, true
}

func (l *ownLane) Depth() int { return len(l.open) }

func (l *ownLane) Arrow(from plugins.Point, to model.Time) {
	if l.heads == nil {
		l.heads = l.arrows.Series(table.Key{ID: l.number})
	}
	to = max(to, l.heads.End())
	l.heads.Append(int64(to), 0, int64(to-from.Time), int64(from.CPU), int64(from.PID))
}

func (l *ownLane) rows() (rows []*table.Series) {
	if l.isClosed {
		return l.closed
	}
	for _, tier := range l.tiers.Started() {
		rows = append(rows, tier.Snapshot())
	}
	return rows
}

func (l *ownLane) Over(times model.Span) iter.Seq[plugins.Span] { return spansOver(l.rows(), times) }

func (l *ownLane) Set(t model.Time, level float64) {
	if math.IsInf(level, 0) {
		level = math.NaN()
	}
	if len(l.tiers.Started()) > 0 {
		t = max(t, l.since)
	}
	if steps := l.tiers.At(0); !math.IsNaN(l.level) {
		steps.Append(int64(l.since), lengthOf(l.since, t), table.FloatCell(l.level))
	}
	l.since, l.level = t, level
}

func (l *ownLane) close(end model.Time) plugins.Drawing {
	if !math.IsNaN(l.level) {
		l.Set(end, math.NaN())
	}
	for l.Depth() > 0 {
		l.End(end)
	}
	l.closed, l.isClosed = l.rows(), true
	drawing := plugins.Drawing{LaneSpec: l.spec, Rows: l.closed, Styles: l.styles}
	if l.heads != nil {
		heads := l.heads.Snapshot()
		drawing.Arrows = func(times model.Span) iter.Seq2[plugins.Point, model.Time] {
			return func(yield func(plugins.Point, model.Time) bool) {
				for r := range heads.Over(times) {
					if !yield(plugins.Point{Time: r.Start() - model.Time(r[2]), CPU: int(r[3]), PID: model.PID(r[4])}, r.Start()) {
						return
					}
				}
			}
		}
	}
	return drawing
}
