package whypanel

import (
	"cmp"
	"image/color"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/stream/describe"
)

// maxTasks is how many of the tasks on a path get a row of their own.
const maxTasks = 4

func styleOf(kind why.Kind) plugins.Style {
	style := plugins.Style{Name: string(kind), Hatched: true}
	switch kind {
	case why.Running:
		style.Color, style.Hatched = color.RGBA{0x6c, 0xc2, 0x8a, 0xff}, false
	case why.Preempted, why.Idle, why.Host:
		style.Color = color.RGBA{0xf2, 0xa6, 0x3a, 0xff}
	case why.IRQ, why.SoftIRQ:
		style.Color, style.Hatched = color.RGBA{0xf0, 0xcf, 0x65, 0xff}, false
	case why.Disk, why.Network, why.Device:
		style.Color, style.Hatched = color.RGBA{0xd9, 0x9a, 0xe0, 0xff}, false
	case why.Timer:
		style.Color, style.Hatched = color.RGBA{0x9a, 0xc8, 0xf0, 0xff}, false
	default:
		style.Color = color.RGBA{0xb4, 0xba, 0xc4, 0xff}
	}
	return style
}

// deed says in a few words what the task on the path was doing.
func deed(s *why.Segment) string {
	switch s.Kind {
	case why.Running, why.Timer:
		return string(s.Kind)
	case why.Preempted:
		return "preempted by " + s.Name
	default:
		return string(s.Kind) + ": " + s.Name
	}
}

// drawPath makes a lane of the whole path. If that passes between tasks, those that have
// most of it get a row each, with an arrow wherever it comes to one from another.
func drawPath(s plugins.Stream, a *why.Answer) {
	title := "Path of " + describe.Task(a.Comm, a.PID)
	if a.Cut {
		title = "Start of the path of " + describe.Task(a.Comm, a.PID)
	}
	whole := s.Lane(plugins.LaneSpec{Name: title, Owner: plugins.OfTask(a.PID)})
	kinds, rows := map[why.Kind]plugins.Kind{}, taskRows(s, a)
	for i := range a.Path {
		segment := &a.Path[i]
		if kinds[segment.Kind] == 0 {
			kinds[segment.Kind] = s.Kind(styleOf(segment.Kind))
		}
		span := plugins.Span{Start: segment.From, End: segment.To, Kind: kinds[segment.Kind], Label: deed(segment)}
		if row := rows[segment.PID]; row != nil {
			if row.Add(span); i > 0 && a.Path[i-1].PID != segment.PID && rows[a.Path[i-1].PID] != nil {
				row.Arrow(plugins.Point{Time: segment.From, CPU: a.Path[i-1].CPU, PID: a.Path[i-1].PID}, segment.From)
			}
		}
		if segment.PID != a.PID {
			span.Label = segment.Comm + ", " + span.Label
		}
		whole.Add(span)
	}
}

func taskRows(s plugins.Stream, a *why.Answer) map[model.PID]plugins.Lane {
	times, names := map[model.PID]model.Time{}, map[model.PID]string{}
	var tasks []model.PID
	for i := range a.Path {
		segment := &a.Path[i]
		if _, known := times[segment.PID]; !known && segment.PID > model.Idle {
			tasks = append(tasks, segment.PID)
		}
		times[segment.PID], names[segment.PID] = times[segment.PID]+segment.Length(), segment.Comm
	}
	if len(tasks) < 2 {
		return nil
	}
	times[a.PID] = model.MaxTime
	slices.SortStableFunc(tasks, func(x, y model.PID) int { return cmp.Compare(times[y], times[x]) })
	rows := map[model.PID]plugins.Lane{}
	for _, pid := range tasks[:min(len(tasks), maxTasks)] {
		rows[pid] = s.Lane(plugins.LaneSpec{Name: describe.Task(names[pid], pid), Owner: plugins.OfTask(pid)})
	}
	return rows
}
