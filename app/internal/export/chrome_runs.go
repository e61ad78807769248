package export

import (
	"context"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// longestGuess is the pause across which a task is taken to have kept running,
// where no switches are recorded.
const longestGuess = 10_000_000

// switchesOf returns the stream that tells who ran on the CPUs of another, or
// nil if that one is exported too and shows it itself.
func (c *chromeFile) switchesOf(s *stream.Stream) *stream.Stream {
	lender := c.Whole.SwitchesFor(s)
	switch {
	case lender == nil || c.Whole.StreamTotals(s).Switches:
		return s
	case slices.Contains(c.Selected.Streams(), lender):
		return nil
	default:
		return lender
	}
}

// runner follows who has one CPU. Where an event's task is not the one that was
// left running, a switch went unrecorded, and nobody ran in between.
type runner struct {
	file   *chromeFile
	track  track
	source *stream.Stream
	offset model.Time
	// certain is set if switches are recorded.
	certain bool

	// pid has had the CPU from start, and is known to have had it up to seen.
	pid         model.PID
	start, seen model.Time
	// leaving is the task that was just switched out, whose stack may still follow.
	leaving model.PID
	begun   bool
}

// writeRuns reads all of each stream, since a run may start long before the selection.
func (c *chromeFile) writeRuns(ctx context.Context, progress stream.Progress) {
	streams := c.Selected.Streams()
	for i, s := range streams {
		source := c.switchesOf(s)
		if source == nil {
			continue
		}
		totals := c.Whole.StreamTotals(source)
		runners := map[int]*runner{}
		var cpus []int
		for _, lane := range c.Selected.Only(s).Lanes() {
			cpus = append(cpus, lane.CPU)
			runners[lane.CPU] = &runner{
				file: c, track: c.runs[lane], source: source, offset: c.Placed[s].Offset, certain: totals.Switches,
				pid: model.NoPID, leaving: model.NoPID, start: totals.Span.First, seen: totals.Span.First,
			}
		}
		if len(cpus) == 0 {
			continue
		}
		// The only error is the context's, which the caller looks at.
		_ = c.Whole.Only(source).Select(model.Selection{CPUs: cpus}).Visit(ctx, func(_ *stream.Stream, t *model.EventType) stream.Visitor {
			next := nextTaskField(t)
			return func(row *stream.Row) { runners[row.CPU].see(row, next) }
		}, func(done float64) { progress((float64(i) + done) / float64(len(streams))) })
		for _, cpu := range cpus {
			if runners[cpu].certain {
				runners[cpu].seen = totals.Span.Last
			}
			runners[cpu].handTo(model.NoPID, totals.Span.Last)
		}
	}
}

// nextTaskField returns the field in which a switch tells who gets the CPU, or -1.
func nextTaskField(t *model.EventType) int {
	if !slices.Contains([]string{"sched_switch", "context_switch", "switch_out"}, t.Name) {
		return -1
	}
	return slices.IndexFunc(t.Decoder.Fields(), func(f model.Field) bool { return f.Name == "next_pid" || f.Name == "next_tid" })
}

func (r *runner) see(row *stream.Row, nextField int) {
	now, first := max(row.Time, r.seen), !r.begun
	r.begun = true
	switch {
	case row.IsLoss():
		r.handTo(model.NoPID, now)
		return
	case first && r.certain:
		r.pid = row.PID
	case row.PID == r.leaving && row.PID != r.pid:
		return
	case row.PID != r.pid || !r.certain && now-r.seen > longestGuess:
		r.handTo(row.PID, now)
	}
	if r.seen, r.leaving = now, model.NoPID; nextField >= 0 {
		next := model.NoPID
		if value := row.Type.Decoder.Value(row.Payload, nextField); value.Kind() != model.KindNone {
			next = model.PID(value.Int())
		}
		r.handTo(next, now)
		r.leaving = row.PID
	}
}

// handTo writes the run so far, and starts another.
func (r *runner) handTo(next model.PID, now model.Time) {
	if r.pid > model.Idle && r.seen > r.start {
		category := "running"
		if !r.certain {
			category = "inferred"
		}
		name := r.source.Tasks.Name(r.pid, min(r.seen, r.file.span.Last.Add(-r.offset)))
		r.file.writeSpan(r.track, category, name, r.start.Add(r.offset), r.seen.Add(r.offset), "pid", int64(r.pid))
	}
	r.pid, r.start, r.seen, r.leaving = next, now, now, model.NoPID
}
