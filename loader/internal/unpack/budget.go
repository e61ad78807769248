package unpack

import "io"

// Budget holds all the members of an archive, and those within them, to the limit of one file.
type Budget struct {
	// Input returns how much of the outermost archive has been read.
	Input  func() int64
	output int64
}

// Meter returns a reader that counts against the budget, which may be nil.
func (b *Budget) Meter(r io.Reader) io.Reader {
	if b == nil {
		return r
	}
	return metered{r, b}
}

// Err returns [ErrBomb] once the budget is spent.
func (b *Budget) Err() error {
	if IsBomb(b.Input(), b.output) {
		return ErrBomb
	}
	return nil
}

type metered struct {
	from   io.Reader
	budget *Budget
}

func (m metered) Read(into []byte) (int, error) {
	if err := m.budget.Err(); err != nil {
		return 0, err
	}
	n, err := m.from.Read(into)
	m.budget.output += int64(n)
	return n, err
}
