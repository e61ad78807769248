package perfdata

import (
	"fmt"
	"io"

	"github.com/tracefin/tracefin/loader/eventfmt"
	"github.com/tracefin/tracefin/loader/tracedat"
)

// tracingData is the formats of the recorded tracepoints.
type tracingData struct {
	tracedat.Metadata
	// switches holds sched_switch by its id.
	switches map[uint64]*switchFields
}

// switchFields is where sched_switch keeps its two tasks.
type switchFields struct {
	prevPID, prevComm, nextPID, nextComm eventfmt.Layout
}

func (f *File) readTracingData(data *io.SectionReader, where section) {
	if f.tracing.switches != nil {
		return
	}
	f.tracing.switches = map[uint64]*switchFields{}
	// What there is of a section that is cut short may hold every format.
	where.size = min(where.size, uint64(data.Size())-min(where.offset, uint64(data.Size())))
	r, err := where.within(data)
	if err == nil {
		f.tracing.Metadata, err = tracedat.ReadTracingData(r)
	}
	if err != nil {
		f.damage.Note(fmt.Errorf("the tracepoint formats: %w", err))
	}
	// The scan needs these fields now. Text needs the kernel's release, which a pipe may tell later.
	formats, _ := f.tracing.parse(eventfmt.KernelConfig{})
	for id, format := range formats {
		if fields := switchFieldsOf(format); fields != nil {
			f.tracing.switches[id] = fields
		}
	}
	for _, a := range f.attrs.all {
		f.tracing.findSwitch(a)
	}
}

func (t *tracingData) findSwitch(a *attr) {
	if a.kind == kindTracepoint && a.has(sampleRaw) {
		a.schedSwitch = t.switches[a.config]
	}
}

// parse returns the formats by id, and the faults of those that it leaves out.
func (t *tracingData) parse(config eventfmt.KernelConfig) (formats map[uint64]*eventfmt.Format, faults []error) {
	layout, _ := t.PageLayout()
	config.BigEndian, config.LongSize = t.BigEndian, layout.LongSize
	kernel := eventfmt.NewKernel(config)
	formats = map[uint64]*eventfmt.Format{}
	for _, text := range t.Formats {
		format, err := kernel.Parse(text.System, text.Text)
		if err != nil {
			faults = append(faults, fmt.Errorf("an event format of %q: %w", text.System, err))
			continue
		}
		formats[uint64(format.ID)] = format
	}
	return formats, faults
}

// switchFieldsOf returns nil for any other event.
func switchFieldsOf(format *eventfmt.Format) *switchFields {
	if format.System != "sched" || format.Name != "sched_switch" {
		return nil
	}
	var fields switchFields
	for name, layout := range map[string]*eventfmt.Layout{
		"prev_pid": &fields.prevPID, "prev_comm": &fields.prevComm, "next_pid": &fields.nextPID, "next_comm": &fields.nextComm,
	} {
		var ok bool
		if *layout, ok = format.Layout(name); !ok {
			return nil
		}
	}
	return &fields
}
