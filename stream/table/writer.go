package table

import (
	"slices"
	"unsafe"

	"github.com/tracefin/tracefin/model"
)

// Writer fills a table, on one goroutine.
type Writer struct {
	*shared
	series []*Appender
	// changed lists the series that differ from their last snapshot.
	changed []*Appender
	// taken holds each series as of the last snapshot.
	taken []*Series
	// unreserved is the bytes that the series have grown by since the budget was last told.
	unreserved int
}

// shared is what a writer and its snapshots have in common.
type shared struct {
	schema *Schema
	store  *Store
	log    *log
	width  int
	directory
}

// NewWriter starts an empty table.
func (s *Store) NewWriter(schema *Schema) *Writer {
	return &Writer{shared: &shared{schema: schema, store: s, log: newLog(s.holdings), width: countStored(schema.Columns)}}
}

// Appender adds rows to one series. Look-ups are quickest if they come in order of time.
type Appender struct {
	writer *Writer
	// tentative is the page with the rows for the next snapshot only, or nil.
	tentative *page
	changed   bool
	position  int32
	page
	// roots holds the full pages, under as few nodes as can be, the highest first.
	roots []node
	key   Key
}

// page is the last one of a series.
type page struct {
	data     []byte
	previous Row
	summary  Summary
	// lastStart and lastEnd are the greatest of the whole series.
	lastStart, lastEnd model.Time
	// disordered is set once a row has started or ended before another did.
	disordered bool
}

// Series returns the one with a key, which it starts if need be.
func (w *Writer) Series(key Key) *Appender {
	// Only this goroutine changes the directory.
	if position, found := w.find(key); found {
		return w.series[position]
	}
	a := &Appender{writer: w, key: key, position: int32(len(w.series))}
	a.page = page{previous: make(Row, w.width), summary: noRows(), lastStart: model.MinTime, lastEnd: model.MinTime}
	w.series, w.taken = append(w.series, a), append(w.taken, nil)
	w.enter(key, a.position)
	a.touch()
	const inMaps = 64
	w.grow(int(unsafe.Sizeof(*a)+unsafe.Sizeof(Series{})) + 8*w.width + inMaps)
	return a
}

func (w *Writer) grow(bytes int) {
	const step = 64 << 10
	if w.unreserved += bytes; w.unreserved >= step || w.unreserved <= -step {
		w.store.reserve(w.unreserved)
		w.unreserved = 0
	}
}

func (a *Appender) touch() {
	if !a.changed {
		a.changed, a.writer.changed = true, append(a.writer.changed, a)
	}
}

// End returns the latest end of any row, or [model.MinTime].
func (a *Appender) End() model.Time {
	if a.tentative != nil {
		return a.tentative.lastEnd
	}
	return a.lastEnd
}

// Append adds a row: a cell for each stored column. dur must not be negative.
func (a *Appender) Append(row ...int64) {
	w := a.writer
	if a.touch(); w.store.tentative {
		if a.tentative == nil {
			a.tentative = new(a.page)
			a.tentative.data, a.tentative.previous = slices.Clone(a.data), slices.Clone(a.previous)
		}
		a.tentative.add(w.schema, row)
		return
	}
	room := cap(a.data)
	if a.add(w.schema, row); cap(a.data) != room {
		w.grow(cap(a.data) - room)
	}
	if a.summary.Count == pageRows {
		a.seal()
	}
}

func (p *page) add(schema *Schema, row Row) {
	p.data = appendRow(p.data, p.previous, row)
	start, end := row.Start(), row.End()
	if start < p.lastStart || end < p.lastEnd {
		p.disordered = true
	}
	p.lastStart, p.lastEnd = max(p.lastStart, start), max(p.lastEnd, end)
	var look Look
	if schema.Look != nil {
		// It is given the copy, so that the caller's row can stay on the stack.
		look = schema.Look(p.previous)
	}
	if p.summary.add(start, end, look); schema.Levels {
		level := FloatOf(look.Value)
		p.summary.Low, p.summary.High = min(p.summary.Low, level), max(p.summary.High, level)
	}
}

// seal moves the last page to the log, and any node that it completes.
func (a *Appender) seal() {
	w, room := a.writer, cap(a.roots)
	at := w.log.append(a.data, a.summary.Count, model.Span{First: a.summary.Start, Last: a.summary.End})
	a.roots = append(a.roots, node{Summary: a.summary, at: at, size: uint32(len(a.data))})
	a.data, a.summary = a.data[:0], noRows()
	clear(a.previous)
	for n := len(a.roots); n >= fanOut && a.roots[n-fanOut].height == a.roots[n-1].height; n = len(a.roots) {
		children := a.roots[n-fanOut:]
		parent := node{Summary: noRows(), size: fanOut * uint32(nodeSize), height: children[0].height + 1}
		for i := range children {
			parent.join(&children[i].Summary)
		}
		parent.at = w.log.append(bytesOfNodes(children), 0, model.NoTime())
		a.roots = append(a.roots[:n-fanOut], parent)
	}
	w.grow((cap(a.roots) - room) * nodeSize)
}

// Rest frees what the series holds for rows to come, as when its task has died.
func (a *Appender) Rest() {
	if a.summary.Count > 0 {
		a.touch()
		a.seal()
	}
	a.writer.grow(-cap(a.data))
	a.data = nil
}

// Snapshot returns the rows so far.
func (a *Appender) Snapshot() *Series {
	last := &a.page
	if a.tentative != nil {
		last = a.tentative
	}
	s := &Series{shared: a.writer.shared, key: a.key, tail: slices.Clone(last.data), disordered: last.disordered}
	if s.roots = append(make([]node, 0, len(a.roots)+int(min(last.summary.Count, 1))), a.roots...); last.summary.Count > 0 {
		s.roots = append(s.roots, node{Summary: last.summary, at: inTail})
	}
	return s
}

// Snapshot returns the rows so far. It copies only the ends of the series that have changed.
func (w *Writer) Snapshot() *Table {
	again := w.changed[:0]
	for _, a := range w.changed {
		w.taken[a.position] = a.Snapshot()
		if a.changed = a.tentative != nil; a.changed {
			a.tentative, again = nil, append(again, a)
		}
	}
	w.changed = again
	return &Table{shared: w.shared, series: slices.Clone(w.taken), extent: w.log.extent()}
}
