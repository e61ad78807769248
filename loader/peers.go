package loader

import (
	"context"
	"os"
	"path/filepath"
	"slices"
)

// maxNeighbours bounds the files of one folder whose headers are read for peers.
const maxNeighbours = 2000

// HasPeerIn reports whether one of t's files was recorded together with one of
// another trace's, as a host and its guest. Such files should be opened in one
// call, which puts them on one clock.
func (t *Trace) HasPeerIn(other *Trace) bool {
	return slices.ContainsFunc(t.parts, func(own part) bool {
		return slices.ContainsFunc(other.parts, func(p part) bool { return own.file.IsPeer(p.file) })
	})
}

// FindPeers returns the files, in the folders of t's, that were recorded
// together with one of them and are not part of t. Of several copies it returns
// the first.
func (t *Trace) FindPeers(ctx context.Context) (paths []string) {
	searched, known := map[string]bool{}, slices.Clone(t.parts)
	for _, p := range t.parts {
		folder := filepath.Dir(p.name)
		if !p.file.HasPeers() || searched[folder] {
			continue
		}
		searched[folder] = true
		// A folder that cannot be listed has no peers to offer.
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries[:min(len(entries), maxNeighbours)] {
			if ctx.Err() != nil {
				return paths
			}
			peer, found := t.peerAt(filepath.Join(folder, entry.Name()))
			if found && !slices.ContainsFunc(known, func(p part) bool { return p.file.SameRecording(peer.file) }) {
				paths, known = append(paths, peer.name), append(known, peer)
			}
		}
	}
	return paths
}

// peerAt returns the headers of a file, if it is a peer. It leaves the file closed.
func (t *Trace) peerAt(path string) (peer part, found bool) {
	other := &Trace{}
	defer func() { _ = other.Close() }() // It was only read.
	if other.addFile(path) != nil || !t.HasPeerIn(other) {
		return part{}, false
	}
	return other.parts[0], true
}
