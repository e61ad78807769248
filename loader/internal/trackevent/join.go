package trackevent

import (
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// Join takes the applications' streams to be of the machine that the others are of, so
// that a thread is one task in both. It does nothing if the others are of several.
func Join(streams []*stream.Stream) {
	isTrack := func(s *stream.Stream) bool {
		return len(s.Types) == int(Other)+1 && s.Types[0] != nil && s.Types[0].System == System
	}
	var machines []*stream.Tasks
	for _, s := range streams {
		if !isTrack(s) && len(s.CPUs) > 0 && s.Unit == model.Nanoseconds && !slices.Contains(machines, s.Tasks) {
			machines = append(machines, s.Tasks)
		}
	}
	for _, s := range streams {
		if len(machines) == 1 && isTrack(s) && s.Tasks != machines[0] && !isGuest(s) {
			machines[0].Adopt(s.Tasks)
			s.Tasks = machines[0]
		}
	}
}

// MachineDetail is the name of the detail of a stream that says it is of another machine.
const MachineDetail = "machine id"

func isGuest(s *stream.Stream) bool {
	return slices.ContainsFunc(s.Details, func(d stream.Detail) bool { return d.Name == MachineDetail })
}
