package loader

import (
	"github.com/tracefin/tracefin/loader/ctf"
	"github.com/tracefin/tracefin/loader/perfdata"
)

// Inputs returns the files and folders that the trace's events depend on, some of
// which need not exist. It reports false if they do not tell all, as with a pipe.
func (t *Trace) Inputs() (paths []string, known bool) {
	for _, p := range t.parts {
		path := p.input()
		if path == "" {
			return nil, false
		}
		paths = append(append(paths, path), p.companions()...)
	}
	return paths, true
}

func (p part) input() string {
	if p.watch != nil && p.name != StandardInput {
		return p.name
	}
	if p.within != nil {
		return ""
	}
	switch recording := p.recording.(type) {
	case *ctf.Folder:
		return recording.Root()
	case *perfdata.File:
		if folder, found := perfdata.FolderOf(p.name); found && p.name != StandardInput {
			return folder
		}
	}
	return ""
}

func (p part) companions() (paths []string) {
	switch recording := p.recording.(type) {
	case *perfdata.File:
		return recording.Companions()
	case *archive:
		for _, member := range recording.members.parts {
			paths = append(paths, member.companions()...)
		}
	}
	return paths
}
