// Package ftracetext turns the text that tracefs, trace-cmd, atrace and perf script
// print into events. Start with [Read], or with [ReadLatency] for the text in a trace.dat.
package ftracetext

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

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
	damage  []error
	notes   []string
	spool   *spool
}

// Read reads a whole text. The events of a large one go into a temporary file.
// If the input fails after an event, that is damage and no error.
func Read(ctx context.Context, input io.Reader) (*Text, error) { return read(ctx, input, false) }

// ReadWarily is [Read] for input that may have no end. It stops at a long stretch
// with no event in it.
func ReadWarily(ctx context.Context, input io.Reader) (*Text, error) { return read(ctx, input, true) }

// The longest stretch with no event that [ReadWarily] reads.
const (
	maxBarrenLines = 500_000
	maxBarrenBytes = 64 << 20
)

var errBarren = fmt.Errorf("no event came within the limit of %s lines or %d MiB (a plain file has no such limit)",
	humanize.Comma(maxBarrenLines), maxBarrenBytes>>20)

func read(ctx context.Context, input io.Reader, wary bool) (*Text, error) {
	text, head := decoded(input)
	if isBinary(head) {
		return nil, ErrBinary
	}
	r, nothing := newReader(Machine{}, spoolMemory), ErrNoEvents
	if pageOf(head) != nil {
		nothing = ErrPage
	}
	last, stopped := r.readAll(text, head, func(at place) error {
		if wary && (at.number-r.lastEvent.number > maxBarrenLines || at.offset-r.lastEvent.offset > maxBarrenBytes) {
			return errBarren
		}
		return cmp.Or(ctx.Err(), r.spool.failure())
	})
	streams := r.finish(last, stopped)
	err := cmp.Or(ctx.Err(), r.spool.failure())
	switch {
	case err != nil, r.events > 0:
	case errors.Is(stopped, errBarren):
		err = fmt.Errorf("%w: %w", nothing, stopped)
	case stopped != nil && !errors.Is(stopped, errPageCut):
		err = stopped
	case r.hasHeader:
	case len(r.unplaced) > 0:
		err = r.unplaced[0]
	default:
		err = nothing
	}
	if err != nil {
		_ = r.spool.Close() // Nothing in it is wanted.
		return nil, err
	}
	format := stream.Detail{Name: "format", Value: "ftrace text"}
	if r.isPerf {
		format.Value = "perf script text"
	}
	streams[0].Details = append(streams[0].Details, format)
	return &Text{streams: streams, damage: r.unplaced, notes: r.notes(), spool: r.spool}, nil
}

// Streams returns the top buffer, and then each instance.
func (t *Text) Streams(context.Context) ([]*stream.Stream, error) { return t.streams, nil }

// Damage returns the faults that lie in no lane. The lanes report the others.
func (t *Text) Damage() []error { return t.damage }

// Notes tells of what was not understood, and of what the text lacks.
func (t *Text) Notes() []string { return t.notes }

// Close frees the temporary file.
func (t *Text) Close() error { return t.spool.Close() }

// Machine is what the file around a latency buffer tells of the traced machine.
type Machine struct {
	// Names holds whole task names: the text cuts them short.
	Names map[model.PID]string
	// Types tells an event's name, which leads its text, from the function's name
	// that leads a trace_printk message.
	Types []*model.EventType
	// OnRow is told of each CPU's rows in their order, with where the line that starts each lies in the text. It may be nil.
	OnRow func(cpu int, lineOffset int64)
}

// ReadLatency returns the stream of a latency tracer's text, held in memory.
func ReadLatency(ctx context.Context, text []byte, machine Machine) *stream.Stream {
	r := newReader(machine, math.MaxInt)
	// Only cancelling can fail, which the caller sees.
	last, _ := r.readAll(bytes.NewReader(text), nil, func(place) error { return ctx.Err() })
	return r.finish(last, nil)[0]
}

func (r *reader) finish(last textLine, stopped error) (streams []*stream.Stream) {
	r.readEnd(last, stopped)
	for _, l := range r.lanes {
		r.settle(l, model.MaxTime)
		r.endBlock(l)
	}
	r.spool.wait()
	shared := stream.Stream{Types: r.types.EventTypes(), Tasks: r.names.tasks(), Omits: stream.Omissions{Gaps: r.gaps.all}}
	switch r.timing {
	case inTicks:
		shared.Unit, shared.Omits.Times = model.Ticks, r.isSparse
	case sinceStart:
		shared.Clock = relativeClock
	case untimed:
		shared.Clock, shared.Omits.Times = estimatedClock, true
	}
	for _, b := range r.buffers {
		s := shared
		s.Name = b.name
		for _, cpu := range slices.Sorted(maps.Keys(b.lanes)) {
			if l := b.lanes[cpu]; len(l.runs) > 0 {
				s.CPUs = append(s.CPUs, stream.CPU{Number: cpu, Source: r.sourceOf(cpu, l)})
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

func (r *reader) sourceOf(cpu int, l *lane) *source {
	s := &source{spool: r.spool, types: r.types, firstTask: l.firstTask, wrapped: r.gaps.wrapped}
	for _, each := range l.ordered() {
		s.blocks = append(s.blocks, each.blocks...)
		for _, offset := range each.lines {
			r.onRow(cpu, offset)
		}
	}
	return s
}

func (r *reader) notes() (notes []string) {
	if r.strays.count > 0 {
		notes = append(notes, r.strays.note())
	}
	if r.endsEarly {
		notes = append(notes, fmt.Sprintf("the text ends with no newline after %s of the %s events that its header counts",
			humanize.Comma(r.events), humanize.Comma(r.promised)))
	}
	if r.timing == inTicks && r.isSparse {
		notes = append(notes, "the text has no times, so its samples are one tick apart; for real ones, give perf script -F +time")
	}
	if r.timing == untimed {
		notes = append(notes, "the text has no times, so they are estimated from the calls' durations; "+
			"for real ones, record with the funcgraph-abstime option")
	}
	return notes
}
