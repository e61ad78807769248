package tracedat

import (
	"cmp"
	"encoding/binary"
	"io"
	"maps"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// LiveFile returns a capture that is at rest as if it were an uncompressed
// trace.dat, so that it is read and cut as one.
func LiveFile(machine Metadata, buffers []LiveBuffer) *File {
	f := &File{Metadata: machine, version: "7", order: binary.LittleEndian}
	if machine.BigEndian {
		f.order = binary.BigEndian
	}
	var data Joined
	add := func(r io.ReaderAt, size int64) extent {
		data = data.With(r, 0, size)
		return extent{data.Size() - size, size}
	}
	for _, b := range buffers {
		made := buffer{name: b.Name, clock: b.Clock, pageSize: b.PageSize}
		if b.Text != nil && b.Text.Size() > 0 {
			made.text = new(add(b.Text, b.Text.Size()))
		}
		for _, cpu := range b.CPUs {
			if size := cpu.Pages.Size(); size > 0 {
				made.cpus = append(made.cpus, cpuData{number: cpu.Number, extent: add(cpu.Pages, size)})
			}
		}
		f.buffers, f.lanes = append(f.buffers, made), f.lanes+len(made.cpus)
	}
	f.data = io.NewSectionReader(data, 0, data.Size())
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
func (c Cmdlines) Add(text []byte) { maps.Copy(c, parseCmdlines(text)) }

// Text returns them all, in the form of one reading.
func (c Cmdlines) Text() []byte { return (&namesBorne{saved: c}).cmdlines() }
