package generate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat"
	"github.com/tracefin/tracefin/loader/tracedat/writer"
)

// Source is the first buffer with events of a real trace, held in memory.
type Source struct {
	machine  tracedat.Metadata
	layout   ringbuf.Layout
	order    binary.ByteOrder
	clock    string
	pageSize int
	// cpus holds those with events.
	cpus []*sourceCPU
	// period is the time from one copy to the next.
	period uint64
}

type sourceCPU struct {
	number int
	events int64
	pages  []*sourcePage
}

type sourcePage struct {
	ringbuf.Page
	data []byte
	// pinned is set if the page holds absolute times, which do not follow its header's.
	pinned bool
}

func payload(page []byte, record ringbuf.Record) []byte { return page[record.Offset:][:record.Size] }

// ReadSource reads a trace.dat. The Source goes on using r.
func ReadSource(r io.ReaderAt, size int64) (*Source, error) {
	file, err := tracedat.Open(r, size)
	if err != nil {
		return nil, err
	}
	s := &Source{machine: file.Metadata, order: binary.LittleEndian}
	if s.layout, _ = file.PageLayout(); file.BigEndian {
		s.order = binary.BigEndian
	}
	for _, buffer := range writer.BuffersOf(file) {
		s.clock, s.pageSize = buffer.Clock, buffer.PageSize
		for _, cpu := range buffer.CPUs {
			if err := s.readCPU(cpu); err != nil {
				return nil, fmt.Errorf("CPU %d: %w", cpu.Number, err)
			}
		}
		if len(s.cpus) > 0 {
			s.period = s.findPeriod()
			return s, nil
		}
	}
	return nil, errors.New("the trace has no events in ring-buffer pages")
}

func (s *Source) readCPU(stored writer.CPUPages) error {
	var all bytes.Buffer
	if err := stored.WriteTo(&all); err != nil {
		return err
	}
	cpu := &sourceCPU{number: stored.Number}
	for data := range slices.Chunk(all.Bytes(), s.pageSize) {
		page := &sourcePage{data: data}
		if err := s.layout.Decode(data, &page.Page); err != nil {
			return err
		}
		page.pinned = s.isPinned(page)
		cpu.pages, cpu.events = append(cpu.pages, page), cpu.events+int64(len(page.Records))
	}
	if cpu.events > 0 {
		s.cpus = append(s.cpus, cpu)
	}
	return nil
}

// isPinned moves the page's header, and sees whether the last event follows.
func (s *Source) isPinned(page *sourcePage) bool {
	data := slices.Clone(page.data)
	s.order.PutUint64(data, page.Time+1)
	var moved ringbuf.Page
	last := len(page.Records) - 1
	return last >= 0 && s.layout.Decode(data, &moved) == nil && moved.Records[last].Time == page.Records[last].Time
}

// findPeriod leaves a pause after the start of the last page, and a longer one
// only if its events need that.
func (s *Source) findPeriod() uint64 {
	const pause = 100_000_000
	first, end := uint64(math.MaxUint64), uint64(0)
	for _, cpu := range s.cpus {
		for _, page := range cpu.pages {
			first, end = min(first, page.Time), max(end, page.Time+pause)
			for _, record := range page.Records {
				end = max(end, record.Time+1)
			}
		}
	}
	return end - first
}

// RepeatsWithinChunks reports whether so many pages belong to CPUs with less than
// a chunk of them that the result compresses better than a real trace.
func (s *Source) RepeatsWithinChunks() bool {
	var all, short int
	for _, cpu := range s.cpus {
		if all += len(cpu.pages); len(cpu.pages) < tracedat.ChunkPages {
			short += len(cpu.pages)
		}
	}
	return short > all/10
}
