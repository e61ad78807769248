// Package pluginset decides which plugins a run of tracefin has, and follows their scripts.
package pluginset

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/internal/regularfile"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/script"
)

const scriptSuffix = ".star"

// Set is the plugins that a [Request] asks for. It is safe for concurrent use.
type Set struct {
	// compiled holds the built-in and registered plugins, whether they are on or not.
	compiled []*plugins.Plugin
	folder   string
	added    []string
	// off holds the names that are switched off, and removed the scripts' paths.
	off     map[string]bool
	removed []string
	params  params

	mutex   sync.Mutex
	scripts []loaded
}

// loaded is a script as it was last read.
type loaded struct {
	path, digest string
	plugin       *plugins.Plugin
}

// UserFolder returns where the user's scripts are, or "" if there is no such place.
func UserFolder() string { return settings.UserPath("plugins") }

// Plugins returns those that are on: the built-in ones, the registered ones, the
// folder's scripts and then the added ones. No two share a name, and a script keeps
// its pointer until it changes.
func (s *Set) Plugins() []*plugins.Plugin {
	return slices.DeleteFunc(s.known(), func(p *plugins.Plugin) bool {
		return s.off[p.Name] || p.File != "" && holdsFile(s.removed, p.File)
	})
}

// Named returns those of [Set.Plugins] that are scripts which the request names by their path.
func (s *Set) Named() []*plugins.Plugin {
	return slices.DeleteFunc(s.Plugins(), func(p *plugins.Plugin) bool { return p.File == "" || !holdsFile(s.added, p.File) })
}

func (s *Set) known() []*plugins.Plugin {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	known := slices.Clone(s.compiled)
	for _, one := range s.scripts {
		known = append(known, one.plugin)
	}
	return known
}

// refresh loads the scripts that are new or have changed.
func (s *Set) refresh() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	paths := s.paths()
	taken, before := map[string]bool{}, map[string]loaded{}
	for _, p := range s.compiled {
		taken[p.Name] = true
	}
	for _, one := range s.scripts {
		if slices.Contains(paths, one.path) {
			taken[one.plugin.Name], before[one.path] = true, one
		}
	}
	s.scripts = nil
	for _, path := range paths {
		old, isOld := before[path]
		one := loaded{path: path, digest: digestOf(path), plugin: old.plugin}
		if one.digest != old.digest {
			if one.plugin = script.Load(path); isOld {
				one.plugin.Name = old.plugin.Name
			} else {
				one.plugin.Name = claimName(taken, one.plugin.Name)
			}
			if one.plugin.Params = s.params.of(one.plugin.Name); digestOf(path) != one.digest {
				one.digest = "" // It was saved while it was read, so the next look loads it again.
			}
		}
		s.scripts = append(s.scripts, one)
	}
}

// paths returns the scripts, each once however many ways lead to it.
func (s *Set) paths() (paths []string) {
	for _, path := range slices.Concat(s.folderEntries(), s.added) {
		if (isFile(path) || slices.Contains(s.added, path)) && !holdsFile(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (s *Set) folderEntries() (paths []string) {
	entries, _ := os.ReadDir(s.folder) // Most users have no folder.
	for _, entry := range entries {
		if isScriptName(entry.Name()) {
			paths = append(paths, filepath.Join(s.folder, entry.Name()))
		}
	}
	return paths
}

// isScriptName leaves out hidden files, such as editors' locks.
func isScriptName(name string) bool {
	return strings.HasSuffix(name, scriptSuffix) && !strings.HasPrefix(name, ".")
}

// claimName returns a name that is not yet taken, and takes it.
func claimName(taken map[string]bool, wish string) string {
	name := wish
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s-%d", wish, n)
	}
	taken[name] = true
	return name
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func holdsFile(paths []string, path string) bool {
	info, err := os.Stat(path)
	return slices.ContainsFunc(paths, func(other string) bool {
		otherInfo, otherErr := os.Stat(other)
		return other == path || err == nil && otherErr == nil && os.SameFile(info, otherInfo)
	})
}

// digestOf returns a text that changes with a file's contents, and is never empty.
func digestOf(path string) string {
	const moreThanAnyScript = 4 << 20
	file, _, err := regularfile.Open(path)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	if _, err := io.Copy(hash, io.LimitReader(file, moreThanAnyScript)); err != nil {
		return err.Error()
	}
	return string(hash.Sum(nil))
}
