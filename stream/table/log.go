package table

import (
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/tracefin/tracefin/internal/budget"
	"github.com/tracefin/tracefin/model"
)

const (
	// A place in a log is a segment's number above segmentBits bits of offset.
	segmentBits = 18
	segmentSize = 1 << segmentBits
	// A record is a header, and then bytes up to a multiple of alignment.
	alignment  = 8
	headerSize = 8
)

// log is append-only records in segments. One goroutine appends, and any may read.
type log struct {
	store *holdings
	owner budget.Owner

	mu       sync.RWMutex
	segments []segment
}

// segment is in memory, or else in a file.
type segment struct {
	// times covers its rows.
	times  model.Span
	data   []byte
	file   io.ReaderAt
	offset int64
	size   int
}

func newLog(store *holdings) *log { return &log{store: store, owner: store.newOwner()} }

// append returns the record's place. rows is 0 for a record that is no page.
func (l *log) append(record []byte, rows int64, times model.Span) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	size := headerSize + aligned(len(record))
	if last := len(l.segments) - 1; last < 0 {
		l.segments = append(l.segments, segment{times: model.NoTime(), data: make([]byte, 0, max(size, 512))})
	} else if full := &l.segments[last]; full.size+size > segmentSize || full.file != nil {
		if full.file == nil {
			if full.file, full.offset = l.store.keep(full.data); full.file != nil {
				full.data = nil
			}
		}
		l.segments = append(l.segments, segment{times: model.NoTime(), data: make([]byte, 0, segmentSize)})
	}
	open := &l.segments[len(l.segments)-1]
	at := int64(len(l.segments)-1)<<segmentBits + int64(open.size+headerSize)
	data := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(open.data, uint32(len(record))), uint32(rows))
	open.data = append(append(data, record...), make([]byte, aligned(len(record))-len(record))...)
	open.size, open.times = len(open.data), open.times.Union(times)
	return at
}

func aligned(size int) int { return (size + alignment - 1) &^ (alignment - 1) }

// cachedRecord is one that was read back from a file.
type cachedRecord []byte

func (r cachedRecord) Size() int64 {
	const entry = 160
	return int64(cap(r)) + entry
}

// read returns nil after a fault, which the store keeps.
func (l *log) read(at int64, size int) []byte {
	l.mu.RLock()
	s, from := &l.segments[at>>segmentBits], int(at&(segmentSize-1))
	data, file, offset := s.data, s.file, s.offset
	l.mu.RUnlock()
	if file == nil {
		return data[from : from+size]
	}
	key := budget.Key{Owner: l.owner, Item: at}
	record, _ := l.store.pool.Get(key).(cachedRecord)
	if len(record) < size {
		if record = make([]byte, size, aligned(size)); !l.readFile(file, record, offset+int64(from)) {
			return nil
		}
		l.store.pool.Put(key, record)
	}
	return record[:size]
}

func (l *log) readFile(file io.ReaderAt, into []byte, offset int64) bool {
	_, err := file.ReadAt(into, offset)
	if err != nil {
		l.store.fail(fmt.Errorf("cannot read the analyses back from the disk: %w", err))
	}
	return err == nil
}

// extent is how far a log was filled at some time.
type extent struct {
	segments, lastSize int
}

func (l *log) extent() extent {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if len(l.segments) == 0 {
		return extent{}
	}
	return extent{len(l.segments), l.segments[len(l.segments)-1].size}
}

// eachPage visits the pages of one segment, unless none touches some times. It reads
// past the cache, which a scan would only flush, into a buffer that it may replace.
func (l *log) eachPage(number int, within extent, times model.Span, buffer *[]byte, visit func(page []byte)) {
	l.mu.RLock()
	s := l.segments[number]
	l.mu.RUnlock()
	if !s.times.Overlaps(times) {
		return
	}
	if s.file != nil {
		if *buffer == nil {
			*buffer = make([]byte, segmentSize)
		}
		if s.data = (*buffer)[:s.size]; !l.readFile(s.file, s.data, s.offset) {
			return
		}
	}
	if number == within.segments-1 {
		s.data = s.data[:within.lastSize]
	}
	for rest := s.data; len(rest) > 0; {
		size := int(binary.LittleEndian.Uint32(rest))
		if binary.LittleEndian.Uint32(rest[4:]) > 0 {
			visit(rest[headerSize : headerSize+size])
		}
		rest = rest[headerSize+aligned(size):]
	}
}
