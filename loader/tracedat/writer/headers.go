package writer

import "github.com/tracefin/tracefin/loader/tracedat/internal/container"

// zstdVersion is a version of the reference library that reads what is written.
const zstdVersion = "1.5.0"

// fileHeader returns where the offset of the options belongs.
func (o *output) fileHeader(machine *container.Metadata) (optionsSlot int64) {
	var order byte
	if machine.BigEndian {
		order = 1
	}
	header := o.newEncoder().bytes([]byte(container.Magic)).cString("7").bytes([]byte{order, byte(machine.LongSize)}).uint32(machine.PageSize)
	if o.compressor != nil {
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
func (o *output) pointedSection(id container.OptionID, description string, contents, options *encoder) {
	options.option(id, o.newEncoder().uint64(o.section(id, description, contents)))
}

// formatSections writes what no event can be decoded without.
func (o *output) formatSections(machine *container.Metadata, options *encoder) {
	o.pointedSection(container.OptionHeaderInfo, "headers", o.newEncoder().
		bytes([]byte(container.HeaderPageLabel)).sized64(machine.HeaderPage).bytes([]byte(container.HeaderEventLabel)).sized64(machine.HeaderEvent), options)
	systems, formats := groupFormats(machine.Formats)
	o.pointedSection(container.OptionFtraceFormats, "ftrace events", o.newEncoder().formats(formats[container.FtraceSystem]), options)
	events := o.newEncoder().uint32(len(systems))
	for _, system := range systems {
		events.cString(system).formats(formats[system])
	}
	o.pointedSection(container.OptionEventFormats, "events format", events, options)
}

// tableSections writes the symbols, the printk formats and the task names.
func (o *output) tableSections(machine *container.Metadata, options *encoder) error {
	kallsyms, err := readTable(machine.Kallsyms)
	if err != nil {
		return err
	}
	printk, err := readTable(machine.Printk)
	if err != nil {
		return err
	}
	o.pointedSection(container.OptionKallsyms, "kallsyms", o.newEncoder().sized32(kallsyms), options)
	o.pointedSection(container.OptionPrintk, "printk", o.newEncoder().sized32(printk), options)
	o.pointedSection(container.OptionCmdlines, "command lines", o.newEncoder().sized64(machine.Cmdlines), options)
	return o.err
}

// reserveOptions writes the options so far, in a section with room for those that
// the buffers will add.
func (o *output) reserveOptions(options *encoder, buffers []Buffer) (offset int64, room int) {
	const bufferSize, cpuSize = container.OptionHeaderSize + 8 + 2 + 4 + 4, 4 + 8 + 8
	room = len(endOptions(options, buffers[0].Clock, 0).data)
	for _, b := range buffers {
		room += bufferSize + len(b.Name) + len(b.Clock) + cpuSize*len(b.CPUs)
	}
	return o.plainSection(container.OptionDone, "options", endOptions(options, buffers[0].Clock, room)), room
}

// endOptions returns a copy with the last two. Zeros after the clock's text fill it
// up to a size.
func endOptions(options *encoder, clock string, size int) *encoder {
	ended := (&encoder{order: options.order}).bytes(options.data)
	text := (&encoder{}).cString("[" + clock + "]\n")
	ended.option(container.OptionTraceClock, text.bytes(make([]byte, max(size-len(ended.data)-len(text.data)-2*container.OptionHeaderSize-8, 0))))
	ended.option(container.OptionDone, (&encoder{order: options.order}).uint64(0))
	return ended
}

func readTable(read func() ([]byte, error)) ([]byte, error) {
	if read == nil {
		return nil, nil
	}
	return read()
}

// groupFormats lists the systems in order of appearance, less ftrace's own.
func groupFormats(all []container.FormatText) (systems []string, formats map[string][][]byte) {
	formats = map[string][][]byte{}
	for _, format := range all {
		if formats[format.System] == nil && format.System != container.FtraceSystem {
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
func describeMachine(options *encoder, machine *container.Metadata, buffers []Buffer) error {
	cpus, scopes := machine.CPUs, map[string]container.Scope{}
	for _, b := range buffers {
		scopes[b.Name] = b.Scope
		for _, cpu := range b.CPUs {
			cpus = max(cpus, cpu.Number+1)
		}
	}
	options.option(container.OptionCPUCount, (&encoder{order: options.order}).uint32(cpus))
	options.textOption(container.OptionUname, machine.Uname)
	options.textOption(container.OptionVersion, machine.Recorder)
	own, err := container.OwnOption(scopes, machine)
	if own.Data != nil {
		options.option(own.ID, &encoder{data: own.Data})
	}
	return err
}
