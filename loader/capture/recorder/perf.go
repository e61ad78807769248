//go:build linux

package recorder

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/perfring"
	"github.com/tracefin/tracefin/loader/capture/tracefs"
)

// perf is the source that reads perf's rings. It needs tracefs only to look events up.
type perf struct {
	rings *perfring.Source
	known formatSet
	// scopes is by buffer.
	scopes []capture.Scope
}

// notForPerf are events that perf cannot record, with the reason.
var notForPerf = map[string]string{
	markerEvent:                  "markers are left out, since they reach only the ftrace source",
	"irq_vectors:irq_work_entry": irqWork, "irq_vectors:irq_work_exit": irqWork,
}

const irqWork = "the irq_work vector is left out, since perf itself would raise it without end"

// openPerf adds a source of some instances, and of the setup's samples.
func (r *recording) openPerf(instances []capture.Instance, clock string, where scope) error {
	layout, err := r.top.Layout()
	if err != nil {
		return err
	}
	available, err := r.availableEvents()
	if err != nil {
		return err
	}
	config := perfring.Config{
		CPUs: where.cpus, PIDs: where.tids, Clock: clock, BufferBytes: r.setup.BufferBytes,
		SampleHz: r.setup.SampleRate(), Overwrite: r.setup.Mode == capture.Flight, LongSize: layout.LongSize,
	}
	p := &perf{known: formatSet{symbolic: config.SampleHz > 0}}
	if r.setup.Stacks {
		if config.Stacks, err = p.known.addStacks(r.top); err != nil {
			return err
		}
	}
	for _, want := range instances {
		events, err := pickEvents(want.Events, available)
		if err != nil {
			return err
		}
		events = slices.DeleteFunc(events, func(e event) bool {
			if reason := notForPerf[e.name]; reason != "" {
				r.note(reason)
			}
			return notForPerf[e.name] != ""
		})
		if err := p.known.addPicked(r.top, events); err != nil {
			return err
		}
		buffer := perfring.Buffer{Name: want.Name}
		for _, e := range events {
			id, err := formatID(p.known.text[e.name])
			if err != nil {
				return fmt.Errorf("%s: %w", e.name, err)
			}
			buffer.Tracepoints = append(buffer.Tracepoints, perfring.Tracepoint{Name: e.name, ID: id, Filter: anyOf(e.filters)})
		}
		config.Buffers, p.scopes = append(config.Buffers, buffer), append(p.scopes, where.of(events))
	}
	if p.rings, err = perfring.Open(config); err != nil {
		return explained{err}
	}
	r.source = append(r.source, p)
	return nil
}

// addStacks adds the formats of ftrace's two stack events, and returns where they keep their frames.
func (s *formatSet) addStacks(top tracefs.Dir) (*perfring.Stacks, error) {
	const commonBytes = 8
	read := func(name, head string) (perfring.StackFormat, error) {
		err := s.add(top, event{name: name})
		id, idErr := formatID(s.text[name])
		first, headErr := tracefs.FindField(s.text[name], head)
		frames, framesErr := tracefs.FindField(s.text[name], "caller")
		if err = cmp.Or(err, idErr, headErr, framesErr); err == nil && (first.Offset < commonBytes || first.Offset+4 > frames.Offset) {
			err = errors.New("its fields are in no known order")
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", name, err)
		}
		return perfring.StackFormat{ID: id, HeadAt: first.Offset, FramesAt: frames.Offset}, err
	}
	kernel, kernelErr := read("ftrace:kernel_stack", "size")
	user, userErr := read("ftrace:user_stack", "tgid")
	return &perfring.Stacks{Kernel: kernel, User: user}, cmp.Or(kernelErr, userErr)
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
