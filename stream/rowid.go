package stream

// RowID tells one row from all others, in any view. It is comparable.
type RowID struct {
	Stream *Stream
	CPU    int
	// Block and Row are the row's place among those of its CPU.
	Block, Row int
}

// ID returns the row's own.
func (r *Row) ID() RowID { return RowID{r.Stream, r.CPU, r.block, r.origin} }
