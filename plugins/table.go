package plugins

import (
	"context"

	"github.com/tracefin/tracefin/model"
)

// Table is rows that the user can sort and click.
type Table struct {
	// Title is needed only in an [Answer].
	Title   string
	Columns []string
	Rows    []Row
	// Note stands above the rows, and says what they are or why there are none.
	Note string
}

// Row is one row of a table.
type Row struct {
	Cells []Cell
	// Place, if set, is where a click on the row takes the timeline.
	Place *Place
	// Open, if set, makes what a click on the row shows beside the table.
	Open func(ctx context.Context) (Answer, error)
}

// CellKind says how a [Cell] reads. Later releases may add kinds.
type CellKind uint8

// The kinds of cell.
const (
	TextCell CellKind = iota
	CountCell
	DurationCell
	TimeCell
	// ShareCell is drawn as a bar.
	ShareCell
)

// Cell is one value of a table.
type Cell struct {
	Kind CellKind
	Text string
	// Number is a count, a duration or a time, and Share a fraction from 0 to 1.
	Number int64
	Share  float64
}

// Text returns a cell of text.
func Text(text string) Cell { return Cell{Text: text} }

// Count returns a cell of a whole number.
func Count(n int64) Cell { return Cell{Kind: CountCell, Number: n} }

// Duration returns a cell of a length of time.
func Duration(d model.Time) Cell { return Cell{Kind: DurationCell, Number: int64(d)} }

// Time returns a cell of a point in time.
func Time(t model.Time) Cell { return Cell{Kind: TimeCell, Number: int64(t)} }

// Share returns a cell of a part of a whole.
func Share(part, whole int64) Cell {
	if whole == 0 {
		return Cell{Kind: ShareCell}
	}
	return Cell{Kind: ShareCell, Share: float64(part) / float64(whole)}
}

// Place is somewhere to take the user.
type Place struct {
	// Start and End get the markers, if they differ.
	Start, End model.Time
	// CPU has the event to select, at End. A negative one stands for none.
	CPU int
	// PID, if above zero, is a task to show the lane of.
	PID model.PID
}

// Target is what a command was asked for on.
type Target struct {
	// Point has a CPU of -1 or [model.NoPID] where the place does not tell one.
	Point
	// Event is nil between events. It may be of a sibling stream.
	Event *Event
}

// Answer is what a command or a row has to show. Any part may be empty.
type Answer struct {
	Text   string
	Tables []Table
	Place  *Place
}
