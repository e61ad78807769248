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
	rows []batchRow
	used int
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
func (b *Batch) Capacity() int { return cap(b.Data) + cap(b.rows)*headerSize }

// Sort does the part of [Store.Add] that needs no lock.
func (b *Batch) Sort() {
	// Rows with one key come from one record of the file, and keep their order.
	byKey := func(x, y batchRow) int {
		if order := x.Compare(y.Key); order != 0 {
			return order
		}
		return int(x.start) - int(y.start)
	}
	if !slices.IsSortedFunc(b.rows, byKey) {
		slices.SortFunc(b.rows, byKey)
	}
}

// Reset empties the batch.
func (b *Batch) Reset() { *b = Batch{Data: b.Data[:0], rows: b.rows[:0]} }
