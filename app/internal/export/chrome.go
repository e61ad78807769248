package export

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// exactTimes bounds the times that are still whole nanoseconds after a reader has
// taken their microseconds for a float: 13 days.
const exactTimes = 1 << 50

// chromeFile writes the Trace Event format. Each stream is a process, and each
// of its tracks a thread.
type chromeFile struct {
	*Job
	// out keeps its first error, and fail stops the work with it.
	out  *bufio.Writer
	fail context.CancelCauseFunc
	// span is the times to show, and origin the one that is written as zero.
	span   model.Span
	origin model.Time

	processes map[*stream.Stream]int
	// events holds the tracks of the instants, and runs those of who ran.
	events, runs map[stream.Lane]track
	// lastID counts processes, threads and flows together: readers take a thread's
	// id to be unique on the whole machine.
	lastID int
	line   []byte
}

type track struct {
	pid, tid int
}

func (j *Job) writeChrome(ctx context.Context, w io.Writer) error {
	if err := j.Whole.Index(ctx); err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	c := &chromeFile{
		Job: j, out: bufio.NewWriterSize(w, 1<<16), fail: fail, span: model.AllTime(),
		processes: map[*stream.Stream]int{}, events: map[stream.Lane]track{}, runs: map[stream.Lane]track{},
	}
	if j.Limits.Span != nil {
		c.span = *j.Limits.Span
	}
	c.chooseOrigin()
	c.writeHead()
	c.writeRuns(ctx, j.stage(0, 0.25))
	c.writeLanes(ctx, j.stage(0.25, 0.5))
	if err := j.Selected.Write(ctx, c.out, c.appendInstant, j.stage(0.5, 1)); err != nil {
		fail(err)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	c.write([]byte("\n]}\n"))
	return c.out.Flush()
}

// chooseOrigin keeps the trace's own times unless a reader would round or drop them.
func (c *chromeFile) chooseOrigin() {
	const second = 1e9
	all := model.NoTime()
	for _, s := range c.Selected.Streams() {
		all = all.Union(c.Whole.StreamTotals(s).Span.Shift(c.Placed[s].Offset))
	}
	first, last := max(all.First, c.span.First), min(all.Last, c.span.Last)
	if first <= last && (first < 0 || last >= exactTimes) {
		c.origin = first - (first%second+second)%second
	}
}

// writeHead ends with an event, so that every other one can start with a comma.
func (c *chromeFile) writeHead() {
	c.write(fmt.Appendf(nil, `{"displayTimeUnit":"ns","otherData":{"origin":"%d","unit":"%s"},"traceEvents":[`+"\n"+
		`{"ph":"M","name":"trace_origin","pid":0,"tid":0,"args":{"origin":"%[1]d"}}`, c.origin, stream.UnitOf(c.Selected.Streams())))
	for _, s := range c.Selected.Streams() {
		if len(s.CPUs) > 0 {
			c.lastID++
			c.processes[s] = c.lastID
			c.describe(track{c.lastID, c.lastID}, "process", c.nameOf(s))
		}
	}
	for _, lane := range c.Selected.Lanes() {
		if c.switchesOf(lane.Stream) != nil {
			c.runs[lane] = c.newTrack(lane.Stream, cpuName(lane.CPU))
		}
		c.events[lane] = c.newTrack(lane.Stream, cpuName(lane.CPU)+" events")
	}
}

func cpuName(cpu int) string {
	if cpu < 0 {
		return "CPU ?"
	}
	return "CPU " + strconv.Itoa(cpu)
}

func (c *chromeFile) newTrack(s *stream.Stream, name string) track {
	c.lastID++
	made := track{c.processes[s], c.lastID}
	c.describe(made, "thread", name)
	return made
}

// describe names a process or a thread, and keeps them in the order of their ids.
func (c *chromeFile) describe(t track, kind, name string) {
	c.write(append(escape.JSON(append(appendHead(c.line[:0], 'M', t, kind+"_name"), `,"args":{"name":`...), name), "}}"...))
	c.write(fmt.Appendf(appendHead(c.line[:0], 'M', t, kind+"_sort_index"), `,"args":{"sort_index":%d}}`, t.tid))
}

func (c *chromeFile) write(line []byte) {
	if _, err := c.out.Write(line); err != nil {
		c.fail(err)
	}
	c.line = line
}

// appendEvent leaves the event's object open.
func (c *chromeFile) appendEvent(dst []byte, phase byte, t track, category, name string, at model.Time) []byte {
	dst = escape.JSON(append(appendHead(dst, phase, t, name), `,"cat":`...), category)
	return appendMicroseconds(append(dst, `,"ts":`...), at-c.origin)
}

// writeSpan writes what lies within the selection of a span, with a number if it has a name.
func (c *chromeFile) writeSpan(t track, category, name string, start, end model.Time, valueName string, value int64) {
	from, to := max(start, c.span.First), min(end, c.span.Last)
	if from > to || from == to && start < end {
		return
	}
	line := appendDuration(append(c.appendEvent(c.line[:0], 'X', t, category, name, from), `,"dur":`...), to-from)
	if valueName != "" {
		line = append(strconv.AppendInt(append(escape.JSON(append(line, `,"args":{`...), valueName), ':'), value, 10), '}')
	}
	c.write(append(line, '}'))
}

// appendInstant gives an event's own fields their names, and the rest the names
// that a filter has for them.
func (c *chromeFile) appendInstant(dst []byte, row *stream.Row) []byte {
	dst = c.appendEvent(dst, 'i', c.events[stream.Lane{Stream: row.Stream, CPU: row.CPU}], row.Type.System, row.Type.Name, row.Time)
	dst = strconv.AppendInt(append(dst, `,"s":"t","args":{"common_pid":`...), int64(row.PID), 10)
	dst = escape.JSON(append(dst, `,"common_comm":`...), row.Comm)
	decoder := row.Type.Decoder
	for i, field := range decoder.Fields() {
		if value := decoder.Value(row.Payload, i); value.Kind() != model.KindNone {
			dst = appendValue(append(escape.JSON(append(dst, ','), field.Name), ':'), value)
		}
	}
	dst = append(dst, `,"common_info":`...)
	return append(escape.From(decoder.AppendText(dst, row.Payload), len(dst), escape.JSON[[]byte]), "}}"...)
}
