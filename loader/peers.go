package loader

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/tracefin/tracefin/stream"
)

// maxNeighbours bounds the files of one folder whose headers are read for peers.
const maxNeighbours = 2000

// HasPeerIn reports whether one of t's files was recorded together with one of
// another trace's, as a host and its guest. Such files should be opened in one
// call, which puts them on one clock.
func (t *Trace) HasPeerIn(other *Trace) bool {
	return slices.ContainsFunc(t.parts, func(own part) bool {
		return slices.ContainsFunc(other.parts, own.isPeer)
	})
}

func (p part) isPeer(other part) bool {
	return p.dat() != nil && other.dat() != nil && p.dat().IsPeer(other.dat())
}

// linkGuests tells the streams of each host those of its guests.
func (t *Trace) linkGuests() {
	for _, host := range t.parts {
		for _, guest := range t.parts {
			if !host.isPeer(guest) {
				continue
			}
			if cpus, found := host.dat().GuestCPUs(guest.dat()); found {
				for _, s := range host.streams {
					for _, inGuest := range guest.streams {
						s.Guests = append(s.Guests, stream.Guest{Stream: inGuest, CPUs: cpus})
					}
				}
			}
		}
	}
}

// FindPeers returns the files, in the folders of t's, that were recorded
// together with one of them and are not part of t. Of several copies it returns
// the first.
func (t *Trace) FindPeers(ctx context.Context) (paths []string) {
	searched, known := map[string]bool{}, slices.Clone(t.parts)
	for _, p := range t.parts {
		folder := filepath.Dir(p.name)
		if p.dat() == nil || !p.dat().HasPeers() || searched[folder] {
			continue
		}
		searched[folder] = true
		// A folder that cannot be listed has no peers to offer.
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries[:min(len(entries), maxNeighbours)] {
			if ctx.Err() != nil {
				return paths
			}
			peer, found := t.peerAt(ctx, filepath.Join(folder, entry.Name()))
			if found && !slices.ContainsFunc(known, func(p part) bool { return p.dat() != nil && p.dat().SameRecording(peer.dat()) }) {
				paths, known = append(paths, peer.name), append(known, peer)
			}
		}
	}
	return paths
}

// peerAt returns the headers of a file, if it is a peer. It leaves the file closed.
func (t *Trace) peerAt(ctx context.Context, path string) (peer part, found bool) {
	other := &Trace{}
	defer func() { _ = other.Close() }() // It was only read.
	if other.addFile(ctx, path) != nil || !t.HasPeerIn(other) {
		return part{}, false
	}
	return other.parts[0], true
}
