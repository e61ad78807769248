package journal

import (
	"context"
	"encoding/binary"
	"io"

	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/loader/tracedat/writer"
)

// Mark is how much of each buffer had been shown at some time. The zero value is the start.
type Mark struct {
	// sizes has, for each buffer, the bytes of its text or of each of its CPUs.
	sizes [][]int64
}

// Mark returns the present one.
func (x *index) Mark() (m Mark) {
	for _, b := range x.Buffers() {
		var sizes []int64
		if b.Text != nil {
			sizes = append(sizes, b.Text.Size())
		}
		for _, cpu := range b.CPUs {
			sizes = append(sizes, cpu.Pages.Size())
		}
		m.sizes = append(m.sizes, sizes)
	}
	return m
}

func (m Mark) size(buffer, lane int) int64 {
	if m.sizes == nil {
		return 0
	}
	return m.sizes[buffer][lane]
}

// SaveBetween writes what was shown between two marks, as a trace.dat that is not compressed.
func (x *index) SaveBetween(ctx context.Context, w io.WriterAt, from, to Mark) error {
	buffers := x.Buffers()
	for i := range buffers {
		b := &buffers[i]
		between := func(all io.ReaderAt, lane int) *io.SectionReader {
			return io.NewSectionReader(all, from.size(i, lane), to.size(i, lane)-from.size(i, lane))
		}
		if b.Text != nil {
			b.Text = between(b.Text, 0)
		}
		for lane, cpu := range b.CPUs {
			b.CPUs[lane].Pages = somePages{between(cpu.Pages, lane)}
		}
	}
	return writer.WriteLive(ctx, w, x.Machine(), buffers, nil, writer.Uncompressed)
}

// LastPageTime returns when the latest page before a mark was begun, or 0 if there is none.
func (x *index) LastPageTime(m Mark) (latest uint64) {
	var order binary.ByteOrder = binary.LittleEndian
	if x.Machine().BigEndian {
		order = binary.BigEndian
	}
	for i, b := range x.Buffers() {
		for lane, cpu := range b.CPUs {
			var time [8]byte
			if size := m.size(i, lane); size > 0 {
				_, _ = cpu.Pages.ReadAt(time[:], size-int64(b.PageSize)) // Saving the page reports a failure.
			}
			latest = max(latest, order.Uint64(time[:]))
		}
	}
	return latest
}

// somePages is a part of a lane, as one block.
type somePages struct{ *io.SectionReader }

var _ tracedat.LivePages = somePages{}

func (somePages) Blocks() int                      { return 1 }
func (p somePages) Block(int) (offset, size int64) { return 0, p.Size() }
func (somePages) IsCutShort() bool                 { return true }
