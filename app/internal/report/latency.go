package report

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/internal/ranking"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/stream"
)

// LatencyOptions says how to print waits.
type LatencyOptions struct {
	// Format is "text", "jsonl" or "csv".
	Format string
	// Top is the number of waits to list, or 0 for all.
	Top     int
	Explain bool
}

// Check reports options that cannot be met.
func (o LatencyOptions) Check() error {
	if o.Explain && o.Format == "csv" {
		return errors.New("--explain needs --format text or jsonl")
	}
	return Options{Format: o.Format}.Check()
}

// Latencies gathers the waits of one stream.
type Latencies struct {
	stream *stream.Stream
	source plugins.Stream
	worst  *ranking.Top[sched.Wait]
	// byTask is nil unless the tasks are to be listed.
	byTask map[model.PID][]model.Time
}

// NewLatencies takes a stream, and the same as a plugin has it.
func (o LatencyOptions) NewLatencies(s *stream.Stream, source plugins.Stream) *Latencies {
	l := &Latencies{stream: s, source: source, worst: ranking.NewTop(o.Top, sched.LongestFirst)}
	if o.Format == "text" && !o.Explain {
		l.byTask = map[model.PID][]model.Time{}
	}
	return l
}

// Add takes a wait.
func (l *Latencies) Add(w sched.Wait) {
	if l.worst.Add(w); l.byTask != nil {
		l.byTask[w.PID] = append(l.byTask[w.PID], w.Latency())
	}
}

// streamWait is a wait and where it was found.
type streamWait struct {
	sched.Wait
	in *Latencies
}

func (w streamWait) comm() string { return w.in.stream.Tasks.Name(w.PID, w.Ran) }

// Write prints the worst waits of some streams.
func (o LatencyOptions) Write(ctx context.Context, to io.Writer, streams []*Latencies) error {
	var waits []streamWait
	for _, in := range streams {
		for _, w := range in.worst.Sorted() {
			waits = append(waits, streamWait{w, in})
		}
	}
	slices.SortStableFunc(waits, func(a, b streamWait) int { return cmp.Compare(b.Latency(), a.Latency()) })
	if o.Top > 0 {
		waits = waits[:min(len(waits), o.Top)]
	}
	if o.Format == "text" && (!o.Explain || len(waits) == 0) {
		_, err := io.WriteString(to, latencyText(streams, waits, o.Top))
		return err
	}
	// The writer keeps its first error for Flush.
	out := bufio.NewWriter(to)
	if o.Format == "csv" {
		_, _ = out.WriteString("pid,comm,cpu,woken,ran,latency,waker_pid,prio,stream\n")
	}
	for i, w := range waits {
		var why *sched.Explanation
		if o.Explain {
			found, err := sched.Explain(ctx, w.in.source, w.Wait)
			if why = &found; err != nil {
				return err
			}
		}
		line := out.AvailableBuffer()
		switch o.Format {
		case "csv":
			line = w.appendCSV(line)
		case "jsonl":
			line = w.appendJSON(line, why)
		default:
			line = appendExplanation(line, i, w, why, len(streams) > 1)
		}
		_, _ = out.Write(line)
	}
	return out.Flush()
}

func (w streamWait) appendCSV(dst []byte) []byte {
	dst = escape.CSV(fmt.Appendf(dst, "%d,", w.PID), []byte(w.comm()))
	dst = fmt.Appendf(dst, ",%d,%d,%d,%d,%d,%d,", w.CPU, w.Woken, w.Ran, w.Latency(), w.Waker.PID, w.Priority)
	return append(escape.CSV(dst, []byte(w.in.stream.Name)), '\n')
}

func (w streamWait) appendJSON(dst []byte, why *sched.Explanation) []byte {
	dst = escape.JSON(append(strconv.AppendInt(append(dst, `{"pid":`...), int64(w.PID), 10), `,"comm":`...), w.comm())
	dst = fmt.Appendf(dst, `,"cpu":%d,"woken":%d,"ran":%d,"latency":%d,"waker_pid":%d,"prio":%d,"stream":`,
		w.CPU, w.Woken, w.Ran, w.Latency(), w.Waker.PID, w.Priority)
	if dst = escape.JSON(dst, w.in.stream.Name); why != nil {
		dst = appendJSONList(append(dst, `,"holders":`...), '[', why.Holders, func(dst []byte, h sched.Holder) []byte {
			dst = escape.JSON(fmt.Appendf(dst, `{"kind":%q,"name":`, h.Kind), h.Name)
			if h.Kind == sched.TaskHolder {
				dst = fmt.Appendf(dst, `,"prio":%d`, h.Priority)
			}
			return fmt.Appendf(dst, `,"pid":%d,"cpu":%d,"time":%d}`, h.PID, h.CPU, h.Time)
		})
		dst = appendJSONList(append(dst, `,"wakers":`...), '[', why.Wakers, func(dst []byte, link sched.Waker) []byte {
			if dst = escape.JSON(fmt.Appendf(dst, `{"pid":%d,"comm":`, link.PID), link.Comm); link.Interrupt != "" {
				dst = escape.JSON(append(dst, `,"interrupt":`...), link.Interrupt)
			}
			return fmt.Appendf(dst, `,"cpu":%d,"ts":%d,"woke":%d,"latency":%d}`, link.CPU, link.Time, link.Woke, link.Latency)
		})
	}
	return append(dst, "}\n"...)
}
