package tracedat

import (
	"slices"

	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/model"
)

// session is a file's place in a recording of a host and its guests.
type session struct {
	// id is 0 if the file has none.
	id uint64
	// peers holds a guest's host, or a host's guests.
	peers []uint64
	// guestCPUs tells, for each of a host's guests, which of its CPUs each thread is.
	guestCPUs map[uint64]map[model.PID]int
}

func (s *session) addPeer(id uint64) {
	if id != 0 {
		s.peers = append(s.peers, id)
	}
}

func (s *session) readGuest(d *container.Decoder) {
	d.CString() // The guest's name, which can be empty.
	id, cpus := uint64(d.Int64()), map[model.PID]int{}
	for count := d.Uint32(); count > 0 && d.Err == nil; count-- {
		// A thread that the recorder did not find is -1.
		if cpu, thread := int32(d.Uint32()), model.PID(d.Uint32()); cpu >= 0 && thread > model.Idle {
			cpus[thread] = int(cpu)
		}
	}
	if s.addPeer(id); s.guestCPUs == nil {
		s.guestCPUs = map[uint64]map[model.PID]int{}
	}
	s.guestCPUs[id] = cpus
}

// GuestCPUs returns which of a guest's CPUs each of f's threads is. It reports
// false unless the other file is f's guest, and is on its clock.
func (f *File) GuestCPUs(guest *File) (map[model.PID]int, bool) {
	cpus, found := f.session.guestCPUs[guest.session.id]
	return cpus, found && guest.session.id != 0 && len(guest.Clocks.Shifts) > 0
}

// HasPeers reports whether the file was recorded together with others.
func (f *File) HasPeers() bool { return len(f.session.peers) > 0 }

// IsPeer reports whether one of two files is the other's host.
func (f *File) IsPeer(other *File) bool {
	return slices.Contains(f.session.peers, other.session.id) || slices.Contains(other.session.peers, f.session.id)
}

// AdoptClock takes the host's conversion of cycles to nanoseconds, if f is its
// guest and lacks one: a guest's own correction only reaches the host's cycles.
// Call it before [File.Streams].
func (f *File) AdoptClock(host *File) {
	if len(f.Clocks.Shifts) > 0 && f.Clocks.Multiplier == 0 && f.IsPeer(host) {
		f.Clocks.Multiplier, f.Clocks.Shift = host.Clocks.Multiplier, host.Clocks.Shift
		f.Clocks.IsAdopted = host.Clocks.Multiplier != 0
	}
}

// SameRecording reports whether two files bear the same trace id.
func (f *File) SameRecording(other *File) bool { return f.session.id == other.session.id }
