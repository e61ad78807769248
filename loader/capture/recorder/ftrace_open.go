//go:build linux

package recorder

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/tracefs"
)

const defaultClock = "local"

// defaultBufferBytes gives a reader that falls behind some room, within reason on a large machine.
func defaultBufferBytes(cpus int) int64 { return min(4<<20, max(1<<20, 128<<20/int64(cpus))) }

// functionGlob leaves out the commands that set_ftrace_filter also takes, but for picking a module.
var functionGlob = regexp.MustCompile(`^[^\s:!][^\s:]*(:mod:[^\s:]+)?$`)

// openFtrace adds to the recording's sources, even beside an error.
func (r *recording) openFtrace(where scope) error {
	plans, err := r.planFtrace(where)
	if err != nil {
		return err
	}
	f := &ftrace{top: r.top, flight: r.setup.Mode == capture.Flight}
	r.source = append(r.source, f)
	for i, plan := range plans {
		if r.setup.SnapshotSlice > 0 {
			plan.events = slices.DeleteFunc(plan.events, func(e event) bool { return e.name == markerEvent })
		}
		if err := r.addBuffer(f, r.setup.Instances[i].Name, plan, where); err != nil {
			return err
		}
	}
	if r.setup.SnapshotSlice > 0 {
		markers, err := r.openMarkers(plans[0], where)
		if err != nil {
			return err
		}
		r.source, r.triggers = append(r.source, markers), append(r.triggers, sliceTrigger{markers})
	}
	if r.setup.SampleRate() > 0 {
		return r.openPerf([]capture.Instance{{Name: capture.SamplesBuffer}}, plans[0].clock, where)
	}
	return nil
}

// planFtrace checks all that can be checked before anything is changed.
func (r *recording) planFtrace(where scope) (plans []settings, err error) {
	catalog, err := r.describe()
	if err != nil {
		return nil, err
	}
	common := settings{
		clock: cmp.Or(r.setup.Clock, defaultClock), bytes: cmp.Or(r.setup.BufferBytes, defaultBufferBytes(len(catalog.CPUs))),
		overwrite: r.setup.Mode != capture.OneShot, pids: where.tids, ownThreads: where.ownThreads, stacks: r.setup.Stacks,
	}
	if r.setup.Clock == "" && r.setup.SampleRate() > 0 {
		common.clock = "perf" // The samples are on it.
	}
	if len(r.setup.CPUs) > 0 {
		common.cpus = where.cpus
	}
	switch {
	case len(r.setup.Instances) == 0:
		return nil, errors.New("there is nothing to record: pick events or a tracer")
	case common.bytes < 0 || common.bytes > 1<<40:
		return nil, fmt.Errorf("a buffer cannot have %d bytes", common.bytes)
	case !slices.Contains(catalog.Clocks, common.clock):
		return nil, fmt.Errorf("this kernel has no clock %q, only %s", common.clock, strings.Join(catalog.Clocks, ", "))
	}
	for _, want := range r.setup.Instances {
		plan := common
		plan.tracer, plan.functions = cmp.Or(want.Tracer, noTracer), want.Functions
		if !slices.Contains(catalog.Tracers, plan.tracer) {
			return nil, fmt.Errorf("this kernel has no tracer %q, only %s", plan.tracer, strings.Join(catalog.Tracers, ", "))
		}
		for _, glob := range plan.functions {
			if !functionGlob.MatchString(glob) {
				return nil, fmt.Errorf("%q does not name functions: give one glob, or GLOB:mod:MODULE", glob)
			}
		}
		if plan.events, err = pickEvents(want.Events, catalog.Events); err != nil {
			return nil, err
		}
		plans = append(plans, plan)
	}
	return plans, nil
}

func (r *recording) addBuffer(f *ftrace, name string, plan settings, where scope) (err error) {
	b := &buffer{Buffer: capture.Buffer{Name: name, Clock: plan.clock, CPUs: where.cpus}, position: len(f.all), isLatency: plan.isLatency()}
	b.Scope = where.of(plan.events)
	if b.lease, err = r.leaseFor(plan); err != nil {
		return err
	}
	f.all, f.bytes = append(f.all, b), plan.bytes
	if err := plan.apply(b.lease, r.note); err != nil {
		return err
	}
	if b.PageSize, err = b.dir().PageSize(); err != nil {
		return err
	}
	if err := r.openReaders(b, plan.bytes); err != nil {
		return err
	}
	if b.IsText {
		// Their names tell an event's line from a message that starts with a word and a colon.
		return f.known.addPicked(r.top, plan.events)
	}
	f.known.addFtrace(r.top)
	f.known.symbolic = f.known.symbolic || plan.tracer != noTracer || plan.stacks
	return f.known.addPicked(r.top, plan.events)
}

// leaseFor finds a buffer that can do what a plan asks: an instance if possible, or else the top buffer.
func (r *recording) leaseFor(plan settings) (lease, error) {
	own, err := r.newInstance(r.note)
	if err != nil {
		return nil, err
	}
	tracers, _ := own.dir().Words("available_tracers")
	needsTop := plan.tracer != noTracer && !slices.Contains(tracers, plan.tracer)
	// Programs write their markers to the top buffer. Since Linux 6.17 an instance can have copies.
	wantsTop := slices.ContainsFunc(plan.events, func(e event) bool { return e.name == markerEvent }) &&
		own.set("options/copy_trace_marker", "1") != nil
	if !needsTop && !wantsTop {
		return own, nil
	}
	top, err := r.borrowTop()
	switch {
	case err == nil:
		if err := own.release(); err != nil {
			return nil, errors.Join(err, top.release())
		}
		return top, nil
	case needsTop:
		return nil, errors.Join(fmt.Errorf("on this kernel the %s tracer runs only in the top buffer, and %w", plan.tracer, err), own.release())
	case plan.needsMarkers:
		return nil, errors.Join(fmt.Errorf("on this kernel markers reach only the top buffer, and %w", err), own.release())
	}
	r.note(fmt.Sprintf("only markers written to tracefs's instances/%s/trace_marker are recorded, since %v", own.name, err))
	return own, nil
}

// openReaders opens raw pages where it may and can, and otherwise text.
func (r *recording) openReaders(b *buffer, bytes int64) error {
	b.bytes = bytes
	if b.IsText = b.isLatency; b.isLatency {
		return nil
	}
	if !r.setup.Text {
		err := b.openRings()
		if err == nil {
			return nil
		}
		r.note("recording text, which is slower, since raw pages cannot be had: " + err.Error())
		if err := b.closeReaders(); err != nil {
			return err
		}
	}
	return b.openText()
}

func (b *buffer) openRings() error {
	layout, err := b.dir().Layout()
	if err != nil {
		return err
	}
	for _, cpu := range b.CPUs {
		ring, err := b.dir().OpenRing(cpu, tracefs.Geometry{Layout: layout, PageSize: b.PageSize, Bytes: b.bytes})
		if err != nil {
			return err
		}
		b.readers = append(b.readers, &reader{pipe: ring, buffer: b, cpu: cpu})
	}
	return b.openGauges()
}

func (b *buffer) openText() error {
	lines, err := b.dir().OpenLines("trace_pipe", b.bytes*int64(len(b.CPUs)))
	if err != nil {
		return err
	}
	b.IsText, b.readers = true, []*reader{{pipe: lines, buffer: b}}
	return b.openGauges()
}

func (b *buffer) openGauges() error {
	for _, cpu := range b.CPUs {
		gauge, err := b.dir().OpenGauge(cpu)
		if err != nil {
			return err
		}
		b.gauges = append(b.gauges, gauge)
	}
	return nil
}
