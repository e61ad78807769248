package perfring

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	maxProcesses = 1 << 14
	// maxMappings bounds a process that maps code without end.
	maxMappings = 1 << 10
	maxFiles    = 1 << 12
)

// mappings follows which code each process has mapped, so that its frames can be named later.
type mappings struct {
	proc      fs.FS
	processes *simplelru.LRU[int32, *process]
	buildIDs  *simplelru.LRU[mappedFile, string]
	// unsent is lines of a capture.Mappings table.
	unsent []byte
}

type process struct {
	mappings []mapping
	// sent counts those that are in a table. Only a process with a sample has any there.
	sent int
}

type mapping struct {
	since, start, end, offset uint64
	mappedFile
}

type mappedFile struct {
	path  string
	inode uint64
}

func newMappings(proc fs.FS) *mappings {
	m := &mappings{proc: proc}
	// Only a size below 1 fails.
	m.processes, _ = simplelru.NewLRU[int32, *process](maxProcesses, nil)
	m.buildIDs, _ = simplelru.NewLRU[mappedFile, string](maxFiles, nil)
	return m
}

// find asks proc for a process that is not yet known.
func (m *mappings) find(tgid int32) *process {
	p, ok := m.processes.Get(tgid)
	if ok {
		return p
	}
	p = &process{}
	m.processes.Add(tgid, p)
	text, _ := fs.ReadFile(m.proc, fmt.Sprintf("%d/maps", tgid)) // One that has exited has none.
	for line := range strings.Lines(string(text)) {
		var found mapping
		var mode, device string
		_, err := fmt.Sscanf(line, "%x-%x %s %x %s %d", &found.start, &found.end, &mode, &found.offset, &device, &found.inode)
		if at := strings.IndexAny(line, "/["); err == nil && at >= 0 && strings.Contains(mode, "x") {
			found.path = strings.TrimSuffix(line[at:], "\n")
			p.add(found)
		}
	}
	return p
}

func (p *process) add(found mapping) {
	if len(p.mappings) < maxMappings {
		p.mappings = append(p.mappings, found)
	}
}

// learn takes the records of forks, execs and mappings in order of time.
func (m *mappings) learn(r record, body []byte, time uint64) {
	const pathAt = 64
	tgid, word := int32(native.Uint32(body)), func(at int) uint64 { return native.Uint64(body[at:]) }
	switch r.kind() {
	case recordFork:
		if parent := int32(native.Uint32(body[4:])); parent != tgid {
			child := &process{mappings: slices.Clone(m.find(parent).mappings)}
			for i := range child.mappings {
				child.mappings[i].since = time
			}
			m.processes.Add(tgid, child)
		}
	case recordComm:
		// The old program's stay, for the samples before this that are still to be read.
		if p, known := m.processes.Get(tgid); r.misc()&miscExec != 0 && known && len(p.mappings) > maxMappings/2 {
			*p = process{}
		}
	case recordMmap2:
		if len(body) > pathAt {
			path, _, _ := bytes.Cut(body[pathAt:], []byte{0})
			m.find(tgid).add(mapping{time, word(8), word(8) + word(16), word(24), mappedFile{string(path), word(40)}})
		}
	}
}

// use puts a process in the next table.
func (m *mappings) use(tgid int32) {
	p := m.find(tgid)
	for _, found := range p.mappings[p.sent:] {
		m.unsent = fmt.Appendf(m.unsent, "%d %d %x %x %x %q %q\n", tgid, found.since, found.start, found.end, found.offset,
			m.buildID(tgid, found.mappedFile), found.path)
	}
	p.sent = len(p.mappings)
}

// buildID looks in the process's own root, and in ours once it has exited. It returns
// "" unless the file there is still the one that was mapped.
func (m *mappings) buildID(tgid int32, file mappedFile) string {
	if id, known := m.buildIDs.Get(file); known {
		return id
	}
	for _, root := range []string{fmt.Sprintf("%d/root", tgid), "self/root"} {
		if info, err := fs.Stat(m.proc, root+file.path); err == nil && info.Mode().IsRegular() && inodeOf(info) == file.inode {
			id := readBuildID(m.proc, root+file.path)
			m.buildIDs.Add(file, id)
			return id
		}
	}
	return ""
}

// readBuildID finds the GNU note in a file's first page, which is where linkers put it
// for core dumps to have it.
func readBuildID(files fs.FS, path string) string {
	const noteType, headSize, maxSize = 3, 16, 64
	file, err := files.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }() // It was only read.
	page, _ := io.ReadAll(io.LimitReader(file, 4096))
	for at := 0; at+headSize <= len(page) && bytes.HasPrefix(page, []byte("\x7fELF")); at += 4 {
		note := page[at:]
		if size := int(native.Uint32(note[4:])); native.Uint32(note) == 4 && native.Uint32(note[8:]) == noteType && string(note[12:headSize]) == "GNU\x00" &&
			size > 0 && size <= maxSize && headSize+size <= len(note) {
			return hex.EncodeToString(note[headSize:][:size])
		}
	}
	return ""
}
