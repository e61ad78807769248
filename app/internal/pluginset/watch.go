package pluginset

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/tracefin/tracefin/plugins"
)

const (
	// settleTime lets an editor finish a save, which may take several steps.
	settleTime = 100 * time.Millisecond
	// pollTime is the wait between looks where the system will not tell of changes.
	pollTime = time.Second
)

// Watch calls a function with the new [Set.Plugins] whenever they change, until ctx ends.
func (s *Set) Watch(ctx context.Context, changed func([]*plugins.Plugin)) {
	var (
		events   <-chan fsnotify.Event
		failures <-chan error
		marks    landmarks
		told     = s.Plugins()
		look     = time.NewTimer(0)
	)
	defer look.Stop()
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		defer func() { _ = watcher.Close() }()
		events, failures = watcher.Events, watcher.Errors
	}
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-events:
			if marks.concern(filepath.Clean(event.Name)) {
				look.Reset(settleTime)
			}
		case err := <-failures:
			if err != nil { // Events may have been dropped.
				look.Reset(settleTime)
			}
		case <-look.C:
			if marks = s.landmarks(); watcher == nil || !marks.watchWith(watcher) {
				look.Reset(pollTime)
			} else if !marks.equal(s.landmarks()) {
				look.Reset(settleTime) // Something was made before its folder was watched.
			}
			s.refresh()
			if now := s.Plugins(); !slices.Equal(now, told) {
				told = now
				changed(slices.Clone(now))
			}
		}
	}
}

// landmarks is the places where a change can change a set. Folders are watched and
// not files, since many editors save by putting a new file in the old one's place.
type landmarks struct {
	// entries holds each link on the way to a script or to the folder, and where each way ends.
	entries []string
	// folder is the user's, without links, if it exists.
	folder string
}

func (s *Set) landmarks() (marks landmarks) {
	for _, path := range slices.Concat(s.folderEntries(), s.added) {
		marks.entries = append(marks.entries, wayTo(path)...)
	}
	if way := wayTo(s.folder); s.folder != "" && len(way) > 0 {
		marks.entries = append(marks.entries, way...)
		if info, err := os.Stat(s.folder); err == nil && info.IsDir() {
			marks.folder = way[len(way)-1]
		}
	}
	return marks
}

func (m landmarks) equal(other landmarks) bool {
	return m.folder == other.folder && slices.Equal(m.entries, other.entries)
}

func (m landmarks) concern(path string) bool {
	return filepath.Dir(path) == m.folder && isScriptName(filepath.Base(path)) ||
		slices.ContainsFunc(m.entries, func(entry string) bool { return path == entry || path == filepath.Dir(entry) })
}

// watchWith reports whether all the folders can be watched.
func (m landmarks) watchWith(watcher *fsnotify.Watcher) bool {
	var folders []string
	if m.folder != "" {
		folders = append(folders, m.folder)
	}
	for _, entry := range m.entries {
		folders = append(folders, filepath.Dir(entry))
	}
	for _, old := range watcher.WatchList() {
		if !slices.Contains(folders, old) {
			_ = watcher.Remove(old) // It may be gone already.
		}
	}
	all := true
	for _, folder := range folders {
		all = watcher.Add(folder) == nil && all
	}
	return all
}

// wayTo returns the links that a path leads through, and then the entry that it
// ends at or the first that is missing.
func wayTo(path string) (way []string) {
	const mostLinks = 40
	if working, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		path = working + string(filepath.Separator) + path
	}
	at, ahead := splitPath(path)
	for len(ahead) > 0 && len(way) < mostLinks {
		at, ahead = filepath.Join(at, ahead[0]), ahead[1:]
		if _, err := os.Lstat(at); err != nil {
			break
		}
		if target, err := os.Readlink(at); err == nil {
			way = append(way, at)
			root, parts := splitPath(target)
			if at, ahead = filepath.Dir(at), append(parts, ahead...); filepath.IsAbs(target) {
				at = root
			}
		}
	}
	return append(way, at)
}

func splitPath(path string) (root string, parts []string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), strings.Split(filepath.ToSlash(path[len(volume):]), "/")
}
