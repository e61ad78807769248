package trackevent

import (
	"strconv"

	"github.com/tracefin/tracefin/model"
)

// GlobalTrack is the track of the instants that belong to no process.
const GlobalTrack = "global"

// AppendProcessTrack appends the name of a process's own track.
func AppendProcessTrack[Text string | []byte](dst []byte, pid Text) []byte {
	return append(append(dst, "process "...), pid...)
}

// AsyncID is what ties the events of an async track together, in Chrome's phases.
type AsyncID struct {
	Scope, ID []byte
	// Process is empty unless the id means something only within it.
	Process []byte
}

// IsProcessLocal reports whether a phase's plain id is its process's own.
func IsProcessLocal(phase byte) bool {
	return phase == 'S' || phase == 'T' || phase == 'p' || phase == 'F'
}

// AppendTrack appends the name of the async track of an event. The phases that
// cannot nest have a track for each name.
func (id *AsyncID) AppendTrack(dst []byte, e *Event) []byte {
	var name []byte
	if IsProcessLocal(e.Phase) {
		name = e.Name
	}
	for _, word := range [...][]byte{e.Category, name, id.Scope} {
		if len(word) > 0 {
			dst = append(append(dst, Clip(word)...), ' ')
		}
	}
	dst = append(append(dst, '#'), Clip(id.ID)...)
	if len(id.Process) > 0 {
		dst = AppendProcessTrack(append(dst, " of "...), Clip(id.Process))
	}
	return dst
}

// AppendCounterTrack appends the name of the track of a process's counter.
func AppendCounterTrack(dst, name, pid []byte) []byte {
	return AppendProcessTrack(append(append(dst, Clip(name)...), " of "...), Clip(pid))
}

// AppendPID appends a pid in decimal.
func AppendPID(dst []byte, pid model.PID) []byte { return strconv.AppendInt(dst, int64(pid), 10) }
