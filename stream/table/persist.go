package table

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/tracefin/tracefin/internal/budget"
	"github.com/tracefin/tracefin/model"
)

// Saved tables are the segments of their logs as they are, then a directory of what
// stays in memory, and last the directory's offset in eight bytes. Nodes are as they are
// in memory, so only the build that saved them can restore them.

var errBadDirectory = errors.New("the saved tables are damaged, or are not of these schemas")

// Save writes some tables of one store, for [Restore].
func Save(w io.Writer, tables []*Table) error {
	s := &saver{w: w}
	s.texts(tables[0].Texts())
	s.int(len(tables))
	for _, t := range tables {
		s.int(t.width)
		s.log(t.log, t.extent)
		s.int(len(t.series))
		for _, series := range t.series {
			s.series(series)
		}
	}
	s.write(binary.LittleEndian.AppendUint64(s.directory, uint64(s.written)))
	return errors.Join(s.err, tables[0].Err())
}

// saver keeps its first error, and writes no more after it.
type saver struct {
	w         io.Writer
	written   int64
	directory []byte
	buffer    []byte
	err       error
}

func (s *saver) int(n int)     { s.int64(int64(n)) }
func (s *saver) int64(n int64) { s.directory = binary.AppendVarint(s.directory, n) }

func (s *saver) bytes(data []byte) {
	s.int(len(data))
	s.directory = append(s.directory, data...)
}

func (s *saver) write(data []byte) {
	if s.written += int64(len(data)); s.err == nil {
		_, s.err = s.w.Write(data)
	}
}

func (s *saver) texts(t *Texts) {
	t.mu.RLock()
	resident, overflow := *t.resident.Load(), t.overflow.extent()
	t.mu.RUnlock()
	s.int(len(resident))
	for _, text := range resident {
		s.bytes([]byte(text))
	}
	s.log(t.overflow, overflow)
}

func (s *saver) log(l *log, within extent) {
	s.int(within.segments)
	for number := 0; number < within.segments && s.err == nil; number++ {
		l.mu.RLock()
		one := l.segments[number]
		l.mu.RUnlock()
		if number == within.segments-1 {
			one.size = within.lastSize
		}
		if one.file != nil {
			s.buffer = slices.Grow(s.buffer[:0], one.size)[:one.size]
			one.data = s.buffer
			_, s.err = one.file.ReadAt(one.data, one.offset)
		}
		s.int64(int64(one.times.First))
		s.int64(int64(one.times.Last))
		s.int(one.size)
		s.write(one.data[:one.size])
	}
}

func (s *saver) series(series *Series) {
	s.int64(series.key.ID)
	s.int64(series.key.Lane)
	s.int(series.key.Row)
	if series.disordered {
		s.int(1)
	} else {
		s.int(0)
	}
	s.bytes(series.tail)
	s.bytes(bytesOfNodes(series.roots))
}

// Restore returns the tables that [Save] wrote, in a new store. schemas must return
// theirs, in order. It reads only the directory, and the tables read the rest when
// they need it. The rows are trusted: the caller must have checked the bytes.
func Restore(pool *budget.Pool, from *io.SectionReader, schemas func(*Texts) []*Schema) ([]*Table, error) {
	r := &restorer{from: from, store: NewStore(pool)}
	r.store.restored = true
	if err := r.readDirectory(); err != nil {
		return nil, err
	}
	r.store.reserve(len(r.rest))
	r.texts(r.store.Texts)
	var tables []*Table
	all := schemas(r.store.Texts)
	r.check(r.int64() == int64(len(all)))
	for _, schema := range all {
		tables = append(tables, r.table(schema))
	}
	if r.check(len(r.rest) == 0 && r.offset == r.end); r.failed {
		return nil, errBadDirectory
	}
	return tables, nil
}

// restorer returns zeros once it has failed.
type restorer struct {
	from  *io.SectionReader
	store *Store
	// offset is that of the next segment, and end that of the directory.
	offset, end int64
	rest        []byte
	failed      bool
}

func (r *restorer) readDirectory() error {
	var last [8]byte
	size := r.from.Size() - int64(len(last))
	if _, err := r.from.ReadAt(last[:], size); err != nil {
		return err
	}
	if r.end = int64(binary.LittleEndian.Uint64(last[:])); r.end < 0 || r.end > size {
		return errBadDirectory
	}
	r.rest = make([]byte, size-r.end)
	_, err := r.from.ReadAt(r.rest, r.end)
	return err
}

func (r *restorer) check(holds bool) {
	if !holds {
		r.failed, r.rest = true, nil
	}
}

func (r *restorer) int64() int64 {
	n, size := binary.Varint(r.rest)
	if r.check(size > 0); r.failed {
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// count returns the number of some things that take at least a byte of the directory each.
func (r *restorer) count() int {
	n := r.int64()
	if r.check(n >= 0 && n <= int64(len(r.rest))); r.failed {
		return 0
	}
	return int(n)
}

func (r *restorer) bytes() []byte {
	n := r.count()
	data := r.rest[:n:n]
	r.rest = r.rest[n:]
	return data
}

func (r *restorer) texts(t *Texts) {
	for id := range r.count() {
		r.check(t.InternBytes(r.bytes()) == TextID(id))
	}
	r.log(t.overflow)
}

func (r *restorer) log(l *log) {
	for range r.count() {
		times, size := model.Span{First: model.Time(r.int64()), Last: model.Time(r.int64())}, r.int64()
		r.check(size >= 0 && size <= segmentSize)
		l.segments = append(l.segments, segment{times: times, file: r.from, offset: r.offset, size: int(size)})
		r.offset += size
	}
}

func (r *restorer) table(schema *Schema) *Table {
	t := &Table{shared: r.store.NewWriter(schema).shared}
	r.check(r.int64() == int64(t.width))
	r.log(t.log)
	series := make([]Series, r.count())
	t.extent, t.series = t.log.extent(), make([]*Series, len(series))
	for i := range series {
		s := &series[i]
		*s = Series{shared: t.shared, key: Key{ID: r.int64(), Lane: r.int64(), Row: int(r.int64())}, disordered: r.int64() != 0, tail: r.bytes()}
		roots := r.bytes()
		r.check(len(roots)%nodeSize == 0)
		s.roots = make([]node, len(roots)/nodeSize)
		copy(bytesOfNodes(s.roots), roots)
		t.series[i] = s
		t.enter(s.key, int32(i))
	}
	const seriesBytes = 256 + nodeSize
	r.store.reserve(len(series) * seriesBytes)
	return t
}
