package symbols

import (
	"cmp"
	"debug/elf"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/internal/regularfile"
	"github.com/tracefin/tracefin/model"
)

// listing is what nm prints, or kallsyms: by kernel module, and under "" all the rest.
type listing map[string][]symbol

// parseLine reads "ADDRESS [SIZE] KIND NAME", which a tab and "[module]" or a place in the source may follow.
// A symbol that is no place has address 0.
func parseLine(line string) (s symbol, module string, ok bool) {
	line, module, _ = strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
	if !strings.HasPrefix(module, "[") {
		module = ""
	}
	address, line, _ := strings.Cut(line, " ")
	kind, name, _ := strings.Cut(line, " ")
	var err, sizeErr error
	if s.start, err = strconv.ParseUint(address, 16, 64); len(kind) > 1 {
		s.size, sizeErr = strconv.ParseUint(kind, 16, 64)
		kind, name, _ = strings.Cut(name, " ")
	}
	if err != nil || sizeErr != nil || len(kind) != 1 || name == "" {
		return s, "", false
	}
	switch kind {
	case "T", "i":
		s.name = name
	case "t":
		s.name, s.binding = name, local
	case "W", "w":
		s.name, s.binding = name, weak
	}
	if slices.Contains([]string{"_etext", "etext", "_einittext"}, name) {
		s.name = ""
	}
	// Absolute and debugging symbols are no places, and Arm marks code and data with "$x" and "$d".
	if strings.ContainsAny(kind, "aANn") || name[0] == '$' {
		s.start = 0
	}
	return s, module, true
}

func parseListing(text string) listing {
	all := listing{}
	for line := range strings.Lines(text) {
		if s, module, ok := parseLine(line); ok && s.start != 0 {
			all[module] = append(all[module], s)
		}
	}
	return all
}

// isListing looks at the start of a file. It passes over undefined symbols, whose lines start with spaces.
func isListing(path string) bool {
	const headSize = 64 << 10
	file, _, err := regularfile.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // It was only read.
	head, _ := io.ReadAll(io.LimitReader(file, headSize))
	if slices.Contains(head, 0) {
		return false
	}
	symbols, others := 0, 0
	for line := range strings.Lines(string(head)) {
		if _, _, ok := parseLine(line); ok {
			symbols++
		} else if line[0] > ' ' {
			others++
		}
	}
	return symbols > others
}

// findListing returns the user's listing that is named after a module.
func (l *library) findListing(module string) table {
	base := filepath.Base(module)
	candidates := slices.DeleteFunc(slices.Clone(l.listings), func(path string) bool {
		return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) != base
	})
	for _, folder := range l.folders {
		candidates = append(candidates, under(folder, base+".nm"), under(folder, base+".sym"), under(folder, base+".txt"))
	}
	if i := slices.IndexFunc(candidates, isListing); i >= 0 {
		return newTable(parseListing(l.readText(candidates[i]))[""])
	}
	return nil
}

// PerfMap returns the module of a process's generated code: the file in which a JIT lists it.
func PerfMap(process model.PID) string { return "/tmp/perf-" + strconv.Itoa(int(process)) + ".map" }

func isPerfMap(path string) bool {
	matched, _ := filepath.Match("perf-[0-9]*.map", filepath.Base(path))
	return matched
}

// findPerfMap reads lines of "ADDRESS SIZE NAME".
func (l *library) findPerfMap(path string) table {
	candidates := slices.DeleteFunc(slices.Clone(l.listings), func(given string) bool { return filepath.Base(given) != filepath.Base(path) })
	for _, folder := range l.folders {
		candidates = append(candidates, under(folder, path), under(folder, filepath.Base(path)))
	}
	if host, err := os.Hostname(); err == nil && host == l.Host && isOwn(path) {
		candidates = append(candidates, path)
	}
	for _, candidate := range candidates {
		var all []symbol
		for line := range strings.Lines(l.readText(candidate)) {
			address, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
			digits, name, _ := strings.Cut(rest, " ")
			start, err := strconv.ParseUint(strings.TrimPrefix(address, "0x"), 16, 64)
			size, sizeErr := strconv.ParseUint(strings.TrimPrefix(digits, "0x"), 16, 64)
			if err == nil && sizeErr == nil && size > 0 && name != "" {
				all = append(all, symbol{start: start, size: size, name: name})
			}
		}
		if len(all) > 0 {
			return withoutOverlaps(all)
		}
	}
	return nil
}

// withoutOverlaps drops the names of memory that a JIT used for more than one
// function. Its list has no times, so none tells which was there.
func withoutOverlaps(all []symbol) table {
	slices.SortFunc(all, func(a, b symbol) int { return cmp.Or(cmp.Compare(a.start, b.start), strings.Compare(a.name, b.name)) })
	var kept table
	reach := uint64(0)
	for _, s := range all {
		end := s.start + s.size
		if last := len(kept) - 1; s.start < reach && last >= 0 {
			before := &kept[last]
			if before.name == s.name && before.start+before.size == reach {
				before.size, reach = max(reach, end)-before.start, max(reach, end)
				continue
			}
			if before.start >= s.start {
				kept = kept[:last]
			} else {
				before.size = min(before.size, s.start-before.start)
			}
		}
		if start := max(s.start, reach); start < end {
			kept, reach = append(kept, symbol{start: start, size: end - start, name: s.name}), end
		}
	}
	return kept
}

// looseSymbols names the addresses whose module the trace does not tell.
type looseSymbols struct {
	given []*module
	// beside holds the listings that lie by the trace. Nothing shows that they are
	// of its program, so they name only an address that is exactly a function's.
	beside []table
}

func (l *library) findLoose() *looseSymbols {
	loose := &looseSymbols{}
	for _, o := range l.objects {
		if o.kind == elf.ET_EXEC {
			var found files
			found.add(o)
			loose.given = append(loose.given, l.newModule(found))
		}
	}
	for _, path := range l.listings {
		m, listed := l.newModule(files{}), newTable(parseListing(l.readText(path))[""])
		m.table = func() table { return listed }
		loose.given = append(loose.given, m)
	}
	for _, folder := range slices.Concat(l.folders, l.Beside) {
		for _, path := range filesIn(folder) {
			if isListing(path) {
				loose.beside = append(loose.beside, newTable(parseListing(l.readText(path))[""]))
			}
		}
	}
	return loose
}

func (s *looseSymbols) resolve(frame model.Frame) []model.Symbol {
	for _, m := range s.given {
		if found := m.resolve(frame.Address - callSize(frame)); found != nil {
			return found
		}
	}
	name := ""
	for _, t := range s.beside {
		if found := t.find(frame.Address); found != nil && found.start == frame.Address && !frame.Caller {
			if name != "" && name != found.name {
				return nil
			}
			name = found.name
		}
	}
	if name == "" {
		return nil
	}
	return []model.Symbol{{Function: demangled(name)}}
}
