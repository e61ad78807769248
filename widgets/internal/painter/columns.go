package painter

import (
	"strconv"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Column is one column of the event list.
type Column struct {
	// Name is the column's in a saved state.
	Name, Title   string
	number, muted bool
	// Text appends a row's cell, not yet printable. It is nil for the two columns
	// that a row alone does not tell.
	Text stream.Formatter
}

// The columns that are not just text.
const (
	RowColumn    = "row"
	StreamColumn = "stream"
	TimeColumn   = "time"
	TaskColumn   = "task"
	InfoColumn   = "info"
)

// Columns returns the list's columns, in order.
func Columns() []Column {
	type row = *stream.Row
	return []Column{
		{RowColumn, "#", true, true, nil},
		{StreamColumn, "Stream", false, false, nil},
		{"cpu", "CPU", true, false, func(dst []byte, r row) []byte { return strconv.AppendInt(dst, int64(r.CPU), 10) }},
		{TimeColumn, "Time", true, false, func(dst []byte, r row) []byte { return r.Stream.Unit.Append(dst, r.Time, 9) }},
		{TaskColumn, "Task", false, false, func(dst []byte, r row) []byte { return append(dst, r.Comm...) }},
		{"pid", "PID", true, false, func(dst []byte, r row) []byte {
			if r.PID == model.NoPID {
				return dst
			}
			return strconv.AppendInt(dst, int64(r.PID), 10)
		}},
		{"flags", "Flags", false, true, func(dst []byte, r row) []byte { return r.Type.Decoder.AppendFlags(dst, r.Payload) }},
		{"event", "Event", false, false, func(dst []byte, r row) []byte { return append(dst, r.Type.Name...) }},
		{InfoColumn, "Info", false, false, func(dst []byte, r row) []byte { return r.Type.Decoder.AppendText(dst, r.Payload) }},
	}
}
