package perfdata

import (
	"strconv"

	"github.com/tracefin/tracefin/loader/eventfmt/symbols"
	"github.com/tracefin/tracefin/model"
)

// locator says what code lies at an address.
type locator struct {
	*File
	symbols *symbols.Table
}

// moment is what a sample's addresses depend on.
type moment struct {
	process model.PID
	time    model.Time
}

// append appends "symbol+0x1f", or else "object+0x1f", or else the bare address.
func (l *locator) append(dst []byte, f frame, at moment) []byte {
	var found *mapping
	switch f.mode {
	case modeKernel:
		if name, offset, ok := l.symbols.Find(f.address); ok {
			return appendHex(append(append(dst, clipped(name)...), '+'), offset)
		}
		found = (&search{address: f.address}).in(l.kernel.space, at.time)
	case modeUser:
		found = l.tasks.findMapping(at.process, f.address, at.time)
	}
	if found == nil || found.object == "" {
		return appendHex(dst, f.address)
	}
	return appendHex(append(append(dst, found.object...), '+'), f.address-found.base)
}

func appendHex(dst []byte, n uint64) []byte { return strconv.AppendUint(append(dst, "0x"...), n, 16) }
