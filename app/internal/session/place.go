package session

import (
	"os"
	"path/filepath"
	"strings"
)

// place is where a session file lies.
type place struct {
	// file has no symbolic links, so ".." from its folder means the same by
	// whichever way the session is reached.
	file string
	// namedFolder is the folder as the user named it.
	namedFolder string
}

// placeOf needs only the file's folder to exist.
func placeOf(path string) (place, error) {
	// Neither Dir nor Abs comes first: they would cancel ".." against a link.
	folder, name := filepath.Split(path)
	if !filepath.IsAbs(folder) {
		current, err := os.Getwd()
		if err != nil {
			return place{}, err
		}
		folder = current + string(filepath.Separator) + folder
	}
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return place{}, err
	}
	at := place{file: filepath.Join(resolved, name), namedFolder: filepath.Clean(folder)}
	if target, err := filepath.EvalSymlinks(at.file); err == nil {
		at.file = target
	}
	return at, nil
}

func (p place) folder() string { return filepath.Dir(p.file) }

// relative returns the way from the session to a trace. It keeps the links
// within the session's folder, which travel with it, and resolves the others.
func (p place) relative(trace string) string {
	way, err := filepath.Rel(p.namedFolder, trace)
	if err == nil && filepath.IsLocal(way) && sameFile(trace, filepath.Join(p.folder(), way)) {
		return way
	}
	folder, name := filepath.Split(trace)
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		trace = filepath.Join(resolved, name)
	}
	if way, err := filepath.Rel(p.folder(), trace); err == nil {
		return way
	}
	return trace
}

// absolute undoes [place.relative].
func (p place) absolute(stored string) string {
	if stored = filepath.FromSlash(stored); filepath.IsAbs(stored) {
		return stored
	}
	return filepath.Join(p.folder(), stored)
}

// baseName takes paths from Windows too.
func baseName(stored string) string { return stored[1+strings.LastIndexAny(stored, `/\`):] }

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
