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
	"github.com/tracefin/tracefin/plugins/sched"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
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

// Latencies is some waits of one stream.
type Latencies struct {
	Set *tables.Set
	// Waits has the columns of the table wait.
	Waits table.Source
}

// streamWait is a wait and where it was found.
type streamWait struct {
	sched.Wait
	in *tables.Set
}

func (w streamWait) comm() string { return w.in.Comm(w.PID, w.Ran) }

// Write prints the worst waits of some streams.
func (o LatencyOptions) Write(ctx context.Context, to io.Writer, streams []Latencies) error {
	var waits []streamWait
	explainers := map[*tables.Set]sched.Explainer{}
	for _, in := range streams {
		worst, _, err := sched.Worst(ctx, in.Waits, o.Top)
		if err != nil {
			return err
		}
		for _, w := range worst {
			waits = append(waits, streamWait{w, in.Set})
		}
		explainers[in.Set] = sched.NewExplainer(in.Set)
	}
	slices.SortStableFunc(waits, func(a, b streamWait) int { return cmp.Compare(b.Latency(), a.Latency()) })
	if o.Top > 0 {
		waits = waits[:min(len(waits), o.Top)]
	}
	if o.Format == "text" && (!o.Explain || len(waits) == 0) {
		text, err := latencyText(ctx, streams, waits, o.Top)
		if err == nil {
			_, err = io.WriteString(to, text)
		}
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
			why = new(explainers[w.in].Explain(w.Wait))
			if err := cmp.Or(ctx.Err(), w.in.Err()); err != nil {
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
	return append(escape.CSV(dst, []byte(w.in.Stream.Name)), '\n')
}

func (w streamWait) appendJSON(dst []byte, why *sched.Explanation) []byte {
	dst = escape.JSON(append(strconv.AppendInt(append(dst, `{"pid":`...), int64(w.PID), 10), `,"comm":`...), w.comm())
	dst = fmt.Appendf(dst, `,"cpu":%d,"woken":%d,"ran":%d,"latency":%d,"waker_pid":%d,"prio":%d,"stream":`,
		w.CPU, w.Woken, w.Ran, w.Latency(), w.Waker.PID, w.Priority)
	if dst = escape.JSON(dst, w.in.Stream.Name); why != nil {
		dst = appendJSONList(append(dst, `,"holders":`...), '[', why.Holders, func(dst []byte, h sched.Holder) []byte {
			dst = escape.JSON(fmt.Appendf(dst, `{"kind":%q,"name":`, h.Kind), h.Name)
			if h.Kind == sched.TaskHolder && h.Priority != tables.NoPriority {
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
