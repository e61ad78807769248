package plugins

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream/table"
)

// TableSpec describes a table that a plugin fills. Names are made of lower-case
// letters, digits and _, so that SQL and the command line take them as they are.
type TableSpec struct {
	Name, About string
	// Columns follow ts and dur, which every table has.
	Columns []ColumnSpec
}

// ColumnSpec describes one column of a [TableSpec].
type ColumnSpec struct {
	Name, About string
	Type        table.Type
}

// TableWriter takes a table's rows, in any order. They go to the disk if they
// outgrow the memory budget.
type TableWriter interface {
	// Add takes a value for each column. The zero Value, or none, stands for unknown.
	// A value of the wrong type switches the plugin off.
	Add(start, end model.Time, cells ...model.Value)
}
