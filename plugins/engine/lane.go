package engine

import (
	"fmt"
	"iter"
	"math"
	"unsafe"

	"github.com/tracefin/tracefin/internal/spanstore"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
)

// maxRows bounds a lane's height. Spans below it share the last row.
const maxRows = 128

// Lane is a plugin's lane or counter. It no longer changes once it is in a [Result].
type Lane struct {
	plugins.LaneSpec
	IsCounter bool
	// Rows holds the spans, or in its first a counter's steps.
	Rows []spanstore.Row

	shelf  *shelf
	arrows *spanstore.Row
	open   []plugins.Span
	// level is a counter's since a time.
	level float64
	since model.Time
}

// Add implements [plugins.Lane].
func (l *Lane) Add(span plugins.Span) {
	if span.Kind >= plugins.Kind(len(l.shelf.styles)) {
		span.Kind = 0
	}
	first := min(max(span.Row, 0), maxRows-1)
	row := l.row(first)
	for at := first + 1; !row.Fits(span.Start); at++ {
		if at >= maxRows {
			span.Start = row.End()
		} else {
			row = l.row(at)
		}
	}
	l.shelf.grow(row.Add(&spanstore.Record{
		Start: span.Start, End: max(span.Start, span.End), Value: span.Value,
		Kind: uint32(span.Kind), Label: l.shelf.labelNumber(span.Label), Faint: l.shelf.styles[span.Kind].Faint,
	}))
}

func (l *Lane) row(at int) *spanstore.Row {
	for len(l.Rows) <= at {
		l.Rows = append(l.Rows, spanstore.Row{})
		l.shelf.grow(int(unsafe.Sizeof(l.Rows[0])))
	}
	return &l.Rows[at]
}

// Begin implements [plugins.Lane].
func (l *Lane) Begin(t model.Time, kind plugins.Kind, label string) {
	room := cap(l.open)
	l.open = append(l.open, plugins.Span{Start: t, Row: len(l.open), Kind: kind, Label: label})
	l.shelf.grow((cap(l.open) - room) * int(unsafe.Sizeof(l.open[0])))
}

// End implements [plugins.Lane].
func (l *Lane) End(t model.Time) (plugins.Span, bool) {
	last := len(l.open) - 1
	if last < 0 {
		return plugins.Span{}, false
	}
	span := l.open[last]
	span.End, l.open = max(t, span.Start), l.open[:last]
	l.Add(span)
	return span, true
}

// Depth implements [plugins.Lane].
func (l *Lane) Depth() int { return len(l.open) }

// Arrow implements [plugins.Lane]. An arrow is a record of no length at its head.
func (l *Lane) Arrow(from plugins.Point, to model.Time) {
	if l.arrows == nil {
		l.arrows = &spanstore.Row{}
		l.shelf.grow(int(unsafe.Sizeof(*l.arrows)))
	}
	if !l.arrows.Fits(to) {
		to = l.arrows.End()
	}
	l.shelf.grow(l.arrows.Add(&spanstore.Record{Start: to, End: to, Value: int64(to - from.Time), Kind: uint32(from.CPU + 1), Label: uint32(from.PID + 1)}))
}

// Arrows yields the tail, and the time of the head, of each arrow whose head is in a span.
func (l *Lane) Arrows(heads model.Span) iter.Seq2[plugins.Point, model.Time] {
	return func(yield func(plugins.Point, model.Time) bool) {
		if l.arrows == nil {
			return
		}
		for r := range l.arrows.Over(heads) {
			if !yield(plugins.Point{Time: r.Start - model.Time(r.Value), CPU: int(r.Kind) - 1, PID: model.PID(r.Label) - 1}, r.Start) {
				return
			}
		}
	}
}

// Over implements [plugins.Lane].
func (l *Lane) Over(times model.Span) iter.Seq[plugins.Span] {
	return func(yield func(plugins.Span) bool) {
		for row := range l.Rows {
			for r := range l.Rows[row].Over(times) {
				if !yield(plugins.Span{Start: r.Start, End: r.End, Row: row, Kind: plugins.Kind(r.Kind), Label: l.Label(r.Label), Value: r.Value}) {
					return
				}
			}
		}
	}
}

// Set implements [plugins.Counter].
func (l *Lane) Set(t model.Time, level float64) {
	if math.IsInf(level, 0) {
		level = math.NaN()
	}
	if len(l.Rows) > 0 {
		t = max(t, l.since)
	}
	if row := l.row(0); !math.IsNaN(l.level) {
		l.shelf.grow(row.AddStep(l.since, t, l.level))
	}
	l.since, l.level = t, level
}

func (l *Lane) close(end model.Time) {
	if l.IsCounter {
		l.Set(end, math.NaN())
	}
	for l.Depth() > 0 {
		l.End(end)
	}
	for i := range l.Rows {
		l.Rows[i].Close()
	}
}

// Len returns the number of its spans or steps.
func (l *Lane) Len() (n int) {
	for i := range l.Rows {
		n += l.Rows[i].Len()
	}
	return n
}

// Style returns the look of one of its records' kinds.
func (l *Lane) Style(kind uint32) *plugins.Style { return &l.shelf.styles[kind] }

// Label returns the text of one of its records' labels, which is not yet printable.
func (l *Lane) Label(number uint32) string { return l.shelf.labels[number] }

// Stream returns the stream that it was made from.
func (l *Lane) Stream() *stream.Stream { return l.shelf.owner }

// Plugin returns the name of the plugin that made it.
func (l *Lane) Plugin() string { return l.shelf.pluginName }

// Key names it within its stream, across runs.
func (l *Lane) Key() string {
	key := l.Plugin() + "/" + l.Name
	if pid, ok := l.Owner.Task(); ok {
		key += fmt.Sprintf("/task %d", pid)
	} else if cpu, ok := l.Owner.CPU(); ok {
		key += fmt.Sprintf("/cpu %d", cpu)
	}
	return model.Printable(key)
}

// Title returns its name with its owner's, printable.
func (l *Lane) Title() string {
	title := l.Name
	if pid, ok := l.Owner.Task(); ok {
		title = describe.Task(l.Stream().Tasks.Name(pid, model.MaxTime), pid) + " " + title
	} else if cpu, ok := l.Owner.CPU(); ok {
		title = fmt.Sprintf("CPU %d %s", cpu, title)
	}
	return model.Printable(title)
}
