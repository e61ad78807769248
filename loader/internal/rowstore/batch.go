package rowstore

import (
	"slices"

	"github.com/tracefin/tracefin/loader/internal/timecut"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Row is an event without its payload.
type Row struct {
	timecut.Key
	// PID is the task, or a position among the owners given to [Store.Add].
	PID  model.PID
	Type stream.TypeIndex
}

// Loss is the type of a row that stands for dropped events, and Damaged of one
// that stands for an unreadable part of the file.
const (
	Loss    = stream.TypeIndex(stream.MaxTypes)
	Damaged = Loss - 1
)

// Batch gathers rows of one lane in any order. The zero Batch is ready to use.
type Batch struct {
	// Data holds the payloads. A caller appends one, and then calls Add.
	Data []byte
	// spare is the space that sorting merges into.
	rows, spare []batchRow
	used        int
}

type batchRow struct {
	Row
	start, end uint32
}

// Add adds a row whose payload is what Data has gained since the last one.
func (b *Batch) Add(row Row) {
	b.rows = append(b.rows, batchRow{row, uint32(b.used), uint32(len(b.Data))})
	b.used = len(b.Data)
}

// Len returns the number of rows.
func (b *Batch) Len() int { return len(b.rows) }

// Size returns the bytes that the batch takes.
func (b *Batch) Size() int { return len(b.Data) + len(b.rows)*headerSize }

// Capacity returns about the bytes that it keeps after [Batch.Reset].
func (b *Batch) Capacity() int { return cap(b.Data) + (cap(b.rows)+cap(b.spare))*headerSize }

// Sort does the part of [Store.Add] that needs no lock. Rows mostly come in long ascending
// runs, which it merges. Those with one key come from one record of the file, and keep their order.
func (b *Batch) Sort() {
	for runEnd(b.rows, 0) < len(b.rows) {
		merged := slices.Grow(b.spare[:0], len(b.rows))
		for start := 0; start < len(b.rows); {
			middle := runEnd(b.rows, start)
			end := runEnd(b.rows, middle)
			merged, start = appendMerged(merged, b.rows[start:middle], b.rows[middle:end]), end
		}
		b.rows, b.spare = merged, b.rows
	}
}

func (r *batchRow) isBefore(other *batchRow) bool {
	return r.Time < other.Time || r.Time == other.Time && r.Compare(other.Key) < 0
}

// runEnd returns where the rows from start on stop ascending.
func runEnd(rows []batchRow, start int) int {
	end := min(start+1, len(rows))
	for end < len(rows) && !rows[end].isBefore(&rows[end-1]) {
		end++
	}
	return end
}

func appendMerged(dst, first, second []batchRow) []batchRow {
	for len(first) > 0 && len(second) > 0 {
		if second[0].isBefore(&first[0]) {
			dst, second = append(dst, second[0]), second[1:]
		} else {
			dst, first = append(dst, first[0]), first[1:]
		}
	}
	return append(append(dst, first...), second...)
}

// Reset empties the batch.
func (b *Batch) Reset() { *b = Batch{Data: b.Data[:0], rows: b.rows[:0], spare: b.spare} }
