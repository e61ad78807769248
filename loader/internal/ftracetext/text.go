// Package ftracetext turns the text that tracefs, trace-cmd and atrace print into
// events. Start with [Read], or with [ReadLatency] for the text in a trace.dat.
package ftracetext

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// The errors of [Read] for input that is something else.
var (
	ErrBinary   = errors.New("it is binary data of another kind")
	ErrNoEvents = errors.New("it is text with no ftrace events in it")
	ErrPage     = errors.New("it is a web page with no systrace data in it")
)

const topName = "top"

// The clocks of the times that are not the traced machine's.
const (
	relativeClock  = "relative"
	estimatedClock = "estimated"
)

// spoolMemory is how much of the parsed events stays in memory.
const spoolMemory = 8 << 20

// Text is a text trace that has been read. Its streams work until Close.
type Text struct {
	streams []*stream.Stream
	notes   []string
	spool   *spool
}

// Read reads a whole text. The events of a large one go into a temporary file.
func Read(ctx context.Context, input io.Reader) (*Text, error) {
	text, head := decoded(input)
	if isBinary(head) {
		return nil, ErrBinary
	}
	r, nothing := newReader(Machine{}, spoolMemory), ErrNoEvents
	if pageOf(head) != nil {
		nothing = ErrPage
	}
	err := eachLine(ctx, text, head, r.readLine)
	streams := r.finish()
	if err == nil {
		err = r.spool.err
	}
	if err == nil && r.events == 0 && !r.hasHeader {
		err = nothing
	}
	if err != nil {
		_ = r.spool.close() // Nothing in it is wanted.
		return nil, err
	}
	streams[0].Details = append(streams[0].Details, stream.Detail{Name: "format", Value: "ftrace text"})
	return &Text{streams: streams, notes: r.notes(), spool: r.spool}, nil
}

// Streams returns the top buffer, and then each instance.
func (t *Text) Streams(context.Context) ([]*stream.Stream, error) { return t.streams, nil }

// Damage returns nothing: a line that is not understood is a note, since most
// are no part of the trace.
func (t *Text) Damage() []error { return nil }

// Notes tells of what was not understood, and of what the text lacks.
func (t *Text) Notes() []string { return t.notes }

// Close frees the temporary file.
func (t *Text) Close() error { return t.spool.close() }

// Machine is what the file around a latency buffer tells of the traced machine.
type Machine struct {
	// Names holds whole task names: the text cuts them short.
	Names map[model.PID]string
	// Types tells an event's name, which leads its text, from the function's name
	// that leads a trace_printk message.
	Types []*model.EventType
}

// ReadLatency returns the stream of a latency tracer's text, held in memory.
func ReadLatency(ctx context.Context, text []byte, machine Machine) *stream.Stream {
	r := newReader(machine, math.MaxInt)
	// Only cancelling can fail, which the caller sees.
	_ = eachLine(ctx, bufio.NewReaderSize(bytes.NewReader(text), min(len(text)+1, maxLine)), nil, r.readLine)
	return r.finish()[0]
}

func (r *reader) finish() (streams []*stream.Stream) {
	r.releaseHeld()
	r.flush()
	for _, l := range r.lanes {
		r.settle(l, model.MaxTime)
		r.endBlock(l)
	}
	shared := stream.Stream{Types: r.types.EventTypes(), Tasks: stream.NewTasks(r.names.resolve())}
	switch r.timing {
	case inTicks:
		shared.Unit = model.Ticks
	case sinceStart:
		shared.Clock = relativeClock
	case untimed:
		shared.Clock = estimatedClock
	}
	for _, b := range r.buffers {
		s := shared
		s.Name = b.name
		for _, cpu := range slices.Sorted(maps.Keys(b.lanes)) {
			if l := b.lanes[cpu]; len(l.runs) > 0 {
				s.CPUs = append(s.CPUs, stream.CPU{Number: cpu, Source: &source{r.spool, r.types, l.blocks(), l.firstTask}})
			}
		}
		streams = append(streams, &s)
	}
	if r.strays.count > 0 {
		r.details = append(r.details, stream.Detail{Name: "lines not understood", Value: strconv.FormatInt(r.strays.count, 10)})
	}
	streams[0].Details = r.details
	return streams
}

func (r *reader) notes() (notes []string) {
	if r.strays.count > 0 {
		notes = append(notes, r.strays.note())
	}
	if r.cutLine > 0 {
		notes = append(notes, fmt.Sprintf("line %d is cut short, so its event has no fields", r.cutLine))
	}
	if r.timing == untimed {
		notes = append(notes, "the text has no times, so they are estimated from the calls' durations; "+
			"for real ones, record with the funcgraph-abstime option")
	}
	return notes
}
