package tracedat

// zstdVersion is a version of the reference library that reads what is written.
const zstdVersion = "1.5.0"

// fileHeader returns where the offset of the options belongs.
func (o *output) fileHeader(machine *Metadata) (optionsSlot int64) {
	var order byte
	if machine.BigEndian {
		order = 1
	}
	header := o.newEncoder().bytes([]byte(Magic)).cString("7").bytes([]byte{order, byte(machine.LongSize)}).uint32(machine.PageSize)
	if o.packer != nil {
		header.cString("zstd").cString(zstdVersion)
	} else {
		header.cString("none").cString("")
	}
	optionsSlot = int64(len(header.data))
	o.write(header.uint64(0).data)
	return optionsSlot
}

// metadata writes the sections that describe the machine, and adds the options
// that point to them. Other readers need every one, however empty.
func (o *output) metadata(machine *Metadata, options *encoder) error {
	kallsyms, err := readTable(machine.Kallsyms)
	if err != nil {
		return err
	}
	printk, err := readTable(machine.Printk)
	if err != nil {
		return err
	}
	add := func(id optionID, description string, contents *encoder) {
		options.option(id, o.newEncoder().uint64(o.section(id, description, contents)))
	}
	add(optionHeaderInfo, "headers", o.newEncoder().
		bytes([]byte(headerPageLabel)).sized64(machine.HeaderPage).bytes([]byte(headerEventLabel)).sized64(machine.HeaderEvent))
	systems, formats := groupFormats(machine.Formats)
	add(optionFtraceFormats, "ftrace events", o.newEncoder().formats(formats[ftraceSystem]))
	events := o.newEncoder().uint32(len(systems))
	for _, system := range systems {
		events.cString(system).formats(formats[system])
	}
	add(optionEventFormats, "events format", events)
	add(optionKallsyms, "kallsyms", o.newEncoder().sized32(kallsyms))
	add(optionPrintk, "printk", o.newEncoder().sized32(printk))
	add(optionCmdlines, "command lines", o.newEncoder().sized64(machine.Cmdlines))
	return o.err
}

func readTable(read func() ([]byte, error)) ([]byte, error) {
	if read == nil {
		return nil, nil
	}
	return read()
}

// groupFormats lists the systems in order of appearance, less ftrace's own.
func groupFormats(all []FormatText) (systems []string, formats map[string][][]byte) {
	formats = map[string][][]byte{}
	for _, format := range all {
		if formats[format.System] == nil && format.System != ftraceSystem {
			systems = append(systems, format.System)
		}
		formats[format.System] = append(formats[format.System], format.Text)
	}
	return systems, formats
}

func (e *encoder) formats(texts [][]byte) *encoder {
	e.uint32(len(texts))
	for _, text := range texts {
		e.sized64(text)
	}
	return e
}

// describeMachine adds the options that have no section. The top buffer is first.
func describeMachine(options *encoder, machine *Metadata, buffers []Buffer) {
	cpus := machine.CPUs
	for _, b := range buffers {
		for _, cpu := range b.CPUs {
			cpus = max(cpus, cpu.Number+1)
		}
	}
	options.option(optionCPUCount, (&encoder{order: options.order}).uint32(cpus))
	options.textOption(optionTraceClock, "["+buffers[0].Clock+"]\n")
	options.textOption(optionUname, machine.Uname)
	options.textOption(optionVersion, machine.Recorder)
}
