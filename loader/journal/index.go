// Package journal keeps a capture in a file as it arrives, so that what was
// written opens whatever gives out. The file is the frames of package wire. Start
// with [Create] or [Open].
package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/model"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/loader/tracedat/writer"
)

// The limits on what a recorder can have kept in memory. The last two also keep the
// option that holds them within what a trace.dat may have.
const (
	maxNoteBytes    = 1 << 20
	maxThreads      = 400_000
	maxMappingBytes = 4 << 20
)

var errNoBuffer = errors.New("the recorder sent data for a buffer that it did not announce")

// index is a [capture.Sink] that notes where in a journal each frame lies. Pages
// and text can be read once they have been shown.
type index struct {
	data io.ReaderAt
	// frameEnd returns where the frame of the present call ends.
	frameEnd func() int64

	mu           sync.Mutex
	machine      capture.Machine
	buffers      []*buffer
	tables       map[capture.Table]*io.SectionReader
	cmdlines     tracedat.Cmdlines
	processes    map[model.PID]model.PID
	mappings     []tracedat.Mapping
	mappingBytes int
	notes        []string
	isNoted      map[string]bool
	noteBytes    int
	// isFinished is set once the recorder has sent all that it had.
	isFinished bool
}

type buffer struct {
	capture.Buffer
	lanes           []*lane
	cutShort        map[int]bool
	text, shownText tracedat.Joined
}

func newIndex(data io.ReaderAt, frameEnd func() int64) *index {
	return &index{data: data, frameEnd: frameEnd, tables: map[capture.Table]*io.SectionReader{}, cmdlines: tracedat.Cmdlines{}, processes: map[model.PID]model.PID{}, isNoted: map[string]bool{}}
}

func (x *index) Begin(machine capture.Machine, buffers []capture.Buffer) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.machine = machine
	x.machine.Formats = slices.Clone(machine.Formats)
	for _, b := range buffers {
		b.CPUs, b.PageSize = slices.Clone(b.CPUs), cmp.Or(b.PageSize, machine.PageSize)
		if b.IsText {
			b.CPUs = nil
		}
		made := &buffer{Buffer: b, cutShort: map[int]bool{}}
		for range b.CPUs {
			made.lanes = append(made.lanes, newLane(x.data, b.PageSize))
		}
		x.buffers = append(x.buffers, made)
	}
	return nil
}

func (x *index) Pages(position, cpu int, pages []byte) error {
	if position >= len(x.buffers) {
		return errNoBuffer
	}
	b := x.buffers[position]
	found, isListed := slices.BinarySearch(b.CPUs, cpu)
	if !isListed || len(pages) > max(b.PageSize, capture.MaxRun) {
		return errNoBuffer
	}
	b.lanes[found].add(x.frameEnd(), len(pages))
	return nil
}

func (x *index) Text(position int, lines []byte) error {
	if position >= len(x.buffers) || !x.buffers[position].IsText {
		return errNoBuffer
	}
	b, size := x.buffers[position], int64(len(lines))
	b.text = b.text.With(x.data, x.frameEnd()-size, size)
	return nil
}

func (x *index) Table(table capture.Table, contents []byte) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	switch size := int64(len(contents)); table {
	case capture.Cmdlines:
		x.cmdlines.Add(contents)
	case capture.TGIDs:
		for pid, tgid := range ParseTGIDs(contents) {
			if _, known := x.processes[pid]; known || len(x.processes) < maxThreads {
				x.processes[pid] = tgid
			}
		}
	case capture.Mappings:
		if x.mappingBytes += len(contents); x.mappingBytes <= maxMappingBytes {
			x.mappings = append(x.mappings, parseMappings(contents)...)
		}
	case capture.CutShort:
		for position, cpu := range pairs(contents) {
			if position < len(x.buffers) {
				x.buffers[position].cutShort[cpu] = true
			}
		}
	case capture.Kallsyms, capture.Printk, capture.CPUStats:
		x.tables[table] = io.NewSectionReader(x.data, x.frameEnd()-size, size)
	}
	return nil
}

func (x *index) Status(capture.Status) error { return nil }

func (x *index) Output([]byte) error { return nil }

func (x *index) Note(note string) error {
	x.Remark(note)
	return nil
}

// Remark adds to the notes, unless it is among them, and not to the file.
func (x *index) Remark(note string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.noteBytes < maxNoteBytes && !x.isNoted[note] {
		x.notes, x.isNoted[note], x.noteBytes = append(x.notes, note), true, x.noteBytes+len(note)
	}
}

func (x *index) show() {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, b := range x.buffers {
		b.shownText = b.text
		for _, l := range b.lanes {
			l.show()
		}
	}
}

// end shows the last pages, and marks the CPUs whose later events are missing.
func (x *index) end(isFinished bool) {
	x.show()
	x.mu.Lock()
	defer x.mu.Unlock()
	x.isFinished = isFinished
	for _, b := range x.buffers {
		for i, l := range b.lanes {
			l.isCutShort.Store(b.isCutShort(b.CPUs[i], isFinished))
		}
	}
}

// Notes returns what the recorder has told the user.
func (x *index) Notes() []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Clone(x.notes)
}

// Machine returns the traced machine. Its Kallsyms and Printk read the latest tables.
func (x *index) Machine() tracedat.Metadata {
	x.mu.Lock()
	defer x.mu.Unlock()
	m := x.machine
	described := tracedat.Metadata{
		BigEndian: m.BigEndian, LongSize: m.LongSize, PageSize: m.PageSize, CPUs: m.CPUs, Uname: m.Uname, Recorder: "tracefin",
		HeaderPage: []byte(m.HeaderPage), HeaderEvent: []byte(m.HeaderEvent), Cmdlines: x.cmdlines.Text(),
		Processes: maps.Clone(x.processes), Mappings: slices.Clip(x.mappings),
		Kallsyms: func() ([]byte, error) { return x.table(capture.Kallsyms) },
		Printk:   func() ([]byte, error) { return x.table(capture.Printk) },
	}
	for _, format := range m.Formats {
		described.Formats = append(described.Formats, tracedat.FormatText{System: format.System, Text: []byte(format.Text)})
	}
	return described
}

func (x *index) table(table capture.Table) ([]byte, error) {
	x.mu.Lock()
	section := x.tables[table]
	x.mu.Unlock()
	if section == nil {
		return nil, nil
	}
	contents := make([]byte, section.Size())
	if n, err := section.ReadAt(contents, 0); n < len(contents) {
		return nil, fmt.Errorf("cannot read %s from the journal: %w", table, err)
	}
	return contents, nil
}

// Buffers returns them with their text so far, and with pages that go on growing.
func (x *index) Buffers() (all []tracedat.LiveBuffer) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, b := range x.buffers {
		made := tracedat.LiveBuffer{Name: b.Name, Clock: b.Clock, PageSize: b.PageSize, Scope: b.scope(x.isFinished)}
		if b.IsText {
			made.Text = io.NewSectionReader(b.shownText, 0, b.shownText.Size())
		}
		for i, l := range b.lanes {
			made.CPUs = append(made.CPUs, tracedat.LiveCPU{Number: b.CPUs[i], Pages: l})
		}
		all = append(all, made)
	}
	return all
}

// Save writes all that has been shown as a trace.dat.
func (x *index) Save(ctx context.Context, w io.WriterAt) error {
	stats, err := x.table(capture.CPUStats)
	if err != nil {
		return err
	}
	return writer.WriteLive(ctx, w, x.Machine(), x.Buffers(), stats, writer.ZstdFastest)
}
