// Package rowstore sorts events by time in bounded memory, for the formats whose
// records cannot be decoded apart from those before them. Sorted batches go to a
// temporary file, and a block is merged from them when it is asked for.
package rowstore

import (
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	"github.com/tracefin/tracefin/internal/tempfile"
	"github.com/tracefin/tracefin/loader/internal/timecut"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// A stored row is its key, task, type and payload size, and then the payload.
const headerSize = 24 + 4 + 2 + 4

// A piece ends at either of these.
const (
	pieceRows  = 128
	pieceBytes = 32 << 10
	// rowBytes is how many bytes weigh as much as a row.
	rowBytes = pieceBytes / pieceRows
)

var order = binary.LittleEndian

// Store holds the lanes of one stream. Add is safe for concurrent use. The zero
// Store is ready to use.
type Store struct {
	// Finish, if set, is given each row as it is decoded, with its payload at the end
	// of data. It returns the row's task and data, which it may append to.
	Finish func(pid model.PID, data []byte) (model.PID, []byte)
	// Offset is added to the rows' times as they are decoded.
	Offset model.Time

	mu      sync.Mutex
	spool   tempfile.Spool
	lanes   map[int][]piece
	encoded []byte
}

// piece is some rows of a batch that follow each other.
type piece struct {
	timecut.Bounds
	offset int64
	size   int
}

// Add stores a batch in a CPU's lane and empties it. With owners, each row's PID
// is replaced by the one at that position.
func (s *Store) Add(cpu int, b *Batch, owners []model.PID) error {
	defer b.Reset()
	b.Sort()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lanes == nil {
		s.lanes = map[int][]piece{}
	}
	out := s.encoded[:0]
	for rows := b.rows; len(rows) > 0; {
		start, n := len(out), 0
		for ; n < min(len(rows), pieceRows) && len(out)-start < pieceBytes; n++ {
			row := &rows[n]
			if owners != nil {
				row.PID = owners[row.PID]
			}
			out = order.AppendUint64(order.AppendUint64(order.AppendUint64(out, uint64(row.Time)), uint64(row.Rank)), uint64(row.Order))
			out = order.AppendUint32(order.AppendUint16(order.AppendUint32(out, uint32(row.PID)), uint16(row.Type)), row.end-row.start)
			out = append(out, b.Data[row.start:row.end]...)
		}
		size := len(out) - start
		bounds := timecut.Bounds{First: rows[0].Key, Last: rows[n-1].Key, Weight: max(n, size/rowBytes)}
		s.lanes[cpu], rows = append(s.lanes[cpu], piece{bounds, s.spool.Size() + int64(start), size}), rows[n:]
	}
	s.encoded = out
	_, err := s.spool.Write(out)
	return err
}

// CPUs returns the lanes. Nothing may be added after it.
func (s *Store) CPUs() (cpus []stream.CPU, err error) {
	s.encoded = nil
	for _, cpu := range slices.Sorted(maps.Keys(s.lanes)) {
		l := &lane{store: s, pieces: s.lanes[cpu]}
		slices.SortStableFunc(l.pieces, func(a, b piece) int { return a.First.Compare(b.First) })
		if l.blocks, err = timecut.Cut(len(l.pieces), func(i int) timecut.Bounds { return l.pieces[i].Bounds }); err != nil {
			return nil, err
		}
		cpus = append(cpus, stream.CPU{Number: cpu, Source: l})
	}
	return cpus, nil
}

// Close frees the temporary file.
func (s *Store) Close() error { return s.spool.Close() }
