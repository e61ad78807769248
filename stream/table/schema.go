// Package table stores what the analyses find, as typed rows of any number.
//
// A [Writer] appends rows to series, one for each task, CPU or lane, and hands out
// immutable [Table] snapshots. A series is an append-only tree: pages of a few
// bytes a row, under summaries. Only its right edge must stay in memory. Full
// pages and nodes go to the table's log, whose segments a [Store] moves to a file
// when the budget runs short. So one structure serves three ways to read: a look-up
// by key and time ([Series.Over], [Cursor]), a picture that costs pixels and not
// rows ([Series.Draw]), and a scan of the log on all cores ([Table.Scan]).
//
// Segments sorted by key were the alternative. They need a directory of keys each,
// and with 100,000 tasks the directories are as large as the rows.
package table

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tracefin/tracefin/model"
)

// Type says what a column's cells mean.
type Type uint8

// The types of column.
const (
	Int Type = iota
	// Time is a point on the stream's own clock, and Duration a length of time.
	Time
	Duration
	// Float cells are made by [FloatCell].
	Float
	// Text cells index the column's Names, or else are a [TextID] of the store.
	Text
)

// String returns the type's name for people.
func (t Type) String() string { return [...]string{"int", "time", "duration", "float", "text"}[t] }

// Null is the cell of a value that is not known, in a column of any type.
const Null = math.MinInt64

// MaxColumns is the most that a table stores.
const MaxColumns = 32

// Row holds a cell for each stored column. One that is passed to a function is
// valid only during the call.
type Row []int64

// Every row starts with these two cells.
const (
	TS = iota
	Dur
)

// Start returns the row's ts.
func (r Row) Start() model.Time { return model.Time(r[TS]) }

// End returns the time just after the row: ts + dur.
func (r Row) End() model.Time { return model.Time(r[TS] + r[Dur]) }

// FloatCell returns the cell for a number. Its bytes are reversed, since a round
// number's last ones are zero, and a small cell is stored in fewer bytes.
func FloatCell(f float64) int64 { return int64(bits.ReverseBytes64(math.Float64bits(f))) }

// FloatOf is the reverse of [FloatCell].
func FloatOf(cell int64) float64 { return math.Float64frombits(bits.ReverseBytes64(uint64(cell))) }

// Column describes one column.
type Column struct {
	Name, About string
	Type        Type
	// Names holds the texts of a column that has a fixed few.
	Names []string
	// Hidden columns are for the program's own look-ups.
	Hidden bool
	// Compute is set for a column that is not stored. It returns the function that
	// works a cell out of a row, for use on one goroutine.
	Compute func() func(Row) int64
}

// Schema describes a table. It must not be changed once it is in use.
type Schema struct {
	Name, About string
	// Columns lists them as users see them. The stored ones make a [Row], in this
	// order, and the first two of those are its ts and its dur.
	Columns []Column
	// Key names the column that equals [Key.ID] in all the rows of a series, if one does.
	Key string
	// Partial, if set, tells the rows that lack their start or their end. They are
	// drawn as far as they are known, but [Table.Scan] leaves them out.
	Partial func(Row) bool
	// Look, if set, says how a row is drawn.
	Look func(Row) Look
	// Levels is set if a Look's value is the [FloatCell] of a counter's level.
	Levels bool
}

// Look is how a row is drawn. The store gives no meaning to its numbers.
type Look struct {
	Value int64
	Kind  uint32
	Label TextID
	// Faint marks a span that tells of nothing going on. Any other outranks it.
	Faint bool
}

// Column returns the position of a column that users can see, or -1.
func (s *Schema) Column(name string) int {
	return slices.IndexFunc(s.Columns, func(c Column) bool { return c.Name == name && !c.Hidden })
}

// Cell returns the function that reads a column of a row, for use on one goroutine.
func (s *Schema) Cell(column int) func(Row) int64 {
	if compute := s.Columns[column].Compute; compute != nil {
		return compute()
	}
	slot := countStored(s.Columns[:column])
	return func(row Row) int64 { return row[slot] }
}

func countStored(columns []Column) (n int) {
	for i := range columns {
		if columns[i].Compute == nil {
			n++
		}
	}
	return n
}

// Key names a series within its table.
type Key struct {
	// ID is a pid, a CPU, or whatever else the rows are mostly looked up by.
	ID int64
	// Lane tells apart the lanes of one ID, and Row the rows of one lane.
	Lane int64
	Row  int
}
