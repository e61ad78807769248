package tracedat

import "slices"

// session is a file's place in a recording of a host and its guests.
type session struct {
	// id is 0 if the file has none.
	id uint64
	// peers holds a guest's host, or a host's guests.
	peers []uint64
}

func (s *session) addPeer(id uint64) {
	if id != 0 {
		s.peers = append(s.peers, id)
	}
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
	if len(f.clocks.shifts) > 0 && f.clocks.multiplier == 0 && f.IsPeer(host) {
		f.clocks.multiplier, f.clocks.shift = host.clocks.multiplier, host.clocks.shift
	}
}

// SameRecording reports whether two files bear the same trace id.
func (f *File) SameRecording(other *File) bool { return f.session.id == other.session.id }
