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
// together with one of them and are not part of t.
func (t *Trace) FindPeers(ctx context.Context) (paths []string) {
	searched := map[string]bool{}
	for _, p := range t.parts {
		folder := filepath.Dir(p.name)
		if !p.file.HasPeers() || searched[folder] {
			continue
		}
		searched[folder] = true
		// A folder that cannot be listed has no peers to offer.
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries[:min(len(entries), maxNeighbours)] {
			if path := filepath.Join(folder, entry.Name()); ctx.Err() == nil && t.lacksPeer(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// lacksPeer reports whether a file is a peer, and no copy of one that t has.
func (t *Trace) lacksPeer(path string) bool {
	other := &Trace{}
	defer func() { _ = other.Close() }() // It was only read.
	if other.addFile(path) != nil || !t.HasPeerIn(other) {
		return false
	}
	return !slices.ContainsFunc(t.parts, func(p part) bool { return p.file.SameRecording(other.parts[0].file) })
}
