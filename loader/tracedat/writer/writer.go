// Package writer writes a version 7 trace.dat. Start with [Write].
package writer

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader/tracedat"

	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
)

// Compression is how [Write] compresses a file.
type Compression int

// The kinds of compression.
const (
	Zstd Compression = iota
	Uncompressed
	// ZstdFastest is for a recording, whose machine has other work. It leaves literals
	// uncoded, which saves an eighth of the time for a file that is 7% larger.
	ZstdFastest
)

// Buffer is one instance's events, for [Write].
type Buffer struct {
	// Name is empty for the top buffer.
	Name string
	// Clock is the trace clock's name. Empty stands for local.
	Clock string
	// PageSize is the size of a sub-buffer. Zero stands for the machine's page size.
	PageSize int
	CPUs     []CPUPages
	Scope    tracedat.Scope

	// Text is set for a latency buffer, which has no CPUs.
	Text func(w io.Writer) error
}

// CPUPages is one CPU's part of a [Buffer].
type CPUPages struct {
	Number int
	// WriteTo writes whole ring-buffer pages, in the machine's byte order and in
	// pieces of any size.
	WriteTo func(w io.Writer) error
}

// Write writes a version 7 trace.dat from the start of w. It asks for each CPU's
// pages once, in order, and holds only a few chunks of them at a time. The formats,
// tables and options come before the pages, so a file that is later cut short still
// decodes, and still tells whose each page is.
func Write(ctx context.Context, w io.WriterAt, machine *tracedat.Metadata, buffers []Buffer, compression Compression, more ...Option) error {
	buffers, err := completeBuffers(machine, buffers)
	if err != nil {
		return err
	}
	out, err := newOutput(w, machine.BigEndian, compression)
	if err != nil {
		return err
	}
	optionsSlot, options := out.fileHeader(machine), out.newEncoder()
	out.formatSections(machine, options)
	if err := cmp.Or(out.tableSections(machine, options), describeMachine(options, machine, buffers)); err != nil {
		return err
	}
	for _, option := range more {
		if id, data := container.OptionID(option.ID), out.newEncoder().bytes(option.Data); option.IsSection {
			out.pointedSection(id, fmt.Sprintf("section %d", id), data, options)
		} else {
			options.option(id, data)
		}
	}
	optionsAt, room := out.reserveOptions(options, buffers)
	for _, b := range buffers {
		writeBuffer := out.buffer
		if b.Text != nil {
			writeBuffer = out.textBuffer
		}
		if err := writeBuffer(ctx, b, options); err != nil {
			return fmt.Errorf("buffer %q: %w", cmp.Or(b.Name, container.TopName), err)
		}
	}
	out.stringsSection()
	out.patch(optionsAt+container.SectionHeaderSize, endOptions(options, buffers[0].Clock, room))
	// This comes last, so that a file whose writing stops reads as unfinished.
	out.patch(optionsSlot, out.newEncoder().uint64(optionsAt))
	return out.err
}

// Option is one more for [Write] to store.
type Option struct {
	ID   uint16
	Data []byte
	// IsSection puts the data in a section, which the option points to.
	IsSection bool
}

// completeBuffers checks the buffers, fills in their defaults, and puts the top
// one first, since other readers need it even when it is empty.
func completeBuffers(machine *container.Metadata, buffers []Buffer) ([]Buffer, error) {
	all := []Buffer{{}}
	names := map[string]bool{}
	for _, b := range buffers {
		if names[b.Name] || strings.Contains(b.Name, "\x00") {
			return nil, fmt.Errorf("the buffer name %q is taken or holds a zero byte", b.Name)
		}
		if names[b.Name] = true; b.Name == "" {
			all[0] = b
		} else {
			all = append(all, b)
		}
	}
	for i := range all {
		b := &all[i]
		b.Clock, b.PageSize = cmp.Or(b.Clock, "local"), cmp.Or(b.PageSize, machine.PageSize)
		if min(b.PageSize, machine.PageSize) < container.MinPageSize || max(b.PageSize, machine.PageSize) > container.MaxPageSize {
			return nil, fmt.Errorf("page sizes must be from %d to %d", container.MinPageSize, container.MaxPageSize)
		}
		b.CPUs = slices.SortedFunc(slices.Values(b.CPUs), func(a, b CPUPages) int { return cmp.Compare(a.Number, b.Number) })
		for j, cpu := range b.CPUs {
			if cpu.Number < 0 || cpu.Number >= container.MaxCPUs || j > 0 && cpu.Number == b.CPUs[j-1].Number {
				return nil, fmt.Errorf("buffer %q: CPU %d is out of range or listed twice", cmp.Or(b.Name, container.TopName), cpu.Number)
			}
		}
	}
	return all, nil
}

// buffer writes a buffer's section, and adds the option that describes it.
func (o *output) buffer(ctx context.Context, b Buffer, options *encoder) error {
	start := o.beginSection(container.OptionBuffer, "buffer flyrecord "+b.Name, o.compressor != nil)
	table, listed := o.newEncoder(), 0
	for _, cpu := range b.CPUs {
		pages := &pageWriter{ctx: ctx, out: o, pageSize: b.PageSize}
		where, err := pages.writeAll(cpu.WriteTo)
		if err != nil {
			return fmt.Errorf("CPU %d: %w", cpu.Number, err)
		}
		if where.Size > 0 {
			table.uint32(cpu.Number).uint64(where.Offset).uint64(where.Size)
			listed++
		}
	}
	o.endSection(start)
	options.option(container.OptionBuffer,
		o.newEncoder().uint64(start).cString(b.Name).cString(b.Clock).uint32(b.PageSize).uint32(listed).bytes(table.data))
	return o.err
}

// textBuffer is buffer for the text of a latency tracer.
func (o *output) textBuffer(ctx context.Context, b Buffer, options *encoder) error {
	start := o.beginSection(container.OptionBufferText, "buffer latency "+b.Name, o.compressor != nil)
	text := &pageWriter{ctx: ctx, out: o, pageSize: b.PageSize, isText: true}
	if _, err := text.writeAll(b.Text); err != nil {
		return err
	}
	o.endSection(start)
	options.option(container.OptionBufferText, o.newEncoder().uint64(start).cString(b.Name).cString(b.Clock))
	return o.err
}
