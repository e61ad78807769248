package export

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/engine"
	"github.com/tracefin/tracefin/stream"
	rows "github.com/tracefin/tracefin/stream/table"
)

// pluginLane writes one lane of a plugin. It makes a track only when there is
// something to put on it.
type pluginLane struct {
	*engine.Lane
	file   *chromeFile
	offset model.Time
	// times is the selection's span, in the stream's own time.
	times  model.Span
	tracks map[int]track
}

func (c *chromeFile) writeLanes(ctx context.Context, progress stream.Progress) {
	var lanes []*engine.Lane
	leftOut := leftOutBy(c.Limits)
	for _, s := range c.Selected.Streams() {
		for _, result := range c.Plugins.Working(s) {
			lanes = append(lanes, slices.DeleteFunc(slices.Clone(result.Lanes), leftOut)...)
		}
	}
	for i, lane := range lanes {
		offset := c.Placed[lane.Stream()].Offset
		l := &pluginLane{Lane: lane, file: c, offset: offset, times: c.span.Shift(-offset), tracks: map[int]track{}}
		if lane.IsCounter {
			l.writeLevels(ctx)
		} else {
			l.writeSpans(ctx)
			l.writeArrows(ctx)
		}
		progress(float64(i+1) / float64(len(lanes)))
	}
}

// leftOutBy returns what tells the lanes of other tasks and CPUs than the selected ones.
func leftOutBy(limits model.Selection) func(*engine.Lane) bool {
	pids, cpus := slices.Sorted(slices.Values(limits.PIDs)), slices.Sorted(slices.Values(limits.CPUs))
	return func(lane *engine.Lane) bool {
		pid, ofTask := lane.Owner.Task()
		cpu, ofCPU := lane.Owner.CPU()
		_, hasPID := slices.BinarySearch(pids, pid)
		_, hasCPU := slices.BinarySearch(cpus, cpu)
		return ofTask && len(pids) > 0 && !hasPID || ofCPU && len(cpus) > 0 && !hasCPU
	}
}

func (l *pluginLane) track(row int) track {
	if _, made := l.tracks[row]; !made {
		name := l.Title()
		if row > 0 {
			name = fmt.Sprintf("%s (%d)", name, row+1)
		}
		l.tracks[row] = l.file.newTrack(l.Stream(), name)
	}
	return l.tracks[row]
}

func (l *pluginLane) writeLevels(ctx context.Context) {
	c, name := l.file, l.Title()
	process := c.processes[l.Stream()]
	for step := range l.Rows[0].Spans(l.times) {
		if ctx.Err() != nil {
			return
		}
		if step.End == l.times.First && step.Start < step.End {
			continue // The next step has the level at the start.
		}
		line := c.appendEvent(c.line[:0], 'C', track{process, process}, l.Plugin(), name, max(step.Start, l.times.First).Add(l.offset))
		line = append(escape.JSON(append(line, `,"args":{`...), cmp.Or(l.Unit, "value")), ':')
		c.write(append(strconv.AppendFloat(line, step.Level(), 'f', -1, 64), "}}"...))
	}
}

// writeSpans gives each row a track, unless they nest as a track's spans must.
func (l *pluginLane) writeSpans(ctx context.Context) {
	nested := l.nests(ctx)
	for span := range l.Over(l.times) {
		if ctx.Err() != nil {
			return
		}
		if nested {
			span.Row = 0
		}
		style := l.Style(uint32(span.Kind))
		l.file.writeSpan(l.track(span.Row), l.Plugin(), cmp.Or(span.Label, style.Name, l.Name),
			span.Start.Add(l.offset), span.End.Add(l.offset), style.ValueName, span.Value)
	}
}

func (l *pluginLane) nests(ctx context.Context) bool {
	for row := 1; row < len(l.Rows); row++ {
		for span := range l.Rows[row].Spans(l.times) {
			if ctx.Err() != nil || !covers(l.Rows[row-1], span.Start, span.End) {
				return false
			}
		}
	}
	return true
}

// covers reports whether one of a row's spans lasts from start to end.
func covers(row *rows.Series, start, end model.Time) bool {
	for span := range row.Spans(model.Span{First: start, Last: start}) {
		if span.End >= end {
			return true
		}
	}
	return false
}

// writeArrows puts a span of no length under an end that has none, since a flow
// joins spans and not times.
func (l *pluginLane) writeArrows(ctx context.Context) {
	c := l.file
	for from, to := range l.Arrows(l.times) {
		if ctx.Err() != nil {
			return
		}
		tail, shown := c.events[stream.Lane{Stream: l.Stream(), CPU: from.CPU}]
		if !shown || !l.times.Contains(from.Time) || from.Time > to {
			continue
		}
		head, start, end := l.track(0), from.Time.Add(l.offset), to.Add(l.offset)
		name := "to " + l.Title()
		c.lastID++
		c.writeSpan(tail, l.Plugin(), name, start, start, "pid", int64(from.PID))
		c.write(fmt.Appendf(c.appendEvent(c.line[:0], 's', tail, l.Plugin(), name, start), `,"id":%d}`, c.lastID))
		if len(l.Rows) == 0 || to == l.times.Last || !covers(l.Rows[0], to, to+1) {
			c.writeSpan(head, l.Plugin(), "arrow", end, end, "", 0)
		}
		c.write(fmt.Appendf(c.appendEvent(c.line[:0], 'f', head, l.Plugin(), name, end), `,"id":%d,"bp":"e"}`, c.lastID))
	}
}
