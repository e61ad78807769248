package tracedat

import "fmt"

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

func (f *File) readVersion6(d *decoder) error {
	f.readPageHeaders(d)
	f.readFtraceFormats(d)
	f.readEventFormats(d)
	d.part = "the symbol table"
	f.Kallsyms = d.later(int64(d.uint32()))
	d.part = "the printk formats"
	f.Printk = d.later(int64(d.uint32()))
	f.readCmdlines(d)
	d.part = "the top buffer"
	f.CPUs = d.cpuCount()

	var options version6Options
	if f.readBuffer6(d, "", f.CPUs, &options); d.err != nil {
		return d.err
	}
	for _, instance := range options.instances {
		d := f.decoderAt(instance.offset, fmt.Sprintf("instance %q", instance.name))
		f.readBuffer6(d, instance.name, instance.cpus, &version6Options{hasClock: options.hasClock})
		f.damage.Note(d.err)
	}
	return nil
}

func (f *File) readBuffer6(d *decoder, name string, cpus int, options *version6Options) {
	label := string(d.bytes(labelSize))
	if label == optionsLabel {
		f.readOptions6(d, options)
		label = string(d.bytes(labelSize))
	}
	found := buffer{name: name, clock: options.clock, pageSize: f.PageSize}
	switch label {
	case latencyLabel:
		found.text = &extent{d.offset, d.remaining()}
		// The text has no length: it runs up to whatever comes next.
		for _, instance := range options.instances {
			if instance.offset >= d.offset {
				found.text.size = min(found.text.size, instance.offset-d.offset)
			}
		}
	case flyrecordLabel:
		for cpu := 0; cpu < cpus && d.err == nil; cpu++ {
			if data := (cpuData{cpu, extent{d.int64(), d.int64()}}); data.size != 0 {
				found.cpus = append(found.cpus, data)
			}
		}
		if d.err == nil && options.hasClock {
			if clock := clockAfterTable(*d); clock != "" {
				found.clock = clock
			}
		}
	default:
		d.failf("found %q where %q or %q belongs", label, flyrecordLabel, latencyLabel)
	}
	if d.err == nil {
		f.buffers = append(f.buffers, found)
	}
}

// clockAfterTable takes a copy of the decoder, since some writers announce a
// clock and leave it out, and that is no fault in the file.
func clockAfterTable(d decoder) string {
	if size := d.int64(); size > 0 && size <= maxName {
		return chosenClock(string(d.bytes(size)))
	}
	return ""
}

func (f *File) readOptions6(d *decoder, options *version6Options) {
	for id := optionID(d.uint16()); id != optionDone; id = optionID(d.uint16()) {
		data := d.bytes(int64(d.uint32()))
		option := f.decoderOf(data, "an option")
		switch last := len(options.instances) - 1; {
		case id == optionBuffer:
			if instance := (instanceRef{offset: option.int64(), name: option.cString(), cpus: f.CPUs}); option.err == nil {
				options.instances = append(options.instances, instance)
			}
		case id == optionCPUCount && len(data) == 4 && last >= 0:
			if cpus := option.cpuCount(); option.err == nil {
				options.instances[last].cpus = cpus
			}
		case id == optionTraceClock:
			options.clock, options.hasClock = chosenClock(string(data)), true
		default:
			f.readCommonOption(id, data)
		}
	}
}
