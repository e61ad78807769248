// Package schema is what a CTF trace's metadata says, in terms that versions
// 1.8 and 2 share.
package schema

import (
	"math"
	"math/bits"
)

// MaxDepth bounds the nesting of field classes.
const MaxDepth = 64

// Trace is one trace's metadata.
type Trace struct {
	// Version is "1.8" or "2".
	Version string
	UUID    string
	// BigEndian is the order of the fields whose own is [Native].
	BigEndian bool
	// RolesByName is set where a header's field has its role by its name.
	RolesByName bool
	Environment map[string]string
	Clocks      []Clock
	// Header starts each packet. It may be nil, like every other scope.
	Header  *Class
	Streams []Stream
	Events  []Event
}

// Stream describes the data streams of one class, which LTTng calls a channel.
type Stream struct {
	ID uint64
	// Clock is the ID of its clock, if the metadata names one here.
	Clock                                    string
	PacketContext, EventHeader, EventContext *Class
}

// Event describes the records of one class.
type Event struct {
	ID, Stream       uint64
	Name             string
	Context, Payload *Class
}

// Clock turns cycles into time.
type Clock struct {
	ID, Name, UUID string
	Frequency      uint64
	// Seconds and Cycles add up to the time from the origin to cycle 0.
	Seconds, Cycles int64
}

// Gigahertz is the frequency of a clock that states none.
const Gigahertz = 1_000_000_000

// Nanoseconds returns the time since the clock's origin.
func (c *Clock) Nanoseconds(cycles uint64) int64 {
	if c.Cycles < 0 {
		return c.Seconds*Gigahertz - c.scale(uint64(-c.Cycles)) + c.scale(cycles)
	}
	return c.Seconds*Gigahertz + c.scale(uint64(c.Cycles)) + c.scale(cycles)
}

func (c *Clock) scale(cycles uint64) int64 {
	if c.Frequency == Gigahertz || c.Frequency == 0 {
		return int64(cycles)
	}
	high, low := bits.Mul64(cycles, Gigahertz)
	if high >= c.Frequency {
		return math.MaxInt64
	}
	scaled, _ := bits.Div64(high, low, c.Frequency)
	return int64(scaled)
}
