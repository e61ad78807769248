package tracedat

import (
	"encoding/binary"
	"math"

	"github.com/tracefin/tracefin/loader/eventfmt"
	"github.com/tracefin/tracefin/model"
)

// number is a field that indexing reads of every event. In the usual size and
// byte order it is read in place; any other layout takes the general way.
type number struct {
	layout eventfmt.Layout
	// end16 and end32 are where the field ends if it is little-endian and of that
	// many bits, and otherwise beyond any payload.
	end16, end32 int
}

// numberOf returns nil if the format lacks the field.
func (f *File) numberOf(format *eventfmt.Format, name string) *number {
	layout, ok := format.Layout(name)
	if !ok {
		return nil
	}
	n := &number{layout, math.MaxInt, math.MaxInt}
	if layout.Size == 2 && !f.BigEndian {
		n.end16 = layout.Offset + 2
	}
	if layout.Size == 4 && !f.BigEndian {
		n.end32 = layout.Offset + 4
	}
	return n
}

func (n *number) short(payload []byte) uint16 {
	if n.end16 <= len(payload) {
		return binary.LittleEndian.Uint16(payload[n.end16-2:])
	}
	return uint16(n.layout.Int(payload))
}

func (n *number) pid(payload []byte) model.PID {
	if n.end32 <= len(payload) {
		return model.PID(binary.LittleEndian.Uint32(payload[n.end32-4:]))
	}
	return model.PID(n.layout.Int(payload))
}
