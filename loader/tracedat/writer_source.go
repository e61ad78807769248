package tracedat

import "io"

// Buffers returns the file's buffers of pages, as [Write] takes them. The times
// in the pages are as recorded, without the file's clock corrections. Latency
// buffers, which are text, are left out.
func (f *File) Buffers() []Buffer {
	var all []Buffer
	for _, b := range f.buffers {
		if b.text != nil {
			continue
		}
		found := Buffer{Name: b.name, Clock: b.clock, PageSize: f.subBufferSize(b)}
		for _, cpu := range b.cpus {
			found.CPUs = append(found.CPUs, CPUPages{cpu.number, func(w io.Writer) error {
				return f.copyPages(w, cpu, b.chunked, found.PageSize)
			}})
		}
		all = append(all, found)
	}
	return all
}

// ChunkRun is one CPU's compressed data: a count, and that many chunks.
type ChunkRun struct {
	Offset   int64
	PageSize int
}

// ZstdRuns returns where the file's pages lie, if they are compressed with zstd.
func (f *File) ZstdRuns() []ChunkRun {
	var runs []ChunkRun
	for _, b := range f.buffers {
		for _, cpu := range b.cpus {
			if b.chunked && f.compression == "zstd" {
				runs = append(runs, ChunkRun{cpu.offset, f.subBufferSize(b)})
			}
		}
	}
	return runs
}

func (f *File) copyPages(w io.Writer, data cpuData, chunked bool, pageSize int) (err error) {
	reader := f.newBlockReader(data, chunked, usualBlockSize, pageSize)
	var pages, packed []byte
	for block := 0; err == nil && block < reader.blocks(); block++ {
		if pages, err = reader.read(block, pages[:0], &packed); err == nil {
			_, err = w.Write(pages)
		}
	}
	return err
}
