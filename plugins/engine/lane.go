package engine

import (
	"fmt"
	"iter"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/stream/table"
)

// Lane is a plugin's lane or counter. It never changes.
type Lane struct {
	plugins.LaneSpec
	IsCounter bool
	// Rows holds the spans, or in its first a counter's steps.
	Rows []*table.Series

	result *Result
	styles []plugins.Style
	arrows func(model.Span) iter.Seq2[plugins.Point, model.Time]
}

func newLane(r *Result, d plugins.Drawing) *Lane {
	return &Lane{
		LaneSpec: d.LaneSpec, IsCounter: len(d.Rows) > 0 && d.Rows[0].Schema().Levels, Rows: d.Rows,
		result: r, styles: d.Styles, arrows: d.Arrows,
	}
}

// Arrows yields the tail, and the time of the head, of each arrow whose head is in a span.
func (l *Lane) Arrows(heads model.Span) iter.Seq2[plugins.Point, model.Time] {
	if l.arrows == nil {
		return func(func(plugins.Point, model.Time) bool) {}
	}
	return l.arrows(heads)
}

// Over yields the spans that touch some times, row by row.
func (l *Lane) Over(times model.Span) iter.Seq[plugins.Span] { return spansOver(l.Rows, times) }

func spansOver(rows []*table.Series, times model.Span) iter.Seq[plugins.Span] {
	return func(yield func(plugins.Span) bool) {
		for row, series := range rows {
			for s := range series.Spans(times) {
				if !yield(plugins.Span{Start: s.Start, End: s.End, Row: row, Kind: plugins.Kind(s.Kind), Label: series.Texts().Text(s.Label), Value: s.Value}) {
					return
				}
			}
		}
	}
}

// Len returns the number of its spans or steps.
func (l *Lane) Len() (n int) {
	for _, series := range l.Rows {
		n += int(series.Len())
	}
	return n
}

var plainStyle plugins.Style

// Style returns the look of one of its spans' kinds.
func (l *Lane) Style(kind uint32) *plugins.Style {
	if uint64(kind) >= uint64(len(l.styles)) {
		return &plainStyle
	}
	return &l.styles[kind]
}

// Label returns the text of one of its spans' labels, which is not yet printable.
func (l *Lane) Label(id table.TextID) string { return l.Rows[0].Texts().Text(id) }

// Stream returns the stream that it was made from.
func (l *Lane) Stream() *stream.Stream { return l.result.Stream }

// Plugin returns the name of the plugin that made it.
func (l *Lane) Plugin() string { return l.result.Plugin.Name }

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
