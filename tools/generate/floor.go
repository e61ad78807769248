package generate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"runtime"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"

	"github.com/tracefin/tracefin/loader/tracedat"
)

// Walked is what [Floor] saw.
type Walked struct {
	Events int64
	// TimeSum is the sum of the events' times, which keeps the walk from skipping them.
	TimeSum uint64
}

type packedChunk struct {
	data           []byte
	size, pageSize int
}

// Floor does the least that any reader of a trace must: it decompresses every
// chunk, on all cores, and walks the events. Beyond the headers it shares no code
// with the loader, whose speed is measured against it. The file must be an intact
// little-endian one with zstd.
func Floor(contents []byte) (Walked, error) {
	file, err := tracedat.Open(bytes.NewReader(contents), int64(len(contents)))
	if err != nil {
		return Walked{}, err
	}
	chunks, err := findChunks(contents, file)
	if err != nil {
		return Walked{}, err
	}
	layout, _ := file.PageLayout()
	var (
		next, events atomic.Int64
		timeSum      atomic.Uint64
		workers      errgroup.Group
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() error {
			decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false))
			if err != nil {
				return err
			}
			defer decoder.Close()
			var walked Walked
			pages := make([]byte, 0, 2*chunks[0].size)
			for i := next.Add(1) - 1; i < int64(len(chunks)); i = next.Add(1) - 1 {
				if pages, err = decoder.DecodeAll(chunks[i].data, pages[:0]); err != nil {
					return err
				}
				for rest, size := pages, chunks[i].pageSize; len(rest) >= size; rest = rest[size:] {
					walked.page(rest[:size], layout.DataOffset)
				}
			}
			events.Add(walked.Events)
			timeSum.Add(walked.TimeSum)
			return nil
		})
	}
	err = workers.Wait()
	return Walked{events.Load(), timeSum.Load()}, err
}

func findChunks(contents []byte, file *tracedat.File) (chunks []packedChunk, err error) {
	if file.BigEndian {
		return nil, errors.New("the trace is big-endian")
	}
	cutShort := errors.New("the trace is cut short")
	for _, run := range file.ZstdRuns() {
		if run.Offset < 0 || run.Offset > int64(len(contents))-4 {
			return nil, cutShort
		}
		rest := contents[run.Offset+4:]
		for range binary.LittleEndian.Uint32(contents[run.Offset:]) {
			if len(rest) < 8 || int64(binary.LittleEndian.Uint32(rest)) > int64(len(rest)-8) {
				return nil, cutShort
			}
			end := 8 + int(binary.LittleEndian.Uint32(rest))
			chunks = append(chunks, packedChunk{rest[8:end], int(binary.LittleEndian.Uint32(rest[4:])), run.PageSize})
			rest = rest[end:]
		}
	}
	if len(chunks) == 0 {
		return nil, errors.New("the trace has no pages compressed with zstd")
	}
	return chunks, nil
}

// page walks one page. Package ringbuf describes the layout.
func (w *Walked) page(page []byte, at int) {
	const (
		long, padding, extend, absolute = 0, 29, 30, 31
		deltaBits, absoluteBits         = 27, 59
		lengthMask                      = 1<<30 - 1
	)
	now, events, sum := binary.LittleEndian.Uint64(page), w.Events, w.TimeSum
	page = page[:min(at+int(binary.LittleEndian.Uint32(page[8:])&lengthMask), len(page))]
	for at+8 <= len(page) {
		entry := binary.LittleEndian.Uint64(page[at:])
		kind, delta, argument := entry&31, uint64(uint32(entry)>>5), entry>>32
		now += delta
		switch {
		case kind != long && kind < padding:
			at, events, sum = at+4+4*int(kind), events+1, sum+now
		case kind == long:
			at, events, sum = at+4+int(argument+3)&^3, events+1, sum+now
		case kind == extend:
			at, now = at+8, now+argument<<deltaBits
		case kind == absolute:
			at, now = at+8, now>>absoluteBits<<absoluteBits|argument<<deltaBits|delta
		case delta == 0:
			at = len(page)
		default:
			at += 4 + int(argument)
		}
	}
	w.Events, w.TimeSum = events, sum
}
