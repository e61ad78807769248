// Package generate makes large traces from a real one, for benchmarks. It repeats
// the source's pages, each copy later in time. Start with [ReadSource].
//
// Chunks are compressed one by one, so the repetition does not flatter the
// compression, unless [Source.RepeatsWithinChunks].
package generate

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tracefin/tracefin/loader/tracedat/writer"
)

// Shape says what to make. A count of zero keeps the source's.
type Shape struct {
	// Events is rounded up to a whole number of copies.
	Events int64
	// CPUs beyond the source's repeat those, with tasks of their own.
	CPUs int
	// Instances is the number of buffers beside the top one. They overlap in time.
	Instances int
	// Tasks is the least number of distinct tasks.
	Tasks       int
	Compression writer.Compression
}

// stagger is the time between twins, be they buffers or CPUs, so that their
// events interleave without ties.
const stagger = 1_000_003

// Write writes a trace of a shape, and returns the number of its events.
func (s *Source) Write(ctx context.Context, w io.WriterAt, shape Shape) (events int64, err error) {
	if min(shape.Events, int64(shape.CPUs), int64(shape.Instances), int64(shape.Tasks)) < 0 {
		return 0, errors.New("a count is negative")
	}
	lanes := s.lanes(shape.CPUs)
	for _, l := range lanes {
		events += l.cpu.events * int64(shape.Instances+1)
	}
	copies := max((shape.Events+events-1)/events, 1)
	replicas := lanes[len(lanes)-1].replica + 1

	machine := s.machine
	var tasks *population
	if shape.Tasks > 0 || replicas > 1 {
		if tasks, err = newPopulation(s, copies, replicas, max(len(lanes)/len(s.cpus), 1), shape.Tasks); err != nil {
			return 0, err
		}
		machine.Cmdlines = tasks.cmdlines(machine.Cmdlines)
	}
	buffers := make([]writer.Buffer, shape.Instances+1)
	for n := range buffers {
		b := &buffers[n]
		if b.Clock, b.PageSize = s.clock, s.pageSize; n > 0 {
			b.Name = fmt.Sprintf("copy%d", n)
		}
		for _, l := range lanes {
			l.delay = uint64(n*replicas+l.replica) * stagger
			b.CPUs = append(b.CPUs, writer.CPUPages{Number: l.number, WriteTo: func(w io.Writer) error {
				return s.tile(w, l, copies, tasks)
			}})
		}
	}
	return events * copies, writer.Write(ctx, w, &machine, buffers, shape.Compression)
}

// lane is one CPU of one buffer of the result.
type lane struct {
	number int
	cpu    *sourceCPU
	// replica counts how often the source's CPUs have been used up before.
	replica int
	delay   uint64
}

func (s *Source) lanes(count int) (lanes []lane) {
	if count == 0 {
		for _, cpu := range s.cpus {
			lanes = append(lanes, lane{number: cpu.number, cpu: cpu})
		}
	}
	for n := range count {
		lanes = append(lanes, lane{number: n, cpu: s.cpus[n%len(s.cpus)], replica: n / len(s.cpus)})
	}
	return lanes
}
