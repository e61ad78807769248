package tracedat

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
)

// The labels that lead the parts of a version 6 buffer.
const (
	labelSize      = 10
	optionsLabel   = "options  \x00"
	latencyLabel   = "latency  \x00"
	flyrecordLabel = "flyrecord\x00"
)

// instanceRef is where a version 6 option says that an instance lies.
type instanceRef struct {
	name   string
	offset int64
	cpus   int
}

// version6Options is what the options of a version 6 file say of its layout.
type version6Options struct {
	instances []instanceRef
	// clock is the top buffer's. If hasClock, each CPU table is followed by its own.
	clock    string
	hasClock bool
}

// version6 reads the buffers of a version 6 file.
type version6 struct {
	*File
	// tableRows counts the CPUs listed so far.
	tableRows int
	// end is where the latest buffer's data ends, as far as its table tells.
	end int64
}

// readHeaders6 reads the headers that perf's tracing data has too.
func (f *File) readHeaders6(d *decoder) {
	f.readPageHeaders(d)
	f.readFtraceFormats(d)
	f.readEventFormats(d)
	d.part = kallsymsPart
	f.Kallsyms = d.later(int64(d.uint32()), maxSection)
	d.part = printkPart
	f.Printk = d.later(int64(d.uint32()), maxTable)
}

func (f *File) readVersion6(d *decoder) error {
	v, start := &version6{File: f}, d.offset
	f.readHeaders6(d)
	f.readCmdlines(d)
	d.part = "the top buffer"
	if f.CPUs = d.cpuCount(); d.err != nil || !f.hasLabel(d.offset) {
		d = f.searchHeaders6(start, d)
	}
	var options version6Options
	if v.readBuffer(d, "", f.CPUs, &options); d.err != nil {
		return d.err
	}
	for _, instance := range options.instances {
		if err := v.readInstance(instance, options.hasClock); err != nil {
			return err
		}
	}
	// Damage to the options can hide instances, which follow one another.
	for at, found := v.nextLabel(); found; at, found = v.nextLabel() {
		lost := instanceRef{madeUpName(len(f.buffers)), at, f.CPUs}
		f.damage.Note(fmt.Errorf("stream %s: no option tells of the data at byte %d, so its name is made up", lost.name, at))
		if err := v.readInstance(lost, options.hasClock); err != nil {
			return err
		}
	}
	return nil
}

// readInstance fails only at a limit.
func (v *version6) readInstance(instance instanceRef, hasClock bool) error {
	part := fmt.Sprintf("instance %q", instance.name)
	if !v.hasLabel(instance.offset) {
		if at, found := v.nextLabel(); found {
			v.damage.Note(fmt.Errorf("%s lies at byte %d, and not at %d", part, at, uint64(instance.offset)))
			instance.offset = at
		}
	}
	d := v.decoderAt(instance.offset, part)
	if v.readBuffer(d, instance.name, instance.cpus, &version6Options{hasClock: hasClock}); errors.Is(d.err, limit.ErrOver) {
		return d.err
	}
	v.damage.Note(d.err)
	return nil
}

func (v *version6) readBuffer(d *decoder, name string, cpus int, options *version6Options) {
	offset := d.offset
	label := string(d.bytes(labelSize))
	if label == optionsLabel {
		v.readOptions(d, options)
		label = v.labelAfterOptions(d, offset+labelSize)
	}
	found := buffer{name: name, clock: options.clock, pageSize: v.PageSize}
	switch label {
	case latencyLabel:
		// The text has no length: it runs up to whatever comes next.
		found.text = &extent{d.offset, 0}
	case flyrecordLabel:
		v.readTable(d, &found, cpus)
		if d.err == nil && options.hasClock {
			found.clock = cmp.Or(clockAfterTable(d), found.clock)
		}
	default:
		d.failf("found %q where %q or %q belongs", label, flyrecordLabel, latencyLabel)
	}
	found.start, v.end = d.offset, max(v.end, d.offset, offset+1)
	if d.err == nil {
		v.landmarks = append(v.landmarks, offset)
		d.fail(v.addBuffer(found))
	}
}

// readTable reads where each CPU's pages lie.
func (v *version6) readTable(d *decoder, b *buffer, cpus int) {
	const rowSize = 16
	if v.tableRows += cpus; v.tableRows > maxTableRows {
		d.fail(limit.Over("the sum of the buffers' CPUs", maxTableRows, "CPUs"))
	}
	// If the count is damaged, the table still ends where the pages start.
	firstPage := v.data.Size()
	for cpu := 0; cpu < cpus && d.err == nil && (cpu == 0 || d.offset+rowSize <= firstPage); cpu++ {
		data := cpuData{number: cpu, extent: extent{d.int64(), d.int64()}}
		// The recorder fills in a CPU's place when it has written the pages.
		if b.isCut = data.offset == 0; data.size == 0 {
			continue
		}
		if b.cpus = append(b.cpus, data); data.offset >= d.offset && data.offset < v.data.Size() {
			firstPage = min(firstPage, data.offset)
			if data.size > 0 && data.size <= v.data.Size()-data.offset {
				v.end = max(v.end, data.offset+data.size)
			}
		}
	}
}

// clockAfterTable is lenient, since some writers announce a clock and leave it
// out, and that is no fault in the file.
func clockAfterTable(d *decoder) (clock string) {
	start := d.offset
	if size := d.int64(); size > 0 && size <= maxName {
		clock = chosenClock(string(d.bytes(size)))
	}
	if clock == "" {
		d.restart(start)
	}
	return clock
}

func (v *version6) readOptions(d *decoder, options *version6Options) {
	for id := optionID(d.uint16()); id != optionDone; id = optionID(d.uint16()) {
		data := v.optionData(d)
		option := v.decoderOf(data, "an option")
		switch last := len(options.instances) - 1; {
		case d.err != nil:
		case id == optionBuffer && last+2 >= maxBuffers:
			d.fail(errTooManyBuffers)
		case id == optionBuffer:
			if instance := (instanceRef{offset: option.int64(), name: option.cString(), cpus: v.CPUs}); option.err == nil {
				options.instances = append(options.instances, instance)
			}
		case id == optionCPUCount && len(data) == 4 && last >= 0:
			if cpus := option.cpuCount(); option.err == nil {
				options.instances[last].cpus = cpus
			}
		case id == optionTraceClock:
			options.clock, options.hasClock = chosenClock(string(data)), true
		default:
			v.readCommonOption(id, data)
		}
	}
}
