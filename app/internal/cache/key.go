package cache

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	"github.com/tracefin/tracefin/internal/regularfile"
	"github.com/tracefin/tracefin/stream"
)

type digest [sha256.Size]byte

// identity tells a file from any other, and from itself before a change. A program
// can set a file's time of modification, but not that of its last change.
type identity struct {
	device, inode     uint64
	size              int64
	modified, changed int64
}

// isSettledAt reports whether a write after some time would have to change the
// identity. One in the same tick of the file system's clock as the last would not.
func (id identity) isSettledAt(t time.Time) bool {
	tick := 20 * time.Millisecond
	if id.changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return id.changed < t.Add(-tick).UnixNano()
}

var started = time.Now()

// thisBuild stands for the program's code. A version number would not, as two builds can share one.
var thisBuild = sync.OnceValues(func() (build string, known bool) {
	path, err := os.Executable()
	if err != nil {
		return "", false
	}
	// A file that has changed since the start may not be the one that is running.
	id := identities([]string{path})[0]
	info, _ := debug.ReadBuildInfo()
	return fmt.Sprint(id, info), id != identity{} && id.changed < started.UnixNano()
})

func absolute(paths []string) (all []string, known bool) {
	for _, path := range paths {
		whole, err := filepath.Abs(path)
		if err != nil {
			return nil, false
		}
		all = append(all, whole)
	}
	return all, true
}

// nameOf leaves out the files' state, so that a changed trace takes the place of what it was.
func nameOf(inputs []string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", inputs))
	return hex.EncodeToString(sum[:16]) + entrySuffix
}

func keyOf(build string, state digest, streams []*stream.Stream) digest {
	all := fmt.Appendf(nil, "%q %x", build, state)
	for _, s := range streams {
		all = fmt.Appendf(all, "\n%q %d %d", s.Clock, s.Unit, len(s.CPUs))
		for _, t := range s.Types {
			all = fmt.Appendf(all, " %q", t.FullName())
		}
	}
	return sha256.Sum256(all)
}

// stateOf sums up some files, and all that some folders hold. It reports false if any
// cannot be read, or may have changed unseen since a time.
func stateOf(ctx context.Context, paths []string, since time.Time) (state digest, known bool) {
	w := &walk{sum: sha256.New(), since: since, seen: map[identity]bool{}}
	for _, path := range paths {
		if w.add(ctx, path, traceSamples) != nil {
			return state, false
		}
	}
	return digest(w.sum.Sum(nil)), true
}

// The contents are sampled too, for file systems whose times cannot be relied on.
const (
	traceSamples  = 32
	memberSamples = 2
	sampleSize    = 1 << 10
	maxFiles      = 1 << 17
)

var errUnknownState = errors.New("it cannot be told whether the files will change")

type walk struct {
	sum   hash.Hash
	since time.Time
	// seen ends links that lead in a circle.
	seen map[identity]bool
}

func (w *walk) add(ctx context.Context, path string, samples int64) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = fmt.Fprintf(w.sum, "%q is missing\n", path)
		return err
	}
	if err != nil {
		return err
	}
	id, err := identityOf(path, info)
	if err != nil || !id.isSettledAt(w.since) || len(w.seen) >= maxFiles || ctx.Err() != nil {
		return errUnknownState
	}
	if _, err := fmt.Fprintf(w.sum, "%q %v\n", path, id); err != nil || w.seen[id] {
		return err
	}
	if w.seen[id] = true; !info.IsDir() {
		return w.addSamples(path, samples)
	}
	entries, err := os.ReadDir(path)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = w.add(ctx, filepath.Join(path, entries[i].Name()), memberSamples)
	}
	return err
}

func (w *walk) addSamples(path string, samples int64) error {
	file, size, err := regularfile.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // It was only read.
	buffer := make([]byte, sampleSize)
	for i := int64(0); i < samples && err == nil; i++ {
		_, err = io.CopyBuffer(w.sum, io.NewSectionReader(file, max(size-sampleSize, 0)*i/(samples-1), sampleSize), buffer)
	}
	return err
}
