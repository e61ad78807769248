package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tracefin/tracefin/loader/capture/wire"
	"github.com/tracefin/tracefin/loader/tracedat"
)

// lane is one CPU's pages, which lie trimmed and scattered in the journal, as if
// they were whole and end to end. One goroutine adds to it while any others read.
type lane struct {
	journal  io.ReaderAt
	pageSize int

	// found is all that has been added. It is only ever appended to beyond what is shown.
	found      layout
	pages      int64
	shown      atomic.Pointer[layout]
	isCutShort atomic.Bool
}

// layout is where a lane's pages lie.
type layout struct {
	runs []run
	// blockEnds holds the number of pages up to the end of each block.
	blockEnds []int64
}

// run is frames of one lane that follow each other. It lies within one block.
type run struct {
	offset int64
	size   int
	// end is the number of the lane's pages up to the run's end.
	end int64
}

func newLane(journal io.ReaderAt, pageSize int) *lane {
	l := &lane{journal: journal, pageSize: pageSize}
	l.shown.Store(&layout{})
	return l
}

// pagesBefore returns the number of pages in the blocks before one.
func (l *layout) pagesBefore(block int) int64 {
	if block == 0 {
		return 0
	}
	return l.blockEnds[block-1]
}

func (l *lane) unsealedPages() int64 { return l.pages - l.found.pagesBefore(len(l.found.blockEnds)) }

// pagesIn returns how many pages a frame stands for. One of nothing but zeros has no bytes.
func (l *lane) pagesIn(bytes int) int64 { return int64(max(1, (bytes+l.pageSize-1)/l.pageSize)) }

// add notes a frame, by where it ends and the bytes of its pages. No frame is split between blocks.
func (l *lane) add(end int64, bytes int) {
	size, count := wire.PageOverhead+bytes, l.pagesIn(bytes)
	if l.unsealedPages()+count > int64(tracedat.BlockPages(l.pageSize)) {
		l.seal()
	}
	runs, offset := l.found.runs, end-int64(size)
	if last := len(runs) - 1; l.unsealedPages() > 0 && runs[last].offset+int64(runs[last].size) == offset {
		runs[last].size += size
		runs[last].end += count
	} else {
		l.found.runs = append(l.found.runs, run{offset, size, l.pages + count})
	}
	l.pages += count
}

func (l *lane) seal() {
	if l.unsealedPages() > 0 {
		l.found.blockEnds = append(l.found.blockEnds, l.pages)
	}
}

// show ends the last block, and lets all be read.
func (l *lane) show() {
	l.seal()
	if len(l.found.blockEnds) > l.Blocks() {
		l.shown.Store(new(l.found))
	}
}

func (l *lane) Blocks() int { return len(l.shown.Load().blockEnds) }

func (l *lane) Block(block int) (offset, size int64) {
	shown := l.shown.Load()
	first := shown.pagesBefore(block)
	return first * int64(l.pageSize), (shown.blockEnds[block] - first) * int64(l.pageSize)
}

func (l *lane) IsCutShort() bool { return l.isCutShort.Load() }

func (l *lane) Size() int64 {
	shown := l.shown.Load()
	return shown.pagesBefore(len(shown.blockEnds)) * int64(l.pageSize)
}

var framePool = sync.Pool{New: func() any { return new([]byte) }}

func (l *lane) ReadAt(into []byte, offset int64) (n int, err error) {
	frames, _ := framePool.Get().(*[]byte)
	defer framePool.Put(frames)
	runs, pageSize := l.shown.Load().runs, int64(l.pageSize)
	next, _ := slices.BinarySearchFunc(runs, offset/pageSize+1, func(r run, end int64) int { return cmp.Compare(r.end, end) })
	var number int64
	if next > 0 {
		number = runs[next-1].end
	}
	for ; n < len(into); next++ {
		if next == len(runs) {
			return n, io.EOF
		}
		r := runs[next]
		*frames = slices.Grow((*frames)[:0], r.size)[:r.size]
		read, err := l.journal.ReadAt(*frames, r.offset)
		for rest := (*frames)[:read]; number < r.end && n < len(into); {
			pages, after, ok := wire.CutPages(rest)
			count := l.pagesIn(len(pages))
			if !ok || number+count > r.end {
				return n, changed(r.offset, err)
			}
			if skipped := offset + int64(n) - number*pageSize; skipped < count*pageSize {
				part := into[n:min(len(into), n+int(count*pageSize-skipped))]
				clear(part[copy(part, pages[min(int(skipped), len(pages)):]):])
				n += len(part)
			}
			rest, number = after, number+count
		}
	}
	return n, nil
}

func changed(offset int64, err error) error {
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	return fmt.Errorf("the journal has changed after byte %d since it was first read", offset)
}
