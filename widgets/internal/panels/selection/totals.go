package selection

import (
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
)

// totalsSections describes a span of a view by task, CPU and event.
func totalsSections(view *stream.View, span model.Span, all []stream.Breakdown, groups []painter.Group) []kit.Section {
	const mostStreams = 6
	unit := stream.UnitOf(view.Streams())
	length := span.Last - span.First
	sections := []kit.Section{{Title: "Between the markers: " + unit.FormatDuration(length)}}
	var events int64
	shown := 0
	for i, b := range all {
		var own int64
		for _, count := range b.Types {
			own += count.Events
		}
		events += own
		// Without switches, running times would be guesses.
		timed := view.StreamTotals(b.Stream).Switches
		if own == 0 && !timed || shown == mostStreams {
			continue
		}
		shown++
		prefix := ""
		if len(all) > 1 {
			prefix = groups[i].Name + ": "
		}
		shares := func(title string, shares []stream.Share, name func(int) string) kit.Section {
			return topSection(prefix+title, len(shares), func(i int) stream.Detail {
				share := shares[i]
				text := describe.Count(share.Events, "event")
				if timed {
					text = fmt.Sprintf("%s · %.0f %% · %s", unit.FormatDuration(share.Running), 100*float64(share.Running)/float64(max(length, 1)), text)
				}
				return stream.Detail{Name: name(share.Number), Value: text}
			})
		}
		sections = append(sections,
			shares("by task", slices.DeleteFunc(b.Tasks, isIdle), func(pid int) string {
				return describe.Task(view.TaskName(b.Stream, model.PID(pid), span.Last), model.PID(pid))
			}),
			shares("busy, by CPU", b.CPUs, func(cpu int) string { return painter.CPULane(cpu).Label }),
			typeSection(prefix+"by event", b.Types))
	}
	sections[0].Text = describe.Count(events, "event")
	if shown == mostStreams {
		sections[0].Text += fmt.Sprintf(". At most %d streams are listed: hide some to see others.", mostStreams)
	}
	return sections
}

// isIdle picks the idle task, whose share would be a sum over all the CPUs.
func isIdle(task stream.Share) bool { return model.PID(task.Number) == model.Idle }
