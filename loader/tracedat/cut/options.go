package cut

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/loader/tracedat/writer"
	"github.com/tracefin/tracefin/model"
)

// allOptions returns the source's, known or not, with the sections that they point to.
func (c *cutter) allOptions() (all []writer.Option) {
	copied := map[container.OptionID]bool{}
	for _, option := range c.file.Options {
		if option.ID.IsLayout() {
			note := fmt.Sprintf("option %d is left out: version 7 has given its id another meaning", option.ID)
			if !slices.Contains(c.notes, note) {
				c.notes = append(c.notes, note)
			}
			continue
		}
		// A reader takes one section of each kind, and many pointers to one would multiply it.
		if copied[option.ID] {
			continue
		}
		contents, isPointer, err := c.file.SectionOf(option)
		switch c.file.Faults.Note(err); {
		case !isPointer:
			all = append(all, writer.Option{ID: uint16(option.ID), Data: option.Data})
		case err == nil:
			all = append(all, writer.Option{ID: uint16(option.ID), Data: contents, IsSection: true})
		}
		copied[option.ID] = isPointer
	}
	return all
}

// referencedOptions returns those that give the events their times, peers and arguments' names,
// and the mappings that they point into. Any other describes the whole, or may tell anything.
func (c *cutter) referencedOptions() (all []writer.Option) {
	for _, option := range c.file.Options {
		switch option.ID {
		case container.OptionDate, container.OptionOffset, container.OptionTraceID, container.OptionTimeShift, container.OptionTSC2Nsec:
			all = append(all, writer.Option{ID: uint16(option.ID), Data: option.Data})
		case container.OptionGuest:
			// It starts with the guest's name.
			if end := bytes.IndexByte(option.Data, 0); end >= 0 {
				all = append(all, writer.Option{ID: uint16(option.ID), Data: option.Data[end:]})
			}
		}
	}
	if c.refs.hasArguments {
		if types := c.file.Pointed(container.OptionBTF); types != nil {
			all = append(all, writer.Option{ID: uint16(container.OptionBTF), Data: types, IsSection: true})
		}
	}
	isUsed := c.refs.addresses.pointsInto()
	for _, process := range processMapsOf(c.file) {
		process.mappings = slices.DeleteFunc(process.mappings, func(m mapping) bool { return !isUsed(m.start, m.end) })
		if c.refs.hasTask(process.pid) && len(process.mappings) > 0 {
			all = append(all, process.option())
		}
	}
	return all
}

// adoptedClock returns the conversion that a guest took from its host, which its gaps are stored with.
func (c *cutter) adoptedClock() []writer.Option {
	if !c.file.Clocks.IsAdopted {
		return nil
	}
	data := make([]byte, 16) // The multiplier, the shift, and an offset that nothing reads.
	c.file.Order.PutUint32(data, c.file.Clocks.Multiplier)
	c.file.Order.PutUint32(data[4:], c.file.Clocks.Shift)
	return []writer.Option{{ID: uint16(container.OptionTSC2Nsec), Data: data}}
}

// processMap is a PROCMAPS option: a line with the pid, the count of mappings and the
// program, and then one for each mapping. Its numbers are hexadecimal.
type processMap struct {
	pid      model.PID
	program  string
	mappings []mapping
}

type mapping struct {
	start, end uint64
	line       string
}

func processMapsOf(f *tracedat.File) (all []processMap) {
	for _, option := range f.Options {
		if option.ID != container.OptionProcMaps {
			continue
		}
		heading, lines, _ := strings.Cut(strings.TrimRight(string(option.Data), "\x00"), "\n")
		var process processMap
		if _, err := fmt.Sscanf(heading, "%x %x %s", &process.pid, new(uint32), &process.program); err != nil {
			continue
		}
		for line := range strings.Lines(lines) {
			m := mapping{line: line}
			if _, err := fmt.Sscanf(line, "%x %x", &m.start, &m.end); err == nil {
				process.mappings = append(process.mappings, m)
			}
		}
		all = append(all, process)
	}
	return all
}

func (p processMap) option() writer.Option {
	text := fmt.Appendf(nil, "%x %x %s\n", int32(p.pid), len(p.mappings), p.program)
	for _, m := range p.mappings {
		text = append(text, m.line...)
	}
	return writer.Option{ID: uint16(container.OptionProcMaps), Data: append(text, 0)}
}
