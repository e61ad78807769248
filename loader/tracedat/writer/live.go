package writer

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
)

// WriteLive writes what a capture's buffers hold now, as version 7.
// The stats are text in which a line "Buffer: NAME" leads each instance's
// and a line "CPU: N" each CPU's.
func WriteLive(ctx context.Context, w io.WriterAt, machine container.Metadata, buffers []tracedat.LiveBuffer, stats []byte, compression Compression) error {
	layout, _ := machine.PageLayout()
	var all []Buffer
	for _, b := range buffers {
		made := Buffer{Name: b.Name, Clock: b.Clock, PageSize: b.PageSize, Scope: b.Scope}
		if b.Text != nil && b.Text.Size() > 0 {
			made.Text = func(w io.Writer) error {
				_, err := io.Copy(w, io.NewSectionReader(b.Text, 0, b.Text.Size()))
				return err
			}
		}
		for _, cpu := range b.CPUs {
			blocks := cpu.Pages.Blocks()
			made.CPUs = append(made.CPUs, CPUPages{cpu.Number, func(w io.Writer) error {
				p := &pageJoiner{to: w, layout: layout, pageSize: b.PageSize, builder: ringbuf.NewBuilder(layout, b.PageSize), zeros: make([]byte, b.PageSize/2)}
				return p.copy(cpu.Pages, blocks)
			}})
		}
		// trace-cmd maps an instance's pages at multiples of the machine's.
		machine.PageSize = max(machine.PageSize, b.PageSize)
		all = append(all, made)
	}
	return Write(ctx, w, &machine, all, compression, statsOptions(stats)...)
}

// statsOptions returns an option for each CPU and each instance's heading, as trace-cmd has.
func statsOptions(stats []byte) (options []Option) {
	var part []byte
	end := func() {
		if len(part) > 0 {
			options, part = append(options, Option{ID: uint16(container.OptionCPUStat), Data: append(part, 0)}), nil
		}
	}
	for line := range bytes.Lines(bytes.ReplaceAll(stats, []byte{0}, nil)) {
		isHeading := bytes.HasPrefix(line, []byte("Buffer: "))
		if isHeading || bytes.HasPrefix(line, []byte("CPU: ")) {
			end()
		}
		if isHeading {
			part = append(append(append(part, '\n'), line...), '\n')
		} else {
			part = append(part, line...)
		}
	}
	end()
	return options
}

// pageJoiner copies pages, and joins those that are mostly empty, as a quiet
// system's are when they are read many times a second.
type pageJoiner struct {
	to       io.Writer
	layout   ringbuf.Layout
	pageSize int
	builder  *ringbuf.Builder
	// zeros is half a page, which is how a sparse one ends.
	zeros []byte

	decoded ringbuf.Page
	built   []byte
	// last is the time of the builder's latest event.
	last uint64
}

// copy keeps to the blocks' edges, since a journal reads all of a block to give a part of it.
func (p *pageJoiner) copy(from tracedat.LivePages, blocks int) error {
	var room []byte
	maxRead := int64(tracedat.BlockPages(p.pageSize) * p.pageSize)
	for block := range blocks {
		for offset, left := from.Block(block); left > 0; offset, left = offset+maxRead, left-maxRead {
			size := int(min(left, maxRead))
			room = slices.Grow(room[:0], size)[:size]
			if n, err := from.ReadAt(room, offset); n < size {
				return container.ShortRead(err)
			}
			if err := p.addAll(room); err != nil {
				return err
			}
		}
	}
	return p.flush()
}

func (p *pageJoiner) addAll(pages []byte) error {
	// Pages that stay as they are go out together. start is the first that has not gone.
	start := 0
	for at := 0; at < len(pages); at += p.pageSize {
		page := pages[at : at+p.pageSize]
		// A loss belongs to the start of its page, and damage is for a reader to report.
		if !bytes.HasSuffix(page, p.zeros) || p.layout.Decode(page, &p.decoded) != nil || p.decoded.Lost {
			continue
		}
		if err := p.pass(pages[start:at]); err != nil {
			return err
		}
		if err := p.join(page); err != nil {
			return err
		}
		start = at + p.pageSize
	}
	return p.pass(pages[start:])
}

// pass writes pages as they are, after the one being built.
func (p *pageJoiner) pass(pages []byte) error {
	if len(pages) == 0 {
		return nil
	}
	if err := p.flush(); err != nil {
		return err
	}
	_, err := p.to.Write(pages)
	return err
}

// join adds the events of the page that was decoded last.
func (p *pageJoiner) join(page []byte) error {
	for _, record := range p.decoded.Records {
		payload := page[record.Offset:][:record.Size]
		// Older readers cannot be told of a step back in time within a page.
		if record.Time < p.last || !p.builder.Add(record.Time, payload) {
			if err := p.flush(); err != nil {
				return err
			}
			// It fits, since it came from a page of this size.
			p.builder.Add(record.Time, payload)
		}
		p.last = record.Time
	}
	return nil
}

func (p *pageJoiner) flush() error {
	if p.builder.Empty() {
		return nil
	}
	p.built = p.builder.Flush(p.built[:0])
	_, err := p.to.Write(p.built)
	return err
}
