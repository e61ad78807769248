// Package cut writes some or all of a trace.dat's events as a file of their own.
// Start with [Write].
//
// A part of a trace is what people attach to a public report, so it holds nothing
// that its events do not refer to, and it records what it lacks.
package cut

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/loader/tracedat/writer"
	"github.com/tracefin/tracefin/stream"
)

// Cut is some of a file's events.
type Cut struct {
	// Streams is what [tracedat.File.Streams] returned.
	Streams []*stream.Stream
	// Whole holds all their events and is indexed. Kept holds those to write.
	Whole, Kept *stream.View
	Progress    stream.Progress
}

// cutter writes one cut.
type cutter struct {
	Cut
	file    *tracedat.File
	layout  ringbuf.Layout
	machine tracedat.Metadata
	parts   []part
	// refs is nil if every event is kept, and with them all the tables and options.
	refs *references
	// verbatim is set if the file is also intact, so that its pages are copied.
	verbatim bool

	// done counts the bytes of the source's data that are behind, out of total.
	done, total int64
	// written counts the bytes of pages, before compression.
	written     int64
	largestPage int
	notes       []string
}

// part is a stream that is kept, though it may keep no event.
type part struct {
	stream *stream.Stream
	buffer container.Buffer
	events int64
}

// surveyShare is how much of the progress the passes before the writing stand for.
const surveyShare = 0.4

// Write writes a cut as version 7 with zstd. The notes are for the user.
func Write(ctx context.Context, w io.WriterAt, f *tracedat.File, cut Cut) (notes []string, err error) {
	c := &cutter{Cut: cut, file: f, machine: f.Metadata}
	c.layout, _ = f.PageLayout()
	isWhole, err := c.findParts(ctx)
	if err != nil {
		return nil, err
	}
	var options []writer.Option
	if isWhole {
		options = c.keepEverything()
	} else if options, err = c.keepReferenced(ctx); err != nil {
		return nil, err
	}
	buffers, err := c.buffers(ctx)
	if err != nil {
		return nil, err
	}
	return c.notes, writer.Write(ctx, w, &c.machine, buffers, writer.Zstd, append(options, c.adoptedClock()...)...)
}

func (c *cutter) findParts(ctx context.Context) (isWhole bool, err error) {
	kept, total, isWhole := c.Kept.Streams(), int64(0), true
	for i, b := range c.file.BuffersByStream() {
		s := c.Streams[i]
		events, err := c.Kept.Only(s).Count(ctx, nil)
		if err != nil {
			return false, err
		}
		if slices.Contains(kept, s) {
			c.parts = append(c.parts, part{s, b, events})
		}
		total, isWhole = total+events, isWhole && events == c.Whole.StreamTotals(s).Events
	}
	if total == 0 {
		c.notes = append(c.notes, "the export is empty: no event is selected")
	}
	// A selection of nothing from a trace with no events is still a cut.
	return isWhole && (total > 0 || c.Whole.RowCount() > 0), nil
}

func (c *cutter) keepEverything() []writer.Option {
	// A table that cannot be read is damage, and costs only itself.
	c.machine.Kallsyms, c.machine.Printk = constant(c.file.OptionalTable(c.file.Kallsyms)()), constant(c.file.OptionalTable(c.file.Printk)())
	options := c.allOptions()
	c.verbatim = len(c.file.Damage())+len(c.Whole.Damage()) == 0
	return options
}

var errTwoBoots = errors.New("these streams are from before and after a reboot, and a cut has room for the symbols of one: export each on its own")

func (c *cutter) keepReferenced(ctx context.Context) ([]writer.Option, error) {
	boots := map[string]bool{}
	for _, p := range c.parts {
		if info := c.file.LastBoots[p.buffer.Name]; p.events > 0 {
			boots[info], c.machine = true, c.file.MachineAt(info)
		}
	}
	if len(boots) > 1 {
		return nil, errTwoBoots
	}
	c.refs = newReferences(c.file, c.machine)
	if err := c.refs.gather(ctx, c.Kept, func(done float64) { c.report(done * surveyShare) }); err != nil {
		return nil, err
	}
	c.machine = c.refs.narrow(c.machine)
	return c.referencedOptions(), nil
}

func constant(table []byte) func() ([]byte, error) {
	return func() ([]byte, error) { return table, nil }
}

func (c *cutter) report(done float64) {
	if c.Progress != nil {
		c.Progress(done)
	}
}

func (c *cutter) buffers(ctx context.Context) (all []writer.Buffer, err error) {
	topIsEmpty, taken := true, map[string]bool{}
	for i, p := range c.parts {
		if p.buffer.Text != nil && p.events == 0 && c.refs != nil {
			continue
		}
		made := c.buffer(ctx, p)
		if made.Scope, err = c.scopeOf(ctx, p); err != nil {
			return nil, err
		}
		topIsEmpty = topIsEmpty && (p.buffer.Name != "" || p.events == 0)
		if taken[made.Name] {
			made.Name = fmt.Sprintf("%s#%d", cmp.Or(made.Name, container.TopName), i+1)
		}
		all, taken[made.Name] = append(all, made), true
	}
	if topIsEmpty {
		// No page of the top buffer can align the instances: see [laneCut.write].
		c.machine.PageSize = max(c.machine.PageSize, c.largestPage)
	}
	return all, nil
}

func (c *cutter) buffer(ctx context.Context, p part) writer.Buffer {
	f, b := c.file, p.buffer
	made := writer.Buffer{Name: b.Name, Clock: b.Clock, PageSize: f.SubBufferSize(b)}
	if b.Clock == "" && f.Clocks.Converts(b.Clock) {
		made.Clock = "tsc2nsec" // The default, local, would not be converted.
	}
	if len(b.CPUs) > 0 {
		c.largestPage = max(c.largestPage, made.PageSize)
	}
	if b.Text != nil {
		made.Text = func(w io.Writer) error { return c.writeText(ctx, w, p) }
	}
	for _, cpu := range b.CPUs {
		c.total += cpu.Size
		made.CPUs = append(made.CPUs, writer.CPUPages{Number: cpu.Number, WriteTo: func(w io.Writer) error {
			defer func() { c.done += cpu.Size }()
			return (&laneCut{cutter: c, stream: p.stream, buffer: b, cpu: cpu, pageSize: made.PageSize, to: w}).write(ctx)
		}})
	}
	return made
}
