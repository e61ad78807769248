package writer

import (
	"io"

	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
)

// BuffersOf returns a file's buffers of pages, as [Write] takes them. The times
// in the pages are as recorded, without the file's clock corrections. Latency
// buffers, which are text, are left out.
func BuffersOf(f *tracedat.File) []Buffer {
	var all []Buffer
	for _, b := range f.Buffers {
		if b.Text != nil {
			continue
		}
		found := Buffer{Name: b.Name, Clock: b.Clock, PageSize: f.SubBufferSize(b), Scope: f.ScopeOf(b)}
		for _, cpu := range b.CPUs {
			found.CPUs = append(found.CPUs, CPUPages{cpu.Number, func(w io.Writer) error {
				return copyPages(f, w, cpu, b.Chunked, found.PageSize)
			}})
		}
		all = append(all, found)
	}
	return all
}

func copyPages(f *tracedat.File, w io.Writer, data container.CPUData, chunked bool, pageSize int) (err error) {
	reader := f.NewBlockReader(data, chunked, container.UsualBlockSize, pageSize)
	var pages, compressed []byte
	for block := 0; err == nil && block < reader.Blocks(); block++ {
		if pages, err = reader.Read(block, pages[:0], &compressed); err == nil {
			_, err = w.Write(pages)
		}
	}
	return err
}
