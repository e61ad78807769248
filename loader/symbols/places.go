package symbols

import (
	"encoding/hex"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tracefin/tracefin/internal/regularfile"
)

// maxFolderFiles bounds the files of one folder that are opened to see what they are.
const maxFolderFiles = 4096

// places is the paths that the user gave.
type places struct {
	folders  []string
	objects  []*object
	listings []string

	indexOnce sync.Once
	// indexed holds the ELF files that lie directly in the folders.
	indexed []*object
}

func newPlaces(paths []string) (*places, error) {
	p := &places{}
	for _, path := range paths {
		info, err := regularfile.Stat(path)
		if err != nil {
			return nil, err
		}
		if info.IsDir() {
			p.folders = append(p.folders, path)
		} else if o := openObject(path); o != nil {
			p.objects = append(p.objects, o)
		} else if isListing(path) || isPerfMap(path) {
			p.listings = append(p.listings, path)
		} else {
			return nil, fmt.Errorf("%s: it is neither an ELF file nor a list of symbols from nm, kallsyms or a JIT", path)
		}
	}
	return p, nil
}

func filesIn(folder string) (paths []string) {
	dir, err := os.Open(folder + string(filepath.Separator) + ".") // Only a folder has a ".", so no pipe is opened.
	if err != nil {
		return nil
	}
	defer func() { _ = dir.Close() }() // It was only read.
	names, _ := dir.Readdirnames(maxFolderFiles)
	slices.Sort(names)
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

// buildIDCache returns the folder in which perf keeps a copy of each file that it has profiled.
func buildIDCache() string {
	if folder := os.Getenv("PERF_BUILDID_DIR"); folder != "" {
		return folder
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return os.DevNull
	}
	return filepath.Join(home, ".debug")
}

const debugFolder = "usr/lib/debug"

// under keeps a path from a trace within a folder.
func under(folder, path string) string { return filepath.Join(folder, filepath.Clean("/"+path)) }

func isBuildID(id string) bool {
	decoded, err := hex.DecodeString(id)
	return err == nil && len(decoded) >= 2
}

// withBuildID yields the files that have an id. A path is where such a file lay on the traced machine.
func (p *places) withBuildID(id string, paths ...string) iter.Seq[*object] {
	return func(yield func(*object) bool) {
		if !isBuildID(id) {
			return
		}
		p.indexOnce.Do(p.index)
		for _, o := range slices.Concat(p.objects, p.indexed) {
			if o.hasBuildID(id) && !yield(o) {
				return
			}
		}
		for _, root := range slices.Concat(p.folders, []string{"/", buildIDCache()}) {
			byID := filepath.Join(".build-id", id[:2], id[2:])
			names := []string{byID, byID + ".debug", filepath.Join(debugFolder, byID+".debug")}
			for _, kept := range []string{"elf", "debug", "vdso"} {
				names = append(names, filepath.Join(byID, kept), filepath.Join(paths[0], id, kept))
			}
			for _, path := range paths {
				names = append(names, path, path+".debug", filepath.Base(path), filepath.Join(debugFolder, path), filepath.Join(debugFolder, path+".debug"))
			}
			for _, name := range names {
				if o := openObject(under(root, name)); o.hasBuildID(id) && !yield(o) {
					return
				}
			}
		}
	}
}

func (p *places) index() {
	for _, folder := range p.folders {
		for _, path := range filesIn(folder) {
			if o := openObject(path); o != nil && o.buildID != "" {
				p.indexed = append(p.indexed, o)
			}
		}
	}
}

// named returns the user's file of a path or its name, or nil. It is for a trace that has no build id.
func (p *places) named(path string) *object {
	for _, o := range p.objects {
		if filepath.Base(o.path) == filepath.Base(path) {
			return o
		}
	}
	for _, folder := range p.folders {
		// A sysroot's absolute links lead to this machine's files.
		if inRoot := under(folder, path); liesIn(folder, inRoot) {
			if o := openObject(inRoot); o != nil {
				return o
			}
		}
		if o := openObject(under(folder, filepath.Base(path))); o != nil {
			return o
		}
	}
	return nil
}

func liesIn(folder, path string) bool {
	folder, _ = filepath.EvalSymlinks(folder)
	path, _ = filepath.EvalSymlinks(path)
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

func (l *library) findFiles(key moduleKey) (found files) {
	path, id := strings.TrimSuffix(key.path, " (deleted)"), key.buildID
	if id == "" {
		o := l.named(path)
		if o == nil && filepath.IsAbs(path) && isMappedFile(path, l.Mappings[key.path]) {
			o = openObject(path)
		}
		if o == nil {
			return found
		}
		found.add(o)
		id = o.buildID
	}
	found.addAll(l.withBuildID(id, path))
	if found.code != nil && found.debug == nil {
		found.addAll(l.linkedFrom(found.code, path))
	}
	return found
}

func (f *files) addAll(objects iter.Seq[*object]) {
	for o := range objects {
		if f.add(o); f.complete() {
			return
		}
	}
}

// linkedFrom yields the debug files that a file names.
func (p *places) linkedFrom(from *object, path string) iter.Seq[*object] {
	return func(yield func(*object) bool) {
		if from.link == "" {
			return
		}
		name := filepath.Base(from.link)
		candidates := []string{under(filepath.Dir(from.path), name), under(filepath.Dir(from.path), ".debug/"+name)}
		for _, root := range slices.Concat(p.folders, []string{"/"}) {
			candidates = append(candidates, under(root, name), under(filepath.Join(root, debugFolder), filepath.Join(filepath.Dir(path), name)))
		}
		for _, o := range p.objects {
			candidates = append(candidates, o.path)
		}
		for _, candidate := range candidates {
			o := openObject(candidate)
			if o != nil && o.buildID == from.buildID && (o.buildID != "" || o.hasChecksum(from.linkSum)) && !yield(o) {
				return
			}
		}
	}
}
