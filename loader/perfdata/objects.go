package perfdata

import (
	"bytes"
	"encoding/hex"
	"path"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader/symbols"
	"github.com/tracefin/tracefin/model"
)

// object is what a mapping holds.
type object struct {
	kind objectKind
	// path is empty for memory that no file is behind.
	path string
	// module is as in [model.Frame].
	module string
	// buildID is set if the mapping's own record has one.
	buildID string
}

type objectKind uint8

const (
	userFile objectKind = iota
	generatedCode
	kernelCode
	kernelModule
	// kernelProgram is one that the kernel names, such as a BPF program.
	kernelProgram
)

// generatedPrefixes start the names of memory that JITs put code in.
var generatedPrefixes = []string{"//anon", "/dev/zero", "/anon_hugepage", "/memfd:", "/SYSV", "[heap]", "[stack", "[anon"}

func userObject(name []byte, process model.PID, buildID string) object {
	o := object{path: string(clipped(name)), buildID: buildID}
	if o.module = o.path; buildID == "" && slices.ContainsFunc(generatedPrefixes, func(p string) bool { return strings.HasPrefix(o.path, p) }) {
		o.kind, o.module = generatedCode, symbols.PerfMap(process)
	}
	if strings.HasPrefix(o.path, "//anon") {
		o.path = ""
	}
	return o
}

// moduleObject takes a kernel module's path, or its name in brackets if perf found no file.
func moduleObject(name []byte, buildID string) object {
	o := object{kind: kernelModule, path: string(clipped(name)), buildID: buildID}
	if o.module = o.path; !strings.HasPrefix(o.path, "[") {
		base, _, _ := strings.Cut(path.Base(o.path), ".ko")
		o.module = "[" + strings.ReplaceAll(base, "-", "_") + "]"
	}
	return o
}

// internObject returns nil if there is no room.
func (t *taskTable) internObject(o object) *object {
	if known := t.objects[o]; known != nil {
		return known
	}
	if t.textBytes > maxTextBytes || len(t.objects) == maxTasks {
		t.overflowed = true
		return nil
	}
	if t.objects == nil {
		t.objects = map[object]*object{}
	}
	t.objects[o], t.textBytes = &o, t.textBytes+len(o.path)+len(o.buildID)
	return &o
}

// noteMapped keeps what all mappings of one path agree on.
func (t *taskTable) noteMapped(path string, m symbols.Mapping) {
	if t.mapped == nil {
		t.mapped = map[string]symbols.Mapping{}
	}
	if known, ok := t.mapped[path]; ok {
		// The records that perf makes up for running tasks have no generation.
		if known.Inode != m.Inode || min(known.Generation, m.Generation) != 0 && known.Generation != m.Generation {
			m.Inode = 0
		}
		if m.Generation = max(m.Generation, known.Generation); known.Offset != m.Offset || known.Size != m.Size {
			m.Offset, m.Size = 0, 0
		}
	}
	t.mapped[path] = m
}

// buildIDSize is the most that a build id has, and what one has if its size is not told.
const buildIDSize = 20

func buildIDText(id []byte, size uint8) string {
	return hex.EncodeToString(id[:min(size, buildIDSize)])
}

// ambiguousBuildID is that of a path which was several files. No file has it, so none is used.
const ambiguousBuildID = "several"

// readBuildID reads an entry of the list that perf makes once it has recorded.
func (f *File) readBuildID(r record) {
	const idAt, nameAt = 4, 28
	body, mode := r.body(), r.misc&modeMask
	if len(body) < nameAt || mode != modeKernel && mode != modeUser || len(f.buildIDs) == maxTasks {
		return
	}
	id, size := body[idAt:idAt+buildIDSize], body[idAt+buildIDSize]
	if r.misc&miscBuildIDSize == 0 {
		// An older perf pads a short id with zeros.
		size = uint8(len(bytes.TrimRight(id, "\x00"))+3) &^ 3
	}
	name, text := string(clipped(untilZero(body[nameAt:]))), buildIDText(id, size)
	// With --vmlinux, or where perf found one, the kernel goes by that file's name.
	if mode == modeKernel && strings.HasPrefix(path.Base(name), "vmlinux") {
		name = coreName
	}
	if f.buildIDs == nil {
		f.buildIDs = map[string]string{}
	}
	if known, ok := f.buildIDs[name]; ok && known != text {
		text = ambiguousBuildID
	}
	f.buildIDs[name] = text
}
