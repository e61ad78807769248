package record

import "fmt"

// A field may have no size, so metadata can make any amount of work out of one
// bit. A cursor therefore earns credit by reading, and spends it on what it makes.
// The unit is about a byte of payload.
const (
	maxExpansion = 128
	firstCredit  = 64 << 10
	// recordCost is for a record's row in a block.
	recordCost = 64
	fieldCost  = 4
	// Names up to this length cost nothing more than their field does.
	usualName     = 128
	rangesPerByte = 64
	// maxPayload bounds what one record can expand to.
	maxPayload = 64 << 20
)

var (
	// ErrExpands is the fault of a record that costs far more than its size.
	ErrExpands = fmt.Errorf("its fields expand to over the limit of %d times their size", maxExpansion)
	errHuge    = fmt.Errorf("its fields are over the limit of %d MiB", maxPayload>>20)
)

// balance counts the header or the record that is being read.
func (c *Cursor) balance() int64 {
	read := max(min(c.Position, c.limit), c.started) - c.started
	return c.credit + int64(read)*(maxExpansion/8) - int64(len(c.Out)-c.payload) + c.lent
}

// spend reports whether reading may go on.
func (c *Cursor) spend(work int64) bool {
	switch c.credit -= work; {
	case c.balance() < 0:
		c.fail(ErrExpands)
	case len(c.Out)-c.payload > maxPayload:
		c.fail(errHuge)
	}
	return c.err == nil
}

// Overdrawn reports whether the last header or record cost more than there was credit for.
func (c *Cursor) Overdrawn() bool { return c.overdrawn }

// settle ends a header or a record. What a damaged one owes is not held against the next.
func (c *Cursor) settle() {
	if c.Position > c.limit {
		c.fail(ErrShort)
	}
	c.lent = 0
	c.credit = c.balance()
	if c.overdrawn = c.credit < 0; c.overdrawn {
		c.fail(ErrExpands)
	}
	if c.err != nil {
		c.credit = max(c.credit, firstCredit/16)
	}
}
