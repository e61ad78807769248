package tracedat

import (
	"cmp"
	"encoding/binary"
	"io"
	"maps"
	"slices"

	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/model"
)

// LiveFile returns a capture that is at rest as if it were an uncompressed
// trace.dat, so that it is read and cut as one.
func LiveFile(machine container.Metadata, buffers []LiveBuffer) *File {
	f := &File{File: &container.File{Metadata: machine, Version: "7", Order: binary.LittleEndian}}
	if machine.BigEndian {
		f.Order = binary.BigEndian
	}
	f.Scopes = map[string]Scope{}
	var data Joined
	add := func(r io.ReaderAt, size int64) container.Extent {
		data = data.With(r, 0, size)
		return container.Extent{Offset: data.Size() - size, Size: size}
	}
	for _, b := range buffers {
		made := container.Buffer{Name: b.Name, Clock: b.Clock, PageSize: b.PageSize}
		f.Scopes[b.Name] = b.Scope
		if b.Text != nil && b.Text.Size() > 0 {
			made.Text = new(add(b.Text, b.Text.Size()))
		}
		for _, cpu := range b.CPUs {
			if size := cpu.Pages.Size(); size > 0 {
				made.CPUs = append(made.CPUs, container.CPUData{Number: cpu.Number, Extent: add(cpu.Pages, size)})
			}
		}
		f.Buffers, f.Lanes = append(f.Buffers, made), f.Lanes+len(made.CPUs)
	}
	f.Data = io.NewSectionReader(data, 0, data.Size())
	return f
}

// Joined is pieces of files, end to end.
type Joined []piece

type piece struct {
	from io.ReaderAt
	// The piece ends at these places in the whole and in its file.
	end, fileEnd int64
}

// With appends a piece.
func (j Joined) With(from io.ReaderAt, offset, size int64) Joined {
	if size == 0 {
		return j
	}
	return append(j, piece{from, j.Size() + size, offset + size})
}

// Size returns that of the whole.
func (j Joined) Size() int64 {
	if len(j) == 0 {
		return 0
	}
	return j[len(j)-1].end
}

// ReadAt implements [io.ReaderAt].
func (j Joined) ReadAt(into []byte, offset int64) (n int, err error) {
	first, _ := slices.BinarySearchFunc(j, offset+1, func(p piece, end int64) int { return cmp.Compare(p.end, end) })
	for _, p := range j[first:] {
		left := p.end - offset - int64(n)
		wanted := int(min(left, int64(len(into)-n)))
		read, err := p.from.ReadAt(into[n:n+wanted], p.fileEnd-left)
		if n += read; read < wanted {
			return n, err
		} else if n == len(into) {
			return n, nil
		}
	}
	return n, io.EOF
}

// Cmdlines gathers the names in many readings of saved_cmdlines, which forgets.
type Cmdlines map[model.PID]string

// Add takes the names of a reading.
func (c Cmdlines) Add(text []byte) { maps.Copy(c, container.ParseCmdlines(text)) }

// Text returns them all, in the form of one reading.
func (c Cmdlines) Text() []byte { return container.FormatCmdlines(c) }
