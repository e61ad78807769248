package record

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/loader/ctf/schema"
)

// ErrShort means that what was being read goes on past the cursor's window.
var ErrShort = errors.New("it runs past the end of its packet")

// Cursor reads one packet at a time, through a window on its bytes.
type Cursor struct {
	// Position is in bits from the start of the packet.
	Position uint64
	// Clock is the stream's clock, in cycles. A short timestamp counts from it.
	Clock uint64
	// Out is what payloads are appended to.
	Out []byte
	// Skimming is set if only positions and times are wanted: payloads are then incomplete.
	Skimming bool

	layout *Layout
	stream *Stream
	// window starts at byte base of the packet, and may be read up to bit limit.
	window      []byte
	base, limit uint64
	registers   []uint64
	header      Header
	// payload is where in Out the current one starts.
	payload int
	// credit is as it was at the position started, less the work since.
	credit    int64
	started   uint64
	overdrawn bool
	// lent is for the slots, which are made before their fields are read.
	lent int64
	err  error
}

// Header is what a packet says of itself.
type Header struct {
	Stream *Stream
	values [schema.Roles]uint64
	widths [schema.Roles]uint8
}

// Has reports whether the packet has a field of some role.
func (h *Header) Has(role schema.Role) bool { return h.widths[role] > 0 }

// Value returns the field of some role, or 0. Timestamps are at full width.
func (h *Header) Value(role schema.Role) uint64 { return h.values[role] }

// Since returns how far a counter has gone from an earlier value, round any wrap.
func (h *Header) Since(role schema.Role, earlier uint64) uint64 {
	return (h.values[role] - earlier) & (1<<h.widths[role] - 1)
}

// NewCursor returns a cursor with an empty window.
func (l *Layout) NewCursor() *Cursor {
	return &Cursor{layout: l, credit: firstCredit, registers: make([]uint64, l.registers)}
}

// Show sets the window to bytes that start at an offset in the packet, at or
// before the position. Nothing at or after the bit end is read.
func (c *Cursor) Show(window []byte, offset, end uint64) {
	c.window, c.base, c.limit = window, offset, min(end, 8*(offset+uint64(len(window))))
}

// PacketMagic starts most packets, in the trace's byte order.
const PacketMagic = 0xC1FC1FC1

// Packet reads the header and context at the start of the window.
func (c *Cursor) Packet() (Header, error) {
	clock, out := c.Clock, len(c.Out)
	c.Position, c.started, c.header, c.payload, c.err = 0, 0, Header{}, out, nil
	c.scope(c.layout.header)
	h := &c.header
	if h.Has(schema.Magic) && h.Value(schema.Magic) != PacketMagic {
		c.err = fmt.Errorf("it starts with %#x and not with a packet's magic number", h.Value(schema.Magic))
	}
	if c.stream = c.layout.Streams[0]; h.Has(schema.StreamClass) {
		c.stream = c.layout.streams[h.Value(schema.StreamClass)]
	}
	if h.Stream = c.stream; c.stream == nil {
		c.fail(fmt.Errorf("the metadata has no stream class %d", h.Value(schema.StreamClass)))
	} else {
		c.scope(c.stream.packetContext)
	}
	c.settle()
	if c.Out = c.Out[:out]; c.err != nil {
		c.Clock = clock
	}
	return *h, c.err
}

// Event reads the next record of the packet, and appends its payload to Out.
// After an error the cursor is as it was.
func (c *Cursor) Event() (*Event, error) {
	position, clock := c.Position, c.Clock
	c.started = position
	c.payload, c.err, c.header.values[schema.EventClass] = len(c.Out), nil, 0
	c.scope(c.stream.eventHeader)
	id := c.header.values[schema.EventClass]
	if c.header.widths[schema.EventClass] == 0 && len(c.stream.far) == 1 {
		for id = range c.stream.far {
			break
		}
	}
	event := c.stream.event(id)
	switch {
	case event == nil:
		c.fail(fmt.Errorf("the metadata has no event with id %d", id))
	case event.err != nil:
		c.fail(event.err)
	default:
		size := len(event.Format.fields) * slotSize
		c.Out = slices.Grow(c.Out[:c.payload], size)[:c.payload+size]
		clear(c.Out[c.payload:])
		c.credit, c.lent = c.credit-event.cost, int64(size)+event.cost
		c.scope(c.stream.eventContext)
		c.scope(event.context)
		if c.Skimming && event.payloadBits > 0 {
			if c.align(event.payload); c.has(event.payloadBits, 1) {
				c.Position += event.payloadBits
			}
		} else {
			c.scope(event.payload)
		}
	}
	if c.settle(); c.Position == position {
		c.fail(errors.New("it has no size"))
	}
	if c.err != nil {
		c.Position, c.Clock, c.Out = position, clock, c.Out[:c.payload]
		return nil, c.err
	}
	return event, nil
}

func (c *Cursor) scope(n *node) {
	if n != nil && c.err == nil {
		c.walk(n)
	}
}

func (c *Cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// play notes an integer that has a role.
func (c *Cursor) play(n *node, value, width uint64) {
	if n.role == schema.Timestamp || n.role == schema.EndTimestamp {
		// The clock's low bits are replaced, and have wrapped if they went back.
		if value = c.Clock + (value-c.Clock)&(1<<width-1); n.role == schema.Timestamp {
			c.Clock = value
		}
	}
	c.header.values[n.role], c.header.widths[n.role] = value, uint8(width)
}
