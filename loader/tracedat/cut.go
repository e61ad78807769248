package tracedat

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/stream"
)

// Cut is some of a file's events, to be written as a file of their own.
type Cut struct {
	// Streams is what [File.Streams] returned.
	Streams []*stream.Stream
	// Whole holds all their events and is indexed. Kept holds those to write.
	Whole, Kept *stream.View
	Progress    stream.Progress
}

// cutter writes one cut.
type cutter struct {
	Cut
	file    *File
	layout  ringbuf.Layout
	machine Metadata
	names   *namesBorne
	symbols *symbolsUsed
	// verbatim is set if nothing is left out, so that pages and tables are copied.
	verbatim bool
	// done counts the bytes of the source's data that are behind, out of total.
	done, total int64
	// written counts the bytes of pages, unpacked.
	written     int64
	largestPage int
	notes       []string
}

// WriteCut writes a cut as version 7 with zstd. Its notes tell where the file
// holds more than was asked for.
func (f *File) WriteCut(ctx context.Context, w io.WriterAt, cut Cut) (notes []string, err error) {
	c := &cutter{Cut: cut, file: f, machine: f.Metadata}
	c.layout, _ = f.PageLayout()
	// A table that cannot be read is damage, and costs only itself.
	kallsyms, printk := f.optionalTable(f.Kallsyms)(), f.optionalTable(f.Printk)()
	c.machine.Kallsyms = func() ([]byte, error) { return kallsyms, nil }
	c.machine.Printk = func() ([]byte, error) { return printk, nil }
	buffers, err := c.buffers(ctx)
	if err != nil {
		return nil, err
	}
	more := extras{options: f.carriedOptions()}
	if !c.verbatim {
		c.names, c.symbols = newNamesBorne(f.Cmdlines), newSymbolsUsed(f, kallsyms)
		more.afterBuffers = func() { c.machine.Cmdlines, kallsyms = c.names.cmdlines(), c.symbols.kallsyms() }
	}
	return c.notes, write(ctx, w, &c.machine, buffers, Zstd, more)
}

// buffers returns one for each stream that is kept, though it may keep no event.
func (c *cutter) buffers(ctx context.Context) (all []Buffer, err error) {
	c.verbatim = len(c.file.Damage())+len(c.Whole.Damage()) == 0
	kept, topIsEmpty := c.Kept.Streams(), true
	for i, b := range c.file.buffersByStream() {
		s := c.Streams[i]
		events, err := c.Kept.Only(s).Count(ctx, nil)
		if err != nil {
			return nil, err
		}
		isWhole := events == c.Whole.StreamTotals(s).Events
		if c.verbatim = c.verbatim && isWhole; !slices.Contains(kept, s) || b.text != nil && events == 0 && !isWhole {
			continue
		}
		if b.text != nil && !isWhole {
			c.notes = append(c.notes, fmt.Sprintf("stream %s is a latency tracer's text, which is exported whole", s.Name))
		}
		made := c.buffer(ctx, s, b)
		topIsEmpty = topIsEmpty && (b.name != "" || events == 0)
		if slices.ContainsFunc(all, func(other Buffer) bool { return other.Name == made.Name }) {
			made.Name = fmt.Sprintf("%s#%d", cmp.Or(b.name, topName), i+1)
		}
		all = append(all, made)
	}
	if topIsEmpty {
		// No page of the top buffer can align the instances: see [laneCut.write].
		c.machine.PageSize = max(c.machine.PageSize, c.largestPage)
	}
	return all, nil
}

func (c *cutter) buffer(ctx context.Context, s *stream.Stream, b buffer) Buffer {
	f := c.file
	made := Buffer{Name: b.name, Clock: b.clock, PageSize: f.subBufferSize(b)}
	if b.clock == "" && f.clocks.converts(b.clock) {
		made.Clock = "tsc2nsec" // The default, local, would not be converted.
	}
	if len(b.cpus) > 0 {
		c.largestPage = max(c.largestPage, made.PageSize)
	}
	if b.text != nil {
		made.text = func(w io.Writer) error {
			text, _ := f.latencyText(ctx, b, &textTally{}) // Making the streams has noted any damage.
			_, err := w.Write(text)
			return err
		}
	}
	for _, cpu := range b.cpus {
		c.total += cpu.size
		made.CPUs = append(made.CPUs, CPUPages{cpu.number, func(w io.Writer) error {
			defer func() { c.done += cpu.size }()
			return (&laneCut{cutter: c, stream: s, buffer: b, cpu: cpu, pageSize: made.PageSize, to: w}).write(ctx)
		}})
	}
	return made
}
