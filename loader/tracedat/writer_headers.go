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

// pointedSection writes a section, and adds the option that points to it. Other
// readers need every one, however empty.
func (o *output) pointedSection(id optionID, description string, contents, options *encoder) {
	options.option(id, o.newEncoder().uint64(o.section(id, description, contents)))
}

// formatSections writes what no event can be decoded without.
func (o *output) formatSections(machine *Metadata, options *encoder) {
	o.pointedSection(optionHeaderInfo, "headers", o.newEncoder().
		bytes([]byte(headerPageLabel)).sized64(machine.HeaderPage).bytes([]byte(headerEventLabel)).sized64(machine.HeaderEvent), options)
	systems, formats := groupFormats(machine.Formats)
	o.pointedSection(optionFtraceFormats, "ftrace events", o.newEncoder().formats(formats[ftraceSystem]), options)
	events := o.newEncoder().uint32(len(systems))
	for _, system := range systems {
		events.cString(system).formats(formats[system])
	}
	o.pointedSection(optionEventFormats, "events format", events, options)
}

// tableSections writes the symbols, the printk formats and the task names.
func (o *output) tableSections(machine *Metadata, options *encoder) error {
	kallsyms, err := readTable(machine.Kallsyms)
	if err != nil {
		return err
	}
	printk, err := readTable(machine.Printk)
	if err != nil {
		return err
	}
	o.pointedSection(optionKallsyms, "kallsyms", o.newEncoder().sized32(kallsyms), options)
	o.pointedSection(optionPrintk, "printk", o.newEncoder().sized32(printk), options)
	o.pointedSection(optionCmdlines, "command lines", o.newEncoder().sized64(machine.Cmdlines), options)
	return o.err
}

// reserveOptions writes the options so far, in a section with room for those that
// the tables and the buffers will add.
func (o *output) reserveOptions(options *encoder, buffers []Buffer) (offset int64, room int) {
	const pointerSize, bufferSize, cpuSize = optionHeaderSize + 8, optionHeaderSize + 8 + 2 + 4 + 4, 4 + 8 + 8
	room = len(endOptions(options, buffers[0].Clock, 0).data) + 3*pointerSize
	for _, b := range buffers {
		room += bufferSize + len(b.Name) + len(b.Clock) + cpuSize*len(b.CPUs)
	}
	return o.plainSection(optionDone, "options", endOptions(options, buffers[0].Clock, room)), room
}

// endOptions returns a copy with the last two. Zeros after the clock's text fill it
// up to a size.
func endOptions(options *encoder, clock string, size int) *encoder {
	ended := (&encoder{order: options.order}).bytes(options.data)
	text := (&encoder{}).cString("[" + clock + "]\n")
	ended.option(optionTraceClock, text.bytes(make([]byte, max(size-len(ended.data)-len(text.data)-2*optionHeaderSize-8, 0))))
	ended.option(optionDone, (&encoder{order: options.order}).uint64(0))
	return ended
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

// describeMachine adds the options that have no section.
func describeMachine(options *encoder, machine *Metadata, buffers []Buffer) {
	cpus := machine.CPUs
	for _, b := range buffers {
		for _, cpu := range b.CPUs {
			cpus = max(cpus, cpu.Number+1)
		}
	}
	options.option(optionCPUCount, (&encoder{order: options.order}).uint32(cpus))
	options.textOption(optionUname, machine.Uname)
	options.textOption(optionVersion, machine.Recorder)
}
