//go:build linux

package recorder

import (
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/perfring"
)

// perf is the source that reads perf's rings. It needs tracefs only to look events up.
type perf struct {
	rings *perfring.Source
	known formatSet
	// scopes is by buffer. They list no whole task, since perf sees one leave a CPU and not arrive.
	scopes []capture.Scope
}

func (r *recording) openPerf(where scope) (source, error) {
	layout, err := r.top.Layout()
	if err != nil {
		return nil, err
	}
	available, err := r.availableEvents()
	if err != nil {
		return nil, err
	}
	config := perfring.Config{
		CPUs: where.cpus, PIDs: where.tids, Clock: r.setup.Clock, BufferBytes: r.setup.BufferBytes,
		SampleHz: r.setup.SampleHz, Overwrite: r.setup.Mode == capture.Flight, LongSize: layout.LongSize,
	}
	p := &perf{known: formatSet{symbolic: r.setup.SampleHz > 0}}
	for _, want := range r.setup.Instances {
		if want.Tracer != "" && want.Tracer != noTracer {
			return nil, fmt.Errorf("the %s tracer needs the ftrace source", want.Tracer)
		}
		events, err := pickEvents(want.Events, available)
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(events, func(e event) bool { return e.name == markerEvent }); at >= 0 {
			r.note("markers are left out, since they reach only the ftrace source")
			events = slices.Delete(events, at, at+1)
		}
		if err := p.known.addPicked(r.top, events); err != nil {
			return nil, err
		}
		buffer := perfring.Buffer{Name: want.Name}
		for _, e := range events {
			id, err := formatID(p.known.text[e.name])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", e.name, err)
			}
			buffer.Tracepoints = append(buffer.Tracepoints, perfring.Tracepoint{Name: e.name, ID: id, Filter: anyOf(e.filters)})
		}
		config.Buffers, p.scopes = append(config.Buffers, buffer), append(p.scopes, where.of(events))
	}
	if p.rings, err = perfring.Open(config); err != nil {
		return nil, explained{err}
	}
	return p, nil
}

func (p *perf) buffers() []capture.Buffer {
	all := p.rings.Buffers()
	for i := range all {
		all[i].Scope = p.scopes[i]
	}
	return all
}

func (p *perf) formats() []capture.Format { return slices.Concat(p.known.list, p.rings.Formats()) }

func (p *perf) needsSymbols() bool { return p.known.symbolic }

func (p *perf) bufferBytes() int64 { return p.rings.BufferBytes() }

func (p *perf) descriptors() []int { return p.rings.Descriptors() }

func (p *perf) start() error { return p.rings.Start() }

func (p *perf) relieve(sink capture.Sink, _ []int) error { return p.rings.Read(sink) }

func (p *perf) round(sink capture.Sink) (capture.Status, error) {
	err := p.rings.Read(sink)
	return p.rings.Status(), err
}

func (p *perf) snapshot(sink capture.Sink) error { return p.rings.Snapshot(sink) }

func (p *perf) halt() error { return p.rings.Halt() }

func (p *perf) finish(sink capture.Sink) (capture.Status, error) {
	err := p.rings.Stop(sink)
	return p.rings.Status(), err
}

func (p *perf) close() error { return p.rings.Close() }
