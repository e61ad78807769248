// Package ftracetext turns the text that tracefs prints into events. Start with
// [ReadLatency].
package ftracetext

import (
	"bytes"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Machine is what the file around a latency buffer tells of the traced machine.
type Machine struct {
	// Names holds whole task names: the text cuts them short.
	Names map[model.PID]string
	// Types tells an event's name, which leads its text, from the function's name
	// that leads a trace_printk message.
	Types []*model.EventType
}

// relativeClock names the times of a latency buffer, which count from its start.
const relativeClock = "relative"

// ReadLatency returns the stream of a latency tracer's text, with no name. A
// line that starts no event belongs to the event before it, as a stack does.
func ReadLatency(ctx context.Context, text []byte, machine Machine) *stream.Stream {
	r := &reader{
		stream: &stream.Stream{}, types: newTypeTable(machine.Types), cpus: map[int]*lineSource{},
		names: newNameTable(machine.Names), lostBefore: map[int]uint64{},
	}
	for line := range bytes.Lines(bytes.TrimRight(text, "\x00")) {
		if ctx.Err() != nil {
			break
		}
		r.readLine(strings.TrimRight(string(line), "\r\n"))
	}
	r.flush()
	// A loss that no event follows goes at the end.
	for cpu, count := range r.lostBefore {
		r.source(cpu).addLoss(r.latest, count)
	}
	s := r.stream
	s.Types, s.Tasks = r.types.types, stream.NewTasks(r.names.resolve())
	for _, cpu := range slices.Sorted(maps.Keys(r.cpus)) {
		s.CPUs = append(s.CPUs, stream.CPU{Number: cpu, Source: r.cpus[cpu]})
	}
	if r.strays > 0 {
		s.Details = append(s.Details, stream.Detail{Name: "lines not understood", Value: strconv.Itoa(r.strays)})
	}
	return s
}

type reader struct {
	stream *stream.Stream
	types  *typeTable
	names  *nameTable
	cpus   map[int]*lineSource
	// open is the latest event, and more the lines that continue it.
	open *line
	more []string
	// lostBefore holds, by CPU, a loss that waits for the next event's time.
	lostBefore map[int]uint64
	latest     model.Time
	// graph is set once a line has had the graph layout.
	graph  bool
	strays int
}

var (
	lossLine = regexp.MustCompile(`^CPU:(\d{1,5}) \[LOST (?:(\d+) )?EVENTS\]`)
	// The graph layout frames each change of task, which its lines tell anyway.
	graphBanner = regexp.MustCompile(`^\s*(?:-{20,}|\d+\)\s.*-\d+\s+=>\s.*-\d+\s*)?$`)
)

func (r *reader) readLine(text string) {
	if parsed, ok := parseLine(text); ok {
		r.flush()
		r.open, r.graph, r.latest = &parsed, r.graph || parsed.graph, max(r.latest, parsed.time)
		return
	}
	switch loss := lossLine.FindStringSubmatch(text); {
	case loss != nil:
		r.flush()
		cpu, _ := strconv.Atoi(loss[1])
		count, _ := strconv.ParseUint(loss[2], 10, 64)
		r.lostBefore[cpu] += count
	case strings.HasPrefix(text, "#") && (r.open == nil || strings.HasPrefix(text, "#####")):
		r.readHeader(text)
	case (r.graph || r.open == nil) && graphBanner.MatchString(text):
	case r.open != nil:
		r.more = append(r.more, text)
	default:
		r.strays++
	}
}

func (r *reader) source(cpu int) *lineSource {
	if r.cpus[cpu] == nil {
		r.cpus[cpu] = &lineSource{}
	}
	return r.cpus[cpu]
}

func (r *reader) flush() {
	l := r.open
	if l == nil {
		return
	}
	l.body = strings.Join(append([]string{l.body}, r.more...), "\n")
	r.open, r.more = nil, r.more[:0]

	source := r.source(l.cpu)
	if count, lost := r.lostBefore[l.cpu]; lost {
		source.addLoss(l.time, count)
		delete(r.lostBefore, l.cpu)
	}
	if r.stream.Unit = l.unit; l.relative {
		r.stream.Clock = relativeClock
	}
	index, info := r.types.classify(l)
	event := model.Event{Time: l.time, PID: l.pid, Type: r.types.types[index], Payload: encodePayload(l.flags, info)}
	r.names.sawCut(l.pid, l.comm)
	next := l.pid
	switches := event.Type.Name == "sched_switch" || event.Type.Name == "context_switch"
	if switches || event.Type.Name == "wakeup" {
		if pid := event.Field("next_pid"); pid.Kind() == model.KindInt {
			r.names.sawWhole(model.PID(pid.Int()), event.Field("next_comm").String())
			next = model.PID(pid.Int())
		}
	}
	source.add(lineEvent{time: l.time, pid: l.pid, next: next, switches: switches, index: index, payload: event.Payload})
}
