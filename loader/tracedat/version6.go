package tracedat

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tracefin/tracefin/loader/eventfmt/limit"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/loader/tracedat/internal/salvage"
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
func (f *File) readHeaders6(d *container.Decoder) {
	f.readPageHeaders(d)
	f.readFtraceFormats(d)
	f.readEventFormats(d)
	d.Part = kallsymsPart
	f.Kallsyms = d.Later(int64(d.Uint32()), container.MaxSection)
	d.Part = printkPart
	f.Printk = d.Later(int64(d.Uint32()), container.MaxTable)
}

func (f *File) readVersion6(d *container.Decoder) error {
	v, start := &version6{File: f}, d.Offset
	f.readHeaders6(d)
	f.readCmdlines(d)
	d.Part = "the top buffer"
	if f.CPUs = d.CPUCount(); d.Err != nil || !salvage.HasLabel(f.File, d.Offset) {
		d = salvage.SearchHeaders6(f.File, start, d)
	}
	var options version6Options
	if v.readBuffer(d, "", f.CPUs, &options); d.Err != nil {
		return d.Err
	}
	for _, instance := range options.instances {
		if err := v.readInstance(instance, options.hasClock); err != nil {
			return err
		}
	}
	// Damage to the options can hide instances, which follow one another.
	for at, found := salvage.NextLabel(v.File.File, v.end); found; at, found = salvage.NextLabel(v.File.File, v.end) {
		lost := instanceRef{salvage.MadeUpName(len(f.Buffers)), at, f.CPUs}
		f.Faults.Note(fmt.Errorf("stream %s: no option tells of the data at byte %d, so its name is made up", lost.name, at))
		if err := v.readInstance(lost, options.hasClock); err != nil {
			return err
		}
	}
	return nil
}

// readInstance fails only at a limit.
func (v *version6) readInstance(instance instanceRef, hasClock bool) error {
	part := fmt.Sprintf("instance %q", instance.name)
	if !salvage.HasLabel(v.File.File, instance.offset) {
		if at, found := salvage.NextLabel(v.File.File, v.end); found {
			v.Faults.Note(fmt.Errorf("%s lies at byte %d, and not at %d", part, at, uint64(instance.offset)))
			instance.offset = at
		}
	}
	d := v.DecoderAt(instance.offset, part)
	if v.readBuffer(d, instance.name, instance.cpus, &version6Options{hasClock: hasClock}); errors.Is(d.Err, limit.ErrOver) {
		return d.Err
	}
	v.Faults.Note(d.Err)
	return nil
}

func (v *version6) readBuffer(d *container.Decoder, name string, cpus int, options *version6Options) {
	offset := d.Offset
	label := string(d.Bytes(container.LabelSize))
	if label == container.OptionsLabel {
		v.readOptions(d, options)
		label = salvage.LabelAfterOptions(v.File.File, d, offset+container.LabelSize)
	}
	found := container.Buffer{Name: name, Clock: options.clock, PageSize: v.PageSize}
	switch label {
	case container.LatencyLabel:
		// The text has no length: it runs up to whatever comes next.
		found.Text = &container.Extent{Offset: d.Offset, Size: 0}
	case container.FlyrecordLabel:
		v.readTable(d, &found, cpus)
		if d.Err == nil && options.hasClock {
			found.Clock = cmp.Or(clockAfterTable(d), found.Clock)
		}
	default:
		d.Failf("found %q where %q or %q belongs", label, container.FlyrecordLabel, container.LatencyLabel)
	}
	found.Start, v.end = d.Offset, max(v.end, d.Offset, offset+1)
	if d.Err == nil {
		v.Landmarks = append(v.Landmarks, offset)
		d.Fail(v.AddBuffer(found))
	}
}

// readTable reads where each CPU's pages lie.
func (v *version6) readTable(d *container.Decoder, b *container.Buffer, cpus int) {
	const rowSize = 16
	if v.tableRows += cpus; v.tableRows > container.MaxTableRows {
		d.Fail(limit.Over("the sum of the buffers' CPUs", container.MaxTableRows, "CPUs"))
	}
	// If the count is damaged, the table still ends where the pages start.
	firstPage := v.Data.Size()
	for cpu := 0; cpu < cpus && d.Err == nil && (cpu == 0 || d.Offset+rowSize <= firstPage); cpu++ {
		data := container.CPUData{Number: cpu, Extent: container.Extent{Offset: d.Int64(), Size: d.Int64()}}
		// The recorder fills in a CPU's place when it has written the pages.
		if b.IsCut = data.Offset == 0; data.Size == 0 {
			continue
		}
		if b.CPUs = append(b.CPUs, data); data.Offset >= d.Offset && data.Offset < v.Data.Size() {
			firstPage = min(firstPage, data.Offset)
			if data.Size > 0 && data.Size <= v.Data.Size()-data.Offset {
				v.end = max(v.end, data.Offset+data.Size)
			}
		}
	}
}

// clockAfterTable is lenient, since some writers announce a clock and leave it
// out, and that is no fault in the file.
func clockAfterTable(d *container.Decoder) (clock string) {
	start := d.Offset
	if size := d.Int64(); size > 0 && size <= container.MaxName {
		clock = chosenClock(string(d.Bytes(size)))
	}
	if clock == "" {
		d.Restart(start)
	}
	return clock
}

func (v *version6) readOptions(d *container.Decoder, options *version6Options) {
	for id := container.OptionID(d.Uint16()); id != container.OptionDone; id = container.OptionID(d.Uint16()) {
		data := v.optionData(d)
		option := v.DecoderOf(data, "an option")
		switch last := len(options.instances) - 1; {
		case d.Err != nil:
		case id == container.OptionBuffer && last+2 >= container.MaxBuffers:
			d.Fail(container.ErrTooManyBuffers)
		case id == container.OptionBuffer:
			if instance := (instanceRef{offset: option.Int64(), name: option.CString(), cpus: v.CPUs}); option.Err == nil {
				options.instances = append(options.instances, instance)
			}
		case id == container.OptionCPUCount && len(data) == 4 && last >= 0:
			if cpus := option.CPUCount(); option.Err == nil {
				options.instances[last].cpus = cpus
			}
		case id == container.OptionTraceClock:
			options.clock, options.hasClock = chosenClock(string(data)), true
		default:
			v.readCommonOption(id, data)
		}
	}
}
